"""What comparing two answers gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from judgepack.core.case import Case
from judgepack.core.result import Usage
from judgepack.core.verdict import Winner

Side = Literal["a", "b", "tie"]


def every_way(a: Case, b: Case, wordings: Iterable[str]) -> Iterator[tuple[Case, Case, str, bool]]:
    """Both orders under every wording, as (first, second, wording, whether b is first)."""
    for wording in wordings:
        yield a, b, wording, False
        yield b, a, wording, True


@dataclass(frozen=True, slots=True)
class Choice:
    """The verdict on one order and one wording. Without a winner it is an error."""

    winner: Winner | None
    reason: str
    wording: str
    swapped: bool = False
    """Within a comparison: answer b was shown first."""
    asked: bool = True
    """False where identical or empty answers settled it without the judge."""
    probability: float = 1
    """That of the verdict's tokens, where the endpoint gave it."""
    signature: str = ""
    judgement: str | None = None
    usage: Usage = field(default_factory=Usage, compare=False)

    @property
    def error(self) -> str | None:
        return self.reason if self.winner is None else None

    @property
    def side(self) -> Side | None:
        if self.winner is None or self.winner == "tie":
            return self.winner
        return "a" if (self.winner == "first") != self.swapped else "b"

    def to_json(self) -> dict[str, Any]:
        names = ("winner", "reason", "wording", "swapped", "signature", "judgement")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Comparison:
    """The verdict over both orders. Without a winner it is an error."""

    winner: Side | None
    reason: str
    confident: bool
    """Every order and wording agreed."""
    choices: tuple[Choice, ...]
    decided_by: str = ""
    note: str = ""
    """In a cascade, which judge decided and why."""

    @property
    def error(self) -> str | None:
        return self.reason if self.winner is None else None

    @property
    def flipped(self) -> bool:
        """A tie that the judge did not give: its verdict changed with the order or the wording."""
        return self.winner == "tie" and not self.confident

    @property
    def usage(self) -> Usage:
        return Usage.total(choice.usage for choice in self.choices)
