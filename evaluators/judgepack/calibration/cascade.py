"""Pick the confidence threshold for a cascade's cheap judge. This needs no labels."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from judgepack.consistency.items import Pair, line_up
from judgepack.core.case import Case
from judgepack.core.errors import InputError, JudgeError, StopError
from judgepack.core.estimate import Estimate
from judgepack.core.result import Usage
from judgepack.files.writing import replacing
from judgepack.judge.bands import Band, Bands, Work
from judgepack.judge.cascade import EVERYTHING, Cascade, Decision, assess_comparison
from judgepack.judge.engine import Engine, all_wordings
from judgepack.judge.pairwise import PairwiseJudge
from judgepack.judge.rater import Ask, Rater
from judgepack.llm.gateway import Receipt
from judgepack.stats.intervals import proportion

FEWEST_CASES = 20
# The measured disagreement must be within the tolerance, and its interval within this many
# times that. Holding the interval itself to the tolerance would take hundreds of cases.
_ROOM_FOR_CHANCE = 3


class Trial(NamedTuple):
    confidence: float
    disagreement: float
    """1 where the judges contradict each other, and half where the strong one is undecided."""


@dataclass(frozen=True)
class CascadeCalibration:
    band: Band
    disagreement: Estimate
    """Among the cases the cheap judge would decide or, if it is unfit, had any confidence in."""
    escalated: Estimate
    errors: int
    usage: Usage

    @property
    def fit(self) -> bool:
        return self.band.escalate_up_to < EVERYTHING

    def to_json(self) -> dict[str, Any]:
        estimates = {"disagreement": self.disagreement, "escalated": self.escalated}
        return {
            **self.band.model_dump(),
            **{name: estimate.to_json() for name, estimate in estimates.items()},
            "fit": self.fit,
            "errors": self.errors,
            "requests": self.usage.requests,
        }


def disagreement_above(trials: Sequence[Trial], cut: float) -> Estimate:
    kept = [trial.disagreement for trial in trials if trial.confidence > cut]
    return proportion(sum(kept), len(kept))


def choose_band(trials: Sequence[Trial], tolerance: float) -> float:
    """The lowest confidence threshold above which disagreement is within the tolerance."""
    for cut in sorted({0, *(trial.confidence for trial in trials)}):
        found = disagreement_above(trials, cut)
        if found.below(_ROOM_FOR_CHANCE * tolerance) and (found.value or 0) <= tolerance:
            return cut
    return EVERYTHING


def trial_of(cheap: Decision, strong: Decision) -> Trial:
    undecided = strong.outcome == "tie" and strong.confidence == 0
    return Trial(cheap.confidence, (cheap.outcome != strong.outcome) * (0.5 if undecided else 1))


class CascadeTrial:
    """Runs both judges on a seeded sample of answers, or of pairs if `comparing`."""

    def __init__(
        self, judge: Engine, cases: Iterable[Case], *, comparing: bool, size: int, seed: int = 0
    ) -> None:
        if judge.cascade is None:
            raise InputError("There is no cascade to calibrate. Add 'cascade' to judgepack.yaml.")
        self._judge = judge
        self.cascade: Cascade = judge.cascade
        self._work: Work = "comparing" if comparing else "scoring"
        units: list[Case | Pair] = list(line_up(cases).pairs()) if comparing else list(cases)
        # Take one per item, since an item's cases are correlated, and only if it needs a judge.
        random.Random(seed).shuffle(units)
        by_item: dict[object, Case | Pair] = {}
        for unit in units:
            if len(by_item) < size and any(self._needs(unit, judge)):
                by_item.setdefault(unit.item or id(unit), unit)
        self.units = list(by_item.values())
        if len(self.units) < FEWEST_CASES:
            raise InputError(
                f"Calibrating a cascade takes {FEWEST_CASES} items that need a judge, and there "
                f"are {len(self.units)}. Add cases; they need no labels."
            )

    def _needs(self, unit: Case | Pair, judge: Engine) -> Iterator[Ask]:
        if isinstance(unit, Case):
            return judge.scorer.asks(unit)
        return judge.pairwise.asks(unit.first, unit.second, all_wordings(judge.config)[0])

    def asks(self) -> Iterator[Ask]:
        for rater in (self.cascade.cheap, self.cascade.strong):
            for unit in self.units:
                if isinstance(unit, Case):
                    yield from rater.rating_asks(unit)
                else:
                    yield from self._pairwise(rater).comparison_asks(unit.first, unit.second)

    def _pairwise(self, rater: Rater) -> PairwiseJudge:
        return PairwiseJudge(rater, self._judge.config, self._judge.gateway)

    def run(self, progress: Callable[[Iterator[Any]], Iterator[Any]] = iter) -> CascadeCalibration:
        """Run the trial and save the threshold. Raises JudgeError if too many cases failed."""
        done = list(progress(self._judge.map(self._try, self.units)))
        trials = [outcome for outcome, _ in done if isinstance(outcome, Trial)]
        errors = [outcome for outcome, _ in done if isinstance(outcome, str)]
        usage = Usage.total(spent for _, spent in done)
        if len(trials) < max(FEWEST_CASES, 0.9 * len(self.units)):
            raise JudgeError(f"{len(errors)} of {len(self.units)} cases failed. {errors[0]}")

        cascade = self.cascade
        cut = choose_band(trials, cascade.settings.tolerance)
        cheap, strong = cascade.signatures
        band = Band(
            work=self._work, cheap=cheap, strong=strong, escalate_up_to=cut, cases=len(trials)
        )
        saved = Bands.read(cascade.path).including(band)
        with replacing(cascade.path) as draft:
            draft.write_text(_as_yaml(saved), encoding="utf-8")
        escalated = proportion(sum(trial.confidence <= cut for trial in trials), len(trials))
        disagreement = disagreement_above(trials, cut if cut < EVERYTHING else 0)
        return CascadeCalibration(band, disagreement, escalated, len(errors), usage)

    def _try(self, unit: Case | Pair) -> tuple[Trial | str, Usage]:
        receipt = Receipt()
        try:
            strong = self._decide(self.cascade.strong, unit, receipt)
        except JudgeError as error:
            return str(error), receipt.usage
        try:
            cheap = self._decide(self.cascade.cheap, unit, receipt)
        except StopError as error:
            # An error such as a bad key says nothing about how good the cheap judge is.
            return str(error), receipt.usage
        except JudgeError:
            cheap = Decision(None, 0)
        return trial_of(cheap, strong), receipt.usage

    def _decide(self, rater: Rater, unit: Case | Pair, receipt: Receipt) -> Decision:
        if isinstance(unit, Case):
            checks = self._judge.scorer.check(unit, receipt)
            return self.cascade.assess(rater.rate(unit, checks, receipt, 0), checks)
        comparison = self._pairwise(rater).compare(unit.first, unit.second)
        receipt.usage.add(comparison.usage)
        if comparison.error:
            raise JudgeError(comparison.error)
        return assess_comparison(comparison)


def _as_yaml(bands: Bands) -> str:
    heading = "# Written by `judgepack calibrate`. Commit it beside judgepack.yaml.\n"
    return heading + yaml.safe_dump(
        bands.model_dump(mode="json"), sort_keys=False, allow_unicode=True
    )
