"""Simulated runs of a sampled set, in which the cases that stand for more traffic pass more."""

import numpy as np

from judgepack.stats.prediction_powered import corrected_share, share_by_item

WEIGHTS = np.array([1.0, 10, 40])
PASS_RATES = np.array([0.3, 0.7, 0.9])


def weighted_coverage(labels, trials):
    """How often the corrected rate's interval holds the traffic's rate, on runs of 600 cases."""
    rng, items, covered = np.random.default_rng(0), np.arange(600), 0
    truth = np.average(PASS_RATES, weights=WEIGHTS)
    for _ in range(trials):
        strata = rng.integers(len(WEIGHTS), size=len(items))
        people, weights = rng.random(len(items)) < PASS_RATES[strata], WEIGHTS[strata]
        judge = rng.random(len(items)) < np.where(people, 0.95, 0.3)
        sample = (each[:labels] for each in (judge, people, items, weights))
        found = corrected_share(share_by_item(judge, items, weights), *sample)
        covered += found.low <= truth <= found.high
    return covered / trials
