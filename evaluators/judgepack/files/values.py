"""Read numbers, names and lists as people type them into a cell."""

import ast
import math
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from judgepack.core.text import as_text, from_json, from_library, printable, shorten

_NOTHING = {"", "-", "—", "na", "n/a", "#n/a", "nan", "null", "none", "无"}
# Not compiled here: every promptfoo assert imports this module, and reads no number.
_NUMBER = r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?"
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_THOUSANDS = r"[-+]?[1-9]\d{0,2},\d{3}"


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or value == [] or (isinstance(value, float) and math.isnan(value))


def is_nothing(value: Any) -> bool:
    """Whether the value is one of the ways to say that there is none, such as n/a."""
    return value is None or str(value).strip().lower() in _NOTHING


def quoted(value: Any) -> str:
    """A user's value, fit for a message."""
    return f"'{printable(shorten(as_text(value), 60))}'"


def to_number(value: Any, *, small: bool = False) -> float | None:
    """A finite number, None for a blank or n/a, or a ValueError that says what to write.

    A comma is a decimal comma. 1,234 is refused as ambiguous, unless the number must be `small`.
    """
    if type(value) in (int, float) and abs(value) <= sys.float_info.max:
        return float(value)
    if is_nothing(value):
        return None
    text = unicodedata.normalize("NFKC", str(value)).strip().lower().replace("−", "-")
    if not small and re.fullmatch(_THOUSANDS, text):
        raise ValueError(f"{quoted(value)} is ambiguous. Drop the comma, or write a point.")
    if re.fullmatch(_NUMBER, text) and math.isfinite(number := float(text.replace(",", "."))):
        return number
    raise ValueError(f"{quoted(value)} is not a number. Write one, or leave it empty.")


def to_name(value: Any) -> str | None:
    """An id or a name, the same whether it was saved as 7, 7.0 or " 7 "."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if is_blank(value) else unicodedata.normalize("NFC", as_text(value).strip())


class Roster:
    """The systems' names. Refuses two spellings of one, which would be ranked as two systems."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def name(self, value: Any) -> str | None:
        if (name := to_name(value)) is not None:
            key = unicodedata.normalize("NFKC", name).casefold().rstrip(".。")
            if (earlier := self._spellings.setdefault(key, name)) != name:
                raise ValueError(f"{quoted(name)} is {quoted(earlier)} above. Spell it one way.")
        return name


def from_cell(value: Any) -> Any:
    """The list or object in a cell, as JSON or as pandas writes it. Other values stay."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    if not isinstance(parsed := from_json(value), str):
        return parsed
    # A NumPy array has no commas, and Python would join its strings into one.
    spaced = rf"({_STRING}|\}})(\s+(?=['\"{{]))?"
    source = re.sub(spaced, lambda found: found[1] + "," * bool(found[2]), value.strip())
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        if isinstance(parsed := ast.literal_eval(source), list | dict):
            return parsed
    return value


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested objects as dotted names."""
    for name, value in values.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def to_plain(value: Any, keep: tuple[type, ...] = ()) -> Any:
    """The value as strict JSON can hold it, but for objects of the types to `keep`."""
    if isinstance(value := from_library(value), str):
        return as_text(value)
    if isinstance(value, Mapping):
        return {as_text(str(key)): to_plain(item, keep) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item, keep) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "model_dump"):
        return to_plain(value.model_dump(), keep)
    return value if value is None or isinstance(value, (int, *keep)) else as_text(str(value))
