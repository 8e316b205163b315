"""Records from JSON Lines, JSON and YAML, each with the place where it starts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pydantic_core

from judgepack.files.source import MAX_DEPTH, Source

Record = tuple[Any, int, str]
"""The values, a number, and what the number counts: a line, a row or a record."""

MAX_JSON_BYTES = 500_000_000
MAX_YAML_BYTES = 100_000_000

_WRAPPERS = ("results", "testRunData", "tests", "goldens", "cases", "verdicts", "rows", "data")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels."


def read_json_lines(source: Source) -> Iterator[Record]:
    lines = enumerate(source.lines(), 1)
    first = next(((number, line) for number, line in lines if line.strip()), None)
    if first is None:
        return
    if first[1].strip() == "{" or first[1].lstrip().startswith("["):
        yield from _read_json_document(source)
        return
    for number, line in chain([first], lines):
        if not line.isspace():
            yield _parse(line, source, number), number, "line"


def read_json(source: Source) -> Iterator[Record]:
    # Many tools write JSON Lines under the name .json.
    head = list(islice((line for line in source.lines(MAX_JSON_BYTES) if line.strip()), 2))
    is_lines = len(head) == 2 and all(line.strip()[:1] + line.strip()[-1:] == "{}" for line in head)
    return read_json_lines(source) if is_lines else _read_json_document(source)


def read_yaml(source: Source) -> Iterator[Record]:
    from judgepack.files.yaml_data import YamlReader

    source.refuse_over(MAX_YAML_BYTES, source.path.stat().st_size)
    reader = YamlReader(source)
    for document in reader.documents():
        for number, record in enumerate(_unwrap(document), 1):
            line = reader.line_of(record)
            yield (record, line, "line") if line else (record, number, "record")


def _read_json_document(source: Source) -> Iterator[Record]:
    source.refuse_over(MAX_JSON_BYTES, source.path.stat().st_size)
    text = "".join(source.lines(MAX_JSON_BYTES))
    document = _parse(text, source, 1) if text.strip() else None
    if isinstance(document, list) and text.count("\n") > len(document):
        for record, line in zip(document, _item_lines(text), strict=False):
            yield record, line, "line"
    else:
        for number, record in enumerate(_unwrap(document), 1):
            yield record, number, "record"


def _item_lines(text: str) -> Iterator[int]:
    """The line on which each item of a valid JSON array starts."""
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, text.index("[") + 1
    while gap := _BETWEEN_ITEMS.match(text, end):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        yield line
        _, end = decoder.raw_decode(text, counted)


def _parse(text: str, source: Source, line: int) -> Any:
    try:
        return pydantic_core.from_json(text)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise source.error(_TOO_DEEP, line) from None
    # The slower parser takes what JavaScript writes for half an emoji, and places a fault.
    try:
        return json.loads(text.removeprefix("\ufeff").rstrip())
    except json.JSONDecodeError as error:
        raise source.error(
            f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}). Look for "
            "a cut-off record, single quotes, a comment, a code fence or a stray comma.",
            line + error.lineno - 1,
        ) from None
    except RecursionError:
        raise source.error(_TOO_DEEP, line) from None
    except ValueError:
        raise source.error("holds a number of thousands of digits. Quote it.", line) from None


def _unwrap(document: Any) -> list[Any]:
    """The records of a document: a list, a host's file that holds one, or a single record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document] * (document is not None)
    if "testCases" in document:
        return _unwrap(document["testCases"]) + _unwrap(document.get("conversationalTestCases"))
    for key in _WRAPPERS:
        if isinstance(inner := document.get(key), list | dict):
            records = _unwrap(inner)
            if all(record is not inner for record in records):
                return _with_defaults(records, document.get("defaultTest"))
    return [document]


def _with_defaults(tests: list[Any], default: Any) -> list[Any]:
    """The tests of a promptfoo config, with what its `defaultTest` adds to each."""
    if isinstance(default, dict):
        for test in tests:
            # A test of another shape is left as it is, for the caller to name.
            with suppress(AttributeError, TypeError):
                test["vars"] = default.get("vars", {}) | test.get("vars", {})
                test["assert"] = default.get("assert", []) + test.get("assert", [])
    return tests
