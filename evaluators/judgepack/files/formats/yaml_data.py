"""YAML as data: `007`, `no`, `1.10` and `12:30` are what somebody typed, so they stay text."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

import yaml

from judgepack.core.document import guarded_events, not_yaml
from judgepack.files.source import MAX_DEPTH, Source

MAX_EXPANDED = 500_000_000
"""Characters, counting each alias as what it stands for and each value as a short word."""
_TOO_BIG = f"expands past the limit of {MAX_EXPANDED:,} characters."

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FRACTION = re.compile(r"-?(0|[1-9][0-9]{0,14})\.(0|[0-9]{0,20}[1-9])(e[-+][0-9]{2,3})?")


class YamlReader:
    """Builds values from the parser's events, so that no tag runs and no alias blows up."""

    def __init__(self, source: Source) -> None:
        self._source = source
        text = "".join(source.lines())
        self._events = guarded_events(text, source.path, MAX_DEPTH, MAX_EXPANDED, _size, _TOO_BIG)
        self._anchors: dict[str, Any] = {}
        self._lines: dict[int, int] = {}

    def documents(self) -> Iterator[Any]:
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    yield self._value(event)
        except yaml.YAMLError as error:
            raise not_yaml(self._source.path, error) from None

    def line_of(self, record: Any) -> int | None:
        return self._lines.get(id(record)) if isinstance(record, dict) else None

    def _value(self, event: Any) -> Any:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._source.error("an alias without an anchor. Quote the text.", line)
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event.value) if event.implicit[0] else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item) for item in self._children()]
        else:
            value = self._mapping()
            self._lines[id(value)] = line
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                line = key.start_mark.line + 1
                raise self._source.error("put quotes around text that starts with '{'.", line)
            own[key.value] = self._value(next(self._events))
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            own = (base if isinstance(base, dict) else {"<<": base}) | own
        return own


def _size(event: Any) -> int:
    return 8 + len(getattr(event, "value", ""))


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
