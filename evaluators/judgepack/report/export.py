"""The reports of `judgepack export`."""

from collections.abc import Mapping
from pathlib import Path

from judgepack.export import REASONS, Judging, Reason
from judgepack.report.blocks import Notes, Report, Table, count, spending

_MOST_ERRORS = 5


def describe_preferences(
    wins: int, compared: int, left_out: Mapping[Reason, int], run: Judging | None, out: Path | None
) -> Report:
    errors = run.errors.most_common(_MOST_ERRORS) if run else []
    reasons = [[f"{n:,}", REASONS[reason]] for reason, n in left_out.items() if n]
    return Report(
        "Preferences",
        _exported(f"{wins:,} of {count(compared, 'comparison')}", out)
        if wins or not errors
        else f"No comparison gave a preference, and {out or 'the export'} was not written.",
        "good" if wins and not errors else "bad",
        [
            Table("Left out", ["Comparisons", "Why"], reasons),
            Notes("Errors", [f"{times:,} × {error}" for error, times in errors]),
        ],
        [spending(run.usage)] if run else [],
    )


def describe_views(usable: int, pairs: int, views: int, out: Path | None) -> Report:
    conclusion = _exported(f"{count(usable, 'comparison')} of {views} views", out)
    if skipped := pairs - usable:
        conclusion += (
            f" Left out {skipped:,} with identical or empty answers, or without a field that the "
            "rubric needs."
        )
    return Report("Views", conclusion, "good" if usable else "bad")


def _exported(what: str, out: Path | None) -> str:
    return f"Wrote {what} to {out}." if out else f"The rows hold {what}."
