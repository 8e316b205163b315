"""Records from CSV, TSV and xlsx. Every cell is text, as it was typed."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from judgepack.core.errors import InputError
from judgepack.files import names
from judgepack.files.formats.records import Record
from judgepack.files.source import MAX_FIELD, Source
from judgepack.files.values import quoted

Cells = tuple[int, list[str]]
"""A line number and the cells that start there."""

_HEADER_WITHIN = 30
_FORMULA = re.compile(r"['\s]*[-=+@－＝＋＠]")


def guard(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Reading removes the apostrophe."""
    return "'" + text if _FORMULA.match(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def read_delimited(source: Source) -> Iterator[Record]:
    csv.field_size_limit(MAX_FIELD)
    delimiters = ",;\t" if source.path.suffix.lower() == ".csv" else "\t,;"
    heads = {delimiter: _peek(source, delimiter) for delimiter in delimiters}
    delimiter = max(delimiters, key=lambda each: _fit(heads[each], source))
    header = _header(heads[delimiter], source)[1]
    spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    return _records(_split(source, delimiter, spaced), source, "line")


def read_xlsx(source: Source) -> Iterator[Record]:
    from judgepack.files.formats.xlsx import open_sheets

    with open_sheets(source) as sheets:
        # A cover or a page of notes may come before the table.
        heads = {title: _head(rows) for title, rows in sheets.items()}
        fits = {title: _fit(head, source) for title, head in heads.items()}
        best = max(fits, key=fits.__getitem__)
        tables = [quoted(title) for title, (known, _) in fits.items() if known == fits[best][0] > 1]
        if len(tables) > 1:
            raise source.error(f"{' and '.join(tables)} each hold a table. Hide all but one sheet.")
        yield from _records(chain(heads[best], sheets[best]), source, "row")


def _split(source: Source, delimiter: str, spaced: bool = False) -> Iterator[Cells]:
    reader = csv.reader(source.lines(), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [_unguard(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        message = (
            f"a cell is longer than the limit of {MAX_FIELD:,} characters. Is a quote left open?"
            if "limit" in str(error)
            else 'a quote is open or out of place. Quote the whole cell, and write "" inside it.'
        )
        raise source.error(message, line) from None


def _filled(rows: Iterable[Cells]) -> Iterator[Cells]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _head(rows: Iterable[Cells]) -> list[Cells]:
    return list(islice(_filled(rows), _HEADER_WITHIN))


def _peek(source: Source, delimiter: str) -> list[Cells]:
    head: list[Cells] = []
    # A wrong delimiter fails on quotes. A real error comes up again when the file is read.
    with suppress(InputError):
        for row in islice(_filled(_split(source, delimiter)), _HEADER_WITHIN):
            head.append(row)
    return head


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _fields(cells: list[str], source: Source) -> dict[int, str]:
    """The field that each cell names, by the cell's position."""
    aliases = chain(names.VERDICT.items(), names.CASE.items(), [("human", ["human"])])
    known = {alias: field for field, each in aliases for alias in each}
    known |= {names.fold_column(column): field for field, column in source.columns.items()}
    folded = (names.fold_column(cell[:200]) for cell in cells)
    return {at: known[name] for at, name in enumerate(folded) if name in known}


def _known(cells: list[str], source: Source) -> int:
    """How many fields the cells name."""
    return len(set(_fields(cells, source).values()))


def _is_header(cells: list[str], source: Source) -> bool:
    """Whether the cells are a header, and not a title such as: Model, small, Judge, large."""
    fields = _fields(cells, source)
    texts = {"input", "output"}.intersection(fields.values())
    in_pairs = _width(cells) % 2 == 0 and all(at % 2 == 0 for at in fields)
    return len(texts) == 2 or (not in_pairs and (bool(texts) or len(fields) > 1))


def _header(head: list[Cells], source: Source) -> Cells:
    """The header: the first row that is not a title, even if data below names more fields."""
    widths = [_width(cells) for _, cells in head]
    usual = max(widths, key=Counter(widths).__getitem__, default=0)
    wide = [row for row, width in zip(head, widths, strict=True) if width >= usual]
    best = max(head, key=lambda row: _known(row[1], source), default=(0, []))
    if _known(best[1], source) < 2:
        return wide[0] if wide else best
    return next((row for row in wide if row[0] < best[0] and _is_header(row[1], source)), best)


def _fit(head: list[Cells], source: Source) -> tuple[int, int]:
    """How much the rows look like a table of cases or verdicts, as a sort key."""
    header = _header(head, source)[1]
    aligned = sum(len(cells) == len(header) > 1 for _, cells in head)
    return _known(header, source), aligned + bool(head)


def _records(rows: Iterator[Cells], source: Source, unit: str) -> Iterator[Record]:
    head, is_text = _head(rows), unit == "line"
    start, header = _header(head, source)
    columns = [name.strip() or f"column {n}" for n, name in enumerate(header[: _width(header)], 1)]
    for name, count in Counter(columns).items():
        if count > 1:
            raise source.error(
                f"{count} columns are named {quoted(name)}. Rename them.", start, unit
            )
    for line, cells in chain(head, _filled(rows)):
        if line <= start:
            continue
        if any(map(str.strip, cells[len(columns) :])):
            fix = "Name each column" + (", or quote text with separators." if is_text else ".")
            message = f"{_width(cells)} cells under {len(columns)} column names. {fix}"
            raise source.error(message, line, unit)
        if is_text and len(cells) == 1 < len(columns):
            message = "stands alone. Remove the line, or quote the text that it belongs to."
            raise source.error(f"{quoted(cells[0])} {message}", line)
        # xlsx does not store the empty cells that end a row. In a CSV they were cut off.
        padding = [] if is_text else [""] * (len(columns) - len(cells))
        yield dict(zip(columns, cells + padding, strict=False)), line, unit
