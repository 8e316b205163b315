"""The share that people would pass, from a judge's verdicts on all cases and labels on a few."""

import math

import numpy as np
from scipy.special import betaincinv, stdtrit

from judgepack.core.estimate import Estimate
from judgepack.stats.games import Flags, Floats, Ints
from judgepack.stats.intervals import Z, clustered_share


def share_by_item(hits: Flags, items: Ints) -> Estimate:
    trials = np.bincount(items)
    totals = np.bincount(items[hits], minlength=len(trials))
    return clustered_share(zip(totals.tolist(), trials.tolist(), strict=True))


def corrected_share(judged: Estimate, judge: Flags, people: Flags, items: Ints) -> Estimate:
    """`judged` is the judge's pass rate on the whole run; the rest describe a random sample of it.

    This is prediction-powered inference with the weight on the judge tuned. For yes-or-no verdicts
    that comes to people's rates among the judge's passes and among its fails, each weighted by
    its share of the run. The Jeffreys intervals of the two rates and the interval of `judged`
    are combined in quadrature, each side on its own.
    """
    if judged.value is None or judged.low is None or judged.high is None or not len(judge):
        return Estimate.undefined(len(judge))
    weights = np.array([1 - judged.value, judged.value])
    sizes = np.bincount(judge, minlength=2)
    # Where the sample has no case of a kind, the judge is taken at its word, with no confidence.
    rates = np.where(sizes, np.bincount(judge[people], minlength=2) / np.maximum(sizes, 1), [0, 1])
    effective = sizes / _design_effect(people - rates[judge.astype(int)], items)
    shape = effective * rates + 0.5, effective * (1 - rates) + 0.5
    below = weights * np.maximum(rates - betaincinv(*shape, 0.025), 0)
    above = weights * np.maximum(betaincinv(*shape, 0.975) - rates, 0)
    down, up = np.abs(
        np.sort((rates[1] - rates[0]) * (np.array([judged.low, judged.high]) - judged.value))
    )
    value = float(weights @ rates)
    low, high = value - math.hypot(*below, down), value + math.hypot(*above, up)
    return Estimate(value, max(0, low), min(1, high), len(judge))


def _design_effect(residuals: Floats, items: Ints) -> float:
    """How many cases it takes to tell as much as one, where an item's cases err together."""
    count = len(np.unique(items))
    if count == len(items):
        return 1
    alone = float(residuals @ residuals)
    together = float(np.sum(np.bincount(items, residuals) ** 2))
    effect = max(1, together / alone) if alone and count > 1 else len(items) / count
    # The effect is itself estimated from few items, which Student's t allows for.
    return effect * (float(stdtrit(max(1, count - 1), 0.975)) / Z) ** 2
