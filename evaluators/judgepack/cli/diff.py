"""`judgepack diff`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from judgepack.cli import options
from judgepack.cli.shared import Delivery, judging, load_config, progress, source
from judgepack.core.errors import InputError

BLOCKED = 4
_RUN = "The rows of score --out, or a host's results file."
_MISSING = "Exit 3 if more cases have no verdict. By default 0.05, and none that passed before."


def diff(
    base: Annotated[Path, Argument(metavar="BASE", help=_RUN)],
    new: Annotated[Path, Argument(metavar="NEW", help=_RUN)],
    by: Annotated[
        list[str] | None, Option(metavar="FIELD", help="Also compare by this field. Repeatable.")
    ] = None,
    critical: Annotated[
        list[str] | None,
        Option(metavar="GATE", help="Exit 1 if one case newly fails this gate. Repeatable."),
    ] = None,
    max_missing: Annotated[
        float | None, Option(metavar="SHARE", min=0, max=1, help=_MISSING)
    ] = None,
    max_newly_failing: Annotated[
        int | None, Option(metavar="N", min=0, help="Exit 1 if more cases newly fail.")
    ] = None,
    judge_changed: Annotated[
        bool, Option("--judge-changed", help="Have the judge compare the answers that changed.")
    ] = False,
    skip_above: Annotated[
        float | None,
        Option(metavar="OVERLAP", min=0, max=1, help="Do not judge answers this alike (ROUGE-L)."),
    ] = None,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    dry_run: options.DryRun = False,
    concurrency: options.Concurrency = None,
    refresh: options.Refresh = False,
    no_store: options.NoStore = False,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
    out: options.Out = None,
    html: options.Html = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report for a pull request.")
    ] = None,
) -> None:
    """Did it get worse? Compare two runs, case by case."""
    from judgepack.files.writing import check_path, replacing
    from judgepack.regression.diff import compare
    from judgepack.regression.paired_runs import Rules, read_runs
    from judgepack.report.diff import describe
    from judgepack.report.markdown import render_markdown

    if not judge_changed and (dry_run or skip_above is not None):
        raise InputError("--skip-above and --dry-run are for --judge-changed. Add it.")
    settings = load_config(
        config, rubric, concurrency=concurrency, refresh=refresh, no_store=no_store
    )
    files = source(base, encoding, columns), source(new, encoding, columns)
    inputs = [base, new, settings.store, *filter(None, [settings.path])]
    delivery = Delivery(as_json, html, out, inputs)
    if markdown:
        if markdown.resolve() in {path.resolve() for path in (html, out) if path}:
            raise InputError(f"{markdown}: --markdown needs a file of its own.")
        check_path(markdown, inputs=inputs)
    rules = Rules(by or (), critical or (), max_missing, max_newly_failing)
    runs = read_runs(*files, rules, settings.rubric, need_scores=not judge_changed)

    if judge_changed:
        from judgepack.regression import changes

        moves = [
            changes.find_move(pair.base.case, pair.new.case, skip_above) for pair in runs.pairs
        ]
        with judging(settings) as judge:
            if dry_run:
                delivery.dry_run(judge.plan(changes.asks(judge, moves)), cases=len(moves))
            judged = progress(changes.judge_moves(judge, moves), len(moves), "Comparing")
            for pair, move in zip(runs.pairs, judged, strict=True):
                pair.move = move

    found = compare(runs, rules)
    report = describe(found)
    delivery.rows(pair.to_row() for pair in runs.pairs)
    if markdown:
        with replacing(markdown) as draft:
            draft.write_text(render_markdown(report), encoding="utf-8")
    delivery.present(report, found.to_json())
    if found.verdict == "worse":
        raise Exit(options.GATE_FAILED)
    if found.incomplete:
        raise Exit(BLOCKED if found.new_gaps("blocked") else options.JUDGE_ERRORS)
