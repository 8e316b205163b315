"""YAML as data: `007`, `no`, `1.10` and `12:30` are what somebody typed, so they stay text."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

import yaml

from judgepack.files.source import MAX_DEPTH, Source
from judgepack.files.values import quoted

MAX_EXPANDED = 500_000_000
"""Characters, counting each alias as what it stands for and each value as a short word."""

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FRACTION = re.compile(r"-?(0|[1-9][0-9]{0,14})\.(0|[0-9]{0,20}[1-9])(e[-+][0-9]{2,3})?")


class YamlReader:
    """Builds values from the parser's events, so that no tag runs and no alias blows up."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._events = yaml.parse("".join(source.lines()), yaml.CSafeLoader)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._lines: dict[int, int] = {}
        self._size = 0

    def documents(self) -> Iterator[Any]:
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    yield self._value(event, 0)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise self._source.error(
                f"not valid YAML ({getattr(error, 'problem', 'a control character')}). "
                "Indent with spaces, and put quotes around text that holds ': ' or ' #'.",
                mark and mark.line + 1,
            ) from None

    def line_of(self, record: Any) -> int | None:
        return self._lines.get(id(record)) if isinstance(record, dict) else None

    def _value(self, event: Any, depth: int) -> Any:
        line, before = event.start_mark.line + 1, self._size
        if depth > MAX_DEPTH:
            raise self._source.error(f"nested deeper than the limit of {MAX_DEPTH} levels.", line)
        if before > MAX_EXPANDED:
            raise self._source.error(f"expands past the limit of {MAX_EXPANDED:,} characters.")
        self._size += 8
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._source.error("an alias without an anchor. Quote the text.", line)
            value, size = self._anchors[event.anchor]
            self._size += size
            return value
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            value = _scalar(event.value) if event.implicit[0] else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._children()]
        else:
            value = self._mapping(depth + 1)
            self._lines[id(value)] = line
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key in self._children():
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise self._source.error("put quotes around text that starts with '{'.", line)
            if key.value in own:
                raise self._source.error(f"{quoted(key.value)} is set twice. Remove one.", line)
            own[key.value] = self._value(next(self._events), depth)
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            own = (base if isinstance(base, dict) else {"<<": base}) | own
        return own


def _scalar(text: str) -> Any:
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _FRACTION.fullmatch(text) else _WORDS.get(text, text)


class _Dumper(yaml.CSafeDumper):
    """Quotes what a YAML 1.2 reader, such as promptfoo's, would take for a number: 1e3, 09."""


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\.?[0-9][0-9a-fA-Fox._+-]*$"), "+-.0123456789"
)


def dump(value: Any, file: TextIO) -> None:
    yaml.dump(value, file, _Dumper, allow_unicode=True, sort_keys=False, width=100)
