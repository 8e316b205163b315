"""Did the change make it worse? The verdict on two runs, paired by case."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from judgepack.core.estimate import Estimate
from judgepack.core.result import Usage
from judgepack.regression.changes import AnswerChange
from judgepack.regression.gaps import Gap, Kind, find_gaps
from judgepack.regression.paired_runs import MatchedCase, Rules, Runs
from judgepack.stats.paired import RISK, CaseChange, mean_change

MAX_MISSING = 0.05
WHOLE = ("overall", "flips", "preference")
"""The comparisons of the runs as a whole."""
PARTS = ("dimensions", "checks", "asserts", "strata", "strata_flips")

Member = tuple[MatchedCase, float, float]


@dataclass(frozen=True)
class Shift:
    """One measure in both runs, such as the pass rate. Every measure runs from 0 to 1."""

    kind: str
    name: str
    base: float | None
    new: float | None
    delta: Estimate

    def to_json(self) -> dict[str, Any]:
        means = {"base": self.base, "new": self.new}
        return means | {"delta": self.delta.to_json(), "verdict": self.verdict}

    @property
    def verdict(self) -> str:
        return "worse" if self.delta.below(0) else "better" if self.delta.above(0) else "undecided"


@dataclass(frozen=True)
class Diff:
    runs: Runs
    rules: Rules
    shifts: list[Shift]
    gaps: list[Gap]

    def whole(self, kind: str) -> Shift:
        """One of the comparisons in WHOLE, which is undefined where no case has it."""
        empty = Shift(kind, kind, None, None, Estimate.undefined())
        return next((shift for shift in self.shifts if shift.kind == kind), empty)

    def new_gaps(self, *kinds: Kind) -> list[Gap]:
        return [gap for gap in self.gaps if gap.counts and gap.kind in kinds]

    @property
    def compared(self) -> int:
        return max(self.whole(kind).delta.n for kind in WHOLE)

    @property
    def max_missing(self) -> float:
        return MAX_MISSING if self.rules.max_missing is None else self.rules.max_missing

    @property
    def missing(self) -> float:
        """The share of cases that got an error or that the new run lacks."""
        pairing = self.runs.pairing
        added = sum(1 for answer in pairing.added if answer.error)
        total = len(self.runs.pairs) + len(pairing.removed) + added
        return sum(gap.kind != "unlike" for gap in self.gaps) / total

    @property
    def lost(self) -> list[Gap]:
        """Cases that were good and now lack a verdict, except those that `max_missing` allows."""
        allowed = self.rules.max_missing is not None and self.missing <= self.max_missing
        return (
            self.new_gaps("unlike") if allowed else self.new_gaps("unjudged", "missing", "unlike")
        )

    @property
    def new_cases(self) -> int:
        return len(self.runs.pairs) + len(self.runs.pairing.added)

    @property
    def too_few(self) -> bool:
        """Whether too few of the new run's cases were compared for the verdict to hold."""
        left_out = (self.new_cases - self.compared) / self.new_cases
        return left_out > max(0.5, self.max_missing)

    @property
    def incomplete(self) -> bool:
        lacking = self.lost or self.new_gaps("blocked") or self.missing > self.max_missing
        return not self.compared or bool(lacking) or self.too_few

    @property
    def over_limit(self) -> bool:
        limit = self.rules.max_newly_failing
        return limit is not None and len(self.flipped("fails")) > limit

    @cached_property
    def verdict(self) -> str:
        broke_a_rule = self.runs.critical or self.new_gaps("crashed") or self.over_limit
        if broke_a_rule or any(shift.verdict == "worse" for shift in self.shifts):
            return "worse"
        rose = any(self.whole(kind).verdict == "better" for kind in WHOLE)
        fewer_pass = (self.whole("flips").delta.value or 0) < 0
        return "better" if rose and not (fewer_pass or self.incomplete) else "undecided"

    @property
    def moves(self) -> list[AnswerChange]:
        return [pair.move for pair in self.runs.pairs if pair.move]

    @property
    def usage(self) -> Usage:
        return Usage.total(move.comparison.usage for move in self.moves if move.comparison)

    def flipped(self, way: str) -> list[MatchedCase]:
        return [pair for pair in self.runs.pairs if pair.flip == way]

    def to_json(self) -> dict[str, Any]:
        def named(kind: str) -> dict[str, Any]:
            return {shift.name: shift.to_json() for shift in self.shifts if shift.kind == kind}

        changes = {
            "outcomes": Counter(move.outcome for move in self.moves),
            "net_preference": self.whole("preference").delta.to_json(),
        }
        flips, kinds = self.whole("flips"), Counter(gap.kind for gap in self.gaps)
        return self.whole("overall").to_json() | {
            "verdict": self.verdict,
            "compared": self.compared,
            "pass_rate": {"base": flips.base, "new": flips.new} if flips.delta.n else None,
            "flips": flips.to_json(),
            "missing": kinds["missing"],
            "added": len(self.runs.pairing.added),
            "errors": kinds["crashed"] + kinds["blocked"] + kinds["unjudged"],
            "judged_differently": kinds["unlike"],
            "crashed": [gap.case.id for gap in self.new_gaps("crashed")],
            "blocked": [gap.case.id for gap in self.new_gaps("blocked")],
            "lost": [gap.case.id for gap in self.lost],
            "incomplete": self.incomplete,
            "weighted": self.runs.weighted,
            **{kind: named(kind) for kind in PARTS},
            "critical": [
                {"id": each.new.case.id, "gate": each.gate} for each in self.runs.critical
            ],
            "newly_failing": [pair.to_row() for pair in self.flipped("fails")],
            "newly_passing": [pair.to_row() for pair in self.flipped("passes")],
            "changes": changes if self.moves else None,
            "requests": self.usage.requests,
            "signatures": self.runs.signatures,
        }


