import math

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from judgepack.stats import agreement
from judgepack.stats.jackknife import coefficient
from judgepack.stats.prediction_powered import corrected_share, share_by_item
from judgepack.stats.threshold import best_threshold, held_out_verdicts
from support.ratings import (
    STATISTICS,
    alarm_rate,
    coefficient_coverage,
    corrected_coverage,
    ratings,
)

tables = st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=1, max_size=12).map(
    lambda rows: np.array(rows, float)
)


@pytest.mark.parametrize("seed", range(5))
def test_statistics_match_independent_libraries(seed):
    rng = np.random.default_rng(seed)
    table = rng.choice([1.0, 2, 5], (30, 2))  # Levels 3 and 4 go unused, and still count.
    x, y = table.T
    assert agreement.pearson(table) == pytest.approx(stats.pearsonr(x, y).statistic)
    assert agreement.spearman(table) == pytest.approx(stats.spearmanr(x, y).statistic)
    assert agreement.kappa(table) == pytest.approx(cohen_kappa_score(x, y))
    quadratic = cohen_kappa_score(x, y, labels=range(1, 6), weights="quadratic")
    assert agreement.weighted_kappa(table) == pytest.approx(quadratic)

    gappy = rng.choice([1, 2, 3, 5, np.nan], (30, 4))
    for ours, level in [(agreement.alpha, "interval"), (agreement.ordinal_alpha, "ordinal")]:
        assert ours(gappy) == pytest.approx(krippendorff.alpha(gappy.T, level_of_measurement=level))


@given(tables, st.sampled_from(STATISTICS), st.integers(1, 3))
def test_an_interval_holds_its_value_and_is_never_a_point(table, name, per_item):
    found = coefficient(getattr(agreement, name), table / 4, np.arange(len(table)) // per_item)
    assert found.value is None or math.isfinite(found.value)
    if found.low is not None:
        assert -1 <= found.low <= found.value <= found.high <= 1
        assert found.high - found.low > 0.01


@pytest.mark.parametrize("name", ["spearman", "kendall", "pearson"])
def test_a_constant_column_has_no_correlation(name):
    table = np.array([[0.1, 1], [0.1, 2], [0.1, 3]])
    assert coefficient(getattr(agreement, name), table, np.arange(3)).value is None


@pytest.mark.parametrize("name", [name for name in STATISTICS if name != "offset"])
def test_perfect_agreement_earns_trust_slowly(name):
    def lowest(cases):
        table = np.repeat(np.arange(cases)[:, None] % 5 + 1.0, 2, axis=1)
        return coefficient(getattr(agreement, name), table, np.arange(cases)).low

    assert lowest(5) < 0.6 < lowest(25) < 0.95 < lowest(500) < 1


def test_copies_within_an_item_add_no_confidence():
    table, items = ratings(np.random.default_rng(1), 25, 1, 5, 1)
    once = coefficient(agreement.spearman, table, items)
    copied = coefficient(agreement.spearman, table.repeat(10, axis=0), items.repeat(10))
    assert copied.high - copied.low > 0.9 * (once.high - once.low)


@pytest.mark.parametrize("design", [(20, 1, 5, 1.0), (30, 3, 5, 0.7)])
@pytest.mark.parametrize("name", ["spearman", "weighted_kappa"])
def test_coverage_on_a_small_gold_set(name, design):
    assert 0.91 <= coefficient_coverage(name, *design, trials=200) <= 0.985


@pytest.mark.parametrize(("labels", "per_item"), [(30, 1), (100, 1), (90, 3)])
def test_the_corrected_rate_covers_and_beats_the_labels_alone(labels, per_item):
    covered, width, alone = corrected_coverage(labels, per_item, 0.7, 0.3, 0.05, trials=1000)
    assert 0.93 <= covered <= 0.97
    assert width < 0.85 * alone


def test_a_sample_without_the_judges_fails_says_nothing_of_them():
    run = share_by_item(np.arange(1000) < 600, np.arange(1000))
    passes = np.ones(20, bool)
    found = corrected_share(run, passes, passes, np.arange(20))
    assert found.value == pytest.approx(0.6)
    assert found.high > 0.99


def test_the_gate_spares_an_equal_judge_and_stops_a_random_one():
    assert alarm_rate(0.3, trials=60) <= 0.05
    assert alarm_rate(100, trials=40) >= 0.9


@given(tables.filter(lambda table: 0 < (table[:, 1] > 3).sum() < len(table)))
def test_no_threshold_beats_the_best(table):
    scores, passes = table[:, 0], table[:, 1] > 3

    def kappa(cut):
        return agreement.kappa(np.column_stack([scores >= cut, passes]) * 1.0)

    inner = [kappa(cut) for cut in np.unique(scores)[1:]]
    assert kappa(best_threshold(scores, passes, 3.8)) >= max([*inner, kappa(3.8)]) - 1e-9


def test_a_threshold_fitted_to_noise_earns_nothing_when_held_out():
    rng, fitted, held_out = np.random.default_rng(0), [], []
    for _ in range(60):
        scores, passes = rng.random(20), rng.random(20) < 0.5
        fitted.append((scores >= best_threshold(scores, passes, 0.7)) == passes)
        held_out.append(held_out_verdicts(scores, passes, 0.7, np.arange(20)) == passes)
    assert np.mean(held_out) < 0.53 < 0.58 < np.mean(fitted)
