"""The groups that cases fall into, and what makes one an edge case."""

from collections.abc import Mapping, Sequence
from typing import Any

from judgepack.core.text import CONTROL, as_text, is_chat
from judgepack.files.names import CASE, fold
from judgepack.files.rows import find
from judgepack.files.values import from_json, is_nothing, to_name

Fields = Mapping[str, Any]
"""A case's fields by name. Logs are too long to make a Case of every line."""

STRATUM, EDGE = "stratum", "edge"
"""The metadata that a sample adds."""
FORM = "form"
NONE = "(none)"
MOST_STRATA = 1000
LONG_BYTES = 300
"""About 50 English words, or 100 Chinese characters."""


def value_of(fields: Fields, name: str) -> str | None:
    """A field, a metadata column or a dotted path into one, or else the input's `form`."""
    if name == FORM and FORM not in fields["metadata"]:
        return _form(fields)
    value = find(fields["metadata"], name.removeprefix("metadata."))
    if value is None:
        # The fields of a logged request stand beside the others.
        path = name.removeprefix("request.")
        own = next((key for key in ("system", "item") if fold(path) in CASE[key]), None)
        value = fields[own] if own else find(fields["metadata"], path)
    return to_name(value)


def questions(fields: Fields) -> list[str]:
    """What the user said, turn by turn."""
    turns = from_json(fields["metadata"].get("messages", ()))
    asked = [as_text([turn]) for turn in turns if turn["role"] == "user"] if is_chat(turns) else []
    return asked or [as_text(fields["input"])]


def _form(fields: Fields) -> str:
    first, *later = questions(fields)
    return "multi-turn" if later else "long" if len(first.encode()) > LONG_BYTES else "short"


def oddity(fields: Fields, marked: Sequence[tuple[str, str]]) -> str:
    """Why the case is an edge case, as far as that shows without the others. Empty if it is not."""
    for name, wanted in marked:
        if (value_of(fields, name) or "").casefold() == wanted.casefold():
            return f"{name}={wanted}"
    error = fields["metadata"].get("error")
    if error and not is_nothing(error) and str(error).lower() not in ("false", "0"):
        return "error"
    if fields["output"] is not None and not as_text(fields["output"]).strip():
        return "empty answer"
    question = questions(fields)[-1]
    if not any(map(str.isalpha, question)):
        return "no words"
    if "\ufffd" in question or CONTROL.search(question.replace("\r", "")):
        return "odd characters"
    return ""
