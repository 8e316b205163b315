"""One recorded choice between two candidates."""

from typing import Literal, NamedTuple

Winner = Literal["first", "second", "tie"]
Fault = Literal["missing", "failed_check"]
"""Why an answer loses without a judge: it is absent or empty, or it fails a gate check."""
_OTHER_SIDE: dict[Winner | None, Winner] = {"first": "second", "second": "first"}


class Verdict(NamedTuple):
    """A row of a verdicts file. A tuple, because files hold millions of them."""

    item: str
    first: str
    second: str
    winner: Winner | None
    """None where the judge gave no usable verdict."""
    judge: str = ""
    wording: str = ""
    first_length: int | None = None
    second_length: int | None = None
    order_known: bool = True
    """False if it is unknown which candidate was shown first."""
    judge_asked: bool = True
    """False where a fault, or two identical answers, left the judge nothing to decide."""
    first_fault: Fault | None = None
    second_fault: Fault | None = None

    @property
    def by_human(self) -> bool:
        return self.judge == "human" or self.judge.startswith("human:")

    def swapped(self) -> "Verdict":
        """The same outcome, with the candidates written the other way round."""
        return self._replace(
            first=self.second,
            second=self.first,
            winner=_OTHER_SIDE.get(self.winner, self.winner),
            first_length=self.second_length,
            second_length=self.first_length,
            first_fault=self.second_fault,
            second_fault=self.first_fault,
        )
