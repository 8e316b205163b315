"""One reader for every format."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.options import column_option
from judgepack.core.text import from_json
from judgepack.files.formats import records, sheets
from judgepack.files.names import fold_column, matching
from judgepack.files.source import Source
from judgepack.files.values import quoted, to_number

_SHEETS = {
    ".csv": sheets.read_delimited,
    ".tsv": sheets.read_delimited,
    ".txt": sheets.read_delimited,
    ".xlsx": sheets.read_xlsx,
    ".xlsm": sheets.read_xlsx,
}
_JSON = {
    ".jsonl": records.read_json_lines,
    ".ndjson": records.read_json_lines,
    ".log": records.read_json_lines,
    ".json": records.read_json,
}
_OTHERS: dict[str, Callable[[Source], Iterator[records.Record]]] = {
    ".yaml": records.read_yaml,
    ".yml": records.read_yaml,
    **_SHEETS,
}


class Row(NamedTuple):
    """A record under the file's own names. From a sheet, every value is text."""

    values: dict[str, Any]
    path: Path
    line: int
    unit: str = "line"
    """What `line` counts: "row" in a workbook, "record" in JSON where lines say nothing."""
    case: Case | None = None
    """Where the row was given as a case, which needs no reading."""

    @property
    def place(self) -> str:
        return f"{self.path}, {self.unit} {self.line}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def get(self, column: str, default: Any = None) -> Any:
        """A column in any letter case, or a nested field such as `choices.0.message.content`."""
        return find(self.values, column, default)

    def number(self, column: str) -> float | None:
        try:
            return to_number(self.get(column))
        except ValueError as error:
            raise self.error(f"{column}: {error}") from None

    def lacks(self, name: str, field: str) -> InputError:
        found = ", ".join(quoted(each) for each in list(self.values)[:40]) or "none"
        return self.error(
            f"there is no {quoted(name)} column. Found: {found}. "
            f"Add it, or name yours with {column_option(field)}."
        )


def read_rows(
    source: Source | str | Path, *, on_broken: Callable[[InputError], None] | None = None
) -> Iterator[Row]:
    """The rows of a file, or of the list that a host's file holds.

    With `on_broken`, a line of JSON Lines that is not valid JSON is passed to it and skipped.
    """
    source = Source.of(source)
    try:
        for values, line, unit in _records(source, on_broken):
            if isinstance(values, Case):
                yield Row(values.to_json(), source.path, line, unit, values)
                continue
            if not isinstance(values, dict):
                message = f"expected an object with named fields, and found {quoted(values)}."
                raise source.error(message, line, unit)
            yield Row(values, source.path, line, unit)
    except OSError as error:
        raise source.error(f"{error.strerror or error}. Check the path.") from None


def has_cells(source: Source) -> bool:
    """Whether the rows are a table's, in which a list may be spelled out as text."""
    return source.is_table or source.path.suffix.lower() in _SHEETS


def _records(source: Source, on_broken: records.OnBroken | None) -> Iterator[records.Record]:
    if source.rows is not None:
        return ((row, number, "row") for number, row in enumerate(source.rows, 1))
    source.path.stat()
    suffix = source.path.suffix.lower()
    if suffix in _JSON:
        return _JSON[suffix](source, on_broken)
    if suffix in _OTHERS:
        return _OTHERS[suffix](source)
    raise source.error("not a .jsonl, .json, .yaml, .csv, .tsv or .xlsx file. Save as one.")


def find(value: Any, path: str, default: Any = None) -> Any:
    """What a dotted path leads to, in any letter case."""
    value = from_json(value)
    if isinstance(value, list):
        index, _, rest = path.partition(".")
        try:
            item = value[int(index)]
        except (ValueError, IndexError):
            return default
        return find(item, rest, default) if rest else item
    if not isinstance(value, dict):
        return default
    if path in value:
        return value[path]
    # A name may hold dots itself, so the longest one that exists is taken.
    steps = path.split(".")
    for end in range(len(steps), 0, -1):
        head, rest = ".".join(steps[:end]), ".".join(steps[end:])
        if found := [head] if head in value else matching(value, [fold_column(head)]):
            return find(value[found[0]], rest, default) if rest else value[found[0]]
    return default
