"""`judgepack batch`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command

app = Typer(no_args_is_help=True, help="Judge through a provider's batch service or vLLM.")


@app.command()
@command(*options.READING, "rubric")
def prepare(
    cases: options.Cases,
    out: Annotated[Path, Option(metavar="FILE", help="The batch file to write.")],
    pairwise: Annotated[
        bool, Option("--pairwise", help="The comparisons that `rank` needs, not scores.")
    ] = False,
    **shared: Any,
) -> Any:
    """Write the requests that the store lacks, as OpenAI Batch files."""
    return judgepack.prepare_batch(cases, out, pairwise=pairwise, **shared)


@app.command()
@command("config")
def ingest(
    results: Annotated[list[Path], Argument(metavar="FILE...", help="Output and error files.")],
    **shared: Any,
) -> Any:
    """Validate a batch's results into the store. Exit 3 if some failed or are missing."""
    return judgepack.ingest_batch(results, **shared)
