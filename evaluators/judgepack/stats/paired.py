"""The mean change between two runs on the same cases, for scores from 0 to 1.

Most changes are exactly 0 and a few are large, which is where a t interval or a bootstrap fails.
The direction is tested as in McNemar's test with its continuity correction, for changes of any
size: were the two runs alike, each change would as likely have had the other sign. The size is
bounded by a Wald interval to which about one full drop and one full rise are added, so that a run
in which little changed is not taken for proof that little can.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from statistics import NormalDist
from typing import NamedTuple

from judgepack.core.estimate import Estimate
from judgepack.stats.intervals import Z

RISK = 0.05


class CaseChange(NamedTuple):
    amount: float
    """From -1 to 1."""
    cluster: Hashable
    """Changes in one cluster may be correlated, and count as one piece of evidence."""
    weight: float = 1


def mean_change(changes: Iterable[CaseChange], risk: float = RISK) -> Estimate:
    """The weighted mean change, with an interval that has half the `risk` in each tail."""
    totals: dict[Hashable, float] = defaultdict(float)
    weights: dict[Hashable, float] = defaultdict(float)
    count = 0
    for amount, cluster, weight in changes:
        totals[cluster] += weight * amount
        weights[cluster] += weight
        count += 1
    if not (whole := sum(weights.values())):
        return Estimate.undefined(count)
    shares = [weight / whole for weight in weights.values()]
    # Round, so that changes which cancel out give exactly 0.
    parts = [round(total, 12) / whole for total in totals.values()]
    z = NormalDist().inv_cdf(1 - risk / 2)
    mean, reach = math.fsum(parts), _by_chance(parts, z)
    low, high = _adjusted_wald(parts, shares, z)
    # The interval excludes 0 exactly when the test does.
    low = max(low, mean - reach) if mean > reach else min(low, 0)
    high = min(high, mean + reach) if mean < -reach else max(high, 0)
    return Estimate(mean, max(-1, min(low, mean)), min(1, max(high, mean)), count)


def _by_chance(parts: list[float], z: float) -> float:
    """How far from 0 the sum can get by random signs alone."""
    squares = sum(part * part for part in parts)
    return squares and z * math.sqrt(squares) + squares / sum(map(abs, parts))


def _adjusted_wald(parts: list[float], shares: list[float], z: float) -> tuple[float, float]:
    typical, added = sum(share * share for share in shares), z * z / 4
    whole = 1 + 2 * added * typical
    centre = sum(parts) / whole
    scatter = sum((part - centre * share) ** 2 for part, share in zip(parts, shares, strict=True))
    scatter += 2 * added * typical**2 * (1 + centre**2)
    reach = z * math.sqrt(scatter) / whole
    return centre - reach, centre + reach


def effective_size(weights: Iterable[float]) -> float:
    """Kish's effective sample size: how many unweighted cases are as informative."""
    weights = list(weights)
    return sum(weights) ** 2 / sum(weight * weight for weight in weights)


def detectable_drop(size: float, noise: float = 0.1, power: float = 0.8) -> float | None:
    """The smallest pass-rate drop that `size` cases detect, if a share `noise` flips anyway."""
    for step in range(1, round(1000 * (1 - noise))):
        drop = step / 1000
        margin = size * drop - 1 - Z * math.sqrt(size * (noise + drop))
        if margin >= NormalDist().inv_cdf(power) * math.sqrt(size * (noise + drop - drop**2)):
            return drop
    return None
