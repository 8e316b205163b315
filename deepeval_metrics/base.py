"""What every metric does: have the case judged, and put the result where DeepEval reads it."""

import asyncio
import json
import os
import re
from concurrent.futures import Future
from functools import partial
from typing import Any

from rich.markup import escape

from deepeval_metrics.cases import to_case
from deepeval_metrics.judges import for_case, host_loop
from deepeval_metrics.sharing import share
from judgepack import assertions
from judgepack.core.case import Case
from judgepack.core.errors import JudgepackError
from judgepack.core.result import Result, Usage
from judgepack.core.text import digest, printable
from judgepack.core.threads import in_background
from judgepack.files.shapes.kept import kept_case
from judgepack.judge.engine import Engine


def _plain(text: str) -> str:
    """DeepEval renders text as Rich markup, where "[/INST]" would crash the run."""
    return escape(printable(text))


def _error(case_id: str | None, error: JudgepackError) -> Result:
    """An error as a result, since raising it would show as FAILED and abort `evaluate`."""
    return Result(case_id, "error", "", str(error))


class JudgedMetric:
    """No __init__ here: DeepEval would pass its arguments to the subclass when it copies one."""

    judge: Engine
    name: str
    threshold: float | None
    score: float | None = None
    reason: str | None = None
    error: str | None = None
    success: bool | None = None
    result: Result | None = None
    """The whole judgement, after measuring."""
    _must_fail = False
    requires_trace = True
    """Tells DeepEval to attach the spans of an observed call to the test case."""

    def _set_up(self, judge: Engine, name: str, threshold: float) -> None:
        self.judge = judge
        self.name = name
        self.threshold = threshold
        self.evaluation_model: str | None = judge.name
        self.include_reason = True
        # DeepEval's cache compares this attribute, but not a case's tool calls, trace or metadata.
        # So it must never match, and caching is left to the store.
        self.evaluation_steps = [os.urandom(8).hex()]

    @property
    def __name__(self) -> str:
        return _plain(self.name)

    @property
    def _sharer_name(self) -> str:
        return self.name

    def _assertion(self, case: Case) -> dict[str, Any]:
        """This metric's own options, in the form that `assertions.run` takes."""
        return {}

    def _judge_case(self, case: Case, judge: Engine, options: dict[str, Any]) -> Result:
        return assertions.run(options, case, lambda: judge)

    def _score_of(self, result: Result) -> tuple[float | None, str, bool]:
        """The score, the reason, and whether the case fails whatever the threshold."""
        gated = any(mark.failed_gate for mark in result.marks.values())
        return result.score, result.explain(), gated or (result.score == 0 and not result.passed)

    def measure(self, test_case: Any, *args: Any, **kwargs: Any) -> Any:
        pending, started = self._start(test_case)
        return self._publish(pending.result(), started)

    async def a_measure(self, test_case: Any, *args: Any, **kwargs: Any) -> Any:
        token = host_loop.set(asyncio.get_running_loop())
        try:
            pending, started = self._start(test_case)
        finally:
            host_loop.reset(token)
        # Shielded, so that one metric's time-out does not cancel what the others wait for.
        return self._publish(await asyncio.shield(asyncio.wrap_future(pending)), started)

    def is_successful(self) -> bool:
        reached = self.score is not None and self.score >= (self.threshold or 0)
        self.success = reached and self.error is None and not self._must_fail
        return self.success

    def _start(self, test_case: Any) -> tuple[Future[Result], bool]:
        self._kept: dict[str, Any] = {}
        try:
            case = to_case(test_case)
            judge = for_case(self.judge, case)
        except JudgepackError as error:
            return in_background(partial(_error, None, error)), True
        own = self._assertion(case)
        options = {**judge.config.options, **own}

        def work() -> Result:
            try:
                return self._judge_case(case, judge, options)
            except JudgepackError as error:
                return _error(case.id, error)

        # The metrics of single dimensions share the judgement of the whole rubric.
        task = {} if own.get("assert") == "dimension" else own
        work_id = digest([task, judge.fingerprint, repr(case)])
        pending, started = share(test_case, work_id, self._sharer_name, work)
        self._kept = {"options": assertions.to_keep(options, judge.config)}
        if started:
            self._kept["case"] = kept_case(case, judge.rubric)
        return pending, started

    def _publish(self, result: Result, started: bool) -> float | None:
        self.result = result
        self.score = self.reason = self.error = None
        if result.error is None:
            self.score, reason, self._must_fail = self._score_of(result)
            self.error = _plain(reason) if self.score is None else None
            self.reason = None if self.score is None else _plain(reason)
        else:
            self.error = _plain(result.explain())
        self.score_breakdown: dict[Any, Any] = {n: m.normalised for n, m in result.marks.items()}
        # Our commands read this back. It stays JSON, with nothing that Rich takes for a tag.
        logs = json.dumps({"judgepack": result.to_json() | self._kept}, default=str)
        self.verbose_logs: str | None = re.sub(r"\[(?=[a-z#/@])", r"\\u005b", logs)
        # Only the metric that sent a shared request reports it, so that totals are right.
        usage = result.usage if started else Usage()
        self.evaluation_cost: float | None = usage.cost
        if usage.cost is None and self.judge.config.judge.price and not usage.requests:
            self.evaluation_cost = 0
        self.input_tokens: int | None = None if usage.unmetered else usage.prompt_tokens
        self.output_tokens: int | None = None if usage.unmetered else usage.completion_tokens
        self.is_successful()
        return self.score
