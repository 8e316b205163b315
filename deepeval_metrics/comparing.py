"""Metrics that compare an answer with a baseline."""

from pathlib import Path
from typing import Any

from deepeval.metrics import BaseMetric

from deepeval_metrics.base import JudgedMetric
from deepeval_metrics.judges import Model, ReadyJudge, make_judge
from deepeval_metrics.scoring import Criteria, RubricSpec
from judgepack.consistency import baseline as comparing
from judgepack.core.case import Case


class _BaselineMetric(JudgedMetric):
    _kind: str
    _default_threshold: float

    def __init__(
        self,
        baseline: str | None = None,
        *,
        rubric: RubricSpec = None,
        criteria: Criteria = None,
        threshold: float | None = None,
        name: str | None = None,
        config: str | Path | None = None,
        model: Model = None,
        judge: ReadyJudge = None,
    ) -> None:
        """Without `baseline`, it is taken from each test case's metadata["baseline"]."""
        kind = type(self).__qualname__
        judge = make_judge(kind, judge, config, model, rubric=rubric, criteria=criteria)
        self.baseline = baseline
        threshold = self._default_threshold if threshold is None else threshold
        name = name or kind.removesuffix("Metric")
        self._set_up(judge, name, threshold)

    def _assertion(self, case: Case) -> dict[str, Any]:
        baseline = case.metadata.get("baseline") if self.baseline is None else self.baseline
        return {"assert": self._kind, "baseline": baseline, "threshold": self.threshold or 0}


class PairwiseMetric(_BaselineMetric, BaseMetric):
    """Is the answer at least as good as the baseline? A win is 1, a tie 0.5 and a loss 0."""

    _kind = "pairwise"
    _default_threshold = comparing.AT_LEAST_A_TIE


class ConsistencyMetric(_BaselineMetric, BaseMetric):
    """Does the preference between answer and baseline survive a swap and a rewording?"""

    _kind = "consistency"
    _default_threshold = comparing.UNANIMOUS
