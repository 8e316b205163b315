"""The share that people would pass, from a judge's verdicts on all cases and labels on a few."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import betaincinv, stdtrit

from judgepack.core.estimate import Estimate
from judgepack.stats.games import Flags, Floats, Ints
from judgepack.stats.intervals import Z, clustered_share


def share_by_item(hits: Flags, items: Ints, weights: Floats | None = None) -> Estimate:
    weights = np.ones(len(hits)) if weights is None else weights
    totals, trials = np.bincount(items, hits * weights), np.bincount(items, weights)
    return replace(clustered_share(zip(totals.tolist(), trials.tolist(), strict=True)), n=len(hits))


def corrected_share(
    judged: Estimate, judge: Flags, people: Flags, items: Ints, weights: Floats | None = None
) -> Estimate:
    """`judged` is the judge's pass rate on the whole run; the rest describe a random sample of it.

    This is prediction-powered inference with the weight on the judge tuned. For yes-or-no verdicts
    that comes to people's rates among the judge's passes and among its fails, each weighted by
    its share of the run. The Jeffreys intervals of the two rates and the interval of `judged`
    are combined in quadrature, each side on its own. Unequal `weights` make every rate a weighted
    one, at Kish's effective sample size.
    """
    if judged.value is None or judged.low is None or judged.high is None or not len(judge):
        return Estimate.undefined(len(judge))
    weights = np.ones(len(judge)) if weights is None else weights
    shares = np.array([1 - judged.value, judged.value])
    totals, passed, squares = (
        np.bincount(judge, each, minlength=2) for each in (weights, weights * people, weights**2)
    )
    # Where the sample has no case of a kind, the judge is taken at its word, with no confidence.
    rates = np.divide(passed, totals, out=np.array([0.0, 1.0]), where=totals > 0)
    sizes = np.divide(totals**2, squares, out=np.zeros(2), where=totals > 0)
    effective = sizes / _design_effect(weights * (people - rates[judge.astype(int)]), items)
    shape = effective * rates + 0.5, effective * (1 - rates) + 0.5
    below = shares * np.maximum(rates - betaincinv(*shape, 0.025), 0)
    above = shares * np.maximum(betaincinv(*shape, 0.975) - rates, 0)
    down, up = np.abs(
        np.sort((rates[1] - rates[0]) * (np.array([judged.low, judged.high]) - judged.value))
    )
    value = float(shares @ rates)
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
