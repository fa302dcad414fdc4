// What a record says, for the terminal, ctest and the bug report alike. The site has the same in
// report/peerproof_report/blame.py, and test_blame.py holds the two together.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/record/record.hpp"

namespace peerproof {

enum class Answer {
  kGiven,  // A fault, a pass, or "not offered".
  kSetupProblem,
  kUnfinished,
  kPeerAccessUntried,  // It is offered, but CUDA refused every case that would have used it.
  kNoVerdict,          // Everything that was asked about was skipped or inconclusive.
};

Answer answer_of(const Record& record);

inline bool is_answered(const Record& record) { return answer_of(record) == Answer::kGiven; }

// The ordered pairs of different GPUs that have a pass or a fault, less those on which peer access
// is offered and could not be tried.
std::set<std::vector<int>> tested_pairs(const Record& record);

// The results that CUDA refused, on the sets of GPUs where peer access could not be tried.
std::vector<const Result*> untried_peer_access(const Record& record);

// True when the result's data went straight between two GPUs, or would have if it had arrived.
bool used_peer_access(const CaseSummary& summary, const Result& result);

// The largest count, of failures or of wrong values, that chance leaves at 0 once in 500 or more.
constexpr int kLargestCountToMiss = 6;

bool is_intermittent(const Result& result);

// True when one more attempt may well miss the fault. A fault is confirmed with the same data, so
// two failures in two attempts do not make a few scattered values steady.
bool is_rare(const Result& result);

// True when the fault came and went, or left most of the data right.
bool is_sporadic(const Result& fault);

// Which GPUs account for a fault, because they also fail with no second GPU involved.
class Blame {
 public:
  explicit Blame(const Record& record);

  // Empty when no GPU does, so that the fault lies between them, and for what is no fault.
  [[nodiscard]] std::set<int> gpus(const Result& fault) const;

  // The GPUs that fail alone a case that another GPU passes alone.
  [[nodiscard]] std::set<int> bad_gpus() const;

 private:
  struct LoneFault {
    const Result* result;
    bool passes_elsewhere;
  };

  [[nodiscard]] bool explains(int gpu, const Result& fault) const;
  [[nodiscard]] bool fails_at_random(int gpu, const Result& fault) const;

  std::map<std::string, std::set<std::string>> features_;       // By case.
  std::set<std::pair<std::string, std::string>> passed_alone_;  // Case and variant.
  std::map<int, std::vector<LoneFault>> failed_alone_;
};

}  // namespace peerproof
