"""Cases with their results, from `score --out` or from either host's file."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from judgepack.core.case import Case
from judgepack.core.errors import NO_OUTPUT
from judgepack.core.result import Mark, Result, combined
from judgepack.core.rubric import Rubric
from judgepack.files.cases import is_promptfoo_result, read_rows_and_cases
from judgepack.files.formats.rows import Row
from judgepack.files.shapes.deepeval import kept_by_metrics
from judgepack.files.shapes.host_verdicts import HostVerdict, host_verdict, is_inverted, spans_of
from judgepack.files.shapes.promptfoo.call import ERROR_MARK
from judgepack.files.shapes.promptfoo.results import our_components
from judgepack.files.shapes.results import result_from_row
from judgepack.files.source import Source

NO_RESULTS = (
    "holds no result from judgepack. Give the rows that `judgepack score` wrote, or the file of a "
    "promptfoo or DeepEval run with judgepack's asserts or metrics."
)

_NO_ANSWER = "promptfoo got no answer: "
# Hosts keep only an error's message, so its cause is read from that.
_BLOCKED = re.compile(r"content.?filter|The judge refused: ")
_NOT_STARTED = re.compile(r"judgepack could not start|judgepack's Python died|named 'judgepack")

Cause = Literal["crashed", "blocked", "unjudged"]


def cause_of(error: str) -> Cause:
    """Whether the product gave no answer, the judge refused the answer, or the judging failed."""
    if error.startswith((NO_OUTPUT, _NO_ANSWER)):
        return "crashed"
    return "blocked" if _BLOCKED.search(error) else "unjudged"


@dataclass(frozen=True)
class CaseRun:
    """A case, with all that a run says of it."""

    case: Case
    result: Result | None = None
    host: HostVerdict | None = None

    @property
    def error(self) -> str | None:
        return next((each.error for each in (self.result, self.host) if each and each.error), None)

    @cached_property
    def cause(self) -> Cause | None:
        return cause_of(self.error) if self.error else None

    @property
    def passed(self) -> bool | None:
        """Whether the whole test passed, or None if unknown. A crash of the product is a fail."""
        if self.cause:
            return False if self.cause == "crashed" else None
        verdict = self.host or self.result
        return verdict.passed if verdict else None

    @cached_property
    def marks(self) -> dict[str, Mark]:
        asserts = self.host.asserts if self.host else {}
        return {**asserts, **(self.result.marks if self.result else {})}


def read_run(
    source: Source | str | Path, rubric: Rubric | None = None
) -> Iterator[tuple[Case, Result]]:
    """The cases that judgepack judged, or failed to. A host's other tests are left out."""
    source, found = Source.of(source), False
    for answer in _read(source, rubric, whole=False):
        if answer.result is not None:
            found = True
            yield answer.case, answer.result
    if not found:
        raise source.error(NO_RESULTS)


def read_answers(source: Source, rubric: Rubric | None = None) -> Iterator[CaseRun]:
    """Every case, judged or not, with its host's verdict and the results on its spans.

    `rubric` gives the scale, the gates and the critical dimensions of rows that state none.
    """
    return _read(source, rubric, whole=True)


def _read(source: Source, rubric: Rubric | None, whole: bool) -> Iterator[CaseRun]:
    for row, case in read_rows_and_cases(source, need_output=False):
        try:
            results = _results(row, case, rubric, whole)
            host = host_verdict(row.values) if whole else None
        except ValueError as error:
            raise row.error(str(error)) from None
        except (AttributeError, TypeError, KeyError):
            raise row.error("not a result as judgepack writes it. Run it again.") from None
        yield CaseRun(case, replace(combined(results), id=case.id) if results else None, host)


def _results(row: Row, case: Case, rubric: Rubric | None, whole: bool) -> list[Result]:
    values = row.values
    if is_promptfoo_result(row):
        if not (grading := values.get("gradingResult")):
            return [_promptfoo_error(str(values["error"]))] if values.get("error") else []
        return [
            _from_promptfoo(each, rubric)
            for each in our_components(grading)
            if not (whole and is_inverted(each)) or ERROR_MARK in str(each.get("reason"))
        ]
    if "metricsData" in values:
        if (values.get("trace") or {}).get("status") == "ERRORED" and case.output is None:
            return [_error(NO_OUTPUT)]
        return _from_deepeval([values, *(spans_of(values) if whole else ())], rubric)
    if not ("status" in values and ("score" in values or "signature" in values)):
        return []
    result = result_from_row(values, rubric)
    # promptfoo can drop the answer of a test whose assert threw. That is no crash of the product.
    if result.error == NO_OUTPUT and ERROR_MARK in (said := str(case.metadata.get("error"))):
        return [_promptfoo_error(said)]
    return [result]


def _promptfoo_error(said: str) -> Result:
    is_ours = ERROR_MARK in said or _NOT_STARTED.search(said)
    return _assert_error(said) if is_ours else _error(_NO_ANSWER + said.partition("\n    at ")[0])


def _from_promptfoo(component: Mapping[str, Any], rubric: Rubric | None) -> Result:
    if ours := (component.get("metadata") or {}).get("judgepack"):
        return result_from_row(ours, rubric)
    return _assert_error(str(component.get("reason")))


def _assert_error(said: str) -> Result:
    # Without the mark the assert never ran, as when promptfoo's Python lacks the package.
    before, mark, after = said.partition(ERROR_MARK)
    line = after.partition("\n")[0].partition(" (judgepack show ")[0]
    return _error(line.strip() if mark else before)


def _from_deepeval(holders: list[Mapping[str, Any]], rubric: Rubric | None) -> list[Result]:
    """`holders` are a test case and any of its spans."""
    results = []
    for kept in (kept for holder in holders for kept in kept_by_metrics(holder)):
        result, error = result_from_row(kept, rubric), kept["metric"].get("error")
        results.append(_error(error) if error and result.error is None else result)
    # A metric that timed out leaves no sign of whether it was judgepack's.
    return results or [
        _error(each["error"]) for each in holders[0]["metricsData"] or () if each.get("error")
    ]


def _error(reason: str) -> Result:
    return Result(None, "error", "", reason)
