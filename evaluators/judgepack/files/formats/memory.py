"""Rows that a program holds already: dicts, cases or a DataFrame."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from judgepack.core.case import Case
from judgepack.core.chat import is_chat
from judgepack.core.text import NOT_TEXT
from judgepack.files.formats.records import TOO_DEEP, unwrap
from judgepack.files.source import Source
from judgepack.files.values import to_plain


def holding(source: Source, data: object) -> Source:
    """A source that has `data` in place of a file. Its path is only a name for messages."""
    if cells := _cells(data, source):
        names, rows = cells
        plain = [_plain(dict(zip(names, row, strict=True)), source) for row in rows]
        return replace(source, rows=plain, is_table=True)
    if isinstance(data, Mapping):
        return replace(source, rows=unwrap(_plain(data, source), source))
    if isinstance(data, Case):
        return replace(source, rows=[data])
    if not isinstance(data, Iterable):
        raise source.error(f"give a path, cases, dicts or a DataFrame, not {type(data).__name__}.")
    return replace(source, rows=[_plain(each, source) for each in data])


def _cells(frame: Any, source: Source) -> tuple[list[str], Iterable[tuple[Any, ...]]] | None:
    """The column names and the rows of a dict of columns, or of a polars or pandas DataFrame."""
    if isinstance(frame, Mapping):
        columns = list(frame.values())
        is_table = len(columns) > 1 and all(
            isinstance(each, list) and len(each) == len(columns[0]) and not is_chat(each)
            for each in columns
        )
        return (list(frame), zip(*columns, strict=True)) if is_table else None
    if hasattr(frame, "iter_rows"):
        return frame.columns, frame.iter_rows()
    if not hasattr(frame, "itertuples"):
        return None
    if any(frame.columns.duplicated()):
        raise source.error("two columns have the same name. Rename one.")
    # A named index, as after set_index("id"), is a column like any other.
    if all(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return list(frame.columns), frame.itertuples(index=False, name=None)


def _plain(row: Any, source: Source) -> Any:
    if isinstance(row, Case):
        return row
    try:
        return to_plain(row._asdict() if hasattr(row, "_asdict") else row, keep=NOT_TEXT)
    except RecursionError:
        raise source.error(TOO_DEEP) from None
