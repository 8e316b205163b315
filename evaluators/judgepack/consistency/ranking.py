"""Rank systems from verdicts, and name a winner only if its lead is significant."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from judgepack.consistency.leaderboard import Lead, Objection, Ranking, Standing, Stop
from judgepack.consistency.recorded import as_games, items_with, length_edge, of_judge
from judgepack.core.errors import InputError
from judgepack.core.estimate import Estimate
from judgepack.core.verdict import Verdict
from judgepack.stats.betting import SequentialUncertainty
from judgepack.stats.bradley_terry import fit_strengths
from judgepack.stats.clustered import Uncertainty, clustered_uncertainty
from judgepack.stats.elo import elo_ratings
from judgepack.stats.games import Games, Ints, groups, thinnest_link, tiers

_FEWEST_ITEMS = 8
"""The fewest items that can show a lead between two systems, even if all of them agree."""


def rank_verdicts(
    verdicts: Iterable[Verdict],
    *,
    judge: str | None = None,
    length_controlled: bool = False,
    stop: Stop | None = None,
) -> Ranking:
    """Rank the systems in one judge's verdicts. Each row is one game.

    `length_controlled` gives the strengths that the systems would have at equal length. `stop`
    marks the verdicts as an adaptive run's, whose intervals must allow for early stopping.
    """
    judge, rows = of_judge(verdicts, judge)
    names, asked = as_games(rows)
    if length_controlled:
        asked = replace(asked, edges=(length_edge(rows),))
    games, lost = asked.where(~np.isnan(asked.score)), asked.where(np.isnan(asked.score))
    require_connected(names, games)
    if stop and (length_controlled or (games.meetings[0] != games.played).any()):
        raise InputError(
            "The verdicts of an adaptive run cannot be joined with others, or controlled for "
            "length. Rank them alone, or run a round robin."
        )

    fit = fit_strengths(games)
    evidence = (
        SequentialUncertainty.on(games, fit.strengths)
        if stop
        else clustered_uncertainty(games, fit)
    )
    order = np.argsort(-fit.strengths.round(9), kind="stable")
    if stop:  # Its winner is the one that beat each rival, whatever the margins.
        order = order[np.argsort([not evidence.is_best(s) for s in order], kind="stable")]
    standings = _standings(names, games, lost, evidence)
    in_order = np.ix_(order, order)
    rates = np.where(games.played > 0, games.wins / np.maximum(games.played, 1), np.nan)
    ranking = Ranking(
        standings=[standings[system] for system in order],
        leads=_gaps(names, evidence, np.full_like(order[1:], order[0]), order[1:]),
        neighbours=_gaps(names, evidence, order[:-1], order[1:]),
        win_matrix=[
            [None if math.isnan(r) else r for r in row] for row in rates[in_order].tolist()
        ],
        comparisons=games.meetings[0][in_order].astype(int).tolist(),
        judge=judge,
        items=int(np.count_nonzero(np.bincount(games.item))),
        errors=len(lost.score),
        verdicts=rows,
        length_controlled=length_controlled,
        stop=stop,
        missing=items_with("missing", rows),
        failed_checks=items_with("failed_check", rows),
    )
    if ranking.winner is None:
        return ranking
    return replace(ranking, objection=_objection(ranking, asked, games, order))


def require_connected(names: Sequence[str], games: Games) -> None:
    """Refuse systems that no chain of games links, since nothing puts them on one scale."""
    labels = groups(games)
    if labels.any():
        apart = (np.array(names)[labels == label] for label in np.unique(labels))
        raise InputError(
            "No usable comparison links these groups of systems, so they cannot share a ranking: "
            + "; ".join(f"[{', '.join(group)}]" for group in apart)
            + ". Compare a system of each group on the same items, or rank the groups apart."
        )


def _standings(
    names: Sequence[str], games: Games, lost: Games, evidence: Uncertainty | SequentialUncertainty
) -> list[Standing]:
    low, high = evidence.intervals()
    items, _ = games.system_items
    won, played = games.wins.sum(axis=1), games.played.sum(axis=1)
    errors = (lost.table() + lost.table().T).sum(axis=1)
    shown_first = games.table().sum(axis=1)
    elo = elo_ratings(games)
    tier = tiers(games)
    sizes = np.bincount(tier)
    # Strengths count as bounded within the largest tier, if one tier is the largest.
    has_bulk = np.count_nonzero(sizes == sizes.max()) == 1
    in_bulk = (tier == sizes.argmax()) & has_bulk

    def unbounded(system: int) -> Literal["undefeated", "winless", "one-way"] | None:
        if in_bulk[system]:
            return None
        if won[system] == played[system]:
            return "undefeated"
        return "one-way" if won[system] else "winless"

    return [
        Standing(
            name,
            Estimate(float(evidence.strengths[s]), float(low[s]), float(high[s]), int(items[s])),
            win_rate=float(won[s] / played[s]),
            elo=float(elo[s]),
            verdicts=int(played[s]),
            errors=int(errors[s]),
            shown_first=int(shown_first[s]),
            unbounded=unbounded(s),
        )
        for s, name in enumerate(names)
    ]


def _gaps(
    names: Sequence[str], evidence: Uncertainty | SequentialUncertainty, ahead: Ints, behind: Ints
) -> list[Lead]:
    growth = evidence.growth_needed(ahead, behind)
    items = evidence.items[ahead, behind]
    return [
        Lead(names[a], names[b], times == 1, math.ceil(n * (times - 1)) if times < np.inf else None)
        for a, b, times, n in zip(ahead, behind, growth.tolist(), items, strict=True)
    ]


def _objection(ranking: Ranking, asked: Games, games: Games, order: Ints) -> Objection | None:
    """An explanation for the lead other than merit, if there is one."""
    leader = order[0]
    if ranking.errors:
        # A judge may fail on just the answers that would have lost, so assume the worst: every
        # failed verdict went against the leader, or else to the runner-up.
        seats = [side == system for system in order[:2] for side in (asked.first, asked.second)]
        worst = np.select([~np.isnan(asked.score), *seats], [asked.score, 0, 1, 1, 0], -1)
        strengths = fit_strengths(replace(asked, score=worst).where(worst >= 0)).strengths
        if strengths[leader] <= np.delete(strengths, leader).max() + 1e-9:
            return "errors"
    if ranking.stop:  # Its orders were drawn by lot, and its winner beat each rival.
        return None
    # Many pairs that met on the same item or two look like more evidence than they are.
    if thinnest_link(games, _FEWEST_ITEMS) < _FEWEST_ITEMS:
        return "thin_link"
    if any(standing.unevenly_placed for standing in ranking.standings):
        # Without a pair seen in both orders, position bias could explain any lead. A model can be
        # that biased, so it is still tested, but people's votes are then taken as they are.
        measurable = (games.table() * games.table().T).any()
        if measurable or not ranking.verdicts[0].by_human:
            placed = replace(games, edges=(*games.edges, np.ones(len(games.score))))
            if not _is_best(placed, leader):
                return "position"
    for rival in np.flatnonzero(games.wins[:, leader] > games.wins[leader]):
        # A single strength for each system can hide a cycle of wins.
        both = [leader, rival]
        met = games.where(np.isin(games.first, both) & np.isin(games.second, both))
        first, second = ((side == rival).astype(np.int64) for side in (met.first, met.second))
        if _is_best(replace(met, systems=2, first=first, second=second), 1):
            return "head_to_head"
    return None


def _is_best(games: Games, system: int) -> bool:
    return clustered_uncertainty(games, fit_strengths(games)).is_best(system)
