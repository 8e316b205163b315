"""`judgepack score`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from judgepack.cli import options
from judgepack.cli.shared import Delivery, judging, load_config, progress, source
from judgepack.core.errors import InputError
from judgepack.core.text import digest

if TYPE_CHECKING:
    from judgepack.core.case import Case


def score(
    cases: options.Cases,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    min_pass_rate: Annotated[
        float, Option(metavar="SHARE", min=0, max=1, help="Exit 1 if fewer cases pass.")
    ] = 1,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Score only the I-th of N parts, from 1/N.")
    ] = None,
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
    """Score answers that exist already."""
    from judgepack.assertions import Rescorer
    from judgepack.files.cases import read_cases
    from judgepack.files.shapes.weights import sampled
    from judgepack.judge.summary import Summary
    from judgepack.report.score import describe

    settings = load_config(
        config, rubric, concurrency=concurrency, refresh=refresh, no_store=no_store
    )
    file = source(cases, encoding, columns)
    delivery = Delivery(as_json, html, out, [file, settings.path, settings.store])
    part, parts = _parse_shard(shard or "1/1")

    def chosen() -> Iterator["Case"]:
        # By content, so that identical requests meet in one shard and are sent once.
        for case in read_cases(file):
            if parts == 1 or int(digest([case.input, case.output], 8), 16) % parts == part - 1:
                yield case

    # A first pass finds a bad row before anything is paid for.
    weights = [sampled(case, file) for case in chosen()]
    total = len(weights)
    summary = Summary(settings.rubric)

    with judging(settings) as judge:
        scorer = Rescorer(judge)
        if dry_run:
            asks = (ask for case in chosen() for ask in scorer.asks(case))
            delivery.dry_run(judge.plan(asks), cases=total)

        def rows() -> Iterator[dict[str, Any]]:
            judged = judge.map(lambda case: (case, scorer.score(case)), chosen())
            for (case, result), weight in zip(
                progress(judged, total, "Scoring"), weights, strict=True
            ):
                summary.add(case, result, weight, scorer.rubrics(case))
                yield result.to_row(case)

        delivery.rows(rows())

    errors = summary.statuses["error"]
    rate = summary.in_traffic.get("pass_rate", summary.overall.pass_rate).value
    failed = rate is not None and round(rate, 10) < min_pass_rate
    delivery.finish(
        describe(summary),
        summary.to_json(),
        errors=errors > 0,
        failed=failed,
        drift=judge.drift(summary.usage),
    )


def _parse_shard(shard: str) -> tuple[int, int]:
    part, _, parts = shard.partition("/")
    if not (part.isdecimal() and parts.isdecimal() and 1 <= int(part) <= int(parts)):
        raise InputError(f"--shard {shard}: write I/N with I from 1 to N, such as 2/4.")
    return int(part), int(parts)
