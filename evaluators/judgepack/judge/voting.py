"""Combine several opinions so that their order never matters."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from judgepack.core.errors import JudgeError

Option = TypeVar("Option", bound=Hashable)


class Opinion(NamedTuple):
    """A score for one dimension."""

    score: float
    reason: str
    votes: tuple[float, ...] = ()


def strict_majority(votes: Sequence[Option], voters: int | None = None) -> Option | None:
    """What more than half of the voters chose. Absent voters count against it."""
    option, count = Counter(votes).most_common(1)[0]
    return option if 2 * count > (voters or len(votes)) else None


def combine(
    ballots: Sequence[Mapping[str, Opinion]], vote: str, voters: int | None = None
) -> dict[str, Opinion]:
    """Each dimension's median or majority score, with the reason given for it."""
    if (voters or len(ballots)) == 1:
        return dict(ballots[0])
    combined = {}
    for name in ballots[0]:
        opinions = sorted(ballot[name] for ballot in ballots)
        votes = tuple(opinion.score for opinion in opinions)
        if vote == "majority" and strict_majority(votes, voters) is None:
            raise JudgeError(
                f"No score for '{name}' has a majority ({', '.join(f'{v:g}' for v in votes)}). "
                "Use 'vote: median' to settle such cases."
            )
        # Where a score has a strict majority, it is also the median.
        lower, upper = opinions[(len(votes) - 1) // 2], opinions[len(votes) // 2]
        score = lower.score if lower.score == upper.score else (lower.score + upper.score) / 2
        combined[name] = Opinion(score, lower.reason, votes)
    return combined
