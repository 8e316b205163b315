"""The options and exit codes that commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

BAD_INPUT = 2
EXIT_CODES = {"ok": 0, "failed": 1, "errors": 3, "blocked": 4}

_CASES = "JSON Lines, JSON, YAML, CSV or xlsx, or a host's results file."

Cases = Annotated[Path, Argument(metavar="CASES", help=_CASES)]
OptionalCases = Annotated[Path | None, Argument(metavar="[CASES]", help=_CASES)]
Verdicts = Annotated[
    Path | None, Option("--verdicts", metavar="FILE", help="Use recorded verdicts, not cases.")
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The file's encoding, if not UTF-8.")
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="Read a field from another column. Repeatable."),
]

ConfigPath = Annotated[
    Path | None, Option("--config", metavar="FILE", help="The judgepack.yaml to use.")
]
RubricName = Annotated[
    str | None, Option("--rubric", metavar="NAME", help="A named or built-in rubric, or a path.")
]
Concurrency = Annotated[
    int | None, Option("--concurrency", metavar="N", min=1, max=1024, help="Requests in flight.")
]
Refresh = Annotated[bool, Option("--refresh", help="Ask again, whatever the store holds.")]
NoStore = Annotated[bool, Option("--no-store", help="Neither read nor write the store.")]
DryRun = Annotated[bool, Option("--dry-run", help="Count requests and tokens; send nothing.")]
Seed = Annotated[int, Option("--seed", metavar="N", min=0, help="The seed of every random draw.")]

Json = Annotated[bool, Option("--json", help="Print only a JSON summary.")]
Out = Annotated[
    Path | None, Option("--out", metavar="FILE", help="Write rows: .jsonl, .csv, .xlsx and more.")
]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Write the report as a page.")]


SHARED: dict[str, tuple[Any, object]] = {
    "config": (ConfigPath, None),
    "rubric": (RubricName, None),
    "dry_run": (DryRun, False),
    "concurrency": (Concurrency, None),
    "refresh": (Refresh, False),
    "no_store": (NoStore, False),
    "encoding": (Encoding, None),
    "columns": (Columns, None),
    "as_json": (Json, False),
    "out": (Out, None),
    "html": (Html, None),
}
"""Each option that several commands take, with its type and its default."""
READING = ("config", "encoding", "columns")
JUDGING = ("rubric", "dry_run", "concurrency", "refresh", "no_store")
WRITING = ("out", "html")
USUAL = (*READING, *JUDGING, *WRITING)
