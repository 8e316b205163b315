"""Did the change make it worse? The verdict on two runs, paired by case."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

from judgepack.core.case import Case
from judgepack.core.estimate import Estimate
from judgepack.core.result import Usage
from judgepack.stats.paired import RISK, Change, mean_change
from judgepack.workflows.changes import Move
from judgepack.workflows.paired_runs import Pair, Rules, Runs


@dataclass(frozen=True)
class Shift:
    """One comparison. All are from 0 to 1."""

    kind: Literal["overall", "dimensions", "checks", "strata", "preference"]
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
    """The overall score comes first."""
    errors: list[tuple[Case, str]]

    @property
    def compared(self) -> int:
        return max(shift.delta.n for shift in self.shifts)

    @property
    def missing(self) -> float:
        """The share of cases that got an error or that the new run lacks."""
        pairing = self.runs.pairing
        added = sum(1 for _, result in pairing.added if result and result.error is not None)
        total = len(pairing.pairs) + len(pairing.removed) + added
        return (len(self.errors) + len(pairing.removed)) / total

    @property
    def new_cases(self) -> int:
        return len(self.runs.pairs) + len(self.runs.pairing.added)

    @property
    def too_few(self) -> bool:
        """Adding tests is normal, but a verdict on a minority is none on the new run."""
        left_out = (self.new_cases - self.compared) / self.new_cases
        return left_out > max(0.5, self.rules.max_missing)

    @property
    def incomplete(self) -> bool:
        return not self.compared or self.missing > self.rules.max_missing or self.too_few

    @property
    def pass_rates(self) -> dict[str, float] | None:
        """Over the cases that both runs scored, weighted as the scores are."""
        scored = [(pair.scored, pair.weight) for pair in self.runs.pairs if pair.scored]
        if not scored:
            return None
        weights = [weight for _, weight in scored]
        return {
            run: fmean([results[side].passed for results, _ in scored], weights)
            for side, run in enumerate(("base", "new"))
        }

    @property
    def verdict(self) -> str:
        if self.runs.critical or any(shift.verdict == "worse" for shift in self.shifts):
            return "worse"
        whole = [each.verdict for each in self.shifts if each.kind in ("overall", "preference")]
        return "better" if "better" in whole and not self.incomplete else "undecided"

    @property
    def moves(self) -> list[Move]:
        return [pair.move for pair in self.runs.pairs if pair.move]

    @property
    def usage(self) -> Usage:
        total = Usage()
        for comparison in filter(None, (move.comparison for move in self.moves)):
            total.add(comparison.usage)
        return total

    def flipped(self, way: str) -> list[Pair]:
        return [pair for pair in self.runs.pairs if pair.flip == way]

    def to_json(self) -> dict[str, Any]:
        def named(kind: str) -> dict[str, Any]:
            return {shift.name: shift.to_json() for shift in self.shifts if shift.kind == kind}

        changes = {
            "outcomes": Counter(move.outcome for move in self.moves),
            "net_preference": self.shifts[-1].delta.to_json(),
        }
        return self.shifts[0].to_json() | {
            "verdict": self.verdict,
            "compared": self.compared,
            "pass_rate": self.pass_rates,
            "missing": len(self.runs.pairing.removed),
            "added": len(self.runs.pairing.added),
            "errors": len(self.errors),
            "incomplete": self.incomplete,
            "weighted": self.runs.weighted,
            **{kind: named(kind) for kind in ("dimensions", "checks", "strata")},
            "critical": [{"id": case.id, "gate": gate} for case, gate, *_ in self.runs.critical],
            "newly_failing": [pair.to_row() for pair in self.flipped("fails")],
            "newly_passing": [pair.to_row() for pair in self.flipped("passes")],
            "changes": changes if self.moves else None,
            "requests": self.usage.requests,
            "signatures": self.runs.signatures,
        }


def compare(runs: Runs, rules: Rules) -> Diff:
    """The overall score is given half of the risk of a false alarm, and all else the other half."""
    groups: dict[tuple[Any, str], list[tuple[Pair, float, float]]] = defaultdict(list)
    overall = groups["overall", "overall"]
    for pair in runs.pairs:
        if pair.scored:
            before, after = pair.scored
            overall.append((pair, before.score or 0, after.score or 0))
            for kind in ("dimensions", "checks"):
                for name, mark in getattr(before, kind).items():
                    if later := getattr(after, kind).get(name):
                        groups[kind, name].append((pair, mark.normalised, later.normalised))
            for name in pair.strata:
                groups["strata", name].append(overall[-1])
    moved = [(pair, pair.move) for pair in runs.pairs if pair.move]
    # An interval's upper end alone can raise an alarm, and it takes half of the interval's risk.
    rest = RISK / 2 if moved and overall else RISK
    shifts = [
        _shift(kind, name, members, RISK if kind == "overall" else rest / (len(groups) - 1))
        for (kind, name), members in groups.items()
    ]
    if moved:
        changes = [
            Change(move.amount, pair.cluster, pair.weight)
            for pair, move in moved
            if move.outcome != "error"
        ]
        risk = rest if len(groups) > 1 else RISK
        shifts.append(Shift("preference", "preference", None, None, mean_change(changes, risk)))
    return Diff(runs, rules, shifts, list(_errors(runs)))


def _shift(kind: Any, name: str, members: list[tuple[Pair, float, float]], risk: float) -> Shift:
    weights = [pair.weight for pair, *_ in members]
    base, new = (
        fmean([scores[side] for _, *scores in members], weights) if members else None
        for side in (0, 1)
    )
    changes = (Change(after - before, pair.cluster, pair.weight) for pair, before, after in members)
    return Shift(kind, name, base, new, mean_change(changes, risk))


def _errors(runs: Runs) -> Iterator[tuple[Case, str]]:
    for pair in runs.pairs:
        results = [("New run", pair.new.result), ("Base run", pair.base.result)]
        found = [f"{run}: {each.reason}" for run, each in results if each and each.score is None]
        if (move := pair.move) and move.outcome == "error":
            found.append(move.comparison.reason if move.comparison else "An answer is missing.")
        if found:
            yield pair.new.case, found[0]
    for case, result in runs.pairing.added:
        if result and result.score is None:
            yield case, f"New run: {result.reason}"
