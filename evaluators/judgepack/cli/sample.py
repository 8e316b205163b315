"""`judgepack sample`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgepack.cli import options
from judgepack.cli.shared import Delivery, load_config, progress, source
from judgepack.core.errors import InputError


class Format(StrEnum):
    CASES = "cases"
    PROMPTFOO = "promptfoo"
    DEEPEVAL = "deepeval"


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
    config: options.ConfigPath = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
    out: options.Out = None,
    html: options.Html = None,
) -> None:
    """Build a redacted test set from logs. Without --out, only report on it."""
    from judgepack.core.document import Document
    from judgepack.core.redaction import RedactionSettings
    from judgepack.files.shapes.strata import FORM
    from judgepack.report.sample import describe
    from judgepack.sampling.sample import Design, sample_logs

    if not redact and (pattern or region or fields):
        raise InputError(
            "--no-redact would switch off --pattern, --region and --redact-field. Leave one out."
        )
    settings = load_config(config)
    delivery = Delivery(as_json, html, out, [logs, existing, settings.path, settings.store])
    usual = settings.redact or RedactionSettings()
    redaction = {
        "kinds": usual.kinds,
        "fields": [*usual.fields, *(fields or ())],
        "patterns": usual.patterns | dict(_pairs("--pattern", pattern, r"order='ORD-\d+'")),
        "regions": [*usual.regions, *(code.upper() for code in region or ())],
    }
    design = Design(
        size,
        [name.strip() for names in by or [FORM] for name in names.split(",")],
        floor,
        edge_share,
        _pairs("--edge", edge, "feedback=down"),
        seed,
        Document("The options").validate(RedactionSettings, redaction) if redact else None,
        shape.value if shape else None,
    )
    drawn = sample_logs(
        source(logs, encoding, columns),
        design,
        source(existing) if existing else None,
        out,
        lambda rows: progress(rows, None, "Reading"),
    )
    delivery.rows(drawn.rows)
    delivery.finish(describe(drawn), drawn.to_json())


def _pairs(option: str, given: list[str] | None, example: str) -> list[tuple[str, str]]:
    pairs = [text.partition("=")[::2] for text in given or ()]
    if not all(name and value for name, value in pairs):
        raise InputError(f"{option}: write a name, = and a value, such as {example}.")
    return pairs
