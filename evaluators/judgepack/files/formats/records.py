"""Records from JSON Lines, JSON and YAML, each with the place where it starts."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any

import pydantic_core

from judgepack.core.errors import InputError
from judgepack.core.text import as_text
from judgepack.files.formats import keyed
from judgepack.files.source import MAX_DEPTH, Source

Record = tuple[Any, int, str]
"""The values, a number, and what the number counts: a line, a row or a record."""
OnBroken = Callable[[InputError], None]

MAX_JSON_BYTES = 500_000_000
MAX_YAML_BYTES = 100_000_000

_WRAPPERS = ("results", "testRunData", "tests", "goldens", "cases", "verdicts", "rows", "data")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_LINES_TO_TELL = 20
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels."


def read_json_lines(source: Source, on_broken: OnBroken | None = None) -> Iterator[Record]:
    # A line can be cut off inside a character. Its bytes then show as lone surrogates.
    lines = enumerate(source.lines(errors="surrogateescape" if on_broken else "strict"), 1)
    first = next(((number, line) for number, line in lines if line.strip()), None)
    if first is None:
        return
    opens_document = first[1].strip() == "{" or first[1].lstrip().startswith("[")
    if opens_document and not (on_broken and _has_record_lines(source)):
        yield from _read_json_document(source)
        return
    for number, line in chain([first], lines):
        if line.isspace():
            continue
        try:
            record = _parse(as_text(line) if on_broken else line, source, number)
        except InputError as error:
            if on_broken is None:
                raise
            on_broken(error)
        else:
            if on_broken and not line.isascii() and _UNDECODED.search(line):
                raise source.undecodable()
            yield record, number, "line"


def read_json(source: Source, on_broken: OnBroken | None = None) -> Iterator[Record]:
    # Many tools write JSON Lines under the name .json.
    head = _head(source, 2)
    is_lines = len(head) == 2 and all(line.strip()[:1] + line.strip()[-1:] == "{}" for line in head)
    if is_lines or (on_broken and _has_record_lines(source)):
        return read_json_lines(source, on_broken)
    return _read_json_document(source)


def _head(source: Source, count: int) -> list[str]:
    return list(islice((line for line in source.lines(MAX_JSON_BYTES) if line.strip()), count))


def _has_record_lines(source: Source) -> bool:
    """Whether the file is JSON Lines, even if its first lines are broken.

    In a document, an object on a line of its own is followed by a comma or a closing bracket.
    """
    head = _head(source, _LINES_TO_TELL)
    at_end = [""] if 1 < len(head) < _LINES_TO_TELL else []
    for line, following in pairwise(head + at_end):
        if line.startswith("{") and not following.lstrip().startswith((",", "]", "}")):
            with suppress(InputError):
                return isinstance(_parse(line, source, 1), dict)
    return False


def read_yaml(source: Source) -> Iterator[Record]:
    from judgepack.files.formats.yaml_data import YamlReader

    source.refuse_over(MAX_YAML_BYTES, source.path.stat().st_size)
    reader = YamlReader(source)
    for document in reader.documents():
        for number, record in enumerate(unwrap(document, source), 1):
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
        for number, record in enumerate(unwrap(document, source), 1):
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
            raise source.error(TOO_DEEP, line) from None
    # The slower parser accepts JavaScript's lone surrogates, and gives an error's position.
    try:
        return json.loads(text.removeprefix("\ufeff").rstrip())
    except json.JSONDecodeError as error:
        raise source.error(
            f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}). Look for "
            "a cut-off record, single quotes, a comment, a code fence or a stray comma.",
            line + error.lineno - 1,
        ) from None
    except RecursionError:
        raise source.error(TOO_DEEP, line) from None
    except ValueError:
        raise source.error("holds a number of thousands of digits. Quote it.", line) from None


def unwrap(document: Any, source: Source) -> list[Any]:
    """The records of a document: a list, a host's file, rows keyed by id, or a single record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document] * (document is not None)
    if "testCases" in document:
        lists = (document["testCases"], document.get("conversationalTestCases"))
        return [record for each in lists for record in unwrap(each, source)]
    for key in _WRAPPERS:
        inner = document.get(key)
        if isinstance(inner, list) or (isinstance(inner, dict) and not keyed.is_case(document)):
            records = unwrap(inner, source)
            if all(record is not inner for record in records):
                return _with_defaults(records, document.get("defaultTest"))
    if table := keyed.from_columns(document):
        return table
    return keyed.rows(document) if keyed.holds_rows(document, source) else [document]


def _with_defaults(tests: list[Any], default: Any) -> list[Any]:
    """The tests of a promptfoo config, with what its `defaultTest` adds to each."""
    if isinstance(default, dict):
        for test in tests:
            # A malformed test is left as it is, for the caller to report.
            with suppress(AttributeError, TypeError):
                test["vars"] = default.get("vars", {}) | test.get("vars", {})
                test["assert"] = default.get("assert", []) + test.get("assert", [])
    return tests
