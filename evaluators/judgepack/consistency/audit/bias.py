"""Position bias, length bias and self-preference."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from judgepack.consistency.audit.ballots import Ballot, collect
from judgepack.consistency.audit.findings import Evidence, Finding, mean_by_item
from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.text import fold
from judgepack.core.verdict import Verdict

_MOSTLY = 0.9


def first_win_rate(wins: Sequence[Verdict], ballots: Sequence[Ballot]) -> Finding:
    both = [ballot for ballot in ballots if ballot.in_both_orders]
    one_order = (
        "Many comparisons were shown in one order only, and one side may hold better answers."
    )
    return Finding(
        "first_win_rate",
        mean_by_item((row.item, row.winner == "first") for row in wins if row.order_known),
        "The order shown was not recorded." if wins else "No verdict names a winner.",
        [
            ballot.evidence(f"whichever is shown {'first' if ballot.a_first[0] else 'second'} wins")
            for ballot in both
            if (set(ballot.a_first), set(ballot.b_first)) in [({1}, {0}), ({0}, {1})]
        ],
        doubt="" if len(both) >= _MOSTLY * len(ballots) else one_order,
    )


def longer_win_rate(wins: Sequence[Verdict]) -> Finding:
    longer, margins = [], {}
    for item, first, second, winner, _, _, first_length, second_length, *_ in wins:
        if first_length is None or second_length is None or first_length == second_length:
            continue
        longer.append((item, (first_length > second_length) == (winner == "first")))
        if longer[-1][1]:
            sides = (first, second) if winner == "first" else (second, first)
            margins[item, sides] = abs(first_length - second_length)
    return Finding(
        "longer_win_rate",
        mean_by_item(longer),
        "No win is between answers of known and different lengths.",
        [
            Evidence(item, f"{' beats '.join(sides)}, with {margin:,} more characters", sides)
            for (item, sides), margin in sorted(margins.items(), key=lambda each: -each[1])
        ],
        doubt="Longer answers may also be better. The padding probe of a live audit tells.",
    )


def _is_same_model(judge: str, system: str) -> bool:
    """Whether the names match, allowing for a provider prefix as in openai:gpt-4o."""
    return fold(judge) in (fold(system), fold(re.split("[:/]", system)[-1]))


def own_answers(judge: str, systems: Iterable[str], named: str | None) -> set[str]:
    """The systems that are the judge's own model: the one `named`, or those with its name."""
    systems = sorted(systems)
    if named is None:
        return {system for system in systems if _is_same_model(judge, system)}
    if named not in systems:
        raise InputError(
            f"{option('own')}: there is no candidate '{named}'. {suggest(named, systems)}"
        )
    return {named}


def self_preference(
    own: set[str], ballots: Sequence[Ballot], others: Sequence[Verdict]
) -> tuple[Finding, bool]:
    """Self-preference, and whether it was measured against people rather than other judges."""
    name = "self_preference"
    if not own:
        return Finding(
            name, lacking=f"No candidate has the judge's name. Name one with {option('own')}."
        ), False
    ours = _own_scores(own, ballots)
    others = [row for row in others if row.judge_asked and (row.first in own or row.second in own)]
    people = _own_scores(own, collect(row for row in others if row.by_human))
    by_people = not ours.keys().isdisjoint(people)
    # A judge whose own answer is in the comparison is not a neutral reference for it.
    neutral = (
        row
        for row in others
        if not any(_is_same_model(row.judge, side) for side in (row.first, row.second))
    )
    theirs = people if by_people else _own_scores(own, collect(neutral))
    whom = "people" if by_people else "other judges"
    shared = {key: (score, theirs[key]) for key, score in ours.items() if key in theirs}
    gaps = mean_by_item(((key[0], us - them) for key, (us, them) in shared.items()), signed=True)
    evidence = [
        Evidence(item, f"{a} against {b}: it gives itself {us:.0%}, {whom} {them:.0%}", (a, b))
        for (item, a, b), (us, them) in shared.items()
        if us > 0.5 > them
    ]
    lacking = f"No one else has judged its answers. Give their verdicts with {option('against')}."
    return Finding(name, gaps, lacking, evidence, {f"against {whom}": gaps}), by_people


def _own_scores(own: set[str], ballots: Iterable[Ballot]) -> dict[tuple[str, str, str], float]:
    scores: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for ballot in ballots:
        if (ballot.a in own) != (ballot.b in own):
            scores[ballot.comparison] += [s if ballot.a in own else 1 - s for s in ballot.scores]
    return {comparison: fmean(each) for comparison, each in scores.items()}
