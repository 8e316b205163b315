"""Metrics that score an answer against the rubric."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deepeval.metrics import BaseConversationalMetric, BaseMetric

from deepeval_metrics.base import JudgedMetric
from deepeval_metrics.judges import Model, ReadyJudge, make_judge
from judgepack.core.case import Case
from judgepack.core.errors import InputError, suggest
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.judge.engine import Engine

RubricSpec = str | Path | Mapping[str, Any] | Rubric | None
Criteria = str | Sequence[str] | Mapping[str, str] | None


class _WholeRubric(JudgedMetric):
    def __init__(
        self,
        rubric: RubricSpec = None,
        *,
        criteria: Criteria = None,
        dimensions: Sequence[str] | None = None,
        threshold: float | None = None,
        name: str = "Rubric",
        config: str | Path | None = None,
        model: Model = None,
        judge: ReadyJudge = None,
    ) -> None:
        choice = {"rubric": rubric, "criteria": criteria, "dimensions": dimensions}
        judge = make_judge(
            type(self).__qualname__, judge, config, model, threshold=threshold, **choice
        )
        self._set_up(judge, name, judge.rubric.threshold)


class RubricMetric(_WholeRubric, BaseMetric):
    """The whole rubric as one score, from one request."""


class ConversationalRubricMetric(_WholeRubric, BaseConversationalMetric):
    """The rubric, applied to all of the assistant's turns in one request."""


class DimensionMetric(JudgedMetric, BaseMetric):
    """One dimension as a row of its own. The metrics of one case share one request."""

    def __init__(
        self,
        dimension: str,
        *,
        rubric: RubricSpec = None,
        criteria: Criteria = None,
        threshold: float | None = None,
        name: str | None = None,
        config: str | Path | None = None,
        model: Model = None,
        judge: ReadyJudge = None,
    ) -> None:
        judge = make_judge(
            "DimensionMetric", judge, config, model, rubric=rubric, criteria=criteria
        )
        known = judge.rubric.dimensions
        if dimension not in known:
            raise InputError(f"The rubric has no '{dimension}'. {suggest(dimension, known)}")
        self.dimension = dimension
        threshold = judge.rubric.bar(dimension) if threshold is None else threshold
        self._set_up(judge, name or dimension, threshold)

    @property
    def _sharer_name(self) -> str:
        return f"dimension {self.dimension}"

    def _assertion(self, case: Case) -> dict[str, Any]:
        return {"assert": "dimension", "name": self.dimension, "bar": self.threshold}

    def _judge_case(self, case: Case, judge: Engine, options: dict[str, Any]) -> Result:
        return judge.score(case)

    def _score_of(self, result: Result) -> tuple[float | None, str, bool]:
        if (mark := result.dimensions.get(self.dimension)) is None:
            # A gate check failed, so the judge was not asked and every dimension scores 0.
            return 0.0, result.explain(), True
        return mark.normalised, mark.reason, mark.failed_gate
