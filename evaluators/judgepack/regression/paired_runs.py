"""Read two runs and match their cases, with weights and strata."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, Literal

from judgepack.consistency.items import item_names
from judgepack.core.case import Case
from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.files.runs import NO_RESULTS, CaseRun, read_answers
from judgepack.files.shapes import strata
from judgepack.files.shapes.weights import weight_of
from judgepack.files.source import Source
from judgepack.files.values import quoted
from judgepack.regression.changes import AnswerChange
from judgepack.regression.comparable import Difference, differences, require_comparable
from judgepack.regression.critical import CriticalFailure, critical_failures
from judgepack.regression.pairing import Pairing, pair_up, require_same_tests


@dataclass(frozen=True)
class Rules:
    by: Sequence[str] = ()
    """The fields to stratify by. By default the stratum that a sample recorded, and the system."""
    critical: Sequence[str] = ()
    """Names to treat as critical, besides the dimensions that the rubric marks so."""
    max_missing: float | None = None
    """The share of cases that may lack a verdict. By default 5%, and none that passed before."""
    max_newly_failing: int | None = None


@dataclass
class MatchedCase:
    base: CaseRun
    new: CaseRun
    cluster: str
    weight: float
    strata: list[str] = field(default_factory=list)
    move: AnswerChange | None = None

    @cached_property
    def unlike(self) -> tuple[Difference, ...]:
        """How the two were judged differently. Any difference excludes the pair."""
        return differences(self.base.result, self.new.result)

    @cached_property
    def scored(self) -> tuple[Result, Result] | None:
        before, after = self.base.result, self.new.result
        if before and after and not (before.error or after.error or self.unlike):
            return before, after
        return None

    @cached_property
    def passed(self) -> tuple[bool, bool] | None:
        """Whether each passed. The hosts' verdicts are used only if both runs have one."""
        before, after = self.base.passed, self.new.passed
        if before is None or after is None or self.unlike:
            return None
        if self.scored and not (self.base.host and self.new.host):
            return self.scored[0].passed, self.scored[1].passed
        return before, after

    @property
    def flip(self) -> Literal["fails", "passes"] | None:
        if self.passed and self.passed[0] != self.passed[1]:
            return "passes" if self.passed[1] else "fails"
        return None

    def to_row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"id": self.new.case.id, "input": self.new.case.input}
        row["flip"] = self.flip
        for side, answer in [("base", self.base), ("new", self.new)]:
            row[side] = {"id": answer.case.id, "output": answer.case.output}
            if result := answer.result:
                row[side] |= {"status": result.status, "score": result.score}
                row[side]["reason"] = result.explain()
            if host := answer.host:
                failed = [name for name, mark in host.asserts.items() if not mark.passed]
                row[side] |= {"host_passed": host.passed, "failed_asserts": failed}
        if move := self.move:
            reason = move.comparison and move.comparison.reason
            row["change"] = {"outcome": move.outcome, "overlap": move.overlap, "reason": reason}
        return row


@dataclass(frozen=True)
class Runs:
    """Two runs that have been matched and found comparable."""

    pairing: Pairing
    pairs: list[MatchedCase]
    weighted: bool
    critical: list[CriticalFailure]

    @property
    def signatures(self) -> list[str]:
        """The signatures of the new run's results that were compared."""
        results = (pair.scored[1] for pair in self.pairs if pair.scored)
        return sorted({line for each in results for line in each.signature.splitlines()})


def read_runs(
    base: Source, new: Source, rules: Rules, rubric: Rubric | None = None, need_scores: bool = True
) -> Runs:
    """Read and match two runs, raising any input error before a request is paid for."""
    runs = [list(read_answers(source, rubric)) for source in (base, new)]
    judged = [[answer for answer in run if answer.result or answer.host] for run in runs]
    for source, results in zip((base, new), judged, strict=True):
        if need_scores and not any(answer.result or answer.marks for answer in results):
            raise source.error(
                f"{NO_RESULTS} To compare bare answers, add {option('judge_changed', True)}."
            )
    pairing = pair_up(*(judged if need_scores else runs))
    require_same_tests(pairing.pairs)
    require_comparable(pairing.pairs)

    given = [
        weight_of(after.case, new) or weight_of(before.case, base)
        for before, after in pairing.pairs
    ]
    known = [weight for weight in given if weight is not None]
    usual = fmean(known) if known else 1
    clusters = _clusters([before.case for before, _ in pairing.pairs])
    pairs = [
        MatchedCase(*answers, cluster, usual if weight is None else weight)
        for answers, cluster, weight in zip(pairing.pairs, clusters, given, strict=True)
    ]
    _stratify(pairs, rules.by)
    return Runs(pairing, pairs, bool(known), list(critical_failures(pairing, rules.critical)))


def _clusters(cases: list[Case]) -> list[str]:
    """Each case's cluster. Repeats of a question and all systems' answers to it share one."""
    named = zip(cases, item_names(cases), strict=True)
    return [item if case.item or case.input else str(case.id) for case, item in named]


def _stratify(pairs: Sequence[MatchedCase], by: Sequence[str]) -> None:
    for name in dict.fromkeys(by or (strata.STRATUM, "system")):
        values = [
            strata.group_of(pair.new.case, name) or strata.group_of(pair.base.case, name)
            for pair in pairs
        ]
        if by and pairs and not any(values):
            known = dict.fromkeys(key for pair in pairs for key in pair.new.case.metadata)
            hint = suggest(name, [*known, strata.FORM])
            raise InputError(f"{option('by')}: no case has a value for {quoted(name)}. {hint}")
        if len(set(values)) > strata.MOST_STRATA:
            raise InputError(
                f"{quoted(name)} has over {strata.MOST_STRATA:,} values. Use {option('by')}."
            )
        for pair, value in zip(pairs, values if len(set(values)) > 1 else (), strict=False):
            label = value or strata.NONE
            pair.strata.append(label if name == strata.STRATUM else f"{name}={label}")
