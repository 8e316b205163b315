"""`judgepack score`."""

from typing import Annotated, Any

from typer import Option

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command
from judgepack.core.errors import InputError


@command(*options.USUAL)
def score(
    cases: options.Cases,
    min_pass_rate: Annotated[
        float, Option(metavar="SHARE", min=0, max=1, help="Exit 1 if fewer cases pass.")
    ] = 1,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Score only the I-th of N parts, from 1/N.")
    ] = None,
    **shared: Any,
) -> Any:
    """Score answers that exist already."""
    return judgepack.score(
        cases,
        min_pass_rate=min_pass_rate,
        shard=_shard(shard or "1/1"),
        keep_results=False,
        **shared,
    )


def _shard(shard: str) -> tuple[int, int]:
    part, _, parts = shard.partition("/")
    if not (part.isdecimal() and parts.isdecimal()):
        raise InputError(f"--shard {shard}: write I/N with I from 1 to N, such as 2/4.")
    return int(part), int(parts)
