"""Simulated tournaments whose true strengths are known."""

import numpy as np
from scipy.special import expit

from judgepack.consistency.adaptive import AdaptiveTournament
from judgepack.consistency.items import line_up
from judgepack.consistency.ranking import rank_verdicts
from judgepack.core.case import Case
from judgepack.core.verdict import Verdict
from judgepack.stats.games import Games


def simulate(rng, strengths, items, *, shared=0.6, keep=1.0, first_bias=0.0):
    """A round robin in both orders that follows Bradley-Terry, with games on one item related.

    Each answer has a quality, its system's strength plus Gumbel noise, and the better answer wins
    a `shared` part of the games. The rest are independent, at the same odds.
    """
    strengths = np.asarray(strengths, float)
    a, b = np.triu_indices(len(strengths), 1)
    item, pair = np.nonzero(rng.random((items, len(a))) < keep)
    item, first, second = np.r_[item, item], np.r_[a[pair], b[pair]], np.r_[b[pair], a[pair]]
    quality = strengths + rng.gumbel(size=(items, len(strengths)))
    related, luck, bias = rng.random((3, len(item)))
    won = np.where(
        related < shared,
        quality[item, first] > quality[item, second],
        luck < expit(strengths[first] - strengths[second]),
    )
    return Games(len(strengths), item, first, second, 1.0 * (won | (bias < first_bias)))


def as_verdicts(games):
    winners = {1: "first", 0.5: "tie", 0: "second"}
    rows = zip(games.item, games.first, games.second, games.score, strict=True)
    return [Verdict(f"q{i}", f"s{a}", f"s{b}", winners[score]) for i, a, b, score in rows]


def duel(wins, ties=0, losses=0, repeats=1):
    """Two systems, with `repeats` identical games on each item."""
    score = np.repeat([1, 0.5, 0], [wins, ties, losses]).repeat(repeats)
    item = np.arange(wins + ties + losses).repeat(repeats)
    return Games(2, item, np.zeros_like(item), np.ones_like(item), score)


def answers(items, **worth):
    """Each system's answers, with the worth that the scripted endpoint judges by."""
    return [
        Case(item=n, input=f"Question {n}?", system=system, output=f"{system} all={value}")
        for n in range(items)
        for system, value in worth.items()
    ]


def races(strengths, items, runs, first_bias=0.0):
    """The rankings of seeded adaptive runs, with every game settled by the answers' qualities."""
    numbers = {f"s{number}": number for number in range(len(strengths))}
    lineup = line_up(Case(item=str(n), system=s, output=s) for n in range(items) for s in numbers)
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        qualities = strengths + rng.gumbel(size=(items, len(strengths)))
        race, verdicts = AdaptiveTournament(lineup, seed, [""]), []
        while questions := race.next_questions():
            for pair, _ in questions:
                quality = qualities[int(pair.item)]
                better = quality[numbers[pair.first.system]] > quality[numbers[pair.second.system]]
                winner = "first" if better or rng.random() < first_bias else "second"
                verdicts.append(pair.verdict(winner, "simulated"))
                race.record(verdicts[-1])
        yield rank_verdicts(verdicts, stop=race.stop)
