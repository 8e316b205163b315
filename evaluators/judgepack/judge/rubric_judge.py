"""Score one answer against a rubric: the checks first, and then the judge if it is still needed."""

from collections.abc import Iterator
from dataclasses import replace

from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.errors import NO_OUTPUT, JudgeError
from judgepack.core.result import Mark, Result
from judgepack.judge.rater import Ask, Rater, signer
from judgepack.judge.scoring import decide, mark_check, mark_dimensions
from judgepack.judge.steps import first_bad_step
from judgepack.judge.voting import Opinion
from judgepack.llm.gateway import Gateway, Receipt

_EMPTY = "The answer is empty."


class RubricJudge:
    def __init__(self, rater: Rater | None, config: Config, gateway: Gateway) -> None:
        self._rater = rater
        self._rubric = config.rubric
        self._gateway = gateway
        files = ""
        if self._rubric.checks:
            from judgepack.checks.checker import Checker

            self._checker = Checker(config, gateway)
            files = self._checker.files_hash
        self.sign = signer(rater, self._rubric, files)

    def score(self, case: Case, repeat: int = 0) -> Result:
        receipt = Receipt()
        try:
            result = self._score(case, receipt, repeat)
        except JudgeError as error:
            result = Result(None, "error", self.sign(""), str(error))
        content = {k: v for k, v in result.to_json().items() if k not in ("id", "judgement")}
        judgement = self._gateway.keep_judgement(case.id, content, receipt)
        return replace(result, id=case.id, judgement=judgement, usage=receipt.usage)

    def asks(self, case: Case, repeat: int = 0) -> Iterator[Ask]:
        """What scoring would ask the judge. Costly checks are not run, and are taken to pass."""
        try:
            if self._is_empty(case) or _failed_a_gate(
                self._run_checks(case, Receipt(), costly=False)
            ):
                return
        except JudgeError:
            return
        if self._rater:
            yield from self._rater.rating_asks(case, repeat)

    def check(self, case: Case, receipt: Receipt) -> dict[str, Mark]:
        checks = self._run_checks(case, receipt, costly=False)
        return (
            checks
            if _failed_a_gate(checks)
            else checks | self._run_checks(case, receipt, costly=True)
        )

    def _is_empty(self, case: Case) -> bool:
        """Raises first, if the case lacks something that the rubric needs."""
        if case.output is None:
            raise JudgeError(case.cannot_judge or NO_OUTPUT)
        self._rubric.require_fields(case)
        return not case.output.strip()

    def _score(self, case: Case, receipt: Receipt, repeat: int) -> Result:
        if self._is_empty(case):
            return self._empty_answer()
        checks = self.check(case, receipt)
        dimensions, sent, decided_by, note = {}, "", None, ""
        if self._rater and not _failed_a_gate(checks):
            opinions, sent, decided_by, note, _ = self._rater.rate(case, checks, receipt, repeat)
            dimensions = mark_dimensions(self._rubric, opinions)
        status, score, mean, reason = decide(self._rubric, dimensions | checks)
        if status == "fail" and dimensions and self._rubric.judges_steps:
            reason += first_bad_step(case, dimensions)
        whole = len(dimensions) + len(checks) == len(self._rubric.parts)
        return Result(
            None,
            status,
            self.sign(sent),
            f"{reason} {note}".strip(),
            score,
            mean if whole else None,
            dimensions,
            checks,
            decided_by=decided_by,
        )

    def _run_checks(self, case: Case, receipt: Receipt, *, costly: bool) -> dict[str, Mark]:
        return {
            name: mark_check(self._rubric, name, *self._checker.run(name, case, receipt))
            for name, check in self._rubric.checks.items()
            if check.costly == costly
        }

    def _empty_answer(self) -> Result:
        rubric = self._rubric
        lowest = dict.fromkeys(rubric.dimensions, Opinion(rubric.scale.low, _EMPTY))
        dimensions = mark_dimensions(rubric, lowest)
        checks = {name: mark_check(rubric, name, 0, _EMPTY) for name in rubric.checks}
        return Result(None, "fail", self.sign(""), _EMPTY, 0.0, 0.0, dimensions, checks)


def _failed_a_gate(checks: dict[str, Mark]) -> bool:
    return any(mark.failed_gate for mark in checks.values())
