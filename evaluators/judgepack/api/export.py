"""`export_dpo` and `export_views`."""

from collections.abc import Iterable
from typing import Any, Literal, Unpack, overload

from judgepack import export
from judgepack.api.job import (
    Choosing,
    Data,
    Job,
    Options,
    Writing,
    listed,
    read_lineup,
    recorded_mode,
    refuse,
    refuse_for_cases,
)
from judgepack.api.outcome import DryRun, Outcome, status_of
from judgepack.api.progress import progress
from judgepack.consistency.items import Pair
from judgepack.consistency.recorded import of_judge
from judgepack.core.errors import InputError
from judgepack.files.verdicts import read_verdicts
from judgepack.judge.engine import all_wordings
from judgepack.redaction import Redactor
from judgepack.report.export import describe_preferences, describe_views


class ViewOptions(Choosing, Writing, total=False):
    pass


@overload
def export_dpo(cases: Data, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def export_dpo(
    cases: Data,
    *,
    verdicts: Data | None = ...,
    judge: str | None = ...,
    chat: bool = ...,
    **options: Unpack[Options],
) -> Outcome[list[Pair]]: ...
def export_dpo(
    cases: Data,
    *,
    verdicts: Data | None = None,
    judge: str | None = None,
    chat: bool = False,
    dry_run: bool = False,
    **options: Any,
) -> Outcome[list[Pair]] | DryRun:
    """Rows of prompt, chosen and rejected, for each comparison that held in both orders.

    With the recorded `verdicts` of one `judge`, nothing is asked. `chat` gives messages.
    """
    job = Job(options)
    if verdicts is None:
        refuse_for_cases(judge=judge)
    else:
        refuse(recorded_mode(None, verdicts), dry_run=dry_run, rubric=job.rubric)
    redactor, source = Redactor(job.config.redact), job.source(cases, "cases")
    recorded = None if verdicts is None else job.source(verdicts, "verdicts", mapped=False)
    job.check_outputs()
    lineup, run = read_lineup(source), None
    if recorded:
        rows = read_verdicts(recorded)
        with recorded.named_in_errors():
            compared = export.recorded_outcomes(lineup, of_judge(rows, judge)[1])
    else:
        pairs = list(lineup.pairs())
        with job.judging() as live:
            run = export.Judging(live)
            if dry_run:
                return DryRun.of(run.plan(pairs))
            compared = list(progress(run.outcomes(pairs), len(pairs), "Comparing"))

    wins, left_out = export.keep_preferences(compared)
    errors = run and run.errors
    outcome = Outcome(
        wins,
        describe_preferences(len(wins), len(compared), left_out, run, job.out),
        {
            "comparisons": len(compared),
            "written": len(wins),
            "left_out": left_out,
            "requests": run.usage.requests if run else 0,
        },
        lambda: (export.dpo_row(win, redactor, chat=chat) for win in wins),
        status_of(errors=errors),
    )
    # A judge that is down must not replace the last good export with an empty one.
    return job.finish(outcome, with_rows=bool(wins or not errors))


def export_views(
    cases: Data, *, wordings: str | Iterable[str] = (), **options: Unpack[ViewOptions]
) -> Outcome[list[Pair]]:
    """Rows with each comparison's prompts in both orders and every wording. No judge is asked."""
    job = Job(options, ViewOptions)
    config, source = job.config, job.source(cases, "cases")
    if not config.rubric.dimensions:
        raise InputError("Comparing answers needs a rubric with 'dimensions'. Add one.")
    job.check_outputs()
    asked = list(dict.fromkeys(listed(wordings) or all_wordings(config)))
    pairs = list(read_lineup(source).pairs())
    usable = [pair for pair in pairs if export.askable(pair, config.rubric)]
    redactor = Redactor(config.redact)
    outcome = Outcome(
        usable,
        describe_views(len(usable), len(pairs), 2 * len(asked), job.out),
        {"comparisons": len(pairs), "written": len(usable), "wordings": asked},
        lambda: (export.views_of(pair, config.rubric, asked, redactor) for pair in usable),
    )
    return job.finish(outcome)
