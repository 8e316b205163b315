"""`score`."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Unpack, overload

from judgepack.api.job import Data, Job, Options, within
from judgepack.api.outcome import DryRun, Outcome, status_of, with_drift
from judgepack.api.progress import progress
from judgepack.assertions import Rescorer
from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.estimate import Estimate
from judgepack.core.options import option
from judgepack.core.result import Result
from judgepack.core.text import digest
from judgepack.files.cases import read_cases
from judgepack.files.shapes.weights import sampled
from judgepack.files.writing import write_rows
from judgepack.judge.summary import Summary
from judgepack.report.score import describe


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScoreOutcome(Outcome[Summary]):
    results: list[tuple[Case, Result]]
    pass_rate: Estimate
    """Weighted to the logged traffic, for a sampled set."""


@overload
def score(cases: Data, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def score(
    cases: Data,
    *,
    min_pass_rate: float = ...,
    shard: tuple[int, int] = ...,
    keep_results: bool = ...,
    **options: Unpack[Options],
) -> ScoreOutcome: ...
def score(
    cases: Data,
    *,
    min_pass_rate: float = 1,
    shard: tuple[int, int] = (1, 1),
    keep_results: bool = True,
    dry_run: bool = False,
    **options: Any,
) -> ScoreOutcome | DryRun:
    """Score answers that exist already.

    The outcome is not `ok` if under `min_pass_rate` of the cases pass, or the judge fails on one.
    `shard=(2, 4)` scores the second of four parts. With `keep_results=False` the outcome has no
    rows, so that a large file streams to `out` in little memory.
    """
    within(0, 1, min_pass_rate=min_pass_rate)
    part, parts = shard
    if not 1 <= part <= parts:
        raise InputError(f"{option('shard')}: the part must be from 1 to {parts}, not {part}.")
    job = Job(options)
    summary, source = Summary(job.config.rubric), job.source(cases, "cases")
    job.check_outputs()

    def chosen() -> Iterator[Case]:
        # By content, so that identical requests meet in one shard and are sent once.
        for case in read_cases(source):
            if parts == 1 or int(digest([case.input, case.output], 8), 16) % parts == part - 1:
                yield case

    # A first pass finds a bad row before anything is paid for.
    weights = [sampled(case, source) for case in chosen()]
    results: list[tuple[Case, Result]] = []
    with job.judging() as judge:
        scorer = Rescorer(judge)
        if dry_run:
            asks = (ask for case in chosen() for ask in scorer.asks(case))
            return DryRun.of(judge.plan(asks), cases=len(weights))

        def scored() -> Iterator[tuple[Case, Result]]:
            judged = judge.map(lambda case: (case, scorer.score(case)), chosen())
            counted = progress(judged, len(weights), "Scoring")
            for (case, result), weight in zip(counted, weights, strict=True):
                summary.add(case, result, weight, scorer.rubrics(case))
                if keep_results:
                    results.append((case, result))
                yield case, result

        if job.out:
            write_rows(job.out, (result.to_row(case) for case, result in scored()))
        else:
            deque(scored(), maxlen=0)

    def rows() -> Iterator[dict[str, Any]]:
        if not keep_results:
            raise InputError("This run kept no results. Read them from the file that it wrote.")
        return (result.to_row(case) for case, result in results)

    rate = summary.in_traffic.get("pass_rate", summary.overall.pass_rate)
    too_few = rate.value is not None and round(rate.value, 10) < min_pass_rate
    outcome = ScoreOutcome(
        summary,
        describe(summary),
        summary.to_json(),
        rows,
        status_of(errors=summary.statuses["error"], failed=too_few),
        results=results,
        pass_rate=rate,
    )
    return job.finish(with_drift(outcome, judge.drift(summary.usage)), with_rows=False)
