"""A result from the row that `Result.to_json` gave, nested or in a sheet's dotted columns."""

from collections.abc import Mapping
from typing import Any

from judgepack.core.options import option
from judgepack.core.result import Mark, Result
from judgepack.core.rubric import Rubric
from judgepack.core.text import from_json
from judgepack.files.shapes.normalise import STATUSES
from judgepack.files.values import is_blank, quoted, to_name, to_number


def result_from_row(row: Mapping[str, Any], rubric: Rubric | None = None) -> Result:
    """Read a result. Only `status` and `score` are required. Raises ValueError on bad ones."""
    status = row["status"]
    if status not in STATUSES:
        raise ValueError(f"the status {quoted(status)} is not pass, fail or error.")
    signature, judgement = to_name(row.get("signature")) or "", to_name(row.get("judgement"))
    if status == "error":
        reason = row.get("error") or row.get("reason") or "No reason was recorded."
        return Result(None, "error", signature, str(reason), judgement=judgement)
    score = to_number(row.get("score"), small=True)
    if score is None or not 0 <= score <= 1:
        raise ValueError(
            f"the score {quoted(row.get('score'))} is not from 0 to 1. "
            "A case without one has the status error."
        )
    return Result(
        None,
        status,
        signature,
        str(row.get("reason") or f"Scored {score:.3g}."),
        score,
        to_number(row.get("mean"), small=True),
        _marks(row, "dimensions", rubric),
        _marks(row, "checks", rubric),
        judgement,
        to_name(row.get("decided_by")),
    )


def _marks(row: Mapping[str, Any], kind: str, rubric: Rubric | None) -> dict[str, Mark]:
    marks = {}
    for name, fields in _nested(row, kind).items():
        given = {field: value for field, value in fields.items() if not is_blank(value)}
        if (score := to_number(given.get("score"), small=True)) is None:
            continue
        normalised = to_number(given.get("normalised"), small=True)
        if normalised is None:
            given = _implied(name, score, kind, rubric) | given
            normalised = float(given["normalised"])
        if kind == "dimensions" and rubric and name in rubric.dimensions:
            given.setdefault("critical", rubric.dimensions[name].critical)
        passed, gate, critical = (
            str(given.get(key)).lower() == "true" for key in ("passed", "gate", "critical")
        )
        votes = tuple(map(float, from_json(given.get("votes", ()))))
        reason = str(given.get("reason", ""))
        marks[name] = Mark(score, reason, normalised, passed, gate, votes, critical)
    return marks


def _nested(row: Mapping[str, Any], kind: str) -> dict[str, dict[str, Any]]:
    """The fields of each mark, gathered from columns such as `dimensions.tone.score` in a sheet."""
    if isinstance(nested := row.get(kind), dict):
        return {name: fields for name, fields in nested.items() if isinstance(fields, dict)}
    found: dict[str, dict[str, Any]] = {}
    for column, value in row.items():
        head, _, rest = column.partition(".")
        name, _, field = rest.rpartition(".")
        if head == kind and name:
            found.setdefault(name, {})[field] = value
    return found


def _implied(name: str, score: float, kind: str, rubric: Rubric | None) -> dict[str, Any]:
    """What a bare score means under the rubric, or under the default scale and threshold."""
    scale = rubric.scale if rubric else Rubric.model_fields["scale"].default
    normalised = score if kind == "checks" else scale.normalise(score)
    if not 0 <= normalised <= 1:
        raise ValueError(
            f"{name} {score:g} is off its scale. Name the rubric that gave it, "
            f"with {option('config')}."
        )
    if rubric and name in rubric.parts:
        bar, gate = rubric.bar(name), rubric.parts[name].min is not None
    else:
        bar, gate = rubric.threshold if rubric else Rubric.model_fields["threshold"].default, False
    return {"normalised": normalised, "passed": normalised >= bar, "gate": gate}
