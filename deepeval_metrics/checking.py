"""The metric that runs one check, with no judge."""

from pathlib import Path
from typing import Any

from deepeval.metrics import BaseMetric

from deepeval_metrics.base import JudgedMetric
from deepeval_metrics.judges import ReadyJudge, load_config
from deepeval_metrics.scoring import RubricSpec
from judgepack.assertions import configured
from judgepack.core.errors import InputError
from judgepack.judge.engine import Engine
from judgepack.judge.judge import engine_of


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
        judge: ReadyJudge = None,
        **settings: Any,
    ) -> None:
        if judge and config:
            raise InputError("CheckMetric: give either 'judge' or 'config'.")
        engine = engine_of(judge) if judge else None
        loaded = engine.config if engine else load_config(config)
        options = {"assert": "check", "name": check, "settings": settings, "threshold": threshold}
        alone = configured(loaded, options | {"rubric": rubric, "config": config}, "CheckMetric")
        # DeepEval's copies lose `settings` but get this judge, whose rubric holds them.
        if engine is None or engine.rubric.hash != alone.rubric.hash:
            engine = Engine(alone)
        self.check = check
        self._set_up(engine, name or check, alone.rubric.threshold)
