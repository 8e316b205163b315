"""`judgepack rank`."""

from typing import Annotated, Any

from typer import Option

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command


@command(*options.USUAL)
def rank(
    cases: options.OptionalCases = None,
    verdicts: options.Verdicts = None,
    judge_name: Annotated[
        str | None,
        Option("--judge", metavar="NAME", help="Whose recorded verdicts; people are 'human'."),
    ] = None,
    adaptive: Annotated[
        bool, Option("--adaptive", help="Stop as soon as the best system is known.")
    ] = False,
    budget: Annotated[
        int | None, Option(metavar="N", min=1, help="The most requests for --adaptive.")
    ] = None,
    seed: options.Seed = 0,
    length_controlled: Annotated[
        bool, Option("--length-controlled", help="Rank as if all answers were equally long.")
    ] = False,
    **shared: Any,
) -> Any:
    """Compare systems, and name a winner if the evidence carries one."""
    return judgepack.rank(
        cases,
        verdicts=verdicts,
        judge=judge_name,
        adaptive=adaptive,
        budget=budget,
        seed=seed,
        length_controlled=length_controlled,
        **shared,
    )
