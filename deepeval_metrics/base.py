"""What every metric does: have the case judged, and put the result where DeepEval reads it."""

import asyncio
import json
import os
import re
from concurrent.futures import Future
from typing import Any

from rich.markup import escape

from deepeval_metrics.judges import host_loop
from deepeval_metrics.sharing import share
from judgepack.core.case import Case
from judgepack.core.errors import JudgepackError
from judgepack.core.result import Result, Usage
from judgepack.core.text import digest, printable
from judgepack.judge.judge import Judge


def _plain(text: str) -> str:
    """DeepEval renders text as Rich markup, where "[/INST]" would crash the run."""
    return escape(printable(text))


class JudgedMetric:
    """It has no __init__, since DeepEval passes a copy the arguments of every parent's."""

    judge: Judge
    name: str
    threshold: float | None
    score: float | None = None
    reason: str | None = None
    error: str | None = None
    success: bool | None = None
    result: Result | None = None
    """The whole judgement, after measuring."""
    _vetoed = False
    _task = "score"
    """Metrics with the same task and judge share their judgement of a case."""

    def _set_up(self, judge: Judge, name: str, threshold: float, *, cacheable: bool = True) -> None:
        self.judge = judge
        self.name = name
        self.threshold = threshold
        self.evaluation_model: str | None = judge.name
        self.include_reason = True
        # DeepEval's cache compares this attribute, but not a case's metadata. A metric that reads
        # metadata must therefore never match, and leaves caching to the store.
        rubric = judge.rubric
        blind = set(rubric.shown_fields) - {"input", "context", "reference"}
        cacheable = cacheable and not (blind or rubric.checks or judge.config.refresh)
        stamp = judge.fingerprint if cacheable else os.urandom(8).hex()
        self.evaluation_steps = [self._task, self._reader, stamp]

    @property
    def __name__(self) -> str:
        return _plain(self.name)

    @property
    def _reader(self) -> str:
        return self.name

    def _case(self, test_case: Any) -> Case:
        raise NotImplementedError

    def _judge_case(self, case: Case) -> Result:
        return self.judge.score(case)

    def _read(self, result: Result) -> tuple[float | None, str, bool]:
        """The score, the reason, and whether the case fails whatever the threshold."""
        vetoed = any(mark.failed_gate for mark in result.marks.values())
        return result.score, result.explain(), vetoed or (result.score == 0 and not result.passed)

    def measure(self, test_case: Any, *args: Any, **kwargs: Any) -> Any:
        pending, started = self._start(test_case)
        return self._take(pending.result(), started)

    async def a_measure(self, test_case: Any, *args: Any, **kwargs: Any) -> Any:
        token = host_loop.set(asyncio.get_running_loop())
        try:
            pending, started = self._start(test_case)
        finally:
            host_loop.reset(token)
        # Shielded, so that one metric's time-out does not cancel what the others wait for.
        return self._take(await asyncio.shield(asyncio.wrap_future(pending)), started)

    def is_successful(self) -> bool:
        reached = self.score is not None and self.score >= (self.threshold or 0)
        self.success = reached and self.error is None and not self._vetoed
        return self.success

    def _start(self, test_case: Any) -> tuple[Future[Result], bool]:
        case = self._case(test_case)

        def work() -> Result:
            try:
                return self._judge_case(case)
            except JudgepackError as error:
                # Raised, it would show as FAILED and abort `evaluate`.
                return Result(case.id, "error", "", str(error))

        work_id = digest([self._task, self.judge.fingerprint, repr(case)])
        return share(test_case, work_id, self._reader, work)

    def _take(self, result: Result, paid: bool) -> float | None:
        self.result = result
        self.score = self.reason = self.error = None
        if result.error is None:
            self.score, reason, self._vetoed = self._read(result)
            self.error = _plain(reason) if self.score is None else None
            self.reason = None if self.score is None else _plain(reason)
        else:
            self.error = _plain(result.explain())
        self.score_breakdown: dict[Any, Any] = {n: m.normalised for n, m in result.marks.items()}
        # `judgepack diff` reads this back. It stays JSON, with nothing that Rich takes for a tag.
        logs = json.dumps({"judgepack": result.to_json()})
        self.verbose_logs: str | None = re.sub(r"\[(?=[a-z#/@])", r"\\u005b", logs)
        # Only the metric that sent a shared request reports it, so that totals are right.
        usage = result.usage if paid else Usage()
        self.evaluation_cost: float | None = usage.cost
        if usage.cost is None and self.judge.config.judge.price and not usage.requests:
            self.evaluation_cost = 0
        self.input_tokens: int | None = None if usage.unmetered else usage.prompt_tokens
        self.output_tokens: int | None = None if usage.unmetered else usage.completion_tokens
        self.is_successful()
        return self.score
