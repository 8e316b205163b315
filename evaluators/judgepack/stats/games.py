"""Pairwise outcomes as arrays: what every rating is computed from."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Games:
    """Games as parallel arrays. Systems are numbered from 0 to `systems - 1`, and items from 0."""

    systems: int
    item: Ints
    first: Ints
    second: Ints
    score: Floats
    """The first system's score: 1 for a win, 0.5 for a tie and 0 for a loss."""
    edges: tuple[Floats, ...] = ()
    """Covariates: advantages of the first system, such as length, that the fit controls for."""

    def where(self, keep: Flags) -> "Games":
        return replace(
            self,
            item=self.item[keep],
            first=self.first[keep],
            second=self.second[keep],
            score=self.score[keep],
            edges=tuple(edge[keep] for edge in self.edges),
        )

    @cached_property
    def seat(self) -> Ints:
        """Each row's place in a flattened table of first system by second."""
        return self.first * self.systems + self.second

    def table(self, values: Floats | None = None) -> Floats:
        """The rows counted, or their values summed, by first system and second."""
        sums = np.bincount(self.seat, values, self.systems**2)
        return sums.reshape(self.systems, self.systems).astype(float)

    @cached_property
    def wins(self) -> Floats:
        """How often the row's system beat the column's. A tie is half a win for each."""
        taken = self.table(self.score)
        return taken + (self.table() - taken).T

    @cached_property
    def played(self) -> Floats:
        return self.wins + self.wins.T

    @cached_property
    def meetings(self) -> tuple[Floats, Floats]:
        """For each pair: how many items it met on, and the sum of its squared games per item."""
        size = self.systems**2
        seats = np.arange(size).reshape(self.systems, -1)
        keys = self.item * size
        keys += np.minimum(seats, seats.T).ravel()[self.seat]
        keys = np.sort(keys.astype(np.min_scalar_type(keys.max())))  # Narrow keys sort faster.
        # Counting only the games that repeat a meeting keeps this quick where few do.
        met, repeats = np.unique(keys[1:][keys[1:] == keys[:-1]], return_counts=True)
        extra, extra_squares = (
            np.bincount(met.astype(np.int64) % size, weights, size).reshape(seats.shape)
            for weights in (repeats, repeats * (repeats + 1))
        )
        return self.played - extra - extra.T, self.played + extra_squares + extra_squares.T

    @cached_property
    def system_items(self) -> tuple[Ints, Floats]:
        """Each system's number of items, and its effective number (Kish)."""
        ones = np.ones(len(self.item))
        played = self.by_item([(self.first, ones), (self.second, ones)])
        worth = self.played.sum(axis=0) ** 2 / (played * played).sum(axis=0)
        return (played > 0).sum(axis=0), worth

    def by_item(self, entries: list[tuple[Ints, Floats]]) -> Any:
        """Sum (column, value) entries by item, in a sparse array if items hold few systems."""
        shape = int(self.item.max()) + 1, max(int(columns.max()) for columns, _ in entries) + 1
        if shape[0] * shape[1] > 8 * len(self.item):
            columns, values = map(np.concatenate, zip(*entries, strict=True))
            return csr_array((values, (np.tile(self.item, len(entries)), columns)), shape)
        sums, starts = np.zeros(shape[0] * shape[1]), self.item * shape[1]
        for columns, values in entries:
            np.add.at(sums, starts + columns, values)
        return sums.reshape(shape)


def groups(games: Games) -> Ints:
    """A label for each system, shared by those that a chain of games connects."""
    return connected_components(games.played, directed=False)[1].astype(np.int64)


def thinnest_link(games: Games, solid: int) -> float:
    """The fewest items on which a group of systems met the others.

    A group is the systems that pairs with at least `solid` items connect.
    """
    count, labels = connected_components(games.meetings[0] >= solid, directed=False)
    if count == 1:
        return math.inf
    across = games.where(labels[games.first] != labels[games.second])
    sides = np.concatenate([labels[across.first], labels[across.second]])
    met = np.unique(np.tile(across.item, 2) * count + sides)
    return int(np.bincount(met % count, minlength=count).min())


def tiers(games: Games) -> Ints:
    """A label for each system, shared by those that chains of wins connect in both directions.

    Between two tiers every game went one way, so the data sets no upper limit on their gap.
    """
    return connected_components(games.wins, connection="strong")[1].astype(np.int64)
