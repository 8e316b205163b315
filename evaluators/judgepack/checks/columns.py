"""What a check reads from a case."""

from collections.abc import Iterable
from typing import Any

from judgepack.core.case import Case
from judgepack.core.errors import JudgeError
from judgepack.core.text import as_text
from judgepack.files.values import from_json, is_blank, quoted

_SHOWN = 8


def value_of(case: Case, column: str) -> Any:
    """A field or a column as the case holds it. Context and reference are lists."""
    if column in ("context", "reference"):
        return list(getattr(case, column))
    if column in ("id", "input", "output", "item", "system"):
        return getattr(case, column)
    return case.metadata.get(column)


def texts_of(case: Case, column: str) -> list[str]:
    """The texts of a column: one, a list, or a list that a spreadsheet cell spells out as JSON."""
    value = value_of(case, column)
    if isinstance(spelt := from_json(value), list) and all(isinstance(t, str) for t in spelt):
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
