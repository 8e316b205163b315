"""Cases with their results, from `score --out` or from either host's file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from judgepack.core.case import Case
from judgepack.core.result import Result, combined
from judgepack.core.rubric import Rubric
from judgepack.files.cases import read_placed
from judgepack.files.deepeval import kept_by_metrics
from judgepack.files.promptfoo import ERROR_MARK
from judgepack.files.promptfoo_results import our_components
from judgepack.files.results import result_from_row
from judgepack.files.rows import Row
from judgepack.files.source import Source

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
        yield case, replace(combined(results), id=case.id) if results else None


def _results(row: Row, rubric: Rubric | None) -> list[Result]:
    values = row.values
    if "promptIdx" in values:
        if grading := values.get("gradingResult"):
            return [_from_promptfoo(component) for component in our_components(grading)]
        if ERROR_MARK in (error := str(values.get("error") or "")):
            return [_from_promptfoo({"reason": error})]
        return [_error(f"promptfoo got no answer: {error}")] if error else []
    if "metricsData" in values:
        return _from_deepeval(values)
    is_result = "status" in values and ("score" in values or "signature" in values)
    return [result_from_row(values, rubric)] if is_result else []


def _from_promptfoo(component: Mapping[str, Any]) -> Result:
    if ours := (component.get("metadata") or {}).get("judgepack"):
        return result_from_row(ours)
    # Without the mark the assert never ran, as when promptfoo's Python lacks the package.
    before, mark, after = str(component.get("reason")).partition(ERROR_MARK)
    line = after.partition("\n")[0].partition(" (judgepack show ")[0]
    return _error(line.strip() if mark else before)


def _from_deepeval(test: Mapping[str, Any]) -> list[Result]:
    results = []
    for kept in kept_by_metrics(test):
        result, error = result_from_row(kept), kept["metric"].get("error")
        results.append(_error(error) if error and result.error is None else result)
    # A metric that timed out left nothing to tell whose it was.
    return results or [
        _error(each["error"]) for each in test["metricsData"] or () if each.get("error")
    ]


def _error(reason: str) -> Result:
    return Result(None, "error", "", reason)
