"""What every job returns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar

from judgepack.files.values import to_plain
from judgepack.files.writing import write_rows
from judgepack.report.blocks import Report

if TYPE_CHECKING:
    from judgepack.judge.plan import Plan

Details = TypeVar("Details")
Status = Literal["ok", "failed", "errors", "blocked"]


def status_of(*, errors: object = False, failed: object = False) -> Status:
    return "errors" if errors else "failed" if failed else "ok"


@dataclass(frozen=True, repr=False, eq=False)
class Outcome(Generic[Details]):
    """A job's findings as JSON, as rows and as a report, which a notebook draws."""

    details: Details
    report: Report
    _json: Mapping[str, Any]
    _rows: Callable[[], Iterable[Mapping[str, Any]]] = field(default=tuple)
    status: Status = "ok"
    """What the command's exit code says: "failed" is a gate, and "errors" is the judge."""

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def to_json(self) -> dict[str, Any]:
        """What the command prints as JSON."""
        return dict(to_plain(self._json))

    def rows(self) -> list[dict[str, Any]]:
        """The records that `out` would hold, ready for a DataFrame."""
        return list(self)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(to_plain, self._rows())

    def __bool__(self) -> bool:
        """So that `assert diff(base, new)` can fail."""
        return self.ok

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.report.conclusion}>"

    def __str__(self) -> str:
        from judgepack.report.markdown import render_markdown

        return render_markdown(self.report)

    def _repr_html_(self) -> str:
        from judgepack.report.page import render_for_notebook

        return render_for_notebook(self.report)


def save_rows(outcome: Outcome[Any], path: Path, guide: Sequence[str] = ()) -> None:
    """`write_rows` makes each row plain, so it gets them as the job made them."""
    write_rows(path, outcome._rows(), guide=guide)


Drifting = TypeVar("Drifting", bound=Outcome[Any])


def with_drift(outcome: Drifting, drift: str | None) -> Drifting:
    """A cascade that has drifted fails the run, whatever its scores."""
    if not drift:
        return outcome
    report = replace(outcome.report, conclusion=f"{outcome.report.conclusion} {drift}", tone="bad")
    status = status_of(errors=outcome.status == "errors", failed=True)
    return replace(outcome, report=report, _json={**outcome._json, "drift": drift}, status=status)


class DryRun(Outcome["Plan"]):
    """What a job would send and cost. Nothing was sent or written."""

    @classmethod
    def of(cls, plan: "Plan", **counts: int) -> Self:
        from judgepack.report.score import describe_plan

        return cls(plan, describe_plan(plan), counts | plan.to_json())
