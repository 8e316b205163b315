"""The mean of a population from a weighted, stratified sample of it, for values from 0 to 1.

The interval is the score interval for a weighted sum of shares, one for each stratum. With one
stratum and equal weights it is Wilson's. The part of a weight that was observed directly adds no
sampling error. The population is then itself taken as a sample, of the traffic that it came from.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple

from judgepack.core.estimate import Estimate
from judgepack.stats.intervals import Z, bounded_mean, dispersion

_FEWEST = 10
"""Strata with fewer draws than this are pooled, since their variance is poorly estimated."""


class Draw(NamedTuple):
    value: float
    weight: float
    stratum: Hashable = None
    observed: float = 0
    """How much of the weight is known to have this very value."""

    @property
    def inferred(self) -> float:
        return self.weight - self.observed


class _Part(NamedTuple):
    """A stratum's unobserved part: its share of the population, mean and effective size."""

    share: float
    mean: float
    size: float


def stratified_mean(draws: Sequence[Draw]) -> Estimate:
    if not (total := sum(draw.weight for draw in draws)):
        return Estimate.undefined(len(draws))
    mean = fmean([draw.value for draw in draws], [draw.weight for draw in draws])
    parts = _parts([draw for draw in draws if draw.inferred > 0], total)
    down, up = _reach(parts), _reach([part._replace(mean=1 - part.mean) for part in parts])
    if any(draw.observed for draw in draws):
        population = Counter[float]()
        for draw in draws:
            population[draw.value] += math.ceil(draw.weight)
        whole = bounded_mean(population)
        assert whole.value is not None
        down = math.hypot(down, whole.value - (whole.low or 0))
        up = math.hypot(up, (whole.high or 1) - whole.value)
    return Estimate(mean, max(0, mean - down), min(1, mean + up), len(draws))


def _parts(draws: Sequence[Draw], total: float) -> list[_Part]:
    sizes = Counter(draw.stratum for draw in draws)
    strata: dict[Hashable, list[Draw]] = defaultdict(list)
    for draw in draws:
        strata[draw.stratum if sizes[draw.stratum] >= _FEWEST else None].append(draw)
    parts = []
    for members in strata.values():
        inferred = [draw.inferred for draw in members]
        mean = fmean([draw.value for draw in members], inferred)
        squares = sum(draw.weight * draw.inferred for draw in members)
        # Weight as for the mean. With squared weights, a few heavy draws would hide the rest.
        scatter = squares * fmean([(draw.value - mean) ** 2 for draw in members], inferred)
        size = sum(inferred) ** 2 / squares / dispersion(mean, scatter, squares, len(members))
        # Each further stratum's mean costs a degree of freedom.
        parts.append(
            _Part(sum(inferred) / total, mean, size * (1 - (len(strata) - 1) / len(draws)))
        )
    return parts


def _reach(parts: Sequence[_Part]) -> float:
    """How far below the estimate the truth can lie before the score test rejects it."""

    def fall(pull: float) -> float:
        # The likeliest means with a lower sum, where `pull` is the Lagrange multiplier.
        total = 0.0
        for share, mean, size in parts:
            force = pull * share / size
            root = math.sqrt((1 - force) ** 2 + 4 * force * max(0, 1 - mean))
            total += share * (mean - 2 * mean / (1 + force + root))
        return total

    low, high = 1.0, 1e15
    for _ in range(40):
        pull = math.sqrt(low * high)
        low, high = (pull, high) if pull * fall(pull) < Z * Z else (low, pull)
    return fall(high)
