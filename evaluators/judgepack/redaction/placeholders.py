"""What stands in the place of a value.

Placeholders are numbered in order of appearance. A hash would give a phone number away to anyone
who tried them all, and a secret salt would differ from machine to machine.
"""

import re
from collections import Counter
from typing import Any

from judgepack.core.text import as_text
from judgepack.redaction.shapes import digits

PLACEHOLDER = re.compile(r"\[(\w{1,50})_(\d{1,9})\]")


class Placeholders:
    """The numbers given so far. Those that `existing` holds already are not given again."""

    def __init__(self, existing: Any = "", prefix: str = "") -> None:
        self._given: dict[tuple[str, str], str] = {}
        self._last: Counter[str] = Counter()
        self._taken = {found[0] for found in PLACEHOLDER.finditer(as_text(existing))}
        self._prefix = prefix

    def of(self, kind: str, value: str) -> str:
        key, label = (kind, _canonical(kind, value)), self._prefix + kind.upper()
        while key not in self._given:
            self._last[label] += 1
            if (placeholder := f"[{label}_{self._last[label]}]") not in self._taken:
                self._given[key] = placeholder
        return self._given[key]

    def adopt(self, other: "Placeholders") -> None:
        """Give the values that `other` has met the placeholders that they have there."""
        self._given |= other._given

    @property
    def counts(self) -> Counter[str]:
        """How many different values of each kind were replaced."""
        return Counter(kind for kind, _ in self._given)


def _canonical(kind: str, value: str) -> str:
    if kind == "phone":
        # The same with or without a country code.
        return digits(value)[-10:]
    if kind in ("card", "national_id"):
        return digits(value)
    return value.lower() if kind in ("email", "ip", "name", "address") else value


def stands_for(redacted: str, text: str) -> bool:
    """Whether some redaction of `text` gives `redacted`, whatever its settings were."""
    first, *pieces = PLACEHOLDER.split(redacted)[::3]
    if not pieces:
        return redacted == text
    *middle, last = pieces
    at = len(first)
    for piece in middle:
        if (at := text.find(piece, at + 1)) < 0:
            return False
        at += len(piece)
    return text.startswith(first) and text.endswith(last) and at < len(text) - len(last)
