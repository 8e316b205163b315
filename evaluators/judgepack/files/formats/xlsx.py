"""Excel workbooks, a row at a time."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from judgepack.files.source import Source

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELL = 32_767
MAX_ROWS = 1_048_576

_WIDEST = 60
_WRAPPED = Alignment(wrap_text=True, vertical="top")

# What a damaged archive, or the XML inside it, makes openpyxl raise.
_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError)
# What XML cannot hold, and text that looks like the format's escape for it.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@contextmanager
def open_sheets(source: Source) -> Iterator[dict[str, Iterator[tuple[int, list[str]]]]]:
    """The numbered rows of each visible sheet, by the sheet's title."""
    try:
        with zipfile.ZipFile(source.path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        source.refuse_over(MAX_UNPACKED_BYTES, size)
        with ExitStack() as stack:
            with warnings.catch_warnings(action="ignore"):
                typed, computed = (
                    stack.enter_context(
                        closing(openpyxl.load_workbook(source.path, True, data_only=data_only))
                    )
                    for data_only in (False, True)
                )
            yield {
                sheet.title: _rows(sheet, computed[sheet.title], source)
                for sheet in typed.worksheets
                if sheet.sheet_state == "visible"
            }
    except _DAMAGE:
        message = "damaged, locked by a password or not a workbook. Save it again as .xlsx."
        raise source.error(message) from None


def _rows(typed: Any, computed: Any, source: Source) -> Iterator[tuple[int, list[str]]]:
    # Some programs record a size that is too small, and rows past it would be lost.
    typed.reset_dimensions()
    computed.reset_dimensions()
    # Only a sheet with formulas is parsed a second time.
    results = enumerate(computed.iter_rows(), 1)
    for number, cells in enumerate(typed.iter_rows(), 1):
        values = [cell.value for cell in cells]
        if formulas := [at for at, cell in enumerate(cells) if cell.data_type == "f"]:
            shown = next(row for reached, row in results if reached == number)
            for at in formulas:
                values[at] = shown[at].value
                if values[at] is None and shown[at].data_type == "n":
                    raise source.error(
                        f"{cells[at].coordinate} is a formula that was never calculated. "
                        "Open the file in a spreadsheet and save it, or store the cell as text.",
                        number,
                        "row",
                    )
        yield number, [_text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


def write(path: Path, table: Iterable[Sequence[Any]]) -> None:
    """Write a workbook. Raises OverflowError past Excel's limits, where openpyxl would cut."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    try:
        for number, row in enumerate(table, 1):
            if number > MAX_ROWS:
                raise OverflowError(f"a sheet holds at most {MAX_ROWS:,} rows")
            sheet.append([_cell(sheet, value, number) for value in row])
    finally:
        # Also after a failure: saving is what removes openpyxl's own temporary file.
        book.save(path)


def write_form(path: Path, table: Sequence[Sequence[Any]], guide: Sequence[str]) -> None:
    """A small table for a person to read and fill in, with the guide on a sheet of its own."""
    book = openpyxl.Workbook(write_only=True)
    sheets = {"Cases": table, "Guide": [[line] for line in guide]}
    try:
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.freeze_panes = "A2"
            for at, column in enumerate(zip(*rows, strict=True), 1):
                # Bytes, as a Chinese character is wider than a letter.
                longest = max(len(str(value or "").encode()) for value in column)
                sheet.column_dimensions[get_column_letter(at)].width = min(longest + 2, _WIDEST)
            for number, row in enumerate(rows, 1):
                sheet.append([_wrapped(sheet, value, number) for value in row])
    finally:
        book.save(path)


def _wrapped(sheet: Any, value: Any, row: int) -> Any:
    cell = _cell(sheet, value, row)
    cell = WriteOnlyCell(sheet, value) if cell is value else cell
    cell.alignment = _WRAPPED
    return cell


def _cell(sheet: Any, value: Any, row: int) -> Any:
    # Excel keeps 15 digits of a number.
    if not isinstance(value, str) and not (isinstance(value, int) and abs(value) >= 10**15):
        return value
    text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    if len(text) > MAX_CELL:
        raise OverflowError(f"row {row} has a cell over Excel's limit of {MAX_CELL:,} characters")
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    cell.number_format = "@" if text.startswith(("=", "+", "-", "@")) else "General"
    return cell
