"""Keep a judge error from passing under the `threshold` of a test or an assert set.

There promptfoo looks only at the weighted mean of the scores, and counts an error as 0, which
other asserts can make up for. So the error is given the score that brings that mean to 0.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

Entry = Mapping[str, Any]


def score_that_fails(test: Entry, is_ours: Callable[[Entry], bool]) -> float | None:
    """None where no threshold applies to the assert."""
    return min((score for entry, score in _scores(test, None) if is_ours(entry)), default=None)


def _scores(group: Entry, mean: float | None) -> Iterator[tuple[Entry, float]]:
    """For each assert, what it must score for the group to have at most this mean."""
    if mean is None and group.get("threshold") is not None:
        mean = 0
    entries = group.get("assert") or ()
    weights = [1 if entry.get("weight") is None else entry["weight"] for entry in entries]
    for entry, weight in zip(entries, weights, strict=True):
        others = sum(weights) - weight
        score = None if mean is None or weight <= 0 else (mean * sum(weights) - others) / weight
        if entry.get("assert"):
            yield from _scores(entry, score)
        elif score is not None:
            yield entry, score
