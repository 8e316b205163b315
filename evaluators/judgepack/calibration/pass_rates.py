"""Estimate the share of a run that people would pass, from a random sample of labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from judgepack.calibration.labels import PICK, RANDOM, is_targeted
from judgepack.calibration.series import Series
from judgepack.core.case import Case
from judgepack.core.estimate import Estimate
from judgepack.stats.games import Flags, Ints
from judgepack.stats.prediction_powered import corrected_share, share_by_item

_MOST_SKIPPED = 0.1


@dataclass(frozen=True)
class LabelledRun:
    """How a run's labels were collected, and how much each of its cases counts."""

    sheet: Sequence[Case]
    """The rows of the labels file in order, including the unlabelled ones."""
    weights: Sequence[float | None]
    """Each case's `sample_weight`. A case without one gets the mean weight."""

    @property
    def is_weighted(self) -> bool:
        return len(set(self.weights) - {None}) > 1

    @cached_property
    def why_not_random(self) -> str | None:
        """Why the labels are not a random sample and how to fix that, or None if they are."""
        drawn = [case for case in self.sheet if not is_targeted(case)]
        if any(case.human and PICK not in case.metadata for case in drawn):
            return (
                "The labelled cases are not known to be a random sample, and cases picked by hand "
                "can be far better or worse than the rest. Label a random share with `judgepack "
                f"review`. If you did draw these at random, add a column {PICK} that says {RANDOM}."
            )
        # A review is shuffled, so stopping early leaves a random sample. Skipping does not.
        reached = max((at for at, case in enumerate(drawn, 1) if case.human), default=0)
        skipped = sum(not case.human for case in drawn[:reached])
        if skipped > _MOST_SKIPPED * reached:
            return (
                f"{skipped} of {reached} random cases were skipped, so those with labels were "
                "partly picked by hand. Label the skipped ones too."
            )
        return None

    def pass_rates(self, series: Series, targeted: Flags, items: Ints) -> dict[str, Estimate]:
        """The pass rates. Examples stay in, since dropping them would bias the random sample."""
        if not series.bars:
            return {}
        judge, people = (series.table >= series.bars).T
        usual = fmean([each for each in self.weights if each] or [1])
        judged, weights = ~np.isnan(series.judge), np.array([w or usual for w in self.weights])
        rate = share_by_item(judge[judged], items[judged], weights[judged])
        if series.complete[judged].all():
            sample = judged
        elif self.why_not_random:
            return {"judge_pass_rate": rate}
        else:
            sample = series.complete & ~targeted
        labels = people[sample], items[sample], weights[sample]
        return {
            "judge_pass_rate": rate,
            "labelled_pass_rate": share_by_item(*labels),
            "corrected_pass_rate": corrected_share(rate, judge[sample], *labels),
        }
