"""Whether a fault is one that the baseline knows, as far as attempts and damage can show.

harness/baseline/known_faults.cpp is the same in C++, with is_rare of diagnosis/judgement.cpp.
"""

from functools import lru_cache
from math import exp, lgamma
from typing import NamedTuple, Optional

from .change_table import TABLE
from .record import Case, Damage, GpuSet, Result
from .two_runs import SetInBoth, TwoRuns, has_faulted

_TERMS_THAT_MATTER = 200
_ATTEMPTS_TO_CONFIRM = 2
_LARGEST_COUNT_TO_MISS = 6


class Tally(NamedTuple):
    failures: int
    attempts: int

    @property
    def intermittent(self) -> bool:
        return 0 < self.failures < self.attempts


def tally_of(result: Optional[Result]) -> Tally:
    return Tally(result.failures or 0, result.attempts or 0) if result else Tally(0, 0)


def _damage(result: Optional[Result]) -> Optional[Damage]:
    return result.damage if result else None


def _wrong_values(result: Optional[Result]) -> int:
    return (result.damage.wrong or 0) if result and result.damage else 0


def _rare(result: Optional[Result]) -> bool:
    """A fault is confirmed with the same data, so two failures in two do not make it steady.

    A few scattered values are a count that chance can also leave at 0.
    """
    tally, damage = tally_of(result), _damage(result)
    few = damage and damage.kind == "scattered" and _wrong_values(result) <= _LARGEST_COUNT_TO_MISS
    return tally.intermittent or bool(few and tally.attempts <= _ATTEMPTS_TO_CONFIRM)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _beyond_chance(low: Tally, high: Tally) -> bool:
    """Fisher's exact test, one-sided: whether one rate of failure can hardly have given both."""
    if low.failures > low.attempts or high.failures > high.attempts:
        return False
    if high.failures * low.attempts <= low.failures * high.attempts:
        return False
    terms = min(low.failures, high.attempts - high.failures, _TERMS_THAT_MATTER)
    ways = _log_choose(low.attempts + high.attempts, low.failures + high.failures)
    chances = (
        _log_choose(low.attempts, low.failures - moved)
        + _log_choose(high.attempts, high.failures + moved)
        for moved in range(terms + 1)
    )
    return sum(exp(chance - ways) for chance in chances) < TABLE.chance


def first_part(name: str) -> str:
    return name.partition("/")[0]


@lru_cache(maxsize=4096)
def data_paths(catches: tuple[str, ...]) -> frozenset[str]:
    """The data paths that a case takes, such as "copy" or "load/pool"."""
    known = TABLE.direct_paths | TABLE.other_paths
    return frozenset(path for path in catches if first_part(path) in known)


def takes_paths_of(case: Case, known: Case) -> bool:
    """Whether a case takes whichever path may have made the known one fail.

    A library's paths are not known: it may take any, and its fault explains only its own area's.
    """
    suspects, taken = data_paths(known.catches), data_paths(case.catches)
    if case.id == known.id:
        return True
    if "wrong-data" in case.catches:
        return bool(suspects) or first_part(case.id) == first_part(known.id)
    return bool(suspects) and suspects <= taken.union(map(first_part, taken))


def _related_faults(runs: TwoRuns, one: SetInBoth) -> list[Result]:
    """The baseline's faults that this set can meet too: on its GPUs, and on its paths."""
    return [
        known.before
        for known in runs.faulty_among(one.gpus)
        if known.before and has_faulted(known.before)
        if known.case != one.case or known.variant == one.variant or one.case in runs.revised
        if takes_paths_of(runs.cases[one.case], runs.cases[known.case])
    ]


def _far_more(wrong: int, known: int) -> bool:
    return wrong >= max(TABLE.growth * known, TABLE.least_growth_in_values)


def _has_spread(runs: TwoRuns, gpus: GpuSet) -> bool:
    """Whether more sets began to fail on these GPUs than stopped, by more than chance gives."""
    faulty = runs.faulty_among(gpus)
    stopped = sum(one.now.verdict == "pass" for one in faulty if one.now)
    began = sum(one.before.verdict == "pass" for one in faulty if one.before)
    # The run that tries each set more often has the better chance to meet a rare fault.
    old_tries, new_tries = (len(runs.sets) * (r.options.repeat or 1) for r in (runs.old, runs.new))
    return _beyond_chance(Tally(stopped, old_tries), Tally(began, new_tries))


def more_damage(runs: TwoRuns, one: SetInBoth) -> bool:
    """Both the count and the share must grow, since another size of buffer changes one of them."""
    known, damage = _damage(one.before), _damage(one.now)
    before, now = _wrong_values(one.before), _wrong_values(one.now)
    if not known or not damage or not _far_more(now, before):
        return False
    if now * (known.total or 0) < TABLE.growth * before * (damage.total or 0):
        return False
    if one.case in runs.revised and known.kind in TABLE.depend_on_source:
        return False
    # One small count may be luck. Related faults of about that size say what is usual.
    alike = (r for r in _related_faults(runs, one) if r.damage and r.damage.kind == known.kind)
    usual = [wrong for wrong in map(_wrong_values, alike) if not _far_more(wrong, before)]
    return now * len(usual) >= TABLE.growth * sum(usual)


def more_often(_: TwoRuns, one: SetInBoth) -> bool:
    before, now = tally_of(one.before), tally_of(one.now)
    grew = now.failures * before.attempts >= TABLE.growth * before.failures * now.attempts
    return grew and _beyond_chance(before, now)


def same_kind(runs: TwoRuns, one: SetInBoth) -> bool:
    """The damage or error depends on the source, and on which check a rare fault meets first."""
    if not one.before or not one.now or one.before.verdict != one.now.verdict:
        return False
    known, damage = one.before.damage, one.now.damage
    other_damage = known and damage and known.kind != damage.kind
    other_error = len({one.before.code, one.now.code} - {None}) > 1
    if not (other_damage or other_error) or one.case in runs.revised:
        return True
    return tally_of(one.before).intermittent or tally_of(one.now).intermittent


def on_faulty_path(runs: TwoRuns, one: SetInBoth) -> bool:
    return bool(_related_faults(runs, one))


def came_by_chance(runs: TwoRuns, one: SetInBoth) -> bool:
    alike = [r for r in _related_faults(runs, one) if one.now and r.verdict == one.now.verdict]
    seen_before = any(not _far_more(_wrong_values(one.now), _wrong_values(r)) for r in alike)
    # A rare fault seldom fails every attempt; one that the baseline met here and there may.
    roams = tally_of(one.now).intermittent or sum(map(_rare, (*alike, one.now))) > 1
    return seen_before and roams and not more_often(runs, one) and not _has_spread(runs, one.gpus)


def went_by_chance(_: TwoRuns, one: SetInBoth) -> bool:
    return _rare(one.before) and not _beyond_chance(tally_of(one.now), tally_of(one.before))
