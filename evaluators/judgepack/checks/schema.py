"""Hold an answer against a JSON schema, with nothing fetched and every pattern timed."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from jsonschema import ValidationError
from jsonschema.validators import extend
from referencing import Registry
from referencing.exceptions import Unresolvable

from judgepack.checks.matching import search
from judgepack.checks.structure import read_json
from judgepack.core.case import Case
from judgepack.core.check_kinds import JsonSchema
from judgepack.core.config import Config
from judgepack.core.document import Document
from judgepack.core.errors import JudgeError
from judgepack.core.json_schema import draft_of, find_fault
from judgepack.core.text import shorten
from judgepack.llm.gateway import Gateway, Trace

_SHOWN = 3


class SchemaCheck:
    def __init__(self, check: JsonSchema, config: Config, gateway: Gateway) -> None:
        given = check.definition
        schema = _read(config.folder / given) if isinstance(given, str) else given
        draft = draft_of(schema)
        timed = {
            "pattern": _pattern,
            "patternProperties": _pattern_properties,
            "additionalProperties": _additional_properties,
        }
        # A $ref back to a root that names its draft would bring back the untimed keywords.
        body = {key: value for key, value in schema.items() if key != "$schema"}
        self._validator = extend(draft, timed)(  # type: ignore[no-untyped-call]
            body, registry=Registry(), format_checker=draft.FORMAT_CHECKER
        )
        self._allow_fence = check.allow_fence

    def __call__(self, case: Case, trace: Trace) -> tuple[float, str]:
        try:
            value = read_json(case.output or "", self._allow_fence)
        except ValueError as error:
            return 0, str(error)
        try:
            errors = list(islice(self._validator.iter_errors(value), _SHOWN))
        except (Unresolvable, RecursionError, OverflowError) as error:
            raise JudgeError(f"The schema cannot be applied: {shorten(str(error), 200)}") from None
        faults = [f"{error.json_path}: {shorten(error.message, 200)}." for error in errors]
        return (0, " ".join(faults)) if faults else (1, "Meets the schema.")


def _read(path: Path) -> Any:
    document = Document.read(path)
    if fault := find_fault(document.data):
        raise document.error(fault.at, fault.message)
    return document.data


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not search(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, parts: Any, value: Any, schema: Any) -> Iterator[Any]:
    for name in value if isinstance(value, dict) else ():
        for pattern, part in parts.items():
            if search(pattern, name):
                yield from validator.descend(value[name], part, path=name)


def _additional_properties(validator: Any, part: Any, value: Any, schema: Any) -> Iterator[Any]:
    for name in value if isinstance(value, dict) else ():
        patterns = schema.get("patternProperties", ())
        if name in schema.get("properties", ()) or any(search(each, name) for each in patterns):
            continue
        if part is False:
            yield ValidationError(f"{name!r} is not an allowed property")
        else:
            yield from validator.descend(value[name], part, path=name)
