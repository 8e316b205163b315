"""95% intervals for proportions and bounded means. Even uniform data gets a nonzero width."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from judgepack.core.estimate import Estimate

Z = 1.959963984540054


def _wilson(share: float, size: float) -> tuple[float, float]:
    pull = Z * Z / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return max(0, min(share, centre - reach)), min(1, max(share, centre + reach))


def proportion(hits: float, total: int) -> Estimate:
    """Wilson's interval, for independent trials."""
    if not total:
        return Estimate.undefined()
    return Estimate(hits / total, *_wilson(hits / total, total), total)


def clustered_share(clusters: Iterable[tuple[float, int]]) -> Estimate:
    """A proportion from (hits, trials) clusters, whose trials may be correlated.

    This is Wilson's interval at the effective sample size (Kish). Hits may be fractions.
    """
    return _effective_wilson(Counter(cluster for cluster in clusters if cluster[1]))


def bounded_mean(counts: Mapping[float, int], low: float = 0, high: float = 1) -> Estimate:
    """The mean of values between two bounds, from a count of each value."""
    span = high - low
    share = _effective_wilson({((value - low) / span, 1): n for value, n in counts.items()})
    value, lower, upper = (
        None if end is None else low + span * end for end in (share.value, share.low, share.high)
    )
    return Estimate(value, lower, upper, share.n)


def _effective_wilson(clusters: Mapping[tuple[float, Any], int]) -> Estimate:
    count = sum(clusters.values())
    if not count:
        return Estimate.undefined()
    total = sum(trials * n for (_, trials), n in clusters.items())
    share = sum(hits * n for (hits, _), n in clusters.items()) / total
    scatter = sum((hits - share * trials) ** 2 * n for (hits, trials), n in clusters.items())
    squares = sum(trials**2 * n for (_, trials), n in clusters.items())
    size = total**2 / squares / dispersion(share, scatter, squares, count)
    return Estimate(share, *_wilson(share, size), total)


def dispersion(share: float, scatter: float, squares: float, count: int) -> float:
    """The variation between `count` clusters, as a share of the all-or-nothing maximum.

    `squares` is the sum of their squared sizes. Half an all-or-nothing cluster is added, so that
    uniform data does not give zero.
    """
    doubt = squares / count / 2
    return (scatter + doubt) / (share * (1 - share) * squares + doubt)


def variance(counts: Mapping[float, int]) -> float | None:
    """The sample variance, from a count of each value."""
    size = sum(counts.values())
    if size < 2:
        return None
    mean = sum(value * n for value, n in counts.items()) / size
    return sum((value - mean) ** 2 * n for value, n in counts.items()) / (size - 1)
