"""A test and intervals that stay valid however often one looks at them.

A gambler stakes a fixed share of their wealth on a system in each game, at odds that are fair if
its mean score is `mean`. Unless it scores more than that, the chance that their wealth ever grows
1/a-fold is at most a (Ville's inequality). The best share is unknown, so the money is split
between several. A record is the counts of wins, ties and losses, along an array's last axis.
"""

from dataclasses import dataclass

import numpy as np

from judgepack.stats.clustered import GROWTH, RISK, least_growth
from judgepack.stats.games import Floats, Games, Ints

_STAKES = np.array([0.06, 0.14, 0.22, 0.3, 0.4, 0.55, 0.85])
SCORES = np.array([1.0, 0.5, 0.0])
# A system that never lost has no upper bound; intervals end at odds of 1000 to 1.
_WIDEST_GAP = np.log(1000)


def log_wealth(records: Floats, mean: Floats | float = 0.5) -> Floats:
    odds = SCORES / np.asarray(mean)[..., None]
    growth = (records[..., None] * np.log1p((odds[..., None] - 1) * _STAKES)).sum(axis=-2)
    wealth: Floats = np.logaddexp.reduce(growth, axis=-1) - np.log(len(_STAKES))
    return wealth


def shortfall(records: Floats, systems: int) -> Floats:
    """The doublings of wealth still needed to show a lead; zero or less once it is shown.

    Wealth never doubles in one game, so at least this many more games are needed.
    """
    doublings: Floats = (np.log(systems / RISK) - log_wealth(records)) / np.log(2)
    return doublings


def lowest_mean(records: Floats, risk: float) -> Floats:
    """The lower end of a confidence sequence for the mean score."""
    low, high = np.full(records.shape[:-1], 1e-9), np.ones(records.shape[:-1])
    for _ in range(30):
        middle = (low + high) / 2
        refuted = log_wealth(records, middle) >= -np.log(risk)
        low, high = np.where(refuted, middle, low), np.where(refuted, high, middle)
    return low


@dataclass(frozen=True)
class SequentialUncertainty:
    """The anytime-valid counterpart of `clustered.Uncertainty`, for one game per pair and item."""

    strengths: Floats
    records: Floats
    """The record of the row's system against the column's."""

    @classmethod
    def on(cls, games: Games, strengths: Floats) -> "SequentialUncertainty":
        won, tied, lost = (games.table(1.0 * (games.score == score)) for score in SCORES)
        return cls(strengths, np.stack([won + lost.T, tied + tied.T, lost + won.T], axis=-1))

    @property
    def items(self) -> Ints:
        return np.asarray(self.records.sum(axis=-1), np.int64)

    def intervals(self) -> tuple[Floats, Floats]:
        """Simultaneous 95% intervals for the centred strengths, valid at any stopping time."""
        size = len(self.strengths)
        least = lowest_mean(self.records, RISK / (size * (size - 1))).T
        # `most[i, j]` bounds i's lead over j. Including the fitted gap keeps bounds consistent.
        gaps = np.subtract.outer(self.strengths, self.strengths)
        most = np.maximum(np.minimum(np.log((1 - least) / least), _WIDEST_GAP), gaps)
        np.fill_diagonal(most, 0)
        for via in range(size):
            most = np.minimum(most, most[:, via, None] + most[via])
        return -most.mean(axis=0), most.mean(axis=1)

    def growth_needed(self, ahead: Ints, behind: Ints) -> Floats:
        """How many times the current data each lead needs to be significant: 1 if it is."""
        grown = self.records[ahead, behind, None] * GROWTH[:, None]
        return least_growth(shortfall(grown, len(self.strengths)) <= 0)

    def is_best(self, system: int) -> bool:
        """Whether the system is shown to beat every other."""
        records = np.delete(self.records[system], system, axis=0)
        return bool((shortfall(records, len(self.strengths)) <= 0).all())
