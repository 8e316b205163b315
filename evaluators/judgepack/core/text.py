"""Turn the values that hosts and files hold into the text that a judge reads."""

import hashlib
import json
import re
import unicodedata
from collections.abc import AsyncIterator, Awaitable, Iterator
from typing import Any

_HAN = re.compile("[\u4e00-\u9fff]")
# C0 and C1 controls other than tab and newline, and the marks that reorder a line.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
NOT_TEXT = (bytes, BaseException, Awaitable, Iterator, AsyncIterator)
"""What a program holds in place of an answer by mistake. Its repr must never be graded."""


def as_text(value: Any) -> str:
    """A string as it is, and anything else as JSON."""
    if isinstance(value, str):
        # A cut-off answer can end in half an emoji, which cannot be encoded as UTF-8.
        return value if value.isascii() else value.encode(errors="replace").decode()
    return as_text(json.dumps(value, ensure_ascii=False, default=str))


def from_library(value: Any) -> Any:
    """A NumPy, pandas or polars value as Python's own. Any other value stays as it is."""
    if type(value) is str:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    convert = getattr(value, "tolist", None) or getattr(value, "to_list", None)
    return convert() if callable(convert) else value


def from_json(value: Any) -> Any:
    """Parse a text that is a JSON list or object. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def fold(name: str) -> str:
    """A name in a form for comparing, which ignores case, character width and separators."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(folded.replace("_", " ").replace("-", " ").split())


def count_han(text: str) -> int:
    return 0 if text.isascii() else len(_HAN.findall(text))


def printable(text: str) -> str:
    """The text without the control characters that a terminal would act on."""
    return CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def shorten(text: str, width: int) -> str:
    """The text on one line of at most `width` characters."""
    line = " ".join(text[: 4 * width].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def digest(value: Any, length: int = 64) -> str:
    """A stable hash of a JSON value. The order of keys counts, as it does in a prompt."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:length]
