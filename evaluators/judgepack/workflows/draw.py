"""Which distinct requests go into a sample, and how much traffic each stands for."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judgepack.stats.games import Floats, Ints


@dataclass(frozen=True)
class Pool:
    """One entry for each distinct request."""

    counts: Ints
    """How often it was logged."""
    strata: Ints
    edge: Ints
    """Not 0 for an edge case."""
    kept: Ints
    """Not 0 for a case of the set that is refreshed, which is always taken."""


def draw(
    pool: Pool, traffic: Sequence[int], size: int, floor: int, edge_share: float, seed: int
) -> dict[int, float]:
    """The chosen entries with their weights, which add up to each stratum's `traffic`."""

    def per_stratum(values: Ints) -> list[int]:
        return [int(total) for total in np.bincount(pool.strata, values, len(traffic))]

    edge, kept = np.sign(pool.edge), np.sign(pool.kept)
    sizes = allot(size, traffic, per_stratum(kept), per_stratum(np.ones_like(kept)), floor)
    bounds = zip(
        sizes,
        *map(per_stratum, (edge, edge * kept, 1 - edge, (1 - edge) * kept, edge * pool.counts)),
        traffic,
        strict=True,
    )
    fewest, most = [], []
    for seats, edges, kept_edges, plain, kept_plain, edge_traffic, lines in bounds:
        # Ordinary requests keep a seat, and edge cases get no less than their share of traffic.
        most.append(min(edges, max(kept_edges, seats - max(kept_plain, min(plain, 1)))))
        natural = round(seats * edge_traffic / max(lines, 1))
        fewest.append(min(most[-1], max(kept_edges, seats - plain, natural)))
    edge_sizes = allot(round(edge_share * sum(sizes)), sizes, fewest, most)

    # Priority sampling: the chance of a request grows with how often it was logged.
    chance = 1 - np.random.default_rng(seed).random(len(kept))
    order = np.lexsort((-pool.counts / chance, -kept, pool.strata))
    groups = np.split(order, np.cumsum(per_stratum(np.ones_like(kept)))[:-1])
    chosen: dict[int, float] = {}
    for members, seats, edges, lines in zip(groups, sizes, edge_sizes, traffic, strict=True):
        is_edge = edge[members] == 1
        cells = [(members[is_edge], edges), (members[~is_edge], seats - edges)]
        weights: dict[int, float] = {}
        for cell, taken in cells if edges else [(members, seats)]:
            counts = np.maximum(pool.counts[cell], 1)
            weights |= zip(cell[:taken].tolist(), _weights(counts, taken).tolist(), strict=True)
        scale = lines / sum(weights.values()) if lines and weights else 1
        chosen |= {entry: weight * scale for entry, weight in weights.items()}
    return chosen


def _weights(counts: Ints, taken: int) -> Floats:
    """A frequent request stands for itself, and the others share the rest of the traffic evenly."""
    ranked = np.sort(counts[:taken])[::-1]
    levels = (counts.sum() - np.cumsum(ranked) + ranked) / np.arange(taken, 0, -1)
    weights: Floats = np.maximum(counts[:taken], levels.min(initial=np.inf))
    return weights


def allot(
    total: int, shares: Sequence[int], fewest: Sequence[int], most: Sequence[int], floor: int = 0
) -> list[int]:
    """Seats go round evenly up to the floor, and then in proportion (Sainte-Laguë)."""
    seats = list(fewest)

    def claim(group: int) -> tuple[int, float, int]:
        return min(seats[group], floor), -shares[group] / (seats[group] + 0.5), group

    waiting = sorted(claim(group) for group in range(len(seats)) if seats[group] < most[group])
    for _ in range(min(total, sum(most)) - sum(seats)):
        *_, group = heapq.heappop(waiting)
        seats[group] += 1
        if seats[group] < most[group]:
            heapq.heappush(waiting, claim(group))
    return seats
