"""Read the JSON objects in a model's text, tolerating only mistakes that change no value.

Odd quotes, commas, comments and escapes are accepted. A missing bracket or quote is not:
completing one is how general repairers turn a cut-off reply into a wrong score.
"""

import json
import re
from typing import Any

from judgepack.core.text import as_text

_MAX_DEPTH = 32

# Repetition is bounded or possessive throughout, which keeps reading linear.
_GAP = r"\s*+(?:(?:(?://|\#)[^\n]{0,500}+|/\*(?:(?!\*/)[\s\S]){0,500}+\*/)\s*+){0,8}+"
_QUOTED = r"""["“”＂]([^"“”＂\n]{1,200}+)["“”＂]|['‘]([^'’\n]{1,200}+)['’]"""
_KEY = rf"(?:{_QUOTED}|(\w[\w-]{{0,80}}+))\s*+[:：]"

OBJECT_START = rf"[{{｛](?={_GAP}{_KEY})"

_gap = re.compile(_GAP)
_key = re.compile(_KEY)
_bare = re.compile(r"(?:[^,，{}｛｝\]］\n/#]|/(?![/*]))++")
# A quote ends its string only where the structure can go on after it.
_NEXT_MEMBER = rf"[,，]{_GAP}(?:[}}｝]|{_KEY})|(?:{_QUOTED})\s*+[:：]"
_OBJECT_END = r"[}｝](?![ \t]*+[^\s,，}｝\]］/#`<.。])"
_after_member = re.compile(rf"{_GAP}(?:{_NEXT_MEMBER}|{_OBJECT_END})")
_after_element = re.compile(rf"{_GAP}[,，\]］]")
_double = re.compile(r'\\[\s\S]|["”＂]')
_single = re.compile(r"\\[\s\S]|['’]")
_CLOSERS = {'"': _double, "“": _double, "”": _double, "＂": _double, "'": _single, "‘": _single}


class Members(list[tuple[str, Any]]):
    """An object's pairs in order. Unlike a dict, it keeps a key that is given twice."""


class BrokenJsonError(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


# Numbers stay text, so that NaN and 1e999 meet the same test as any other score.
_strict = json.JSONDecoder(
    object_pairs_hook=Members, parse_int=str, parse_float=str, parse_constant=str, strict=False
)


def read_object(text: str, start: int) -> tuple[Members, int]:
    """The object that opens at `start`, and where it ends. Valid JSON is never reinterpreted."""
    try:
        members, end = _strict.raw_decode(text, start)
    except (ValueError, RecursionError):
        reader = _Reader(text, start)
        members, end = reader.object(0), reader.at
    return members, end


class _Reader:
    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.at = start

    def object(self, depth: int) -> Members:
        members = Members()
        self.at += 1
        while not self._take("}｝"):
            key = self._expect(_key)
            members.append((key[1] or key[2] or key[3], self._value(depth + 1, _after_member)))
            self._take(",，")
        return members

    def _array(self, depth: int) -> list[Any]:
        elements = []
        self.at += 1
        while not self._take("]］"):
            elements.append(self._value(depth + 1, _after_element))
            self._take(",，")
        return elements

    def _value(self, depth: int, followed_by: re.Pattern[str]) -> Any:
        if depth > _MAX_DEPTH:
            raise BrokenJsonError(self.at)
        self._expect(_gap)
        first = self.text[self.at : self.at + 1]
        if first in ("{", "｛"):
            return self.object(depth)
        if first in ("[", "［"):
            return self._array(depth)
        if first in _CLOSERS:
            return self._string(_CLOSERS[first], followed_by)
        return self._expect(_bare)[0].strip()

    def _string(self, closers: re.Pattern[str], followed_by: re.Pattern[str]) -> str:
        start = self.at + 1
        for mark in closers.finditer(self.text, start):
            if len(mark[0]) == 1 and followed_by.match(self.text, mark.end()):
                self.at = mark.end()
                return _unescape(self.text[start : mark.start()])
        raise BrokenJsonError(len(self.text))

    def _take(self, characters: str) -> bool:
        self._expect(_gap)
        found = self.at < len(self.text) and self.text[self.at] in characters
        self.at += found
        return found

    def _expect(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (match := pattern.match(self.text, self.at)):
            raise BrokenJsonError(self.at)
        self.at = match.end()
        return match


def _unescape(raw: str) -> str:
    try:
        return as_text(_strict.decode(f'"{raw}"'))
    except ValueError:
        # Where one backslash is LaTeX's, the one in \frac is no form feed either.
        return re.sub(r"""\\(["'\\])""", r"\1", raw)
