from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from judgepack.stats.paired import CaseChange, detectable_drop, effective_size, mean_change


def independent(amounts, risk=0.05):
    return mean_change((CaseChange(amount, at) for at, amount in enumerate(amounts)), risk)


def test_passes_and_fails_get_the_verdict_of_the_exact_sign_test():
    for down, up in product(range(1, 25), range(8)):
        exact = stats.binomtest(up, down + up, alternative="less").pvalue
        shown = independent([-1] * down + [1] * up + [0] * 50).below(0)
        assert shown == (exact < 0.025) or 0.02 < exact < 0.025, (down, up)


def test_many_cases_get_the_paired_t_interval():
    amounts = np.random.default_rng(0).normal(-0.05, 0.3, 3000).clip(-1, 1)
    ours, theirs = independent(amounts), stats.ttest_1samp(amounts, 0).confidence_interval()
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=2e-4)


@given(st.lists(st.sampled_from([0.01, 0.05, 0.25, 0.3, 0.5, 1]), min_size=1, max_size=9))
def test_random_signs_rarely_show_a_drop_whatever_the_sizes(sizes):
    signs = list(product([-1, 1], repeat=len(sizes)))
    alarms = sum(independent(np.multiply(sizes, each).tolist()).below(0) for each in signs)
    assert alarms / len(signs) <= 0.025


@pytest.mark.parametrize("size", [10, 40, 200])
@pytest.mark.parametrize(
    "chances",
    [{0: 0.95, -1: 0.05}, {0: 0.6, -1: 0.3, 1: 0.1}, {0.05: 0.47, -0.05: 0.47, -0.9: 0.06}],
)
def test_coverage(size, chances):
    truth = sum(amount * chance for amount, chance in chances.items())
    runs = np.random.default_rng(1).choice(list(chances), (500, size), p=list(chances.values()))
    assert np.mean([e.low <= truth <= e.high for e in map(independent, runs.tolist())]) >= 0.93


def test_no_change_is_not_certainty_and_a_steady_small_drop_is_shown():
    still = independent([0] * 100)
    assert (still.value, still.low, still.high) == pytest.approx((0, -0.027, 0.027), abs=0.001)
    assert independent([-0.05] * 6).below(0)
    assert not independent([-1] * 5).below(0)
    assert independent([]).value is None


def test_repeats_add_no_evidence_and_weights_count():
    once = independent([-1, -1, -1, 0])
    often = mean_change(
        CaseChange(amount, at) for at, amount in list(enumerate([-1, -1, -1, 0])) * 10
    )
    assert (often.low, often.high, often.n) == pytest.approx((once.low, once.high, 40))
    assert mean_change([CaseChange(-1, "rare", 1), CaseChange(0, "common", 9)]).value == -0.1
    assert effective_size([3, 3, 3]) == 3 > effective_size([1, 1, 7])


@pytest.mark.parametrize("size", [50, 200])
def test_the_detectable_drop_is_detected_four_times_in_five(size):
    drop = detectable_drop(size)
    runs = np.random.default_rng(2).choice(
        [-1, 1, 0], (600, size), p=[0.05 + drop, 0.05, 0.9 - drop]
    )
    assert np.mean([independent(run).below(0) for run in runs.tolist()]) == pytest.approx(
        0.8, abs=0.05
    )
    assert detectable_drop(4) is None
