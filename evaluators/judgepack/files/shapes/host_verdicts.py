"""A host's verdict on a whole test, including the asserts and metrics that are not ours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from judgepack.core.result import Mark
from judgepack.files.shapes.deepeval import kept_by_metrics
from judgepack.files.shapes.promptfoo.results import our_components

Fields = Mapping[str, Any]


class HostVerdict(NamedTuple):
    passed: bool
    asserts: Mapping[str, Mark]
    """The pass rate, by name, of the asserts that judgepack's own score leaves out."""
    error: str | None = None
    """Why one of those gave no verdict."""
    lists_every_test: bool = False
    """Whether crashed tests are recorded too: promptfoo does so, and DeepEval does not."""


def host_verdict(row: Fields) -> HostVerdict | None:
    if "promptIdx" in row:
        return _from_promptfoo(row)
    return _from_deepeval(row) if "metricsData" in row else None


def is_inverted(component: Fields) -> bool:
    """Whether it is a `not-` assert, where a low score is good and only pass or fail counts."""
    return str((component.get("assertion") or {}).get("type")).startswith("not-")


def spans_of(test: Fields) -> Iterator[Fields]:
    """The spans of a saved DeepEval test case, and its trace with the metrics only it has."""
    trace = test.get("trace") or {}
    own = [
        each for each in trace.get("metricsData") or () if each not in (test["metricsData"] or ())
    ]
    yield {"name": "the trace", "metricsData": own}
    for name, spans in trace.items():
        yield from spans if name.endswith("Spans") else ()


def _from_promptfoo(row: Fields) -> HostVerdict:
    grading = row.get("gradingResult") or {}
    ours = [each for each in our_components(grading) if not is_inverted(each)]
    # The list is flat: it also has each assert set's members and our asserts' dimensions.
    marks = [part for each in our_components(grading) for part in each.get("componentResults", ())]
    others = [
        each
        for each in grading.get("componentResults") or ()
        if each.get("assertion") and each not in ours and each not in marks
    ]
    outcomes = (
        (entry.get("metric") or entry.get("type"), each.get("pass"), each.get("reason"))
        for each in others
        for entry in [each["assertion"]]
    )
    errors = (each["reason"] for each in others if (each.get("metadata") or {}).get("graderError"))
    passed = bool(row.get("success", grading.get("pass")))
    return HostVerdict(passed, _shares(outcomes), next(errors, None), lists_every_test=True)


def _from_deepeval(test: Fields) -> HostVerdict:
    ours = [kept["metric"] for kept in kept_by_metrics(test)]
    named = [(each.get("name"), each) for each in test["metricsData"] or () if each not in ours]
    for span in spans_of(test):
        metrics = span.get("metricsData") or ()
        named += [(f"{each.get('name')} on {span.get('name')}", each) for each in metrics]
    # DeepEval's own verdict leaves out a metric that is flaky or has no threshold.
    named = [(n, m) for n, m in named if not m.get("flaky") and m.get("success") is not None]
    outcomes = ((n, m["success"], m.get("reason")) for n, m in named if not m.get("error"))
    errors = (metric["error"] for _, metric in named if metric.get("error"))
    return HostVerdict(test.get("success") is not False, _shares(outcomes), next(errors, None))


def _shares(outcomes: Iterable[tuple[Any, Any, Any]]) -> dict[str, Mark]:
    by_name = defaultdict(list)
    for name, passed, reason in outcomes:
        by_name[str(name)].append((bool(passed), str(reason or "")))
    marks = {}
    for name, found in by_name.items():
        share = sum(passed for passed, _ in found) / len(found)
        marks[name] = Mark(share, min(found)[1], share, share == 1)
    return marks
