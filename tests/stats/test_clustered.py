from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from judgepack.stats.bradley_terry import fit_strengths
from judgepack.stats.clustered import clustered_uncertainty
from support.tournaments import duel, simulate


def uncertainty(games):
    return clustered_uncertainty(games, fit_strengths(games))


@pytest.mark.parametrize(
    ("systems", "items", "keep", "runs"),
    [(2, 20, 1, 900), (5, 20, 1, 400), (5, 1000, 1, 250), (59, 13, 0.1, 40)],
)
def test_intervals_cover_93_to_97_percent(systems, items, keep, runs):
    rng = np.random.default_rng(0)
    truth = np.linspace(-0.5, 0.5, systems)
    bounds = [uncertainty(simulate(rng, truth, items, keep=keep)).intervals() for _ in range(runs)]
    assert 0.93 <= np.mean([(low < truth) & (truth < high) for low, high in bounds]) <= 0.97


def test_many_single_games_give_wilsons_interval():
    low, high = uncertainty(duel(700, 0, 300)).intervals()
    wilson = stats.binomtest(700, 1000).proportion_ci(method="wilson")
    assert stats.logistic.cdf([2 * low[0], 2 * high[0]]) == pytest.approx(wilson, abs=1e-4)


def test_repeating_every_verdict_adds_no_certainty():
    once, often = (uncertainty(duel(14, 2, 6, repeats)).intervals() for repeats in (1, 50))
    assert np.array(often) == pytest.approx(np.array(once))


def test_sparse_and_dense_sums_agree():
    games = simulate(np.random.default_rng(0), np.linspace(-1, 1, 6), 30)
    spread_out = replace(games, item=games.item * 1000)
    assert np.array(uncertainty(spread_out).intervals()) == pytest.approx(
        np.array(uncertainty(games).intervals())
    )


@pytest.mark.parametrize("record", [(1, 0, 0), (3, 0, 0), (500, 0, 0), (0, 1, 0), (0, 40, 0)])
def test_unanimous_verdicts_leave_some_width(record):
    low, high = uncertainty(duel(*record, repeats=2)).intervals()
    assert (high - low > 1 / sum(record)).all()


@pytest.mark.parametrize("items", [1, 2, 3, 4, 5, 6, 8, 11, 16, 20, 30, 100])
@pytest.mark.parametrize("repeats", [1, 6])
def test_the_exact_chance_of_a_false_winner_in_a_duel_is_under_5_percent(items, repeats):
    crowned = [
        wins
        for wins in range(items // 2, items + 1)
        if uncertainty(duel(wins, 0, items - wins, repeats)).is_best(0)
    ]
    assert 2 * stats.binom.pmf(crowned, items, 0.5).sum() <= 0.05
    assert crowned or items < 8


@pytest.mark.parametrize(("systems", "items"), [(2, 30), (3, 4), (3, 30), (12, 10)])
def test_equal_systems_seldom_give_a_winner_under_position_bias(systems, items):
    rng = np.random.default_rng(0)
    runs = [
        uncertainty(simulate(rng, np.zeros(systems), items, shared=1, first_bias=0.4))
        for _ in range(150)
    ]
    assert np.mean([run.is_best(run.strengths.argmax()) for run in runs]) <= 0.05


def test_one_item_that_links_two_groups_counts_as_one_item():
    games = simulate(np.random.default_rng(0), [3, 2, 0, -1], 200, shared=1)
    inside = (games.first < 2) == (games.second < 2)
    link = (games.item == 0) & (games.first + games.second == 3) & (games.first * games.second > 0)
    found = uncertainty(games.where(inside | link))
    within, across = found.growth_needed(np.array([0, 0]), np.array([1, 2]))
    assert within == 1 < across


def test_an_edge_that_nearly_names_the_system_gives_wide_intervals_not_false_winners():
    rng = np.random.default_rng(0)
    runs = [
        uncertainty(
            replace(
                duel(100), score=1.0 * (rng.random(100) < 0.5), edges=(rng.normal(0.5, 0.01, 100),)
            )
        )
        for _ in range(400)
    ]
    assert np.mean([run.is_best(run.strengths.argmax()) for run in runs]) <= 0.05
    assert np.mean([np.prod(run.intervals(), axis=0)[0] < 0 for run in runs]) >= 0.93


def test_the_growth_asked_for_is_about_what_decides():
    (growth,) = uncertainty(duel(12, 0, 8)).growth_needed(np.array([0]), np.array([1]))
    assert uncertainty(duel(12 * int(growth + 1), 0, 8 * int(growth + 1))).is_best(0)
    assert not uncertainty(duel(12 * int(growth - 1), 0, 8 * int(growth - 1))).is_best(0)
