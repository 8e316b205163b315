"""`prepare_batch` and `ingest_batch`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Unpack

from judgepack import batch
from judgepack.api.job import Choosing, Data, File, Job
from judgepack.api.outcome import Outcome, status_of
from judgepack.assertions import Rescorer
from judgepack.core.config import Config
from judgepack.core.errors import InputError
from judgepack.files.cases import read_cases
from judgepack.report.batch import describe_ingested, describe_prepared


def prepare_batch(
    cases: Data, out: File, *, pairwise: bool = False, **options: Unpack[Choosing]
) -> Outcome[batch.Prepared]:
    """Write the requests that the store lacks as OpenAI Batch files, which the rows list.

    They are those of `score`, or with `pairwise` those of `rank`.
    """
    job = Job(options, Choosing)
    source = job.source(cases, "cases")
    with job.judging() as judge:
        if pairwise:
            from judgepack.consistency.tournament import round_robin_asks

            asks = round_robin_asks(judge, read_cases(source))
        else:
            scorer = Rescorer(judge)
            asks = (ask for case in read_cases(source) for ask in scorer.asks(case))
        prepared = batch.prepare(asks, judge.gateway, Path(out), job.inputs)
    summary = prepared.to_json()
    return Outcome(prepared, describe_prepared(prepared), summary, lambda: summary["files"])


def ingest_batch(
    results: File | Iterable[File], *, config: File | Config | None = None
) -> Outcome[batch.Ingested]:
    """Validate a batch's output and error files into the store. The rows are its failures."""
    paths = [results] if isinstance(results, str | PathLike) else results
    ingested = batch.ingest(list(map(Path, paths)), Job({"config": config}).config)
    if ingested.foreign and not (ingested.stored or ingested.repeated or ingested.failed):
        raise InputError(
            f"{ingested.foreign[0]}: not a result of a batch prepared with this store, and nor is "
            "any other line. Give the engine's output, with the config that prepared it."
        )
    return Outcome(
        ingested,
        describe_ingested(ingested),
        ingested.to_json(),
        lambda: ({"custom_id": key, "error": why} for key, why in ingested.failed.items()),
        status_of(errors=ingested.failed or ingested.missing),
    )
