"""From marks to a pass or a fail. This is computed, and never asked of the judge."""

from collections.abc import Mapping
from typing import NamedTuple

from judgepack.core.result import Mark, Status
from judgepack.core.rubric import Rubric
from judgepack.judge.voting import Opinion

# Enough to keep 0.7 from falling short of 0.7 after a division.
_DIGITS = 10


class Outcome(NamedTuple):
    status: Status
    score: float
    mean: float
    reason: str


def mark_dimensions(rubric: Rubric, opinions: Mapping[str, Opinion]) -> dict[str, Mark]:
    marks = {}
    for name, (score, reason, votes) in opinions.items():
        gate = rubric.dimensions[name].min
        normalised = round(rubric.scale.normalise(score), _DIGITS)
        passed = normalised >= rubric.threshold if gate is None else score >= gate
        marks[name] = Mark(score, reason, normalised, passed, gate is not None, votes)
    return marks


def decide(rubric: Rubric, marks: Mapping[str, Mark]) -> Outcome:
    parts = rubric.dimensions
    total = sum(parts[name].weight for name in marks)
    weighted = sum(parts[name].weight * mark.normalised for name, mark in marks.items())
    gates = [
        f"{name} {mark.score:.3g} is below its minimum of {parts[name].min:g}"
        for name, mark in marks.items()
        if mark.failed_gate
    ]
    # A rubric of gates alone has nothing to weigh.
    mean = round(weighted / total, _DIGITS) if total else float(not gates)
    if gates:
        return Outcome("fail", 0.0, mean, f"Failed a gate: {'; '.join(gates)}.")
    if mean < rubric.threshold:
        reason = f"Scored {mean:.3g}, below the threshold of {rubric.threshold:g}."
        return Outcome("fail", mean, mean, reason)
    return Outcome("pass", mean, mean, f"Scored {mean:.3g}; the threshold is {rubric.threshold:g}.")
