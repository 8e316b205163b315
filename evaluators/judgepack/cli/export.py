"""`judgepack export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from judgepack.cli import options
from judgepack.cli.shared import Delivery, judging, load_config, naming, progress, source
from judgepack.core.errors import InputError
from judgepack.files.source import Source

if TYPE_CHECKING:
    from judgepack.consistency.items import Lineup

app = Typer(no_args_is_help=True, help="Write training data.")

Out = Annotated[Path, Option("--out", metavar="FILE", help="Where to write. Trainers read .jsonl.")]


@app.command()
def dpo(
    cases: options.Cases,
    out: Out,
    verdicts: Annotated[
        Path | None, Option(metavar="FILE", help="Recorded verdicts on the cases; ask no judge.")
    ] = None,
    judge_name: Annotated[
        str | None, Option("--judge", metavar="NAME", help="Whose recorded verdicts.")
    ] = None,
    chat: Annotated[
        bool, Option("--chat", help="Write messages, so that a trainer adds the chat template.")
    ] = False,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    dry_run: options.DryRun = False,
    concurrency: options.Concurrency = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Write prompt, chosen and rejected for each comparison that held in both orders."""
    from judgepack import export
    from judgepack.consistency.recorded import of_judge
    from judgepack.files.verdicts import read_verdicts
    from judgepack.redaction import Redactor
    from judgepack.report.blocks import Notes, Report, Table, count, spending

    settings = load_config(config, None if verdicts else rubric, concurrency=concurrency)
    file, redactor = source(cases, encoding, columns), Redactor(settings.redact)
    if verdicts:
        if dry_run or rubric:
            raise InputError("--verdicts asks no judge. Leave out --dry-run and --rubric.")
        delivery = Delivery(as_json, out=out, inputs=[file, verdicts])
        lineup, recorded = _line_up(file), read_verdicts(source(verdicts, encoding))
        with naming(source(verdicts)):
            outcomes = export.recorded_outcomes(lineup, of_judge(recorded, judge_name)[1])
        run = None
    else:
        if judge_name:
            raise InputError("--judge picks among --verdicts. To judge cases, set JUDGE_MODEL.")
        delivery = Delivery(as_json, out=out, inputs=[file, settings.path, settings.store])
        pairs = list(_line_up(file).pairs())
        with judging(settings) as judge:
            run = export.Judging(judge)
            if dry_run:
                delivery.dry_run(run.plan(pairs))
            outcomes = list(progress(run.outcomes(pairs), len(pairs), "Comparing"))

    wins, left_out = export.keep_preferences(outcomes)
    errors = run.errors.most_common() if run else []
    # A judge that is down must not replace the last good export with an empty one.
    if wins or not errors:
        delivery.rows(export.dpo_row(win, redactor, chat=chat) for win in wins)
    reasons = [[f"{n:,}", export.REASONS[reason]] for reason, n in left_out.items() if n]
    report = Report(
        "Preferences",
        f"Wrote {len(wins):,} of {count(len(outcomes), 'comparison')} to {out}."
        if wins or not errors
        else f"No comparison gave a preference, and {out} was not written.",
        "good" if wins and not errors else "bad",
        [
            Table("Left out", ["Comparisons", "Why"], reasons),
            Notes("Errors", [f"{times:,} × {error}" for error, times in errors[:5]]),
        ],
        [spending(run.usage)] if run else [],
    )
    summary = {
        "comparisons": len(outcomes),
        "written": len(wins),
        "left_out": left_out,
        "requests": run.usage.requests if run else 0,
    }
    delivery.finish(report, summary, errors=bool(errors))


@app.command()
def views(
    cases: options.Cases,
    out: Out,
    wordings: Annotated[
        list[str] | None,
        Option("--wording", metavar="TEXT", help="A built-in's name or a question. Repeatable."),
    ] = None,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Write each comparison's prompts in both orders and every wording. No judge is asked."""
    from judgepack.export import askable, views_of
    from judgepack.judge.prompt import built_in_wordings
    from judgepack.redaction import Redactor
    from judgepack.report.blocks import Report, count

    settings, file = load_config(config, rubric), source(cases, encoding, columns)
    if not settings.rubric.dimensions:
        raise InputError("Comparing answers needs a rubric with 'dimensions'. Add one.")
    delivery = Delivery(as_json, out=out, inputs=[file, settings.path])
    known = [*settings.pairwise.wordings, *built_in_wordings(settings.rubric)]
    asked = list(dict.fromkeys(wordings or known))
    pairs = list(_line_up(file).pairs())
    usable = [pair for pair in pairs if askable(pair, settings.rubric)]
    redactor = Redactor(settings.redact)
    delivery.rows(views_of(pair, settings.rubric, asked, redactor) for pair in usable)

    conclusion = f"Wrote {count(len(usable), 'comparison')} of {2 * len(asked)} views to {out}."
    if skipped := len(pairs) - len(usable):
        conclusion += (
            f" Left out {skipped:,} with identical or empty answers, or without a field that the "
            "rubric needs."
        )
    summary = {"comparisons": len(pairs), "written": len(usable), "wordings": asked}
    delivery.finish(Report("Views", conclusion, "good" if usable else "bad"), summary)


def _line_up(file: Source) -> "Lineup":
    from judgepack.consistency.items import line_up
    from judgepack.files.cases import read_cases

    cases = list(read_cases(file))
    with naming(file):
        return line_up(cases)
