"""The report of `judgepack rank`, and the leaderboard that the hosts print."""

from collections.abc import Iterator
from dataclasses import replace

from judgepack.consistency.leaderboard import FEW_COMPARISONS, Lead, Ranking
from judgepack.judge.plan import Plan
from judgepack.report.blocks import (
    Intervals,
    Matrix,
    Notes,
    Report,
    Table,
    count,
    interval,
    some,
    spending,
)
from judgepack.report.score import describe_plan

_MOST_LINES = 5
_OBJECTIONS = {
    "errors": "the verdicts that the judge failed to give could overturn that",
    "position": "not clearly once the position in which it was shown is allowed for",
    "head_to_head": "another system clearly beats it head to head",
    "thin_link": "some of the systems met the others on too few items",
}
_UNBOUNDED = {
    "undefeated": "Never lost or tied",
    "winless": "Never won or tied",
    "one-way": "Every verdict against some other group went one way",
}
_STOPS = {
    "decided": "Stopped when decided.",
    "items": "Stopped when no system could still be shown to beat every other.",
    "budget": "Stopped at the request budget.",
}


def describe(ranking: Ranking) -> Report:
    standings = ranking.standings
    rows = [
        [
            f"{place} {s.name}",
            interval(s.strength),
            f"{s.win_rate:.1%}",
            f"{s.elo:.0f}",
            f"{s.strength.n:,}",
        ]
        for place, s in enumerate(standings, 1)
    ]
    return Report(
        "Ranking",
        _conclusion(ranking),
        "good" if ranking.winner else "neutral",
        [
            Table(
                "Ranking at equal length" if ranking.length_controlled else "Ranking",
                ["System", "Strength", "Win rate", "Elo", "Items"],
                rows,
                _method(ranking),
            ),
            Intervals("Strengths", [(s.name, s.strength) for s in standings], reference=0),
            Matrix(
                "Win matrix",
                [s.name for s in standings],
                ranking.win_matrix,
                "The row's win rate against the column. A tie is half a win.",
            ),
            Notes("Neighbours that cannot be told apart", _undecided_neighbours(ranking)),
            Notes("Left out", list(_losses(ranking))),
            Notes("Cautions", list(_cautions(ranking))),
        ],
        list(_footer(ranking)),
    )


def describe_cost(plan: Plan, adaptive: bool) -> Report:
    report = describe_plan(plan)
    return replace(report, conclusion=f"At most {report.conclusion}") if adaptive else report


def _conclusion(ranking: Ranking) -> str:
    leader = ranking.standings[0].name
    items = count(ranking.items, "item")
    caveat = "".join(f" {line}" for line in _forfeits(ranking))
    if ranking.errors or _unranked(ranking):
        caveat += " Some answers or verdicts are missing: see 'Left out'."
    if ranking.winner:
        at_length = " at equal length" if ranking.length_controlled else ""
        return f"{leader} is the best of {len(ranking.standings)}{at_length}, on {items}.{caveat}"
    if ranking.objection:
        return f"Undecided: {leader} leads, but {_OBJECTIONS[ranking.objection]}."
    close = [lead for lead in ranking.leads if not lead.decided]
    hardest = max(close, key=lambda lead: (lead.more_items is None, lead.more_items or 0))
    rivals = some([lead.behind for lead in close], 3)
    return (
        f"Undecided on {items}: {leader} cannot be told apart from {rivals}; "
        f"{_outlook(hardest)}.{caveat}"
    )


def _outlook(gap: Lead) -> str:
    if gap.more_items is None:
        return "they are too close to say how many more items it would take"
    about = round(gap.more_items, 2 - len(str(gap.more_items)))
    return f"about {count(about, 'more item')} would decide it, if the lead holds"


def _method(ranking: Ranking) -> str:
    kind = "valid at any stop" if ranking.stop else "clustered by item"
    note = f"Strength is Bradley-Terry log odds, with a 95% interval {kind}."
    if ranking.length_controlled:
        return f"{note} Win rate and Elo are as judged, with no control for length."
    if ranking.stop and len(ranking.standings) > 2:
        return f"{note} The run sought only the best, so the rest of the order is rough."
    return note


def _undecided_neighbours(ranking: Ranking) -> list[str]:
    lines = []
    for place, gap in enumerate(ranking.neighbours):
        if ranking.stop and not ranking.comparisons[place][place + 1]:
            lines.append(f"{gap.ahead} and {gap.behind}: they were not compared.")
        elif not gap.decided:
            lines.append(f"{gap.ahead} and {gap.behind}: {_outlook(gap)}.")
    rest = len(lines) - _MOST_LINES
    return lines[:_MOST_LINES] + [f"And {count(rest, 'more pair')}, listed in the JSON."] * (
        rest > 0
    )


def _forfeits(ranking: Ranking) -> Iterator[str]:
    kinds = {"no answer": ranking.missing, "a failed gate check": ranking.failed_checks}
    for fault, counts in kinds.items():
        names = [s.name for s in ranking.standings if s.name in counts]
        if each := [f"{name} on {count(counts[name], 'item')}" for name in names]:
            yield f"Counted as a loss for {fault}: {some(each)}."


def _unranked(ranking: Ranking) -> list[str]:
    return sorted(ranking.missing.keys() - {s.name for s in ranking.standings})


def _losses(ranking: Ranking) -> Iterator[str]:
    if silent := _unranked(ranking):
        yield f"Not ranked, for want of any answer: {some(silent)}."
    if ranking.errors:
        worst = sorted(ranking.standings, key=lambda s: s.verdicts / (s.verdicts + s.errors))
        shares = [f"{s.name} {s.errors / (s.verdicts + s.errors):.1%}" for s in worst if s.errors]
        yield (
            f"Judge errors cost {ranking.errors:,} of {count(len(ranking.verdicts), 'verdict')}. "
            f"By system: {some(shares)}."
        )
    for message, times in list(ranking.error_messages.items())[:_MOST_LINES]:
        yield f"{count(times, 'error')}: {message}"


def _cautions(ranking: Ranking) -> Iterator[str]:
    for kind, record in _UNBOUNDED.items():
        if names := [s.name for s in ranking.standings if s.unbounded == kind]:
            yield f"{record}: {some(names)}. One imagined tie keeps such a strength finite."
    if sparse := [f"{a} and {b} ({items})" for a, b, items in ranking.sparse_pairs]:
        yield (
            f"{count(len(sparse), 'pair')} met on fewer than {FEW_COMPARISONS} items: "
            f"{some(sparse, 3)}."
        )
    uneven = [s for s in ranking.standings if s.unevenly_placed]
    if shares := [f"{s.name} {s.shown_first / s.verdicts:.0%}" for s in uneven]:
        yield (
            f"Shown first unevenly: {some(shares)}. A taste for one position would shift "
            "their strengths. Judge both orders, or set order_known to false if they were shuffled."
        )


def _footer(ranking: Ranking) -> Iterator[str]:
    judged = sum(row.judge_asked for row in ranking.verdicts if row.winner)
    verdicts = count(judged, "verdict")
    if ranking.judge.partition(":")[0] == "human":
        yield f"This rests on {verdicts} by people."
    else:
        yield f"This rests on {verdicts} by {ranking.judge or 'one judge'}, and on no human labels."
    if settled := len(ranking.verdicts) - ranking.errors - judged:
        yield f"Faulty or identical answers decided {count(settled, 'game')} with no judge."
    if ranking.stop:
        yield _STOPS[ranking.stop]
    if ranking.signature:
        yield spending(ranking.usage)
        yield ranking.signature
