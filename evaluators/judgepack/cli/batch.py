"""`judgepack batch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from judgepack.cli import options
from judgepack.cli.shared import Delivery, judging, load_config, source
from judgepack.core.errors import InputError

app = Typer(no_args_is_help=True, help="Judge through a provider's batch service or vLLM.")


@app.command()
def prepare(
    cases: options.Cases,
    out: Annotated[Path, Option(metavar="FILE", help="The batch file to write.")],
    pairwise: Annotated[
        bool, Option("--pairwise", help="The comparisons that `rank` needs, not scores.")
    ] = False,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Write the requests that the store lacks, as OpenAI Batch files."""
    from judgepack import batch
    from judgepack.assertions import Rescorer
    from judgepack.files.cases import read_cases
    from judgepack.report.batch import describe_prepared

    settings, file = load_config(config, rubric), source(cases, encoding, columns)
    with judging(settings) as judge:
        if pairwise:
            from judgepack.consistency.tournament import round_robin_asks

            asks = round_robin_asks(judge, read_cases(file))
        else:
            scorer = Rescorer(judge)
            asks = (ask for case in read_cases(file) for ask in scorer.asks(case))
        inputs = [cases, settings.store, *filter(None, [settings.path])]
        prepared = batch.prepare(asks, judge.gateway, out, inputs)
    Delivery(as_json).finish(describe_prepared(prepared), prepared.to_json())


@app.command()
def ingest(
    results: Annotated[list[Path], Argument(metavar="FILE...", help="Output and error files.")],
    config: options.ConfigPath = None,
    as_json: options.Json = False,
) -> None:
    """Validate a batch's results into the store. Exit 3 if some failed or are missing."""
    from judgepack import batch
    from judgepack.report.batch import describe_ingested

    ingested = batch.ingest(results, load_config(config))
    if ingested.foreign and not (ingested.stored or ingested.repeated or ingested.failed):
        raise InputError(
            f"{ingested.foreign[0]}: not a result of `batch prepare` with this store, and nor is "
            "any other line. Give the engine's output, with the config that prepared it."
        )
    incomplete = bool(ingested.failed or ingested.missing)
    Delivery(as_json).finish(describe_ingested(ingested), ingested.to_json(), errors=incomplete)
