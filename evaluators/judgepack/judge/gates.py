"""Find the answers that lose a comparison whatever a judge would say of them."""

from typing import NamedTuple

from judgepack.checks.checker import Checker
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.errors import JudgeError
from judgepack.core.verdict import Fault
from judgepack.judge.scoring import mark_check
from judgepack.llm.gateway import Gateway, Receipt


class Forfeit(NamedTuple):
    fault: Fault
    reason: str
    """What is wrong, to follow the words "The answer"."""


class Gates:
    """The rubric's checks that have a minimum."""

    def __init__(self, config: Config, gateway: Gateway) -> None:
        self._rubric = config.rubric
        self._checker = Checker(config, gateway)
        gates = [each for each in config.rubric.checks.items() if each[1].min is not None]
        self._cheap_first = sorted(gates, key=lambda each: each[1].costly)

    def forfeit(self, case: Case, receipt: Receipt, *, costly: bool = True) -> Forfeit | None:
        """Why the answer loses, if it does. Raises JudgeError where that cannot be known.

        Without `costly`, the checks that call out or run code are taken to pass.
        """
        if case.cannot_judge:
            raise JudgeError(case.cannot_judge)
        if not (case.output or "").strip():
            return Forfeit("missing", "is missing." if case.output is None else "is empty.")
        for name, check in self._cheap_first:
            if costly or not check.costly:
                case.require(check.needs, f"'{name}'")
                mark = mark_check(self._rubric, name, *self._checker.run(name, case, receipt))
                if mark.failed_gate:
                    return Forfeit("failed_check", f"fails the check '{name}'. {mark.reason}")
        return None
