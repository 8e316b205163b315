"""The metric that runs one check, with no judge."""

from pathlib import Path
from typing import Any

from deepeval.metrics import BaseMetric

from deepeval_metrics.base import JudgedMetric
from deepeval_metrics.judges import load_config
from deepeval_metrics.scoring import RubricSpec
from judgepack.assertions import configured
from judgepack.core.errors import InputError
from judgepack.judge.judge import Judge


class CheckMetric(JudgedMetric, BaseMetric):
    """A check of the rubric by its name, or a new one by its kind and settings.

    `CheckMetric("cites_a_source")` and `CheckMetric("regex", pattern=r"\\[\\d+\\]")` both work.
    """

    def __init__(
        self,
        check: str,
        *,
        rubric: RubricSpec = None,
        threshold: float | None = None,
        name: str | None = None,
        config: str | Path | None = None,
        judge: Judge | None = None,
        **settings: Any,
    ) -> None:
        if judge and config:
            raise InputError("CheckMetric: give either 'judge' or 'config'.")
        loaded = judge.config if judge else load_config(config)
        options = {"assert": "check", "name": check, "settings": settings, "threshold": threshold}
        alone = configured(loaded, options | {"rubric": rubric, "config": config}, "CheckMetric")
        # DeepEval's copies lose `settings` but get this judge, whose rubric holds them.
        if judge is None or judge.rubric.hash != alone.rubric.hash:
            judge = Judge(alone)
        self.check = check
        self._set_up(judge, name or check, alone.rubric.threshold)
