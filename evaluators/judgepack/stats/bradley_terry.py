"""Bradley-Terry strengths: the log odds that one system beats another is their difference."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from judgepack.stats.games import Floats, Games, Ints, tiers

# The precision of a weak prior on the slope of each covariate in `edges`. It keeps the fit finite
# where a covariate explains every game, and is too weak to matter elsewhere.
_SLOPE_PRECISION = 1e-4


@dataclass(frozen=True)
class DesignMatrix:
    """The design matrix, with games that have the same odds pooled into one cell.

    The parameters are the systems' strengths and then a slope for each covariate in `edges`.
    """

    systems: int
    first: Ints
    second: Ints
    edges: Floats
    games: Floats
    wins: Floats

    @property
    def prior(self) -> Floats:
        """The precision of each parameter's prior. Strengths have none."""
        return np.repeat([0, _SLOPE_PRECISION], [self.systems, len(self.edges)])

    def log_odds(self, parameters: Floats) -> Floats:
        gaps = parameters[self.first] - parameters[self.second]
        odds: Floats = gaps + parameters[self.systems :] @ self.edges
        return odds

    def project(self, values: Floats) -> Floats:
        """X'v, where X is the design matrix."""
        ahead = np.bincount(self.first, values, self.systems)
        behind = np.bincount(self.second, values, self.systems)
        return np.append(ahead - behind, self.edges @ values)

    def gram(self, weights: Floats) -> Floats:
        """X'WX, plus the prior."""
        size = self.systems + len(self.edges)
        links = np.bincount(self.first * size + self.second, weights, size**2).reshape(size, size)
        links = links + links.T
        gram: Floats = np.diag(links.sum(axis=1)) - links
        for place, edge in enumerate(self.edges, self.systems):
            gram[place] = gram[:, place] = self.project(weights * edge)
        return gram + np.diag(self.prior)

    def invert(self, weights: Floats) -> Floats:
        """The inverse of X'WX among strengths that sum to zero."""
        is_strength = self.prior == 0
        shift = np.outer(is_strength, is_strength) / self.systems
        inverse: Floats = np.linalg.inv(self.gram(weights) + shift) - shift
        return inverse

    def information(self, parameters: Floats) -> Floats:
        odds = self.log_odds(parameters)
        # Without a floor, games that a covariate makes certain would make the matrix singular.
        information: Floats = self.games * np.maximum(expit(odds) * expit(-odds), 1e-9)
        return information

    def log_likelihood(self, parameters: Floats) -> float:
        odds = self.log_odds(parameters)
        fit = self.wins @ log_expit(odds) + (self.games - self.wins) @ log_expit(-odds)
        return float(fit - self.prior @ parameters**2 / 2)


@dataclass(frozen=True)
class Fit:
    design: DesignMatrix
    strengths: Floats
    """Natural logs, centred on zero."""
    slopes: Floats


def fit_strengths(games: Games) -> Fit:
    """The maximum-likelihood fit, by Newton's method. The systems must be connected."""
    design = _design(games)
    parameters = np.zeros(len(design.prior))
    likelihood = design.log_likelihood(parameters)
    for _ in range(200):
        surprise = design.wins - design.games * expit(design.log_odds(parameters))
        gradient = design.project(surprise) - design.prior * parameters
        step = design.invert(design.information(parameters)) @ gradient
        if gradient @ step < 1e-8 - 1e-12 * likelihood:
            return Fit(design, *np.split(parameters + step, [games.systems]))
        # Cap the step: a long one can land where the likelihood is too flat to recover.
        step /= max(1, np.abs(step[: games.systems]).max() / 4)
        while (reached := design.log_likelihood(parameters + step)) < likelihood:
            step /= 2
        parameters, likelihood = parameters + step, reached
    raise ArithmeticError("The Bradley-Terry fit did not converge.")


def _design(games: Games) -> DesignMatrix:
    ties = _steadying_ties(games)
    if not games.edges:
        played, wins = games.played + ties, games.wins + ties / 2
        first, second = pair = np.nonzero(np.triu(played))
        no_edges = np.empty((0, len(first)))
        return DesignMatrix(games.systems, first, second, no_edges, played[pair], wins[pair])
    first, second = pair = np.nonzero(np.triu(ties))
    return DesignMatrix(
        games.systems,
        np.append(games.first, first),
        np.append(games.second, second),
        np.pad(np.array(games.edges), [(0, 0), (0, len(first))]),
        np.append(np.ones(len(games.score)), ties[pair]),
        np.append(games.score, ties[pair] / 2),
    )


def _steadying_ties(games: Games) -> Floats:
    """One virtual tie between any two tiers that met, spread over their games.

    Without it their gap would be infinite. Ordinary data has one tier and gets none.
    """
    tier = tiers(games)
    member = np.eye(tier.max() + 1)[tier]
    between = (member.T @ games.played @ member)[np.ix_(tier, tier)]
    return np.where(tier[:, None] == tier, 0, games.played / np.maximum(between, 1))
