"""The groups that cases fall into, and what makes one an edge case."""

from collections.abc import Sequence

from judgepack.core.case import Case
from judgepack.core.text import CONTROL
from judgepack.files.formats.rows import find
from judgepack.files.names import CASE, fold_column
from judgepack.files.shapes.replay import user_turns
from judgepack.files.shapes.weights import STRATUM as STRATUM
from judgepack.files.values import is_nothing, to_name

VERY_LONG, NO_ANSWER = "very long", "no answer"
FORM = "form"
NONE = "(none)"
MOST_STRATA = 1000
LONG_BYTES = 300
"""About 50 English words, or 100 Chinese characters."""


def group_of(case: Case, name: str) -> str | None:
    """The value of a field, a metadata column or a dotted path, or the input's `form`."""
    if name == FORM and FORM not in case.metadata:
        return _form(case)
    value = find(case.metadata, name.removeprefix("metadata."))
    if value is None:
        # The fields of a logged request stand beside the others.
        path = name.removeprefix("request.")
        own = next((key for key in ("system", "item") if fold_column(path) in CASE[key]), None)
        value = getattr(case, own) if own else find(case.metadata, path)
    return to_name(value)


def _form(case: Case) -> str:
    first, *later = user_turns(case)
    return "multi-turn" if later else "long" if len(first.encode()) > LONG_BYTES else "short"


def oddity(case: Case, marked: Sequence[tuple[str, str]]) -> str:
    """Why the case is an edge case, judging by it alone. Empty if it is not one."""
    for name, wanted in marked:
        if (group_of(case, name) or "").casefold() == wanted.casefold():
            return f"{name}={wanted}"
    error = case.metadata.get("error")
    if error and not is_nothing(error) and str(error).lower() not in ("false", "0"):
        return "error"
    if case.output is not None and not case.output.strip():
        return "empty answer"
    question = case.user_turns[-1]
    if not any(map(str.isalpha, question)):
        return "no words"
    if "\ufffd" in question or CONTROL.search(question.replace("\r", "")):
        return "odd characters"
    return NO_ANSWER if case.output is None else ""
