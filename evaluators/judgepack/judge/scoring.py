"""From marks to a pass or a fail. This is computed, and never asked of the judge."""

from collections.abc import Mapping
from typing import NamedTuple

from judgepack.core.result import Mark, Status
from judgepack.core.rubric import DIGITS, Rubric
from judgepack.judge.voting import Opinion


class Outcome(NamedTuple):
    status: Status
    score: float
    mean: float
    reason: str


def mark_dimensions(rubric: Rubric, opinions: Mapping[str, Opinion]) -> dict[str, Mark]:
    marks = {}
    for name, (score, reason, votes) in opinions.items():
        dimension, normalised = rubric.dimensions[name], rubric.scale.normalise(score)
        passed, gate = normalised >= rubric.bar(name), dimension.min is not None
        marks[name] = Mark(score, reason, normalised, passed, gate, votes, dimension.critical)
    return marks


def mark_check(rubric: Rubric, name: str, score: float, reason: str) -> Mark:
    score = round(score, DIGITS)
    return Mark(
        score, reason, score, score >= rubric.bar(name), rubric.checks[name].min is not None
    )


def margin(rubric: Rubric, marks: Mapping[str, Mark]) -> float:
    """How far, from 0 to 1, the judge's scores would have to move to change the outcome."""
    # Scores are whole numbers, so a gate flips half a point below its minimum.
    lines = {n: d.min - 0.5 for n, d in rubric.dimensions.items() if d.min is not None}
    room = [marks[name].normalised - rubric.scale.normalise(line) for name, line in lines.items()]
    if any(part.weight for part in rubric.parts.values()):
        room.append(decide(rubric, marks).mean - rubric.threshold)
    return abs(min(room, default=1))


def decide(rubric: Rubric, marks: Mapping[str, Mark]) -> Outcome:
    parts = rubric.parts
    total = sum(parts[name].weight for name in marks)
    weighted = sum(parts[name].weight * mark.normalised for name, mark in marks.items())
    gates = [
        f"{name} {mark.score:.3g} is below its minimum of {parts[name].min:g}"
        for name, mark in marks.items()
        if mark.failed_gate
    ]
    # A rubric of gates alone has nothing to weigh.
    mean = round(weighted / total, DIGITS) if total else float(not gates)
    if gates:
        return Outcome("fail", 0.0, mean, f"Failed a gate: {'; '.join(gates)}.")
    if mean < rubric.threshold:
        reason = f"Scored {mean:.3g}, below the threshold of {rubric.threshold:g}."
        return Outcome("fail", mean, mean, reason)
    return Outcome("pass", mean, mean, f"Scored {mean:.3g}; the threshold is {rubric.threshold:g}.")
