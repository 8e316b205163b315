"""Recorded verdicts from a file."""

from pathlib import Path

from judgepack.core.verdict import Verdict
from judgepack.files.rows import read_rows
from judgepack.files.source import Source


def read_verdicts(source: Source | str | Path) -> list[Verdict]:
    return [
        Verdict(**{name: row.values[name] for name in Verdict._fields if name in row.values})
        for row in read_rows(source)
    ]
