import numpy as np
import pytest

from judgepack.stats.elo import elo_ratings
from support.tournaments import duel, simulate


def classic_elo(games, order):
    ratings = [1000.0] * games.systems
    rows = zip(games.first[order], games.second[order], games.score[order], strict=True)
    for first, second, score in rows:
        change = 32 * (score - 1 / (1 + 10 ** ((ratings[second] - ratings[first]) / 400)))
        ratings[first] += change
        ratings[second] -= change
    return ratings


def test_one_game_moves_16_points():
    assert elo_ratings(duel(1)) == pytest.approx([1016, 984])


def test_where_order_cannot_matter_it_is_classic_elo():
    assert elo_ratings(duel(30)) == pytest.approx(classic_elo(duel(30), np.arange(30)))


@pytest.mark.parametrize("items", [3, 25])
def test_it_is_close_to_the_mean_over_shuffles(items):
    rng = np.random.default_rng(0)
    games = simulate(rng, np.linspace(-1, 1, 5), items)
    shuffled = [classic_elo(games, rng.permutation(len(games.score))) for _ in range(300)]
    assert elo_ratings(games) == pytest.approx(np.mean(shuffled, axis=0), abs=10)


def test_many_games_settle_at_the_odds():
    ratings = elo_ratings(duel(75_000, 0, 25_000))
    assert ratings[0] - ratings[1] == pytest.approx(400 * np.log10(3))
