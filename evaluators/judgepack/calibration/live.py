"""Run the judge on a labelled set. Only cases that can be used in an estimate are sent."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from judgepack.assertions import Rescorer
from judgepack.calibration.labels import OVERALL, is_example, ratings
from judgepack.calibration.score_agreement import (
    ScoreCalibration,
    calibrate_scores,
    nothing_to_compare,
    set_aside,
)
from judgepack.calibration.series import PEOPLE, CalibrationSettings, Reference, from_results
from judgepack.calibration.verdict_agreement import VerdictCalibration, calibrate_verdicts
from judgepack.consistency.items import Pair
from judgepack.core.case import Case
from judgepack.core.comparison import Choice
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.options import option
from judgepack.core.result import Usage
from judgepack.core.text import fold
from judgepack.core.verdict import Winner
from judgepack.judge.engine import Engine
from judgepack.judge.rater import Ask

Progress = Callable[[Iterable[Any], int], Iterable[Any]]

_WINNERS: dict[str, Winner] = {"a": "first", "b": "second", "tie": "tie"}


class GoldCases:
    def __init__(self, judge: Engine, cases: Sequence[Case], terms: CalibrationSettings) -> None:
        self._judge, self._scorer, self._terms = judge, Rescorer(judge), terms
        reference = Reference.of(cases, terms.against).cases
        wanted = {OVERALL, *map(fold, terms.rubric.parts)}
        labelled = [
            case
            for case, theirs in zip(cases, reference, strict=True)
            if wanted & ratings(theirs).keys()
        ]
        targeted, examples = set_aside(labelled, terms.rubric)
        self._left_out = {"targeted": int(targeted.sum()), "examples": int(examples.sum())}
        self._cases = [c for c, out in zip(labelled, targeted | examples, strict=True) if not out]
        if not self._cases:
            raise nothing_to_compare(cases, list(terms.rubric.parts), bool(labelled))

    def asks(self) -> Iterator[Ask]:
        return (ask for case in self._cases for ask in self._scorer.asks(case))

    def calibrate(self, progress: Progress = lambda work, total: work) -> ScoreCalibration:
        results = progress(self._judge.map(self._scorer.score, self._cases), len(self._cases))
        judged = list(zip(self._cases, results, strict=True))
        calibration = calibrate_scores(from_results(judged, self._terms))
        calibration.left_out = self._left_out
        return calibration


class GoldPairs:
    """Labelled pairs, each judged in both orders and under each configured wording."""

    def __init__(self, judge: Engine, cases: Sequence[Case], wording: str | None = None) -> None:
        sides: dict[str, dict[str | None, Case]] = defaultdict(dict)
        for case in cases:
            if case.metadata.get("preferred") in _WINNERS:
                sides[str(case.item)][case.system] = case
        for item, given in sides.items():
            if given.keys() != {"a", "b"}:
                raise InputError(f"Item {item} is not one pair. Give it output_a and output_b.")
        shown = is_example(judge.rubric)
        self._judge = judge
        self._pairs = {
            item: Pair(item, given["a"], given["b"])
            for item, given in sides.items()
            if not any(map(shown, given.values()))
        }
        self._examples = len(sides) - len(self._pairs)
        if not self._pairs:
            raise nothing_to_compare(cases, [], True)
        wordings = [wording] if wording else judge.config.pairwise.wordings
        self._work = [way for pair in self._pairs.values() for way in pair.every_way(wordings)]

    def asks(self) -> Iterator[Ask]:
        for pair, wording in self._work:
            yield from self._judge.pairwise.asks(pair.first, pair.second, wording)

    def _choose(self, work: tuple[Pair, str]) -> Choice:
        pair, wording = work
        return self._judge.pairwise.choose(pair.first, pair.second, wording)

    def calibrate(self, progress: Progress = lambda work, total: work) -> VerdictCalibration:
        """A request that failed is counted as an error, and not as a wrong verdict."""
        choices = list(progress(self._judge.map(self._choose, self._work), len(self._work)))
        asked = list(zip(self._work, choices, strict=True))
        reasons = {
            pair.verdict(choice.winner, self._judge.name, wording): choice.reason
            for (pair, wording), choice in asked
            if choice.winner
        }
        if not reasons:
            raise JudgeError(f"No pair could be judged. {choices[0].reason}")
        votes = [
            pair.verdict(_WINNERS[pair.first.metadata["preferred"]], "human")
            for pair in self._pairs.values()
        ]
        found = calibrate_verdicts([*votes, *reasons])
        found.pairs, found.reasons = self._pairs, reasons
        found.left_out["examples"] = self._examples
        found.errors = [(pair.item, choice.error) for (pair, _), choice in asked if choice.error]
        found.signatures = sorted({choice.signature for choice in choices if choice.asked})
        found.usage = Usage.total(choice.usage for choice in choices)
        return found


def gold_set(
    judge: Engine, cases: Sequence[Case], terms: CalibrationSettings, wording: str | None = None
) -> GoldCases | GoldPairs:
    if terms.against == PEOPLE and any(c.metadata.get("preferred") in _WINNERS for c in cases):
        return GoldPairs(judge, cases, wording)
    if wording:
        raise InputError(
            f"{option('wording')} is for verdicts and for labelled pairs. Leave it out."
        )
    return GoldCases(judge, cases, terms)
