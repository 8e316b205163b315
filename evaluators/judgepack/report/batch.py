"""The reports of `judgepack batch`."""

from collections import Counter

from judgepack.batch import Ingested, Prepared
from judgepack.report.blocks import Notes, Report, Table, count, some

_MOST_FAILURES = 5


def describe_prepared(prepared: Prepared) -> Report:
    rows = [
        [str(f.path), f.model, f"{f.requests:,}", f"{f.bytes / 1e6:.1f}"] for f in prepared.files
    ]
    sequel = (
        "Run the files, then `judgepack batch ingest` the results." if prepared.requests else ""
    )
    return Report(
        "Batch",
        f"Wrote {count(prepared.requests, 'request')}; the store answers {prepared.stored:,}. "
        + sequel,
        blocks=[Table("Files", ["File", "Model", "Requests", "MB"], rows)],
    )


def describe_ingested(ingested: Ingested) -> Report:
    failures = Counter(ingested.failed.values()).most_common(_MOST_FAILURES)
    open_requests = len(ingested.failed) + ingested.missing
    sequel = " Run `judgepack batch prepare` again for what is left." if open_requests else ""
    return Report(
        "Batch results",
        f"{count(ingested.stored, 'verdict')} stored, {len(ingested.failed):,} failed, "
        f"{ingested.missing:,} missing, {ingested.repeated:,} repeated, "
        f"{len(ingested.foreign):,} foreign.{sequel}",
        "bad" if open_requests else "good",
        [
            Notes("Failed", [f"{count(times, 'request')}: {why}" for why, times in failures]),
            Notes(
                "Foreign lines, which answer nothing that was prepared with this store",
                [some(ingested.foreign)] if ingested.foreign else [],
            ),
        ],
    )