def compare(runs: Runs, rules: Rules) -> Diff:
    """Compare two runs. The first whole-run measure gets half of the false-alarm risk.

    The other half is split equally between each further one and all the PARTS together.
    """
    groups: dict[tuple[str, str], list[Member]] = defaultdict(list)
    for pair in runs.pairs:
        for kind, name, before, after in _measures(pair):
            groups[kind, name].append((pair, before, after))
    whole = [kind for kind in WHOLE if any(kind == each for each, _ in groups)]
    parts = len(groups) - len(whole)
    # Only an interval's upper end can raise an alarm, and that end has half of its risk.
    rest = RISK / max(1, len(whole) - 1 + bool(parts))
    risks = dict.fromkeys(whole, rest) | dict.fromkeys(whole[:1], RISK)
    shifts = [
        _shift(kind, name, members, risks.get(kind) or rest / parts)
        for (kind, name), members in groups.items()
    ]
    shifts.sort(key=lambda shift: (*WHOLE, *PARTS).index(shift.kind))
    return Diff(runs, rules, shifts, list(find_gaps(runs)))


def _measures(pair: MatchedCase) -> Iterator[tuple[str, str, float, float]]:
    """Every measure of the pair, as (kind, name, base value, new value)."""
    marked = []
    if pair.scored:
        before, after = pair.scored
        scores = before.score or 0, after.score or 0
        yield "overall", "overall", *scores
        yield from (("strata", name, *scores) for name in pair.strata)
        marked += [("dimensions", before.dimensions, after.dimensions)]
        marked += [("checks", before.checks, after.checks)]
    if passed := pair.passed:
        yield "flips", "pass rate", *passed
        yield from (("strata_flips", name, *passed) for name in pair.strata)
    if pair.base.host and pair.new.host:
        marked += [("asserts", pair.base.host.asserts, pair.new.host.asserts)]
    for kind, old, new in marked:
        yield from ((kind, n, old[n].normalised, new[n].normalised) for n in old if n in new)
    if pair.move and pair.move.outcome != "error":
        yield "preference", "preference", 0, pair.move.amount


def _shift(kind: str, name: str, members: list[Member], risk: float) -> Shift:
    weights = [pair.weight for pair, *_ in members]
    base, new = (fmean([scores[side] for _, *scores in members], weights) for side in (0, 1))
    changes = (
        CaseChange(after - before, pair.cluster, pair.weight) for pair, before, after in members
    )
    return Shift(kind, name, base, new, mean_change(changes, risk))
