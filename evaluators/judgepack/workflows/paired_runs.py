"""Two runs read side by side: their pairs, weights, strata and critical failures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal

from judgepack.consistency.items import item_names
from judgepack.core.case import Case
from judgepack.core.errors import InputError, suggest
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.files.runs import NO_RESULTS, read_answers
from judgepack.files.source import Source
from judgepack.files.values import quoted
from judgepack.files.weights import weight_of
from judgepack.workflows import strata
from judgepack.workflows.changes import Move
from judgepack.workflows.pairing import Answer, Pairing, check_comparable, pair_up


@dataclass(frozen=True)
class Rules:
    by: Sequence[str] = ()
    """By default the stratum that a sample recorded, and the system."""
    critical: Sequence[str] = ()
    max_missing: float = 0.05


@dataclass
class Pair:
    base: Answer
    new: Answer
    cluster: str
    weight: float
    strata: list[str] = field(default_factory=list)
    move: Move | None = None

    @property
    def scored(self) -> tuple[Result, Result] | None:
        before, after = self.base.result, self.new.result
        if before and after and before.score is not None and after.score is not None:
            return before, after
        return None

    @property
    def flip(self) -> Literal["fails", "passes"] | None:
        if self.scored and self.scored[0].passed != self.scored[1].passed:
            return "passes" if self.scored[1].passed else "fails"
        return None

    def to_row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"id": self.new.case.id, "input": self.new.case.input}
        row["flip"] = self.flip
        for side, (case, result) in [("base", self.base), ("new", self.new)]:
            row[side] = {"id": case.id, "output": case.output}
            if result:
                row[side] |= {"status": result.status, "score": result.score}
                row[side]["reason"] = result.explain()
        if move := self.move:
            reason = move.comparison and move.comparison.reason
            row["change"] = {"outcome": move.outcome, "overlap": move.overlap, "reason": reason}
        return row


@dataclass(frozen=True)
class Runs:
    """Two runs that may be compared."""

    pairing: Pairing
    pairs: list[Pair]
    signatures: list[str]
    weighted: bool
    critical: list[tuple[Case, str, Result | None, Result]]
    """Cases that newly fail a critical gate, each with the gate and both results."""


def read_runs(
    base: Source, new: Source, rules: Rules, rubric: Rubric | None = None, need_scores: bool = True
) -> Runs:
    """Finds every fault of the input, so that none shows after a request was paid for."""
    runs = [[Answer(*each) for each in read_answers(source, rubric)] for source in (base, new)]
    judged = [[answer for answer in run if answer.result] for run in runs]
    for source, results in zip((base, new), judged, strict=True):
        if need_scores and not results:
            raise source.error(f"{NO_RESULTS} To compare bare answers, add --judge-changed.")
    pairing = pair_up(*(judged if need_scores else runs))
    signatures = check_comparable(pairing.pairs)

    given = [
        weight_of(after.case, new) or weight_of(before.case, base)
        for before, after in pairing.pairs
    ]
    known = [weight for weight in given if weight is not None]
    usual = fmean(known) if known else 1
    clusters = _clusters([before.case for before, _ in pairing.pairs])
    pairs = [
        Pair(*answers, cluster, usual if weight is None else weight)
        for answers, cluster, weight in zip(pairing.pairs, clusters, given, strict=True)
    ]
    _stratify(pairs, rules.by)
    critical = list(_critical(pairing, rules.critical))
    return Runs(pairing, pairs, signatures, bool(known), critical)


def _clusters(cases: list[Case]) -> list[str]:
    """Repeats of a question, and several systems' answers to it, are one piece of evidence."""
    named = zip(cases, item_names(cases), strict=True)
    return [item if case.item or case.input else str(case.id) for case, item in named]


def _stratify(pairs: Sequence[Pair], by: Sequence[str]) -> None:
    for name in dict.fromkeys(by or (strata.STRATUM, "system")):
        values = [
            strata.value_of(pair.new.case, name) or strata.value_of(pair.base.case, name)
            for pair in pairs
        ]
        if by and pairs and not any(values):
            known = dict.fromkeys(key for pair in pairs for key in pair.new.case.metadata)
            hint = suggest(name, [*known, strata.FORM])
            raise InputError(f"--by: no case has a value for {quoted(name)}. {hint}")
        if len(set(values)) > strata.MOST_STRATA:
            raise InputError(f"{quoted(name)} has over {strata.MOST_STRATA:,} values. Use --by.")
        for pair, value in zip(pairs, values if len(set(values)) > 1 else (), strict=False):
            label = value or strata.NONE
            pair.strata.append(label if name == strata.STRATUM else f"{name}={label}")


def _critical(
    pairing: Pairing, gates: Sequence[str]
) -> Iterator[tuple[Case, str, Result | None, Result]]:
    """A failure is new unless the base run shows it: an added case or an error hides none."""
    cases = [(base.result, new) for base, new in pairing.pairs]
    cases += [(None, new) for new in pairing.added]
    known = dict.fromkeys(
        name
        for before, new in cases
        for each in (before, new.result)
        if each
        for name in each.marks
    )
    for gate in dict.fromkeys(gates):
        if gate not in known and (known or not any(new.result for _, new in cases)):
            raise InputError(f"--critical: nothing is scored as '{gate}'. {suggest(gate, known)}")
        for before, (case, after) in cases:
            if after and _fails(after, gate) and not (before and _fails(before, gate)):
                yield case, gate, before, after


def _fails(result: Result, gate: str) -> bool:
    return gate in result.marks and not result.marks[gate].passed
