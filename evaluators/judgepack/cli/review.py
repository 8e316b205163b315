"""`judgepack review`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from judgepack.cli import options
from judgepack.cli.shared import Delivery, load_config, naming, source
from judgepack.core.errors import InputError
from judgepack.files.source import Source

if TYPE_CHECKING:
    from judgepack.calibration.labels import Judged
    from judgepack.core.rubric import Rubric


def review(
    run: Annotated[
        Path, Argument(metavar="RUN", help="The rows of `score --out`, or a host's results file.")
    ],
    count: Annotated[
        int | None,
        Option("-n", "--count", metavar="N", min=1, help="By default one in five, up to 100."),
    ] = None,
    random_share: Annotated[
        float, Option(metavar="SHARE", min=0, max=1, help="How many to draw at random.")
    ] = 0.5,
    seed: options.Seed = 0,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a .csv or .xlsx sheet to fill in; ask nothing."),
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Read labels back, and show the disagreements.")
    ] = None,
    examples: Annotated[
        Path | None,
        Option(metavar="FILE", help="Add the largest disagreements to this file of examples."),
    ] = None,
    max_examples: Annotated[int, Option(metavar="N", min=1, help="How many to take.")] = 3,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Pick cases for a person to check, and take the labels back."""
    from judgepack.assertions import rubrics_of, shared_rubric
    from judgepack.calibration.examples import disagreements, write_examples
    from judgepack.calibration.labels import attach, is_targeted, read_labels, unmatched_labels
    from judgepack.calibration.review import pick
    from judgepack.calibration.series import require_scale
    from judgepack.calibration.sheet import blank_rows, sheet_rows
    from judgepack.core.redaction import RedactionSettings
    from judgepack.core.signature import read_signature
    from judgepack.files.runs import read_run
    from judgepack.files.writing import write_rows
    from judgepack.redaction import Redactor
    from judgepack.report.review import describe_examples, describe_labels, describe_sheet, guide

    if out and (labels or examples):
        raise InputError("--out writes a sheet, and --labels reads one back. Do one at a time.")
    if out and out.exists():
        raise InputError(f"{out}: exists, and may hold labels. Choose another name, or delete it.")
    settings = load_config(config, rubric)
    delivery = Delivery(as_json, out=out)
    judged = list(read_run(run))
    rubrics = rubrics_of((case for case, _ in judged), settings)
    chosen = shared_rubric(rubrics, settings)
    # The run may come from another config, and what its judge did not see is not for a sheet.
    methods = (read_signature(result.signature).get("method", "") for _, result in judged)
    usual = RedactionSettings() if any("redacted" in each for each in methods) else None
    redactor = Redactor(settings.redact or usual)
    file = source(labels, encoding) if labels else Source(run.with_suffix(".labels.jsonl"))

    if not (labels or examples):
        with naming(Source(run)):
            picks = pick(judged, chosen, count, random_share, seed)
        picks = [each._replace(rubrics=rubrics[each.case.id]) for each in picks]
        blank = blank_rows(picks, [case for case, _ in judged], chosen, redactor)
        rows = {each.case.id: row for each, row in zip(picks, blank, strict=True)}
        [shown] = redactor.start().rubrics(chosen)
        if out:
            told = guide(shown)
            is_workbook = out.suffix.lower() == ".xlsx"
            first = "See the Guide sheet." if is_workbook else "\n".join(told.lines)
            write_rows(out, sheet_rows(blank, shown, first), guide=[told.title, *told.lines])
            picked = {
                "cases": len(picks),
                "picks": {each.case.id: each.why for each in picks},
                "sheet_ids": {name: row["id"] for name, row in rows.items()},
            }
            delivery.finish(describe_sheet(picks, shown, run, out), picked)
        _in_terminal(rows, judged, shown, file, resized=count is not None)

    with naming(Source(run)):
        require_scale((result for _, result in judged), chosen)
    cases = read_labels(file, chosen)
    with naming(file):
        labelled = [each for each in attach(judged, cases, as_labelled=False) if each[0].human]
        found = disagreements(labelled, chosen)
    at_random = sum(not is_targeted(case) for case, _ in labelled)
    summary: dict[str, Any] = {"cases": len(cases), "labelled": len(labelled), "random": at_random}
    summary["disagreements"] = [each.case.id for each in found]
    summary["notes"] = unmatched_labels(cases, list(chosen.parts))
    if examples:
        # The instructions, which hold the examples, are text.
        usable = [each for each in found if not each.case.images]
        summary["examples"] = write_examples(examples, usable[:max_examples], chosen, redactor)
        report = describe_examples(summary["examples"], examples, file.path)
    else:
        report = describe_labels(len(labelled), at_random, found, run, file.path)
    delivery.finish(replace(report, footer=summary["notes"]), summary)


def _in_terminal(
    picked: dict[str | None, dict[str, Any]],
    judged: Sequence["Judged"],
    rubric: "Rubric",
    file: Source,
    resized: bool,
) -> None:
    """Start the file of labels, or go on with it. `picked` has a row for each id in the run."""
    from judgepack.calibration.labels import PICK, locate
    from judgepack.cli.labelling import ask_labels
    from judgepack.files.cases import read_cases
    from judgepack.files.formats.rows import read_rows
    from judgepack.files.writing import write_rows

    rows = list(picked.values())
    if file.path.exists():
        earlier = list(read_cases(file))
        with naming(file):
            ids = [judged[at][0].id for _, at in locate(judged, earlier)]
        saved = [row.values | {"human": row.values.get("human") or {}} for row in read_rows(file)]
        # A larger -n adds cases. Those drawn at random now are marked so, whatever they were.
        new = dict(picked) if resized and len(rows) > len(saved) else {}
        for row, name in zip(saved, ids, strict=False):
            if again := new.pop(name, None):
                row[PICK] = again[PICK]
        rows = [*saved, *new.values()]
    write_rows(file.path, rows)
    ask_labels(rows, rubric, lambda: write_rows(file.path, rows))
