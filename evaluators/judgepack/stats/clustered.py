"""Uncertainty of Bradley-Terry strengths, when games on one item are correlated.

The base is the cluster-robust sandwich estimator. Alone it is overconfident on few items, and gives
a width of zero on unanimous ones, so three corrections are added that fade as items accumulate:

- Student's t, on a comparison's effective number of items.
- A floor under the variance, as a share of that of coin flips, one for each pair on each item.
  The share is one item's worth, or more where the data is too lopsided to show its own spread.
- Wilson's form, which on log odds turns a half-width h into 2 asinh(h / 2). It undoes the inflation
  of standard errors at lopsided odds, so it is applied only as far as they are inflated.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, stdtrit

from judgepack.stats.bradley_terry import Fit
from judgepack.stats.games import Flags, Floats, Games, Ints

RISK = 0.05
# The test of a lead is approximate, so it aims below the risk that it promises.
_AIMED_RISK = 0.8 * RISK
GROWTH = np.geomspace(1, 1000, 700)
"""The multiples of the current data to try, when estimating how much more a decision needs."""


@dataclass(frozen=True)
class Uncertainty:
    """The covariances needed for a standard error on any contrast between the strengths."""

    strengths: Floats
    items: Ints
    """For each pair, how many items the less tested of the two played on."""
    worth: Floats
    """Each system's effective number of items."""
    information: Floats
    observed: Floats
    """The cluster-robust covariance."""
    coin_flips: Floats
    """The covariance if each pair's games on an item were one flip of a weighted coin."""
    independent: Floats
    """The covariance if all games were independent."""
    at_even_odds: Floats
    """`independent`, if every game were a toss-up."""
    per_item: Floats
    """`independent`, with each pair's part divided by its effective number of items."""
    lopsided: Floats
    """`independent`, with each pair's part scaled by the chance that it shows no upset."""

    def intervals(self) -> tuple[Floats, Floats]:
        """The 95% interval of each centred strength."""
        size = len(self.strengths)
        # Wilson's form belongs to log odds: those of one system against the mean of the others.
        stretch = size / (size - 1)
        error, items, swelling = self._spread(stretch * (np.eye(size) - 1 / size))
        plain = _quantile(items, RISK / 2) * error
        half = np.maximum(2 * np.arcsinh(plain / 2), plain / swelling) / stretch
        return self.strengths - half, self.strengths + half

    def growth_needed(self, ahead: Ints, behind: Ints) -> Floats:
        """How many times the current data each lead needs to be significant, if it holds.

        It is 1 for a lead that is significant already, and infinite for one that is out of reach.
        """
        size = len(self.strengths)
        contrasts = np.eye(size)[ahead] - np.eye(size)[behind]
        error, items, swelling = self._spread(contrasts)
        lead = contrasts @ self.strengths
        wilson = 2 * np.tanh(lead / 2) * np.minimum(np.cosh(np.minimum(lead, 100) / 2), swelling)
        statistic = np.maximum(lead, wilson) / error
        grown = np.outer(items, GROWTH)
        # Any of the systems might lead by luck, so each gets an equal share of the risk.
        # The second term corrects for continuity: wins come in whole items.
        bar = _quantile(grown, _AIMED_RISK / size) + grown**-0.5
        return least_growth(np.outer(statistic, GROWTH**0.5) > bar)

    def is_best(self, system: int) -> bool:
        """Whether the system is shown to lead every other."""
        others = np.delete(np.arange(len(self.strengths)), system)
        return bool((self.growth_needed(np.full_like(others, system), others) == 1).all())

    def _spread(self, contrasts: Floats) -> tuple[Floats, Floats, Floats]:
        """Each contrast's standard error, effective items, and inflation by lopsided odds."""

        def along(matrix: Floats) -> Floats:
            form: Floats = (contrasts @ matrix * contrasts).sum(axis=1)
            return form

        # Either a system with few items, or a thin link between groups, can be the weak point.
        weights = contrasts**2 / self.information
        items = np.minimum(
            weights.sum(axis=1) / (weights @ (1 / self.worth)),
            along(self.independent) / along(self.per_item),
        )
        doubt = np.maximum(1 / items, along(self.lopsided) / along(self.independent))
        variance = along(self.observed) * items / np.maximum(items - 1, 1)
        error = np.sqrt(np.maximum(variance, doubt * along(self.coin_flips)))
        return error, items, np.sqrt(along(self.independent) / along(self.at_even_odds))


def clustered_uncertainty(games: Games, fit: Fit) -> Uncertainty:
    design = fit.design
    information = design.information(np.append(fit.strengths, fit.slopes))
    curvature = design.gram(information)
    bread = design.invert(information)
    strengths = slice(games.systems)

    def sandwich(meat: Floats) -> Floats:
        covariance: Floats = bread[strengths] @ meat @ bread[:, strengths]
        return covariance

    cell = design.first, design.second
    repeats = games.meetings[1][cell] / games.played[cell]
    items, worth = games.system_items
    # A pair's evidence is its own items, plus other pairs' as far as they constrain it.
    resistance = np.add.outer(np.diag(bread), np.diag(bread)) - 2 * bread
    leverage = np.clip(-curvature * resistance, 1e-12, 1)[cell]
    support = np.minimum(games.played[cell] / repeats / leverage, items.max())
    no_upset = np.exp(-support * information / design.games)
    # Covariates can inflate an error in ways that Wilson's form does not model, so skip it.
    even = bread if games.edges else design.invert(design.games / 4)
    return Uncertainty(
        fit.strengths,
        items=np.minimum.outer(items, items),
        worth=worth,
        information=np.diag(curvature)[strengths],
        observed=sandwich(_item_scatter(games, fit)),
        coin_flips=sandwich(design.gram(information * repeats)),
        independent=bread[strengths, strengths],
        at_even_odds=even[strengths, strengths],
        per_item=sandwich(design.gram(information / support)),
        lopsided=sandwich(design.gram(information * no_upset)),
    )


def least_growth(enough: Flags) -> Floats:
    """For each row, the first multiple in GROWTH that is enough, or infinity."""
    return np.where(enough.any(axis=1), GROWTH[enough.argmax(axis=1)], np.inf)


def _quantile(items: Floats, tail: float) -> Floats:
    return np.asarray(-stdtrit(np.maximum(items - 1, 1), tail))


def _item_scatter(games: Games, fit: Fit) -> Floats:
    """The sum over items of the outer product of the item's gradient."""
    odds = np.subtract.outer(fit.strengths, fit.strengths).ravel()[games.seat]
    for slope, edge in zip(fit.slopes, games.edges, strict=True):
        odds += slope * edge
    surprise = games.score - expit(odds)
    entries = [(games.first, surprise), (games.second, -surprise)]
    for place, edge in enumerate(games.edges, games.systems):
        entries.append((np.full_like(games.item, place), surprise * edge))
    gradients = games.by_item(entries)
    scatter = gradients.T @ gradients
    return np.asarray(scatter if isinstance(scatter, np.ndarray) else scatter.toarray())
