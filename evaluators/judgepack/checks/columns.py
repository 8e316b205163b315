"""What a check reads from a case."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from judgepack.core.case import Case
from judgepack.core.errors import JudgeError
from judgepack.core.message import Message
from judgepack.core.text import as_text
from judgepack.files.values import from_cell, is_blank, quoted

_SHOWN = 8


def value_of(case: Case, column: str) -> Any:
    """A field or a column as JSON would hold it."""
    value = case.value(column)
    if not isinstance(value, tuple):
        return value
    return [asdict(each) if isinstance(each, Message) else each for each in value]


def texts_of(case: Case, column: str) -> list[str]:
    """The texts of a column: one, a list, or a list that a spreadsheet cell spells out."""
    value = value_of(case, column)
    if isinstance(spelt := from_cell(value), list) and all(isinstance(t, str) for t in spelt):
        value = spelt
    values = value if isinstance(value, list | tuple) else [value]
    if not (texts := [as_text(each) for each in values if not is_blank(each)]):
        raise JudgeError(f"The case's '{column}' is an empty list.")
    return texts


def listing(values: Iterable[Any]) -> str:
    """The first few, for a reason."""
    names = list(dict.fromkeys(values))
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(map(quoted, names[:_SHOWN])) + more
