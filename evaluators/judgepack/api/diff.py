"""`diff`."""

from collections.abc import Iterable
from typing import Any, Literal, Unpack, overload

from judgepack.api.job import Data, Job, Options, listed, within
from judgepack.api.outcome import DryRun, Outcome, Status
from judgepack.api.progress import progress
from judgepack.core.errors import InputError
from judgepack.core.options import option
from judgepack.regression.diff import Diff, compare
from judgepack.regression.paired_runs import Rules, read_runs
from judgepack.report.diff import describe


class DiffOutcome(Outcome[Diff]):
    @property
    def verdict(self) -> str:
        """One of "worse", "better" and "undecided". Gate on `ok`, which also needs a whole run."""
        return self.details.verdict


@overload
def diff(base: Data, new: Data, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def diff(
    base: Data,
    new: Data,
    *,
    by: str | Iterable[str] = ...,
    critical: str | Iterable[str] = ...,
    max_missing: float | None = ...,
    max_newly_failing: int | None = ...,
    judge_changed: bool = ...,
    skip_above: float | None = ...,
    **options: Unpack[Options],
) -> DiffOutcome: ...
def diff(
    base: Data,
    new: Data,
    *,
    by: str | Iterable[str] = (),
    critical: str | Iterable[str] = (),
    max_missing: float | None = None,
    max_newly_failing: int | None = None,
    judge_changed: bool = False,
    skip_above: float | None = None,
    dry_run: bool = False,
    **options: Any,
) -> DiffOutcome | DryRun:
    """Did it get worse? Compare two runs, case by case, and also `by` the named fields.

    One new failure of a `critical` gate is enough. `judge_changed` has the judge compare the
    answers that changed, but not those whose overlap is over `skip_above`.
    """
    within(0, 1, max_missing=max_missing, skip_above=skip_above)
    within(0, max_newly_failing=max_newly_failing)
    if not judge_changed and (dry_run or skip_above is not None):
        raise InputError(
            f"{option('skip_above')} and {option('dry_run')} are for "
            f"{option('judge_changed', True)}. Add it."
        )
    job = Job(options)
    rubric, sources = job.config.rubric, (job.source(base, "base"), job.source(new, "new"))
    job.check_outputs()
    rules = Rules(listed(by), listed(critical), max_missing, max_newly_failing)
    runs = read_runs(*sources, rules, rubric, need_scores=not judge_changed)

    if judge_changed:
        from judgepack.regression import changes

        moves = [changes.find_change(p.base.case, p.new.case, skip_above) for p in runs.pairs]
        with job.judging() as judge:
            if dry_run:
                return DryRun.of(judge.plan(changes.asks(judge, moves)), cases=len(moves))
            judged = progress(changes.judge_changes(judge, moves), len(moves), "Comparing")
            for pair, move in zip(runs.pairs, judged, strict=True):
                pair.move = move

    found = compare(runs, rules)
    outcome = DiffOutcome(
        found,
        describe(found),
        found.to_json(),
        lambda: (pair.to_row() for pair in runs.pairs),
        _status(found),
    )
    return job.finish(outcome)


def _status(found: Diff) -> Status:
    if found.verdict == "worse":
        return "failed"
    if found.incomplete:
        return "blocked" if found.new_gaps("blocked") else "errors"
    return "ok"
