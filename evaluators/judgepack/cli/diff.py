"""`judgepack diff`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command

_RUN = "The rows of score --out, or a host's results file."
_MISSING = "Exit 3 if more cases have no verdict. By default 0.05, and none that passed before."


@command(*options.USUAL)
def diff(
    base: Annotated[Path, Argument(metavar="BASE", help=_RUN)],
    new: Annotated[Path, Argument(metavar="NEW", help=_RUN)],
    by: Annotated[
        list[str] | None, Option(metavar="FIELD", help="Also compare by this field. Repeatable.")
    ] = None,
    critical: Annotated[
        list[str] | None,
        Option(metavar="GATE", help="Exit 1 if one case newly fails this gate. Repeatable."),
    ] = None,
    max_missing: Annotated[
        float | None, Option(metavar="SHARE", min=0, max=1, help=_MISSING)
    ] = None,
    max_newly_failing: Annotated[
        int | None, Option(metavar="N", min=0, help="Exit 1 if more cases newly fail.")
    ] = None,
    judge_changed: Annotated[
        bool, Option("--judge-changed", help="Have the judge compare the answers that changed.")
    ] = False,
    skip_above: Annotated[
        float | None,
        Option(metavar="OVERLAP", min=0, max=1, help="Do not judge answers this alike (ROUGE-L)."),
    ] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report for a pull request.")
    ] = None,
    **shared: Any,
) -> Any:
    """Did it get worse? Compare two runs, case by case."""
    return judgepack.diff(
        base,
        new,
        by=by or (),
        critical=critical or (),
        max_missing=max_missing,
        max_newly_failing=max_newly_failing,
        judge_changed=judge_changed,
        skip_above=skip_above,
        markdown=markdown,
        **shared,
    )
