"""Classic Elo ratings, without their dependence on the order of games."""

import numpy as np
from scipy.special import expit

from judgepack.stats.games import Floats, Games

START = 1000.0
K = 32.0
_LOG_ODDS_PER_POINT = np.log(10) / 400


def elo_ratings(games: Games) -> Floats:
    """Elo ratings, where each update applies an equal fraction of every game.

    The result is close to the mean of classic Elo over all orders, and needs no seed.
    """
    won, played = games.wins.sum(axis=1), games.played
    # One update per game, capped for speed. Over ten games per system in one would overshoot.
    updates = min(len(games.score), max(200, int(played.sum(axis=1).max()) // 10))
    ratings = np.full(games.systems, START)
    for _ in range(updates):
        expected = played * expit(np.subtract.outer(ratings, ratings) * _LOG_ODDS_PER_POINT)
        change = K * (won - expected.sum(axis=1)) / updates
        ratings += change
        if np.abs(change).max() < 1e-6:
            break
    return ratings
