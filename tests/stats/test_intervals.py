from collections import Counter

import numpy as np
import pytest
from scipy import stats

from judgepack.stats.intervals import bounded_mean, clustered_share, proportion, variance
from judgepack.stats.stratified import Draw, stratified_mean


@pytest.mark.parametrize(("hits", "total"), [(0, 5), (7, 20), (95, 100), (3, 3)])
def test_shares_match_scipys_wilson_interval(hits, total):
    expected = stats.binomtest(hits, total).proportion_ci(method="wilson")
    singles = [(n < hits, 1) for n in range(total)]
    weighted = stratified_mean([Draw(n < hits, 2.5) for n in range(total)])
    for estimate in (proportion(hits, total), clustered_share(singles), weighted):
        assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


def test_uniform_scores_are_not_certainty_and_no_scores_are_undefined():
    estimate = bounded_mean({4: 10}, 1, 5)
    assert estimate.low < estimate.value == 4 < estimate.high
    assert bounded_mean({}).value is None


def test_a_large_stratified_sample_has_the_textbook_error():
    strata = [(3000, 0.2, 10), (1000, 0.9, 4)]
    draws = [
        Draw(n < size * rate, weight, rate, 1) for size, rate, weight in strata for n in range(size)
    ]
    total = sum(size * weight for size, _, weight in strata)
    mean = sum(size * weight * rate for size, rate, weight in strata) / total
    drawing = sum(size * w * (w - 1) * rate * (1 - rate) for size, rate, w in strata) / total**2
    estimate = stratified_mean(draws)
    width = 2 * 1.96 * np.sqrt(drawing + mean * (1 - mean) / total)
    assert (estimate.value, estimate.high - estimate.low) == pytest.approx((mean, width), rel=2e-3)


def test_variance_matches_numpy():
    values = [1, 2, 2, 5, 5, 5]
    assert variance(Counter(values)) == pytest.approx(np.var(values, ddof=1))


@pytest.mark.parametrize("size", [20, 200])
@pytest.mark.parametrize("odds", [[0.2] * 5, [0.03, 0.02, 0.05, 0.2, 0.7], [0, 0.1, 0.3, 0.5, 0.1]])
def test_means_are_covered(size, odds):
    truth = np.dot(odds, range(1, 6))
    draws = np.random.default_rng(0).multinomial(size, odds, 2000).tolist()
    estimates = [bounded_mean(dict(enumerate(counts, 1)), 1, 5) for counts in draws]
    assert 0.93 <= np.mean([each.low <= truth <= each.high for each in estimates]) <= 0.98


@pytest.mark.parametrize("items", [20, 200])
def test_clustered_shares_are_covered(items):
    random = np.random.default_rng(0)
    covered = []
    for _ in range(1000):
        trials = random.integers(1, 20, items)
        hits = random.binomial(trials, random.beta(2.1, 0.9, items))
        estimate = clustered_share(zip(hits.tolist(), trials.tolist(), strict=True))
        covered.append(estimate.low <= 0.7 <= estimate.high)
    assert 0.93 <= np.mean(covered) <= 0.98
