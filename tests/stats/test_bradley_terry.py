from dataclasses import replace

import choix
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from judgepack.stats.bradley_terry import fit_strengths
from judgepack.stats.clustered import clustered_uncertainty
from judgepack.stats.games import Games, groups
from support.tournaments import duel, simulate


def test_ordinary_data_gives_the_maximum_likelihood_values_of_choix():
    games = simulate(np.random.default_rng(0), np.linspace(-2, 2, 8), 30, keep=0.5)
    games = replace(games, score=np.where(games.item % 5, games.score, 0.5))
    expected = choix.ilsr_pairwise_dense(games.wins, tol=1e-12)
    assert fit_strengths(games).strengths == pytest.approx(expected, abs=1e-8)


def test_edges_match_the_logistic_regression_of_scikit_learn():
    rng = np.random.default_rng(0)
    games = simulate(rng, [0, 0, 0], 100)
    edges = rng.normal(games.first - games.second), np.ones(len(games.score))
    won = rng.random(len(games.score)) < expit(edges[0] + 0.5 + 0.4 * (games.first - games.second))
    fit = fit_strengths(replace(games, score=1.0 * won, edges=edges))

    against_first = (np.eye(3)[games.first] - np.eye(3)[games.second])[:, 1:]
    model = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10)
    expected = model.fit(np.column_stack([against_first, *edges]), won).coef_[0]
    found = [*(fit.strengths[1:] - fit.strengths[0]), *fit.slopes]
    assert found == pytest.approx(expected, abs=1e-4)


def test_an_undefeated_system_is_finite_and_still_above_one_that_tied_once():
    undefeated, tied_once = fit_strengths(duel(20)), fit_strengths(duel(19, 1))
    assert tied_once.strengths[0] < undefeated.strengths[0] == pytest.approx(np.log(41) / 2)


ROWS = st.tuples(
    st.integers(0, 12),
    st.integers(0, 4),
    st.integers(1, 4),
    st.sampled_from([0, 0.5, 1]),
    st.floats(-1, 1),
    st.sampled_from([1, 1, 2, 300]),
)


@given(st.lists(ROWS, min_size=6, max_size=40), st.booleans())
def test_any_connected_games_give_finite_centred_strengths_inside_their_intervals(rows, controlled):
    *columns, copies = map(np.array, zip(*rows, strict=True))
    item, first, step, score, edge = (column.repeat(copies) for column in columns)
    games = Games(5, item, first, (first + step) % 5, 1.0 * score, (edge,) if controlled else ())
    assume(not groups(games).any())
    fit = fit_strengths(games)
    low, high = clustered_uncertainty(games, fit).intervals()
    assert np.isfinite([low, high]).all()
    assert (low < fit.strengths).all()
    assert (fit.strengths < high).all()
    assert fit.strengths.sum() == pytest.approx(0, abs=1e-6)
