"""Reduce a report to the tables and notes that fit a terminal or a comment."""

from collections.abc import Iterator

from judgepack.core.options import option
from judgepack.core.text import shorten
from judgepack.report.blocks import Excerpts, Matrix, Notes, Report, Table

_WIDEST_MATRIX = 10


def brief(report: Report) -> Iterator[Table | Notes]:
    for block in report.filled:
        match block:
            case Table() | Notes():
                yield block
            case Matrix() if len(block.names) <= _WIDEST_MATRIX:
                yield _matrix_table(block)
            case Excerpts() if block.in_brief:
                yield _excerpt_notes(block)


def _matrix_table(matrix: Matrix) -> Table:
    places = [str(place) for place in range(1, len(matrix.names) + 1)]
    rows = [
        [f"{place} {name}", *("" if share is None else f"{share:.0%}" for share in shares)]
        for place, name, shares in zip(places, matrix.names, matrix.shares, strict=True)
    ]
    return Table(matrix.title, ["", *places], rows, matrix.note)


def _excerpt_notes(excerpts: Excerpts) -> Notes:
    lines = [
        "\n".join([heading, *(f"{label}: {shorten(text, 150)}" for label, text in texts.items())])
        for heading, texts in excerpts.cases[: excerpts.in_brief]
    ]
    if (rest := len(excerpts.cases) - excerpts.in_brief) > 0:
        lines.append(f"{rest:,} more are on the page that {option('html')} writes.")
    return Notes(excerpts.title, lines)
