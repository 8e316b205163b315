"""`sample`."""

from collections.abc import Iterable, Mapping
from typing import Unpack, get_args

from judgepack.api.job import Data, Job, Reading, Writing, listed, within
from judgepack.api.outcome import Outcome
from judgepack.api.progress import progress
from judgepack.core.document import Document
from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.redaction import RedactionSettings
from judgepack.files.shapes.strata import FORM
from judgepack.files.values import to_name
from judgepack.report.sample import describe
from judgepack.sampling.host_sets import Shape
from judgepack.sampling.sample import Design, Sample, sample_logs


class SampleOptions(Reading, Writing, total=False):
    pass


class SampleOutcome(Outcome[Sample]):
    """Its rows are the test set."""


def sample(
    logs: Data,
    n: int = 200,
    *,
    by: str | Iterable[str] = FORM,
    min_per_stratum: int = 20,
    edge_share: float = 0.1,
    edge: Mapping[str, object] | None = None,
    format: Shape | None = None,
    existing: Data | None = None,
    redact: bool = True,
    patterns: Mapping[str, str] | None = None,
    redact_fields: str | Iterable[str] = (),
    regions: str | Iterable[str] = (),
    seed: int = 0,
    **options: Unpack[SampleOptions],
) -> SampleOutcome:
    """Build a redacted test set of `n` cases from logs, stratified `by` the named fields.

    `edge` marks more edge cases by a field's values. The cases of an `existing` set are kept.
    `patterns`, `redact_fields` and `regions` add to what the config redacts.
    """
    within(1, n=n)
    within(0, min_per_stratum=min_per_stratum, seed=seed)
    within(0, 1, edge_share=edge_share)
    if format not in (None, *get_args(Shape)):
        raise InputError(f"{option('format', format)}: {suggest(format, get_args(Shape))}")
    if not redact and (patterns or regions or redact_fields):
        raise InputError(
            f"{option('redact', False)} would switch off {option('patterns')}, "
            f"{option('regions')} and {option('redact_fields')}. Leave one out."
        )
    job = Job(options, SampleOptions)
    usual = job.config.redact or RedactionSettings()
    redaction = {
        "kinds": usual.kinds,
        "fields": [*usual.fields, *listed(redact_fields)],
        "patterns": usual.patterns | dict(patterns or {}),
        "regions": [*usual.regions, *map(str.upper, listed(regions))],
    }
    design = Design(
        n,
        listed(by),
        min_per_stratum,
        edge_share,
        [
            (name, to_name(value) or "")
            for name, values in (edge or {}).items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ],
        seed,
        Document("The options").validate(RedactionSettings, redaction) if redact else None,
        format,
    )
    source = job.source(logs, "logs")
    kept = None if existing is None else job.source(existing, "existing", as_written=True)
    job.check_outputs()
    drawn = sample_logs(source, design, kept, job.out, lambda rows: progress(rows, None, "Reading"))
    return job.finish(SampleOutcome(drawn, describe(drawn), drawn.to_json(), lambda: drawn.rows))
