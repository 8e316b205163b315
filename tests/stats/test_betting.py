import numpy as np
import pytest
from scipy import stats

from judgepack.stats.betting import SequentialUncertainty, log_wealth, lowest_mean, shortfall


def test_a_fair_game_leaves_the_expected_wealth_at_one():
    records = np.array([(w, t, 12 - w - t) for w in range(13) for t in range(13 - w)])
    chances = stats.multinomial.pmf(records, 12, [0.5, 0.2, 0.3])
    assert chances @ np.exp(log_wealth(records, 0.6)) == pytest.approx(1)


def test_looking_after_every_game_names_a_false_winner_in_under_5_percent():
    outcomes = np.random.default_rng(0).choice([0, 2], size=(600, 400))
    records = np.eye(3)[outcomes].cumsum(axis=1)
    decided = (shortfall(records, 2) <= 0) | (shortfall(records[..., ::-1], 2) <= 0)
    assert 0 < decided.any(axis=1).mean() <= 0.05


def test_the_lower_bound_is_where_the_wealth_reaches_the_bar():
    record = np.array([40.0, 10, 20])
    assert log_wealth(record, lowest_mean(record, 0.025)) == pytest.approx(np.log(40), abs=1e-5)


def test_pairs_that_never_met_are_bounded_through_a_third_system():
    records = np.zeros((3, 3, 3))
    records[0, 1:] = 700, 0, 300
    records[1:, 0] = 300, 0, 700
    strengths = np.log(7 / 3) * np.array([2, -1, -1]) / 3
    low, high = SequentialUncertainty(strengths, records).intervals()
    assert (low < strengths).all()
    assert (strengths < high).all()
    assert (high - low < 0.6).all()
