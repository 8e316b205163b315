"""`review` and `review_labels`."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from judgepack.api.job import Choosing, Data, File, Job, within
from judgepack.api.outcome import Outcome, save_rows
from judgepack.assertions import rubrics_of, shared_rubric
from judgepack.calibration.examples import Disagreement, disagreements, write_examples
from judgepack.calibration.labels import Judged, attach, is_targeted, read_labels, unmatched_labels
from judgepack.calibration.review import pick
from judgepack.calibration.series import require_scale
from judgepack.calibration.sheet import blank_rows, sheet_rows
from judgepack.core.errors import InputError
from judgepack.core.redaction import RedactionSettings
from judgepack.core.rubric import Rubric
from judgepack.core.signature import read_signature
from judgepack.files.runs import read_run
from judgepack.redaction import Redactor
from judgepack.report.review import describe_examples, describe_labels, describe_sheet, guide


class Sheet(NamedTuple):
    blank: dict[str | None, dict[str, Any]]
    """A row to label for each picked case, by the case's id in the run."""
    rubric: Rubric
    """As a reviewer may see it."""
    run: list[Judged]


class _Run:
    """A run with the rubric that scored it, and the redaction that its judge had."""

    def __init__(self, job: Job, run: Data) -> None:
        config = job.config
        self.source = job.source(run, "run", as_written=True)
        self.judged = list(read_run(self.source))
        self.rubrics = rubrics_of((case for case, _ in self.judged), config)
        self.rubric = shared_rubric(self.rubrics, config)
        # The run may come from another config, and what its judge did not see is not for a sheet.
        methods = (read_signature(result.signature).get("method", "") for _, result in self.judged)
        usual = RedactionSettings() if any("redacted" in each for each in methods) else None
        self.redactor = Redactor(config.redact or usual)


def review(
    run: Data,
    n: int | None = None,
    *,
    random_share: float = 0.5,
    seed: int = 0,
    out: File | None = None,
    **options: Unpack[Choosing],
) -> Outcome[Sheet]:
    """Pick `n` cases of a run for a person to label. The rows are the sheet to fill in."""
    within(1, n=n)
    within(0, 1, random_share=random_share)
    within(0, seed=seed)
    if out and Path(out).exists():
        raise InputError(f"{out}: exists, and may hold labels. Choose another name, or delete it.")
    job = Job(options, Choosing)
    read, job.out = _Run(job, run), Path(out) if out else None
    job.check_outputs()
    with read.source.named_in_errors():
        picks = pick(read.judged, read.rubric, n, random_share, seed)
    picks = [each._replace(rubrics=read.rubrics[each.case.id]) for each in picks]
    blank = blank_rows(picks, [case for case, _ in read.judged], read.rubric, read.redactor)
    by_id = {each.case.id: row for each, row in zip(picks, blank, strict=True)}
    [shown] = read.redactor.start().rubrics(read.rubric)
    told = guide(shown)
    is_workbook = job.out and job.out.suffix.lower() == ".xlsx"
    first = "See the Guide sheet." if is_workbook else "\n".join(told.lines)
    summary = {
        "cases": len(picks),
        "picks": {each.case.id: each.why for each in picks},
        "sheet_ids": {name: row["id"] for name, row in by_id.items()},
    }
    outcome = Outcome(
        Sheet(by_id, shown, read.judged),
        describe_sheet(picks, shown, read.source, job.out),
        summary,
        lambda: sheet_rows(blank, shown, first),
    )
    if job.out:
        save_rows(outcome, job.out, guide=[told.title, *told.lines])
    return outcome


def review_labels(
    run: Data,
    labels: Data,
    *,
    examples: File | None = None,
    max_examples: int = 3,
    **options: Unpack[Choosing],
) -> Outcome[list[Disagreement]]:
    """Take labels back, and find where the judge is a level or more away from them.

    The largest disagreements are added to the file `examples`, for a rubric to show its judge.
    """
    within(1, max_examples=max_examples)
    job = Job(options, Choosing)
    read, source = _Run(job, run), job.source(labels, "labels")
    with read.source.named_in_errors():
        require_scale((result for _, result in read.judged), read.rubric)
    cases = read_labels(source, read.rubric)
    with source.named_in_errors():
        labelled = [each for each in attach(read.judged, cases, as_labelled=False) if each[0].human]
        found = disagreements(labelled, read.rubric)
    at_random = sum(not is_targeted(case) for case, _ in labelled)
    summary: dict[str, Any] = {"cases": len(cases), "labelled": len(labelled), "random": at_random}
    summary["disagreements"] = [each.case.id for each in found]
    summary["notes"] = unmatched_labels(cases, list(read.rubric.parts))
    if examples:
        # The instructions, which hold the examples, are text.
        usable = [each for each in found if not each.case.images][:max_examples]
        summary["examples"] = write_examples(Path(examples), usable, read.rubric, read.redactor)
        report = describe_examples(summary["examples"], Path(examples), source)
    else:
        report = describe_labels(len(labelled), at_random, found, read.source, source)
    return Outcome(
        found,
        replace(report, footer=summary["notes"]),
        summary,
        lambda: (each.result.to_row(each.case) for each in found),
    )
