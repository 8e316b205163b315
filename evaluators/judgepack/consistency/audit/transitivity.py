"""Transitivity: whether one score for each answer can explain the verdicts."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from judgepack.consistency.audit.ballots import Ballot
from judgepack.consistency.audit.findings import Evidence, Finding, mean_by_item
from judgepack.consistency.recorded import as_games
from judgepack.core.verdict import Verdict
from judgepack.stats.bradley_terry import fit_strengths
from judgepack.stats.cycles import Graphs
from judgepack.stats.games import Floats, Games, Ints

_DRAWS = 32
_FOLDS = 5
_MOST_SYSTEMS = 300
_NO_LOOP = "No item has three or more answers that were compared in a ring"


def _numbered(keys: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64)


def _graphs(ballots: Sequence[Ballot], keys: Iterable[Hashable]) -> Graphs:
    """Comparison graphs, one for each distinct key, with an edge for each ballot."""
    graph = _numbered(keys)
    edges = zip(graph.tolist(), ballots, strict=True)
    nodes = _numbered((number, name) for number, ballot in edges for name in (ballot.a, ballot.b))
    return Graphs(graph, nodes[::2], nodes[1::2])


def _flattened(ballots: Sequence[Ballot]) -> tuple[Floats, Ints]:
    """Every verdict's score, and how many of them each ballot has."""
    scores = np.array([score for ballot in ballots for score in ballot.scores], float)
    return scores, np.array([len(ballot.scores) for ballot in ballots], np.int64)


def cycle_rate(ballots: Sequence[Ballot]) -> Finding:
    """The chance of a cycle when each pair is asked once, in an order drawn at random.

    Any fixed order would hide the cycles that position causes: a judge that always takes the
    first answer is transitive if the pairs are always shown by the alphabet.
    """
    scores, counts = _flattened(ballots)
    starts, random = counts.cumsum() - counts, np.random.default_rng(0)
    draws = (scores[starts + random.integers(counts)] for _ in range(_DRAWS))
    return _cycles("cycle_rate", ballots, draws, f"{_NO_LOOP}.")


def merged_cycle_rate(ballots: Sequence[Ballot]) -> Finding:
    both = [ballot for ballot in ballots if ballot.in_both_orders]
    merged = np.array([ballot.merged for ballot in both])
    return _cycles("merged_cycle_rate", both, [merged], f"{_NO_LOOP}, in both orders.")


def _cycles(name: str, ballots: Sequence[Ballot], draws: Iterable[Floats], lacking: str) -> Finding:
    if not ballots:
        return Finding(name, lacking=lacking)
    graphs = _graphs(ballots, ((ballot.item, ballot.wording) for ballot in ballots))
    looped = graphs.looped()
    if not looped.any():
        return Finding(name, lacking=lacking)
    found, shown = [], np.full(len(ballots), 0.5)
    for scores in draws:
        found.append(graphs.cyclic(scores))
        shown = np.where(found[-1][graphs.graph], scores, shown)

    beaten_by: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    items = {}
    for graph, ballot, score in zip(graphs.graph.tolist(), ballots, shown.tolist(), strict=True):
        items[graph] = ballot.item
        if score != 0.5:
            winner, loser = (ballot.a, ballot.b) if score else (ballot.b, ballot.a)
            beaten_by[graph][loser].append(winner)
    rings = ((items[graph], _ring(wins)) for graph, wins in beaten_by.items())
    shares = np.mean(found, axis=0).tolist()
    return Finding(
        name,
        mean_by_item((item, shares[graph]) for graph, item in items.items() if looped[graph]),
        evidence=[Evidence(item, " beats ".join(ring), ring[1:]) for item, ring in rings],
    )


def _ring(beaten_by: dict[str, list[str]]) -> list[str]:
    """One cycle of wins, as names that start and end with the same system."""
    try:
        TopologicalSorter(beaten_by).prepare()
    except CycleError as cycle:
        return list(cycle.args[1])
    return []


def explained_rate(ballots: Sequence[Ballot]) -> Finding:
    """The share of items that one ranking fits, among those whose verdicts could conflict."""
    lacking = "No item has two verdicts that could contradict each other."
    if not ballots:
        return Finding("explained_rate", lacking=lacking)
    scores, counts = _flattened(ballots)
    once = _graphs(ballots, (ballot.item for ballot in ballots))
    graphs = Graphs(once.graph.repeat(counts), once.a.repeat(counts), once.b.repeat(counts))
    items = dict.fromkeys(ballot.item for ballot in ballots)
    outcomes = zip(items, graphs.looped(), graphs.cyclic(scores, ties_bind=True), strict=True)
    explained = [(item, not cyclic) for item, looped, cyclic in outcomes if looped]
    evidence = [Evidence(item, "no ranking fits") for item, fits in explained if not fits]
    return Finding("explained_rate", mean_by_item(explained), lacking, evidence)


def held_out_accuracy(verdicts: Iterable[Verdict]) -> Finding:
    """How well Bradley-Terry strengths predict wins, by five-fold cross-validation on items."""
    name = "held_out_accuracy"
    rows = sorted((row for row in verdicts if row.winner), key=lambda row: row.item)
    if len({row.first for row in rows} | {row.second for row in rows}) > _MOST_SYSTEMS:
        return Finding(name, lacking=f"It is fitted for at most {_MOST_SYSTEMS} systems.")
    lacking = "It takes wins on two items or more."
    if not rows or rows[0].item == rows[-1].item:
        return Finding(name, lacking=lacking)
    _, games = as_games(rows)
    folds, gaps = games.item % _FOLDS, np.zeros(len(rows))
    for fold in np.unique(folds):
        strengths = fit_strengths(_anchored(games.where(folds != fold))).strengths
        gaps = np.where(folds == fold, strengths[games.first] - strengths[games.second], gaps)
    # Equal strengths predict nothing, and get half credit.
    right = (1 + np.sign(gaps.round(6)) * np.sign(games.score - 0.5)) / 2
    wins = zip(rows, right.tolist(), strict=True)
    return Finding(
        name, mean_by_item((r.item, hit) for r, hit in wins if r.winner != "tie"), lacking
    )


def _anchored(games: Games) -> Games:
    """The games plus a tie between each system and a dummy, so every fold stays connected."""
    everyone = np.arange(games.systems)
    return Games(
        games.systems + 1,
        np.append(games.item, np.zeros_like(everyone)),
        np.append(games.first, everyone),
        np.append(games.second, np.full_like(everyone, games.systems)),
        np.append(games.score, np.full(games.systems, 0.5)),
    )
