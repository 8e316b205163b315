"""Decide the games of a tournament in which an answer is missing or fails a gate check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from judgepack.consistency.items import Pair
from judgepack.core.case import Case
from judgepack.core.errors import JudgeError
from judgepack.core.result import Usage
from judgepack.core.verdict import Fault, Verdict, Winner
from judgepack.judge.engine import Engine
from judgepack.llm.gateway import Receipt


class _Checked(NamedTuple):
    fault: Fault | None
    error: str | None
    usage: Usage


@dataclass
class Forfeits:
    """Finds the games that are forfeited, checking each answer only once."""

    judge: Engine
    costly: bool = True
    """False for a cost estimate, which runs no code and calls no service."""
    _checked: dict[int, _Checked] = field(default_factory=dict)

    def check_ahead(self, pairs: Iterable[Pair]) -> None:
        """Check these answers concurrently, so that the calls below only look them up."""
        cases = {id(case): case for pair in pairs for case in (pair.first, pair.second)}
        for _ in self.judge.map(self._check, cases.values()):
            pass

    def decides(self, pair: Pair) -> bool:
        """Whether the game is decided without the judge."""
        return any(each.fault or each.error for each in self._sides(pair))

    def error(self, pair: Pair) -> str | None:
        first, second = self._sides(pair)
        return first.error or second.error

    def verdict(self, pair: Pair, wording: str) -> Verdict:
        """The verdict for a forfeited game. Two faulty answers tie."""
        first, second = (each.fault for each in self._sides(pair))
        winner: Winner = "tie" if first and second else "second" if first else "first"
        row = pair.verdict(None if self.error(pair) else winner, self.judge.name, wording)
        return row._replace(judge_asked=False, first_fault=first, second_fault=second)

    @property
    def usage(self) -> Usage:
        return Usage.total(each.usage for each in self._checked.values())

    def _sides(self, pair: Pair) -> tuple[_Checked, _Checked]:
        return self._check(pair.first), self._check(pair.second)

    def _check(self, case: Case) -> _Checked:
        if id(case) not in self._checked:
            receipt, forfeit, error = Receipt(), None, None
            try:
                forfeit = self.judge.gates.forfeit(case, receipt, costly=self.costly)
            except JudgeError as failure:
                error = str(failure)
            fault = forfeit.fault if forfeit else None
            self._checked[id(case)] = _Checked(fault, error, receipt.usage)
        return self._checked[id(case)]
