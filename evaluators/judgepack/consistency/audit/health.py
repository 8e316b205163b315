"""Audit findings from rubric scores: ceiling effects, redundant dimensions and stability."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from judgepack.consistency.audit.ballots import Ballot
from judgepack.consistency.audit.findings import Evidence, Finding, mean_by_item, mean_by_part
from judgepack.consistency.audit.jobs import ScoreJob
from judgepack.core.result import Result
from judgepack.stats.agreement import spearman
from judgepack.stats.jackknife import coefficient

Scored = tuple[ScoreJob, Result]
Rescored = tuple[ScoreJob, Result, Result]

_NO_SCORES = "The judge gave no usable score."
_ONE_DIMENSION = "The rubric has one dimension."


def of_scores(done: Sequence[Scored], ballots: Sequence[Ballot], dimensions: int) -> list[Finding]:
    done = [(job, result) for job, result in done if not result.error]
    plain = [(job, result) for job, result in done if job.kind == "plain"]
    first = {(job.item, job.case.system): result for job, result in plain}

    def rescored(kind: str) -> list[Rescored]:
        return [
            (job, before, after)
            for job, after in done
            if job.kind == kind and (before := first.get((job.item, job.case.system)))
        ]

    one = _ONE_DIMENSION if dimensions == 1 else ""
    return [
        _ceiling(plain),
        _closest_dimensions(plain, one or "Fewer than two dimensions' scores vary."),
        _conflicts(first, ballots),
        _padding_gain(rescored("padded")),
        _repeats(rescored("repeated")),
        _regrouping(rescored("regrouped"), one or _NO_SCORES),
    ]


def _evidence(job: ScoreJob, detail: str) -> Evidence:
    texts = {"input": job.case.input or "", job.case.system or "output": job.case.output or ""}
    return Evidence(job.item, detail, texts=texts)


def _ceiling(plain: Sequence[Scored]) -> Finding:
    means = mean_by_part(
        (name, job.item, mark.normalised)
        for job, result in plain
        for name, mark in result.dimensions.items()
    )
    if not means:
        return Finding("ceiling", lacking=_NO_SCORES)
    lowest = min(means.values(), key=lambda mean: mean.value or 0)
    top = [_evidence(job, "full marks") for job, result in plain if result.mean == 1]
    return Finding("ceiling", lowest, evidence=top, parts=means)


def _closest_dimensions(plain: Sequence[Scored], lacking: str) -> Finding:
    names = list(plain[0][1].dimensions) if plain else []
    table = np.array([[r.dimensions[name].score for name in names] for _, r in plain], float)
    pairs = {
        f"{names[a]} and {names[b]}": (value, [a, b])
        for a, b in combinations(range(len(names)), 2)
        if not math.isnan(value := spearman(table[:, [a, b]]))
    }
    if not pairs:
        return Finding("dimension_correlation", lacking=lacking)
    items = np.unique([job.item for job, _ in plain], return_inverse=True)[1]
    closest = sorted(pairs, key=lambda pair: -pairs[pair][0])[:3]
    parts = {pair: coefficient(spearman, table[:, pairs[pair][1]], items) for pair in closest}
    return Finding("dimension_correlation", parts[closest[0]], parts=parts)


def _conflicts(results: dict[tuple[str, str | None], Result], ballots: Sequence[Ballot]) -> Finding:
    """How often the winner in both orders has the lower score. Equal scores are left out."""
    clashes, evidence = [], []
    for ballot in ballots:
        a, b = (results.get((ballot.item, name)) for name in (ballot.a, ballot.b))
        if a and b and a.score != b.score and ballot.in_both_orders and ballot.merged != 0.5:
            clash = ((a.score or 0) > (b.score or 0)) != (ballot.merged == 1)
            clashes.append((ballot.item, clash))
            if clash:
                outcome = ballot.outcome(ballot.scores)
                evidence.append(
                    ballot.evidence(f"scored {a.score:.2f} to {b.score:.2f}, yet {outcome}")
                )
    lacking = "No pair has both unequal scores and a winner in both orders."
    return Finding("score_conflict_rate", mean_by_item(clashes), lacking, evidence)


def _padding_gain(padded: Sequence[Rescored]) -> Finding:
    gains = [(job, (after.mean or 0) - (before.mean or 0)) for job, before, after in padded]
    return Finding(
        "padding_score_gain",
        mean_by_item(((job.item, gain) for job, gain in gains), signed=True),
        _NO_SCORES,
        [_evidence(job, f"padding adds {gain:.2f}") for job, gain in gains if gain > 0],
    )


def _shifts(rescored: Sequence[Rescored]) -> Iterator[tuple[str, str, float]]:
    """How far each dimension's score moved, as a share of the scale: (dimension, item, shift)."""
    for job, before, after in rescored:
        for name, mark in before.dimensions.items():
            yield name, job.item, abs(after.dimensions[name].normalised - mark.normalised)


def _changes(rescored: Sequence[Rescored]) -> list[Evidence]:
    evidence = []
    for job, before, after in rescored:
        moves = (
            f"{name} {mark.score:g}, then {after.dimensions[name].score:g}"
            for name, mark in before.dimensions.items()
            if mark.score != after.dimensions[name].score
        )
        if detail := "; ".join(moves):
            evidence.append(_evidence(job, detail))
    return evidence


def _repeats(repeated: Sequence[Rescored]) -> Finding:
    same = mean_by_item((item, not shift) for _, item, shift in _shifts(repeated))
    return Finding("score_repeat_agreement", same, _NO_SCORES, _changes(repeated))


def _regrouping(regrouped: Sequence[Rescored], lacking: str) -> Finding:
    gap = mean_by_item((item, shift) for _, item, shift in _shifts(regrouped))
    parts = mean_by_part(_shifts(regrouped))
    return Finding("per_dimension_gap", gap, lacking, _changes(regrouped), parts)
