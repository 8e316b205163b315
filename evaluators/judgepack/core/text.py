"""Turn the values that hosts and files hold into the text that a judge reads."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

_HAN = re.compile("[\u4e00-\u9fff]")
# C0 and C1 controls other than tab and newline, and the marks that reorder a line.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_text(value: Any) -> str:
    """A string as it is, chat messages as a transcript, and anything else as JSON."""
    if isinstance(value, str):
        # Half an emoji, as a cut-off answer can end in, has no UTF-8 form.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if is_chat(value):
        return as_text(_transcript(value))
    return as_text(json.dumps(value, ensure_ascii=False, default=str))


def is_chat(value: Any) -> bool:
    """Whether the value is a list of OpenAI-style chat messages."""
    return (
        isinstance(value, list | tuple)
        and len(value) > 0
        and all(
            isinstance(turn, Mapping)
            and "role" in turn
            and ("content" in turn or "tool_calls" in turn)
            for turn in value
        )
    )


def _transcript(turns: Sequence[Mapping[str, Any]]) -> str:
    if len(turns) == 1 and turns[0]["role"] != "system":
        return _said(turns[0])
    # Later lines are indented, so that no message can pose as a turn of its own.
    return "\n".join(f"{turn['role']}: " + _said(turn).replace("\n", "\n  ") for turn in turns)


def _said(turn: Mapping[str, Any]) -> str:
    content = turn.get("content")
    parts = content if isinstance(content, list) else [content]
    return "\n".join(
        as_text(part.get("text", part) if isinstance(part, Mapping) else part)
        for part in (*parts, turn.get("tool_calls") or None)
        if part is not None
    )


def count_han(text: str) -> int:
    return 0 if text.isascii() else len(_HAN.findall(text))


def printable(text: str) -> str:
    """The text without the control characters that would drive a terminal."""
    return CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def shorten(text: str, width: int) -> str:
    """The text on one line of at most `width` characters."""
    line = " ".join(text[: 4 * width].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def digest(value: Any, length: int = 64) -> str:
    """A stable hash of a JSON value. The order of keys counts, as it does in a prompt."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:length]
