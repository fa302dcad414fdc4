#include "harness/diagnosis/judgement.hpp"

#include <algorithm>

#include "harness/record/text.hpp"

namespace peerproof {
namespace {

// A GPU that fails this many cases alone is suspect even in a case whose control it passed.
constexpr size_t kCasesThatCondemnAGpu = 3;

constexpr int kAttemptsToConfirm = 2;

bool was_seen_to_fail(const Result& result) {
  return is_fault(result.verdict) && result.verdict != Verdict::kIncomplete;
}

// What a case uses beyond plain memory and plain calls: a graph, pool memory, a library.
std::set<std::string> features_of(const CaseSummary& summary) {
  std::set<std::string> features(summary.needs.begin(), summary.needs.end());
  for (const std::string& path : summary.catches) {
    const size_t slash = path.find('/');
    if (slash != std::string::npos) features.insert(path.substr(slash + 1));
  }
  features.erase("peer-access");
  features.erase("plain");
  return features;
}

// NCCL maps its peers' memory by itself, and so can pass where CUDA refuses to enable access.
bool shows_access_enabled(const CaseSummary& summary, const Result& result) {
  return is_success(result.verdict) && used_peer_access(summary, result) &&
         !contains(summary.needs, "nccl");
}

struct PeerAccessUse {
  std::set<std::set<int>> used;
  std::vector<const Result*> refused;
};

PeerAccessUse peer_access_use(const Record& record) {
  std::map<std::string, CaseSummary> cases;
  for (const CaseSummary& summary : record.cases) cases.emplace(summary.id, summary);
  PeerAccessUse use;
  for (const Result& result : record.results) {
    if (!spans_gpus(result.gpus)) continue;
    const CaseSummary& summary = cases[result.case_id];
    if (result.verdict == Verdict::kSkipped && result.code &&
        contains(summary.needs, "peer-access")) {
      use.refused.push_back(&result);
    } else if (is_fault(result.verdict) || shows_access_enabled(summary, result)) {
      use.used.emplace(result.gpus.begin(), result.gpus.end());
    }
  }
  return use;
}

bool asks_about_pairs(const Record& record) {
  const std::vector<int>& chosen = record.options.gpus;
  return (chosen.empty() ? record.machine.gpus.size() : chosen.size()) > 1 &&
         std::any_of(record.cases.begin(), record.cases.end(),
                     [](const CaseSummary& summary) { return summary.scope != "each"; });
}

}  // namespace

Answer answer_of(const Record& record) {
  if (has_fault(record.results)) return Answer::kGiven;
  if (record.setup_problem) return Answer::kSetupProblem;
  if (is_unfinished(record)) return Answer::kUnfinished;
  const PeerAccessUse use = peer_access_use(record);
  if (use.used.empty() && !use.refused.empty()) return Answer::kPeerAccessUntried;
  const bool pairs = asks_about_pairs(record);
  const bool any = std::any_of(record.results.begin(), record.results.end(), [&](const Result& r) {
    return is_answer(r.verdict) && (spans_gpus(r.gpus) || !pairs);
  });
  return any ? Answer::kGiven : Answer::kNoVerdict;
}

std::vector<const Result*> untried_peer_access(const Record& record) {
  const PeerAccessUse use = peer_access_use(record);
  std::vector<const Result*> untried;
  for (const Result* refusal : use.refused) {
    if (use.used.count({refusal->gpus.begin(), refusal->gpus.end()}) == 0) {
      untried.push_back(refusal);
    }
  }
  return untried;
}

std::set<std::vector<int>> tested_pairs(const Record& record) {
  std::set<std::vector<int>> pairs;
  for (const Result& result : record.results) {
    const bool decided = result.verdict == Verdict::kPass || is_fault(result.verdict);
    if (decided && result.gpus.size() == 2 && spans_gpus(result.gpus)) pairs.insert(result.gpus);
  }
  for (const Result* refusal : untried_peer_access(record)) pairs.erase(refusal->gpus);
  return pairs;
}

bool used_peer_access(const CaseSummary& summary, const Result& result) {
  if (!spans_gpus(result.gpus)) return false;
  if (!result.route.empty()) return result.route == "direct" || result.route == "mixed";
  return contains(summary.needs, "peer-access") &&
         std::any_of(summary.catches.begin(), summary.catches.end(), [](const std::string& path) {
           const std::string way = path.substr(0, path.find('/'));
           return way == "copy" || way == "load" || way == "store" || way == "atomic";
         });
}

bool is_intermittent(const Result& result) {
  return result.failures > 0 && result.failures < result.attempts;
}

bool is_rare(const Result& result) {
  const std::optional<Damage>& damage = result.damage;
  return is_intermittent(result) ||
         (result.attempts <= kAttemptsToConfirm && damage && damage->kind == "scattered" &&
          damage->wrong <= kLargestCountToMiss);
}

bool is_sporadic(const Result& fault) {
  return fault.failures < fault.attempts || (fault.damage && fault.damage->kind == "scattered" &&
                                             fault.damage->wrong < fault.damage->total / 2);
}

Blame::Blame(const Record& record) {
  for (const CaseSummary& summary : record.cases) features_[summary.id] = features_of(summary);
  std::vector<const Result*> lone_faults;
  for (const Result& result : record.results) {
    features_.try_emplace(result.case_id);
    if (result.gpus.empty() || spans_gpus(result.gpus)) continue;
    if (was_seen_to_fail(result)) lone_faults.push_back(&result);
    if (result.verdict == Verdict::kPass) passed_alone_.emplace(result.case_id, result.variant);
  }
  for (const Result* fault : lone_faults) {
    const bool passes_elsewhere = passed_alone_.count({fault->case_id, fault->variant}) != 0;
    failed_alone_[fault->gpus[0]].push_back({fault, passes_elsewhere});
  }
}

std::set<int> Blame::gpus(const Result& fault) const {
  std::set<int> blamed;
  if (!was_seen_to_fail(fault)) return blamed;
  for (const int gpu : fault.gpus) {
    if (failed_alone_.count(gpu) == 0) continue;
    if (explains(gpu, fault) || fails_at_random(gpu, fault)) blamed.insert(gpu);
  }
  return blamed;
}

std::set<int> Blame::bad_gpus() const {
  std::set<int> bad;
  for (const auto& [gpu, faults] : failed_alone_) {
    for (const LoneFault& lone : faults) {
      if (lone.passes_elsewhere) bad.insert(gpu);
    }
  }
  return bad;
}

bool Blame::explains(int gpu, const Result& fault) const {
  const std::set<std::string>& features = features_.at(fault.case_id);
  const bool has_control = passed_alone_.count({fault.case_id, fault.variant}) != 0;
  std::set<std::string> own_failures;
  for (const auto& [lone, passes_elsewhere] : failed_alone_.at(gpu)) {
    if (lone->case_id == fault.case_id && lone->variant == fault.variant) return true;
    // Failing alone in a graph explains nothing about a case that uses no graph.
    const std::set<std::string>& needed = features_.at(lone->case_id);
    if (!std::includes(features.begin(), features.end(), needed.begin(), needed.end())) continue;
    if (!has_control && lone->verdict == fault.verdict && lone->code == fault.code) return true;
    if (passes_elsewhere) own_failures.insert(lone->case_id);
  }
  return own_failures.size() >= (is_sporadic(fault) ? 1 : kCasesThatCondemnAGpu);
}

// A rare fault can miss every plain control by chance. When it strikes cases that have no feature
// in common, it needs none, and so can strike this case too. It cannot cause steady damage.
bool Blame::fails_at_random(int gpu, const Result& fault) const {
  if (fault.damage && !is_sporadic(fault)) return false;
  std::set<std::string> struck;
  std::map<std::string, size_t> uses;
  for (const LoneFault& each : failed_alone_.at(gpu)) {
    const Result& lone = *each.result;
    if (!is_sporadic(lone) || lone.verdict != fault.verdict) continue;
    if (!struck.insert(lone.case_id).second) continue;
    for (const std::string& feature : features_.at(lone.case_id)) ++uses[feature];
  }
  const auto in_common = [&](const auto& use) { return use.second == struck.size(); };
  return struck.size() >= kCasesThatCondemnAGpu &&
         std::none_of(uses.begin(), uses.end(), in_common);
}

}  // namespace peerproof
