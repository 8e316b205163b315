"""Metrics that compare an answer with a baseline."""

from pathlib import Path
from typing import Any

from deepeval.metrics import BaseMetric

from deepeval_metrics import cases
from deepeval_metrics.base import JudgedMetric
from deepeval_metrics.judges import Model, make_judge
from deepeval_metrics.scoring import Criteria, RubricSpec
from judgepack.consistency import baseline as comparing
from judgepack.core.case import Case
from judgepack.core.result import Result
from judgepack.core.text import digest
from judgepack.judge.judge import Judge


class _BaselineMetric(JudgedMetric):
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
        judge: Judge | None = None,
    ) -> None:
        """Without `baseline`, it is taken from each test case's metadata["baseline"]."""
        kind = type(self).__qualname__
        judge = make_judge(kind, judge, config, model, rubric=rubric, criteria=criteria)
        self.baseline = baseline
        threshold = self._default_threshold if threshold is None else threshold
        self._task = digest([kind, baseline, threshold], 16)
        name = name or kind.removesuffix("Metric")
        self._set_up(judge, name, threshold, cacheable=baseline is not None)

    def _case(self, test_case: Any) -> Case:
        return cases.single_turn(test_case)

    def _baseline(self, case: Case) -> object:
        return case.metadata.get("baseline") if self.baseline is None else self.baseline


class PairwiseMetric(_BaselineMetric, BaseMetric):
    """Is the answer at least as good as the baseline? A win is 1, a tie 0.5 and a loss 0."""

    _default_threshold = comparing.AT_LEAST_A_TIE

    def _judge_case(self, case: Case) -> Result:
        return comparing.against_baseline(
            self.judge, case, self._baseline(case), self.threshold or 0
        )


class ConsistencyMetric(_BaselineMetric, BaseMetric):
    """Does the preference between answer and baseline survive a swap and a rewording?"""

    _default_threshold = comparing.UNANIMOUS

    def _judge_case(self, case: Case) -> Result:
        baseline = self._baseline(case)
        return comparing.preference_consistency(self.judge, case, baseline, self.threshold or 0)
