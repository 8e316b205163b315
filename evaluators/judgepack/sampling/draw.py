"""Which distinct entries of a log go into a sample, and how much traffic each stands for."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from judgepack.stats.games import Floats, Ints


@dataclass(frozen=True)
class Pool:
    """The distinct entries of a log, as parallel arrays. Duplicate lines are one entry."""

    counts: Ints
    """How often it was logged."""
    strata: Ints
    edge: Ints
    """Its kind of edge case, or 0."""
    kept: Ints
    """Nonzero for a case already in the set being refreshed, which is always taken."""


class Weights(NamedTuple):
    """How many logged requests, and answers, a case represents. They differ only on a refresh."""

    request: float
    answer: float
    """A kept case's answer is from an earlier log, and says nothing about other new answers."""


def draw(pool: Pool, size: int, floor: int, edge_share: float, seed: int) -> dict[int, Weights]:
    """The chosen entries. Either kind of weight adds up to the traffic."""
    kept = np.flatnonzero(pool.kept).tolist()
    seats = max(size - len(kept), 0)
    chances = np.random.default_rng(seed).random(len(pool.counts))
    pool, sizes = _seat_strata(pool, seats, floor)
    drawn: dict[int, float] = {}
    for members, taken in _cells(pool, sizes, edge_share):
        drawn |= _pareto(members, pool.counts[members], chances[members], taken)
    requests = _share_out(pool, [*kept, *drawn]) if kept else drawn
    answers = {entry: float(pool.counts[entry]) for entry in kept} | drawn if drawn else requests
    return {entry: Weights(weight, answers[entry]) for entry, weight in requests.items()}


def _totals(pool: Pool, values: Ints) -> list[int]:
    return [int(total) for total in np.bincount(pool.strata, values)]


def _seat_strata(pool: Pool, seats: int, floor: int) -> tuple[Pool, list[int]]:
    """Allocate new cases to strata, merging the small strata if there are too few cases."""
    fresh = 1 - np.sign(pool.kept)
    traffic = _totals(pool, pool.counts * fresh)
    fewest = [0] * len(traffic)
    if 0 < seats < np.count_nonzero(traffic):
        small = np.array(traffic) * seats < sum(traffic)
        pool = replace(pool, strata=np.where(small[pool.strata], len(traffic), pool.strata))
        traffic = _totals(pool, pool.counts * fresh)
        fewest.append(min(seats * traffic[-1] // sum(traffic), _totals(pool, fresh)[-1]))
    held = _totals(pool, 1 - fresh)
    return pool, allot(seats, traffic, fewest, _totals(pool, fresh), floor, held)


def _cells(pool: Pool, sizes: list[int], edge_share: float) -> Iterator[tuple[Ints, int]]:
    """The edge cases and the ordinary entries of each stratum, with the number to take."""
    fresh = 1 - np.sign(pool.kept)
    edge = np.sign(pool.edge) * fresh
    columns = (edge, fresh - edge, edge * pool.counts, fresh * pool.counts)
    fewest, most = [], []
    for seats, edges, plain, edge_lines, lines in zip(
        sizes, *(_totals(pool, column) for column in columns), strict=True
    ):
        # Ordinary entries get at least one case, and edge cases at least their share of traffic.
        most.append(min(edges, max(0, seats - min(plain, 1))))
        fewest.append(min(most[-1], max(seats - plain, round(seats * edge_lines / max(lines, 1)))))
    edge_sizes = allot(round(edge_share * sum(sizes)), sizes, fewest, most)
    for stratum, (seats, edges) in enumerate(zip(sizes, edge_sizes, strict=True)):
        members = np.flatnonzero((pool.strata == stratum) & (fresh == 1))
        if edges:
            yield from _by_kind(pool, members[edge[members] == 1], edges)
            members = members[edge[members] == 0]
        if seats > edges:
            yield members, seats - edges


def _by_kind(pool: Pool, edges: Ints, seats: int) -> Iterable[tuple[Ints, int]]:
    """Split the edge cases by kind, so that each kind gets at least one if there is room."""
    kinds = [edges[pool.edge[edges] == kind] for kind in np.unique(pool.edge[edges])]
    if seats < len(kinds):
        return [(edges, seats)]
    lines = [int(pool.counts[members].sum()) for members in kinds]
    return zip(kinds, allot(seats, lines, [1] * len(kinds), list(map(len, kinds))), strict=True)


def _pareto(members: Ints, counts: Ints, chances: Floats, taken: int) -> dict[int, float]:
    """Pareto sampling: a fixed number of entries, each with a chance in proportion to its count."""
    weights = np.maximum(counts, _level(counts, counts.sum(), taken))
    order = np.argsort(chances / (1 - chances) * (weights / counts - 1))[:taken]
    return dict(zip(members[order].tolist(), weights[order].tolist(), strict=True))


def _level(counts: Ints, lines: int, taken: int) -> float:
    """The weight of each infrequent entry. Frequent entries represent only themselves."""
    ranked = np.sort(counts)[::-1][:taken]
    return float(np.min((lines - np.cumsum(ranked) + ranked) / np.arange(taken, 0, -1)))


def _share_out(pool: Pool, chosen: list[int]) -> dict[int, float]:
    """Weights that divide each stratum's traffic among its kept and new cases alike."""
    entries, cells = np.array(chosen), 2 * pool.strata + np.sign(pool.edge)
    weights = np.maximum(pool.counts[entries], 1).astype(float)
    lines = np.bincount(cells, pool.counts)
    for cell in np.unique(cells[entries]):
        inside = cells[entries] == cell
        level = _level(pool.counts[entries[inside]], int(lines[cell]), int(inside.sum()))
        weights[inside] = np.maximum(weights[inside], level)
    for stratum, traffic in enumerate(_totals(pool, pool.counts)):
        if traffic and (inside := pool.strata[entries] == stratum).any():
            weights[inside] *= traffic / weights[inside].sum()
    return dict(zip(chosen, weights.tolist(), strict=True))


def allot(
    total: int,
    shares: Sequence[int],
    fewest: Sequence[int],
    most: Sequence[int],
    floor: int = 0,
    held: Sequence[int] = (),
) -> list[int]:
    """Apportion `total`: one each, evenly up to `floor`, then in proportion (Sainte-Laguë).

    What a group already has `held` counts towards its floor.
    """
    seats, held = list(fewest), held or [0] * len(fewest)

    def claim(group: int) -> tuple[bool, int, float, int]:
        has = seats[group]
        return has > 0, min(has + held[group], floor), -shares[group] / (has + 0.5), group

    waiting = sorted(claim(group) for group in range(len(seats)) if seats[group] < most[group])
    for _ in range(min(total, sum(most)) - sum(seats)):
        *_, group = heapq.heappop(waiting)
        seats[group] += 1
        if seats[group] < most[group]:
            heapq.heappush(waiting, claim(group))
    return seats
