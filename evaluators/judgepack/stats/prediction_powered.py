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
    """The share that people would pass: the judge's pass rate, corrected by the labels.

    `judged` is the judge's rate on the whole run, and the rest describe a random sample of it. This
    is power-tuned prediction-powered inference. For binary verdicts it reduces to people's pass
    rates among the judge's passes and among its fails, each weighted by its share of the run. Their
    Jeffreys intervals and that of `judged` are combined in quadrature, each side on its own. With
    unequal `weights` every rate is weighted, at Kish's effective sample size.
    """
    if judged.value is None or judged.low is None or judged.high is None or not len(judge):
        return Estimate.undefined(len(judge))
    weights = np.ones(len(judge)) if weights is None else weights
    shares = np.array([1 - judged.value, judged.value])
    totals, passed, squares = (
        np.bincount(judge, each, minlength=2) for each in (weights, weights * people, weights**2)
    )
    # If the sample has no passes or no fails, assume the judge is right there, at sample size 0.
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
    """The factor by which correlated errors within an item inflate the variance."""
    count = len(np.unique(items))
    if count == len(items):
        return 1
    alone = float(residuals @ residuals)
    together = float(np.sum(np.bincount(items, residuals) ** 2))
    effect = max(1, together / alone) if alone and count > 1 else len(items) / count
    # The effect is itself estimated from few items, which Student's t allows for.
    return effect * (float(stdtrit(max(1, count - 1), 0.975)) / Z) ** 2
