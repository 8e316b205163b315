"""`judgepack review`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command
from judgepack.core.errors import InputError


@command("config", "rubric", "encoding")
def review(
    run: Annotated[
        Path, Argument(metavar="RUN", help="The rows of `score --out`, or a host's results file.")
    ],
    count: Annotated[
        int | None,
        Option("-n", "--count", metavar="N", min=1, help="By default one in five, up to 100."),
    ] = None,
    random_share: Annotated[
        float, Option(metavar="SHARE", min=0, max=1, help="How many to draw at random.")
    ] = 0.5,
    seed: options.Seed = 0,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a .csv or .xlsx sheet to fill in; ask nothing."),
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Read labels back, and show the disagreements.")
    ] = None,
    examples: Annotated[
        Path | None,
        Option(metavar="FILE", help="Add the largest disagreements to this file of examples."),
    ] = None,
    max_examples: Annotated[int, Option(metavar="N", min=1, help="How many to take.")] = 3,
    **shared: Any,
) -> Any:
    """Pick cases for a person to check, and take the labels back."""
    from judgepack.cli.labelling import label_in_terminal

    if out and (labels or examples):
        raise InputError("--out writes a sheet, and --labels reads one back. Do one at a time.")
    file = labels or run.with_suffix(".labels.jsonl")
    if not (labels or examples):
        picked = judgepack.review(
            run, count, random_share=random_share, seed=seed, out=out, **shared
        )
        if out:
            return picked
        label_in_terminal(picked.details, file, resized=count is not None)
    if not labels:
        shared["encoding"] = None
    return judgepack.review_labels(
        run, file, examples=examples, max_examples=max_examples, **shared
    )
