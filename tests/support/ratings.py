"""Simulated people and judges, whose true agreement is known."""

import numpy as np
from scipy.stats import norm

from judgepack.stats import agreement
from judgepack.stats.jackknife import change, coefficient
from judgepack.stats.prediction_powered import corrected_share, share_by_item

STATISTICS = ("spearman", "kendall", "pearson", "weighted_kappa", "kappa", "alpha", "offset")


def ratings(rng, cases, per_item, levels, noise):
    """Two raters see one quality through noise. Scores run from 0 to 1."""
    items = np.arange(cases) // per_item

    def draw(columns):
        # An item's cases share most of both their quality and their noise.
        shared = rng.normal(size=(items[-1] + 1, columns))[items]
        return 0.8 * shared + 0.6 * rng.normal(size=(cases, columns))

    seen = (draw(1) + noise * draw(2)) / np.hypot(1, noise)
    # Scores lean high, as real ones do.
    cuts = norm.ppf(np.arange(1, levels) / levels) - 0.4
    return np.digitize(seen, cuts) / (levels - 1), items


def coefficient_coverage(name, cases, per_item, levels, noise, trials):
    rng, statistic = np.random.default_rng(0), getattr(agreement, name)
    truth = statistic(ratings(rng, 200_000, per_item, levels, noise)[0])
    estimates = [
        coefficient(statistic, *ratings(rng, cases, per_item, levels, noise)) for _ in range(trials)
    ]
    return np.mean([each.low <= truth <= each.high for each in estimates if each.low is not None])


def corrected_coverage(labels, per_item, rate, false_passes, false_fails, trials):
    """The coverage and mean width on runs of 1,500 cases, and the width from the labels alone."""
    rng, items = np.random.default_rng(0), np.arange(1500) // per_item
    outcomes = []
    for _ in range(trials):
        own, shared = rng.random((2, 2, len(items)))
        quality, slip = np.where(rng.random(len(items)) < 0.8, shared[:, items], own)
        people = quality < rate
        judge = np.where(people, slip >= false_fails, slip < false_passes)
        sample = judge[:labels], people[:labels], items[:labels]
        found, alone = (
            corrected_share(share_by_item(judge, items), *sample),
            share_by_item(*sample[1:]),
        )
        outcomes.append(
            [found.low <= rate <= found.high, found.high - found.low, alone.high - alone.low]
        )
    return np.mean(outcomes, axis=0)


def alarm_rate(noise, trials):
    """How often the gate fails one dimension of 25 cases, when a judge's noise goes from 0.3."""
    rng, alarms = np.random.default_rng(0), 0
    spreads = np.array([0.3, noise, 0.3])
    for _ in range(trials):
        seen = (rng.normal(size=(25, 1)) + spreads * rng.normal(size=(25, 3))) / np.hypot(
            1, spreads
        )
        scores = np.digitize(seen, norm.ppf([0.2, 0.4, 0.6, 0.8])) * 1.0
        tests = [
            change(statistic, scores[:, [0, 2]], scores[:, [1, 2]], np.arange(25))
            for statistic in (agreement.spearman, agreement.weighted_kappa)
        ]
        alarms += any(each.p_lower < 0.05 / len(tests) for each in tests)
    return alarms / trials
