"""The `judgepack` command. A command imports what it needs when it runs, so --help is instant."""

import io
import sys
from typing import Annotated

import typer

from judgepack.cli import (
    audit,
    batch,
    calibrate,
    diff,
    doctor,
    export,
    init,
    rank,
    review,
    sample,
    score,
    store,
)
from judgepack.cli.options import BAD_INPUT, EXIT_CODES
from judgepack.cli.shared import ShellSpelling
from judgepack.core.errors import JudgeError, JudgepackError
from judgepack.core.options import SPELLING
from judgepack.core.text import printable
from judgepack.core.version import __version__

# Typer's decorated tracebacks print local variables, and a key can be one.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (
    init.init,
    doctor.doctor,
    score.score,
    rank.rank,
    audit.audit,
    calibrate.calibrate,
    review.review,
    diff.diff,
    sample.sample,
    store.show,
):
    app.command()(command)
app.add_typer(batch.app, name="batch")
app.add_typer(export.app, name="export")
app.add_typer(store.app, name="store")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"judgepack {__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Define a good answer once, for promptfoo and DeepEval, and measure the judge.

    Exit codes: 0 fine, 1 a gate failed, 2 bad input or configuration, 3 judge errors,
    4 a blocked answer in diff.
    """


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows is not UTF-8, and Chinese would crash it.
        sys.stdout.reconfigure(encoding="utf-8")
    spelling = SPELLING.set(ShellSpelling())
    try:
        app(arguments, prog_name="judgepack")
    except JudgepackError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(EXIT_CODES["errors"] if isinstance(error, JudgeError) else BAD_INPUT)
    finally:
        SPELLING.reset(spelling)
