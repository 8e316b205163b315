"""The result of ranking several systems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any, Literal

from judgepack.core.estimate import Estimate
from judgepack.core.result import Usage
from judgepack.core.verdict import Verdict

FEW_COMPARISONS = 10

Stop = Literal["decided", "items", "budget"]
Objection = Literal["errors", "position", "head_to_head", "thin_link"]


@dataclass(frozen=True, slots=True)
class Standing:
    name: str
    strength: Estimate
    """Bradley-Terry, as a natural log centred on zero. Its `n` counts items."""
    win_rate: float
    elo: float
    verdicts: int
    errors: int
    """Verdicts on this system that the judge failed to give. They are left out."""
    shown_first: int
    unbounded: Literal["undefeated", "winless", "one-way"] | None
    """Set if the data cannot bound the strength, whose value is then only a convention."""

    @property
    def unevenly_placed(self) -> bool:
        """Whether it was shown in one position more often than chance would explain."""
        return (2 * self.shown_first - self.verdicts) ** 2 > 9 * self.verdicts


@dataclass(frozen=True, slots=True)
class Lead:
    """One system's lead over another."""

    ahead: str
    behind: str
    decided: bool
    more_items: int | None
    """Roughly how many more items would decide it if the lead held. None if out of reach."""


@dataclass(frozen=True)
class Ranking:
    standings: Sequence[Standing]
    """Best first."""
    leads: Sequence[Lead]
    """The first system against each of the others."""
    neighbours: Sequence[Lead]
    win_matrix: Sequence[Sequence[float | None]]
    """The row's win rate against the column, both in the order of `standings`."""
    comparisons: Sequence[Sequence[int]]
    """The number of items on which the row's system met the column's."""
    judge: str
    items: int
    errors: int
    verdicts: Sequence[Verdict] = field(repr=False)
    objection: Objection | None = None
    """A reason to doubt a lead that is otherwise significant."""
    length_controlled: bool = False
    stop: Stop | None = None
    """Why an adaptive run ended. None for any other run."""
    missing: Mapping[str, int] = field(default_factory=dict)
    """For each system, the number of items on which its answer was missing or empty."""
    failed_checks: Mapping[str, int] = field(default_factory=dict)
    """The same for answers that failed a gate check."""
    error_messages: Mapping[str, int] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    signature: str | None = None

    @property
    def winner(self) -> str | None:
        shown = all(lead.decided for lead in self.leads) and self.objection is None
        return self.standings[0].name if shown else None

    @property
    def requests(self) -> int:
        return self.usage.requests

    @property
    def sparse_pairs(self) -> list[tuple[str, str, int]]:
        """The pairs that were compared on few items or none, each with that number."""
        return [
            (ours.name, theirs.name, self.comparisons[row][column])
            for (row, ours), (column, theirs) in combinations(enumerate(self.standings), 2)
            if self.comparisons[row][column] < FEW_COMPARISONS
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "winner": self.winner,
            "requests": self.requests,
            "ranking": [
                asdict(standing)
                | {
                    "unevenly_placed": standing.unevenly_placed,
                    "missing": self.missing.get(standing.name, 0),
                    "failed_checks": self.failed_checks.get(standing.name, 0),
                }
                for standing in self.standings
            ],
            "leads": [asdict(gap) for gap in self.leads],
            "neighbours": [asdict(gap) for gap in self.neighbours],
            "objection": self.objection,
            "win_matrix": self.win_matrix,
            "sparse_pairs": self.sparse_pairs,
            "judge": self.judge,
            "items": self.items,
            "verdicts": len(self.verdicts),
            "errors": self.errors,
            "missing": sum(self.missing.values()),
            "failed_checks": sum(self.failed_checks.values()),
            "length_controlled": self.length_controlled,
            "stop": self.stop,
            "usage": self.usage.to_json(),
            "signature": self.signature,
        }

    def rows(self) -> Iterator[dict[str, Any]]:
        """The verdicts as file rows. Those of an adaptive run also carry `stop`."""
        mark = {"stop": self.stop} if self.stop else {}
        return (verdict._asdict() | mark for verdict in self.verdicts)
