"""Score one answer against a rubric."""

from collections.abc import Iterator
from dataclasses import replace

from judgepack.core.case import Case
from judgepack.core.errors import JudgeError
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.judge.rater import Ask, Rater, signer
from judgepack.judge.scoring import decide, mark_dimensions
from judgepack.judge.voting import Opinion
from judgepack.llm.gateway import Gateway, Trace

_EMPTY = "The answer is empty."


class RubricJudge:
    def __init__(self, rater: Rater, rubric: Rubric, gateway: Gateway) -> None:
        self._rater = rater
        self._rubric = rubric
        self._gateway = gateway
        self.sign = signer(rater, rubric)

    def score(self, case: Case, repeat: int = 0) -> Result:
        trace = Trace()
        try:
            result = self._score(case, trace, repeat)
        except JudgeError as error:
            result = Result(None, "error", self.sign(""), str(error))
        content = {k: v for k, v in result.to_json().items() if k not in ("id", "judgement")}
        judgement = self._gateway.keep_judgement(case.id, content, trace)
        return replace(result, id=case.id, judgement=judgement, usage=trace.usage)

    def asks(self, case: Case, repeat: int = 0) -> Iterator[Ask]:
        try:
            if not self._is_empty(case):
                yield from self._rater.rating_asks(case, repeat)
        except JudgeError:
            return

    def _is_empty(self, case: Case) -> bool:
        """Raises first, if the case lacks something that the rubric needs."""
        if case.output is None:
            raise JudgeError("The case's 'output' is missing, so there is nothing to judge.")
        self._rubric.require_fields(case)
        return not case.output.strip()

    def _score(self, case: Case, trace: Trace, repeat: int) -> Result:
        rubric = self._rubric
        if self._is_empty(case):
            lowest = dict.fromkeys(rubric.dimensions, Opinion(rubric.scale.low, _EMPTY))
            marks = {
                n: replace(m, passed=False) for n, m in mark_dimensions(rubric, lowest).items()
            }
            return Result(None, "fail", self.sign(""), _EMPTY, 0.0, 0.0, marks)
        rating = self._rater.rate(case, trace, repeat)
        marks = mark_dimensions(rubric, rating.opinions)
        status, score, mean, reason = decide(rubric, marks)
        return Result(None, status, self.sign(rating.sent), reason, score, mean, marks)
