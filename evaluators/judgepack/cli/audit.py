"""`judgepack audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from judgepack.cli import options
from judgepack.cli.shared import Delivery, judging, load_config, naming, progress, source
from judgepack.core.errors import InputError

if TYPE_CHECKING:
    from judgepack.report.audit import Answers


def audit(
    cases: options.OptionalCases = None,
    verdicts: options.Verdicts = None,
    judge_name: Annotated[
        str | None, Option("--judge", metavar="NAME", help="Whose recorded verdicts.")
    ] = None,
    wordings: Annotated[
        list[str] | None,
        Option(
            "--wording",
            metavar="NAME",
            help="Keep only this recorded wording; or, on cases, add this question. Repeatable.",
        ),
    ] = None,
    texts: Annotated[
        Path | None, Option(metavar="CASES", help="The answers behind --verdicts, for the page.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="FILE", help="Others' verdicts, to measure self-preference.")
    ] = None,
    own: Annotated[
        str | None, Option(metavar="NAME", help="The candidate that the judge itself wrote.")
    ] = None,
    minimums: Annotated[
        list[str] | None,
        Option("--min", metavar="FIGURE=X", help="Exit 1 if the figure is lower. Repeatable."),
    ] = None,
    maximums: Annotated[
        list[str] | None,
        Option("--max", metavar="FIGURE=X", help="Exit 1 if the figure is higher. Repeatable."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="How many items to put before the judge: 30.")
    ] = None,
    seed: options.Seed = 0,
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
) -> None:
    """Test the judge for bias and consistency, without labels."""
    from judgepack.consistency.audit.gate import Limit
    from judgepack.files.cases import read_cases
    from judgepack.files.verdicts import read_verdicts
    from judgepack.report.audit import describe

    limits = [Limit.parse("min", text) for text in minimums or ()]
    limits += [Limit.parse("max", text) for text in maximums or ()]
    others = read_verdicts(source(against, encoding)) if against else []
    if verdicts and not cases:
        from judgepack.consistency.audit.verdicts import audit_verdicts

        if sample or dry_run or rubric:
            raise InputError(
                "--verdicts asks no judge, so --sample, --dry-run and --rubric do not apply. "
                "Leave them out."
            )
        file = source(verdicts, encoding, columns)
        delivery = Delivery(as_json, html, out, [file, against, texts])
        answers, rows = _answers(texts, encoding), read_verdicts(file)
        with naming(file):
            found = audit_verdicts(
                rows, judge=judge_name, wordings=wordings or (), against=others, own=own
            )
    elif cases and not verdicts:
        from judgepack.consistency.audit.jobs import SAMPLE
        from judgepack.consistency.audit.live import LiveAudit

        if judge_name or texts:
            raise InputError("--judge and --texts go with --verdicts. For cases, set JUDGE_MODEL.")
        settings = load_config(
            config, rubric, concurrency=concurrency, refresh=refresh, no_store=no_store
        )
        file = source(cases, encoding, columns)
        delivery = Delivery(as_json, html, out, [file, against, settings.path, settings.store])
        given = list(read_cases(file))
        with judging(settings) as judge:
            live = LiveAudit(judge, given, sample or SAMPLE, seed, wordings or (), others, own)
            with naming(file):
                answers = live.answers
            if dry_run:
                delivery.dry_run(live.plan(), items=min(live.sample, len(answers)))
            found = live.run(lambda done, total: progress(done, total, "Auditing"))
    else:
        raise InputError("Give either a file of cases or --verdicts FILE.")
    if out:
        delivery.rows(found.rows())
    delivery.finish(
        describe(found, limits, answers),
        found.to_json() | {"limits": [limit.to_json(found) for limit in limits]},
        # A recorded null is a finding about that judge, and no failure of this run.
        errors=bool(cases and found.errors),
        failed=not all(limit.holds(found) for limit in limits),
    )


def _answers(texts: Path | None, encoding: str | None) -> "Answers":
    from judgepack.consistency.items import line_up
    from judgepack.files.cases import read_cases

    if texts is None:
        return {}
    file = source(texts, encoding)
    cases = list(read_cases(file))
    with naming(file):
        items = line_up(cases).answers
    return {item: [each[0] for each in given.values()] for item, given in items.items()}
