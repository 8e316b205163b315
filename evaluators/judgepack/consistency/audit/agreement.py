"""Does a verdict stay the same when the order or the wording changes, or nothing does?"""

from collections.abc import Sequence
from itertools import groupby

from judgepack.consistency.audit.ballots import Ballot
from judgepack.consistency.audit.findings import Finding, mean_by_item, mean_by_part


def _matches(ours: list[float], theirs: list[float]) -> int:
    """The number of pairs of equal verdicts, with one taken from each list."""
    return sum(ours.count(score) * theirs.count(score) for score in set(ours))


def order_agreement(ballots: Sequence[Ballot]) -> Finding:
    """Agreement between the two orders. A comparison counts once per wording, not per repeat."""
    shares, evidence = [], []
    for ballot in ballots:
        item, a, b, wording, a_first, b_first = ballot
        if ballot.in_both_orders:
            share = _matches(a_first, b_first) / (len(a_first) * len(b_first))
            shares.append((wording, item, share))
            if share < 1:
                detail = f"{ballot.outcome(a_first)} with {a} first, "
                detail += f"{ballot.outcome(b_first)} with {b} first"
                evidence.append(ballot.evidence(detail + (f" ({wording})" if wording else "")))
    several = len({wording for wording, *_ in shares}) > 1
    return Finding(
        "order_agreement",
        mean_by_item((item, share) for _, item, share in shares),
        "No comparison has a verdict in both orders.",
        evidence,
        mean_by_part(shares) if several else {},
    )


def wording_agreement(ballots: Sequence[Ballot]) -> Finding:
    """Agreement between wordings, within the same order so that position bias stays out."""
    shares, evidence = [], []
    for _, same_comparison in groupby(ballots, lambda ballot: ballot.comparison):
        ballot, *others = group = list(same_comparison)
        for orders in zip(*map(Ballot.orders, group), strict=True) if others else ():
            given = {each.wording: s for each, (_, s) in zip(group, orders, strict=True) if s}
            if len(given) < 2:
                continue
            pooled = [score for scores in given.values() for score in scores]
            alike = _matches(pooled, pooled) - sum(_matches(s, s) for s in given.values())
            pairs = len(pooled) ** 2 - sum(len(scores) ** 2 for scores in given.values())
            shares.append((ballot.item, alike / pairs))
            if alike < pairs:
                said = ", ".join(f"{ballot.outcome(s)} ({name})" for name, s in given.items())
                evidence.append(ballot.evidence(f"with {orders[0][0]} first, {said}"))
    lacking = "No comparison has verdicts under two wordings in the same order."
    return Finding("wording_agreement", mean_by_item(shares), lacking, evidence)


def repeat_agreement(ballots: Sequence[Ballot]) -> Finding:
    shares, evidence = [], []
    for ballot in ballots:
        for first, scores in ballot.orders():
            if (times := len(scores)) > 1:
                share = (_matches(scores, scores) - times) / (times * (times - 1))
                shares.append((ballot.item, share))
                if share < 1:
                    detail = f"{ballot.outcome(scores)}, each time with {first} first"
                    evidence.append(ballot.evidence(detail))
    lacking = "No comparison was asked twice in the same order and wording."
    return Finding("repeat_agreement", mean_by_item(shares), lacking, evidence)
