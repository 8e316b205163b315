"""One judge's usable verdicts, grouped by comparison and wording."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from judgepack.consistency.audit.findings import Evidence
from judgepack.core.verdict import Verdict

_SCORES = {"first": 1.0, "tie": 0.5, "second": 0.0}


class Ballot(NamedTuple):
    """The verdicts on one comparison under one wording, as scores for `a`: 1, 0.5 or 0."""

    item: str
    a: str
    b: str
    wording: str
    a_first: list[float]
    b_first: list[float]

    @property
    def comparison(self) -> tuple[str, str, str]:
        return self.item, self.a, self.b

    @property
    def scores(self) -> list[float]:
        return self.a_first + self.b_first

    @property
    def in_both_orders(self) -> bool:
        return bool(self.a_first and self.b_first)

    @property
    def merged(self) -> float:
        """The combined score: a win if every verdict agrees on it, or else a tie."""
        return self.scores[0] if len(set(self.scores)) == 1 else 0.5

    def orders(self) -> Iterator[tuple[str, list[float]]]:
        """For each order, the system that was shown first and the scores given."""
        yield self.a, self.a_first
        yield self.b, self.b_first

    def outcome(self, scores: Iterable[float]) -> str:
        outcomes = {1: f"{self.a} wins", 0.5: "a tie", 0: f"{self.b} wins"}
        return " or ".join(outcomes[score] for score in dict.fromkeys(scores))

    def evidence(self, detail: str) -> Evidence:
        return Evidence(self.item, f"{self.a} against {self.b}: {detail}", (self.a, self.b))


def collect(verdicts: Iterable[Verdict]) -> list[Ballot]:
    """Group verdicts into ballots, sorted so that the order of the rows has no effect."""
    given: dict[tuple[str, str, str, str], tuple[list[float], list[float]]]
    given = defaultdict(lambda: ([], []))
    for item, first, second, winner, _, wording, *_ in verdicts:
        if winner and first < second:
            given[item, first, second, wording][0].append(_SCORES[winner])
        elif winner:
            given[item, second, first, wording][1].append(1 - _SCORES[winner])
    for orders in given.values():
        for scores in orders:
            scores.sort()
    return [Ballot(*key, *given[key]) for key in sorted(given)]
