"""Cases with their results, from `score --out` or from either host's file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from judgepack.core.case import Case
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.core.text import as_text, is_chat
from judgepack.files.cases import read_placed
from judgepack.files.promptfoo import ERROR_MARK
from judgepack.files.results import result_from_row
from judgepack.files.rows import Row
from judgepack.files.source import Source
from judgepack.files.values import from_json

NO_RESULTS = (
    "holds no result from judgepack. Give the rows of `judgepack score --out`, or the file of a "
    "promptfoo or DeepEval run with judgepack's asserts or metrics."
)


def read_run(
    source: Source | str | Path, rubric: Rubric | None = None
) -> Iterator[tuple[Case, Result]]:
    """The cases that judgepack judged, or failed to. A host's other tests are left out."""
    source, found = Source.of(source), False
    for case, result in read_answers(source, rubric):
        if result is not None:
            found = True
            yield case, result
    if not found:
        raise source.error(NO_RESULTS)


def read_answers(
    source: Source, rubric: Rubric | None = None
) -> Iterator[tuple[Case, Result | None]]:
    """Every case, judged or not. `rubric` gives the scale and gates of rows that state none."""
    for row, case in read_placed(source, need_output=False):
        try:
            results = _results(row, rubric)
        except ValueError as error:
            raise row.error(str(error)) from None
        except (AttributeError, TypeError, KeyError):
            raise row.error("not a result as judgepack writes it. Run it again.") from None
        if "metricsData" in row.values and is_chat(turns := row.values.get("turns", ())):
            # The metric judged the whole conversation.
            asked = row.values.get("scenario") or turns[0].get("content")
            case = case.model_copy(update={"input": as_text(asked), "output": as_text(turns)})
        yield case, replace(_combined(results), id=case.id) if results else None


def _results(row: Row, rubric: Rubric | None) -> list[Result]:
    values = row.values
    if "promptIdx" in values:
        if grading := values.get("gradingResult"):
            return list(_from_promptfoo(grading))
        return (
            [_error(f"promptfoo got no answer: {values['error']}")] if values.get("error") else []
        )
    if "metricsData" in values:
        return _from_deepeval(values["metricsData"] or [])
    is_result = "status" in values and ("score" in values or "signature" in values)
    return [result_from_row(values, rubric)] if is_result else []


def _from_promptfoo(grading: Mapping[str, Any]) -> Iterator[Result]:
    reason = str(grading.get("reason"))
    if ours := (grading.get("metadata") or {}).get("judgepack"):
        yield result_from_row(ours)
    elif components := grading.get("componentResults"):
        for component in components:
            yield from _from_promptfoo(component)
    elif ERROR_MARK in reason:
        line = reason.partition(ERROR_MARK)[2].partition("\n")[0]
        yield _error(line.partition(" (judgepack show ")[0].strip())
    elif "judgepack_asserts" in str((grading.get("assertion") or {}).get("value")):
        # The assert never ran, as when promptfoo's Python lacks the package.
        yield _error(reason)


def _from_deepeval(metrics: Sequence[Mapping[str, Any]]) -> list[Result]:
    results = []
    for metric in metrics:
        logs = from_json(metric.get("verboseLogs"))
        if isinstance(logs, dict) and "judgepack" in logs:
            result = result_from_row(logs["judgepack"])
            failed = metric.get("error") and result.error is None
            results.append(_error(metric["error"]) if failed else result)
    # A metric that timed out left nothing to tell whose it was.
    return results or [_error(metric["error"]) for metric in metrics if metric.get("error")]


def _error(reason: str) -> Result:
    return Result(None, "error", "", reason)


def _combined(results: Sequence[Result]) -> Result:
    """Several asserts or metrics as one result, with their signatures one to a line."""
    distinct = [each for at, each in enumerate(results) if each not in results[:at]]
    if error := next((each for each in distinct if each.error is not None), None):
        return error
    if len(distinct) == 1:
        return distinct[0]
    # Where two mark the same name, the lower mark stands, so that no failed gate is hidden.
    marks = sorted(
        ((name, mark) for each in distinct for name, mark in each.marks.items()),
        key=lambda entry: (entry[1].passed, entry[1].normalised),
        reverse=True,
    )
    lowest = dict(marks)
    score = fmean(each.score or 0 for each in distinct)
    return replace(
        max(distinct, key=lambda each: len(each.dimensions)),
        status="pass" if all(each.passed for each in distinct) else "fail",
        signature="\n".join(sorted({each.signature for each in distinct})),
        reason=" ".join(each.reason for each in distinct),
        score=0.0 if any(mark.failed_gate for _, mark in marks) else score,
        mean=None,
        dimensions={name: lowest[name] for each in distinct for name in each.dimensions},
        checks={name: lowest[name] for each in distinct for name in each.checks},
    )
