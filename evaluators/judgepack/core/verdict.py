"""One recorded choice between two candidates."""

from typing import Literal, NamedTuple

Winner = Literal["first", "second", "tie"]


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

    @property
    def by_human(self) -> bool:
        return self.judge == "human" or self.judge.startswith("human:")
