"""The metric that compares an answer with the answers to the question's paraphrases."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from deepeval.metrics import BaseMetric

from deepeval_metrics.base import JudgedMetric
from deepeval_metrics.judges import Model, ReadyJudge, load_config, make_judge
from judgepack.consistency import stability
from judgepack.core.case import Case
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.judge.engine import Engine


class StabilityMetric(JudgedMetric, BaseMetric):
    """The share of the answers to paraphrases that say what this answer says."""

    def __init__(
        self,
        answers: Sequence[Any] | None = None,
        *,
        threshold: float = stability.ALL_THE_SAME,
        name: str = "Stability",
        config: str | Path | None = None,
        model: Model = None,
        judge: ReadyJudge = None,
    ) -> None:
        """Without `answers`, they come from each test case's metadata["paraphrase_answers"]."""
        if judge is None and model is None:
            settings = load_config(config)
            # Multiple-choice answers need no judge, and an empty rubric needs no endpoint.
            judge = stability.judge_if_set(settings) or Engine(
                replace(settings, rubric=Rubric.model_construct())
            )
        else:
            judge = make_judge("StabilityMetric", judge, config, model)
        self.answers = answers
        self._has_judge = bool(judge.rubric.dimensions)
        judge = stability.sameness_judge(judge) if self._has_judge else judge
        self._set_up(judge, name, threshold)

    def _assertion(self, case: Case) -> dict[str, Any]:
        given = case.metadata.get(stability.ANSWERS) if self.answers is None else self.answers
        own = {"assert": "stability", "answers": given, "threshold": self.threshold or 0}
        return own | {"rubric": None}

    def _judge_case(self, case: Case, judge: Engine, options: dict[str, Any]) -> Result:
        others = stability.as_cases(options["answers"])
        return stability.same_answer(
            judge if self._has_judge else None, case, others, self.threshold or 0
        )
