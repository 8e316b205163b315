"""Find a value that a field or a label gave away, wherever else it stands in the same case."""

import json
import re
import string
from collections import defaultdict
from collections.abc import Iterator

from judgepack.redaction.fields import NAME_WORD
from judgepack.redaction.shapes import narrowed, same_width

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_TITLES = ("Mrs", "Miss", "Prof", "Sir", "The", "Van", "Von")
_RUNS_ON = re.compile(r"[A-Za-zÀ-ɏ]{2}|\d\d")


class Known:
    """Looks values up by their first two characters, so that many cost no more than a few."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[str, str, str]] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)

    def add(self, kind: str, value: str) -> None:
        value = same_width(value).strip()
        # Short values and small numbers stand in any text by chance.
        shortest = 2 if kind == "name" or not value.isascii() else 3 if kind == "key" else 4
        if len(value) < shortest:
            return
        spellings = [value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]]
        if kind == "name":
            parts = re.findall(NAME_WORD, value)
            spellings += [part for part in parts if len(part) > 2 and part not in _TITLES]
        elif kind == "address":
            spellings += [part for part in re.split(r", ?|\n", value)[:1] if " " in part]
        elif kind == "key":
            spellings += re.findall(r"(?i)^(?:basic|bearer) (\S+)$", value)
        for spelling in spellings:
            folded = spelling.translate(_LOWER)
            self._values.setdefault(folded, (kind, value, spelling))
            self._lengths[folded[:2]].add(len(folded))

    def find(self, text: str) -> Iterator[tuple[int, int, str, str]]:
        """The start, the end, the kind and the whole value of each."""
        if not self._values:
            return
        plain, gapped = same_width(text), narrowed(text)
        folded = plain.translate(_LOWER)
        for start in range(len(text)):
            for length in self._lengths.get(folded[start : start + 2], ()):
                end = start + length
                if end > len(text) or not (found := self._values.get(folded[start:end])):
                    continue
                kind, value, spelling = found
                # The name Will is not the word "will", but may stand in an id such as will_88.
                in_id = "_" in plain[max(0, start - 1) : end + 1]
                is_word = (
                    spelling.isalpha() and plain[start] != spelling[0] == folded[start].upper()
                )
                inside = any(at and _RUNS_ON.match(gapped, at - 1) for at in (start, end))
                if (in_id or not is_word) and not inside:
                    yield start, end, kind, value
