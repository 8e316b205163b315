"""`judgepack export`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command

app = Typer(no_args_is_help=True, help="Write training data.")

Out = Annotated[Path, Option("--out", metavar="FILE", help="Where to write. Trainers read .jsonl.")]


@app.command()
@command(*options.READING, "rubric", "dry_run", "concurrency")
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
    **shared: Any,
) -> Any:
    """Write prompt, chosen and rejected for each comparison that held in both orders."""
    return judgepack.export_dpo(
        cases, verdicts=verdicts, judge=judge_name, chat=chat, out=out, **shared
    )


@app.command()
@command(*options.READING, "rubric")
def views(
    cases: options.Cases,
    out: Out,
    wordings: Annotated[
        list[str] | None,
        Option("--wording", metavar="TEXT", help="A built-in's name or a question. Repeatable."),
    ] = None,
    **shared: Any,
) -> Any:
    """Write each comparison's prompts in both orders and every wording. No judge is asked."""
    return judgepack.export_views(cases, wordings=wordings or (), out=out, **shared)
