"""`judgepack sample`."""

from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command, pairs


class Format(StrEnum):
    CASES = "cases"
    PROMPTFOO = "promptfoo"
    DEEPEVAL = "deepeval"


@command(*options.READING, *options.WRITING)
def sample(
    logs: Annotated[Path, Argument(metavar="LOGS", help="Flat rows, or logs of chat messages.")],
    size: Annotated[int, Option("-n", metavar="N", min=1, help="Cases in the set.")] = 200,
    by: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Stratify by this field. Repeatable. By default: form."),
    ] = None,
    floor: Annotated[
        int, Option("--min-per-stratum", metavar="N", min=0, help="Where the size allows.")
    ] = 20,
    edge_share: Annotated[
        float, Option(metavar="SHARE", min=0, max=1, help="The share kept for edge cases.")
    ] = 0.1,
    edge: Annotated[
        list[str] | None,
        Option(metavar="FIELD=VALUE", help="Count these as edge cases too. Repeatable."),
    ] = None,
    shape: Annotated[
        Format | None, Option("--format", help="Who reads the set. By default: cases.")
    ] = None,
    existing: Annotated[
        Path | None,
        Option("--refresh", metavar="SET", help="Keep this set's cases, ids and labels."),
    ] = None,
    redact: Annotated[bool, Option(help="Replace personal data and keys.")] = True,
    pattern: Annotated[
        list[str] | None, Option(metavar="NAME=REGEX", help="Redact this too. Repeatable.")
    ] = None,
    fields: Annotated[
        list[str] | None,
        Option("--redact-field", metavar="FIELD", help="Redact this field too. Repeatable."),
    ] = None,
    region: Annotated[
        list[str] | None,
        Option(metavar="CODE", help="Find this country's local phone numbers too. Repeatable."),
    ] = None,
    seed: options.Seed = 0,
    **shared: Any,
) -> Any:
    """Build a redacted test set from logs. Without --out, only report on it."""
    edges = defaultdict(list)
    for name, value in pairs("--edge", edge, "feedback=down"):
        edges[name].append(value)
    return judgepack.sample(
        logs,
        size,
        by=[name.strip() for names in by or ["form"] for name in names.split(",")],
        min_per_stratum=floor,
        edge_share=edge_share,
        edge=edges,
        format=shape.value if shape else None,
        existing=existing,
        redact=redact,
        patterns=dict(pairs("--pattern", pattern, r"order='ORD-\d+'")),
        redact_fields=fields or (),
        regions=region or (),
        seed=seed,
        **shared,
    )
