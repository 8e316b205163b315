"""`judgepack audit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command, pairs


@command(*options.USUAL)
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
    **shared: Any,
) -> Any:
    """Test the judge for bias and consistency, without labels."""
    return judgepack.audit(
        cases,
        verdicts=verdicts,
        judge=judge_name,
        wordings=wordings or (),
        texts=texts,
        against=against,
        own=own,
        at_least=dict(pairs("--min", minimums, "order_agreement=0.8")),
        at_most=dict(pairs("--max", maximums, "cycle_rate=0.1")),
        sample=sample,
        seed=seed,
        **shared,
    )
