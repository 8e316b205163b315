"""Validate JSON schemas, and values against them. Nothing is fetched, and patterns time out."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import regex
from jsonschema import Draft202012Validator, FormatChecker, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend, validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from judgepack.checks.text_matching import search
from judgepack.core.document import Document, Place
from judgepack.core.errors import JudgeError, suggest
from judgepack.core.text import shorten

_SHOWN = 3
_PATTERNS = FormatChecker(formats=())
_PATTERNS.checks("regex", regex.error)(lambda text: bool(regex.compile(str(text))))
_TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")


class Fault(NamedTuple):
    message: str
    at: Place = ()


def find_fault(schema: Any) -> Fault | None:
    """What is wrong with the schema itself, if anything."""
    if not isinstance(schema, Mapping) or not isinstance(schema.get("$schema", ""), str):
        return Fault("Give a JSON schema, such as {type: object}, or the path of one.")
    draft: Any = validator_for(schema, Draft202012Validator)
    if error := best_match(draft(draft.META_SCHEMA, format_checker=_PATTERNS).iter_errors(schema)):
        at = list(error.absolute_path)
        hint = suggest(error.instance, _TYPES) if "type" in at[-2:] else "Correct it."
        return Fault(f"Not a valid JSON schema: {error.message}. {hint}", at)
    if not schema.keys() & draft.VALIDATORS.keys():
        return Fault("Any JSON meets this schema. Give it a 'type', and fields under 'properties'.")
    root = Resource.from_contents(schema, DRAFT202012)
    for target in _dangling(root, Registry().resolver_with_root(root)):
        return Fault(f"'{target}' is not in this schema, and nothing is fetched. Put it in $defs.")
    return None


def _dangling(resource: Resource[Any], resolver: Any) -> Iterator[str]:
    if isinstance(resource.contents, Mapping) and (target := resource.contents.get("$ref")):
        try:
            resolver.lookup(target)
        except Unresolvable:
            yield target
    for part in resource.subresources():
        yield from _dangling(part, resolver.in_subresource(part))


class Validator:
    def __init__(self, schema: Any, folder: Path) -> None:
        if isinstance(schema, str):
            document = Document.read(folder / schema)
            if fault := find_fault(schema := document.data):
                raise document.error(fault.at, fault.message)
        draft: Any = validator_for(schema, Draft202012Validator)
        timed = {
            "pattern": _pattern,
            "patternProperties": _pattern_properties,
            "additionalProperties": _additional_properties,
        }
        # A $ref back to a root that names its draft would switch the time limits off.
        body = {key: value for key, value in schema.items() if key != "$schema"}
        self._validator = extend(draft, timed)(  # type: ignore[no-untyped-call]
            body, registry=Registry(), format_checker=draft.FORMAT_CHECKER
        )

    def score(self, value: Any) -> tuple[float, str]:
        try:
            errors = list(islice(self._validator.iter_errors(value), _SHOWN))
        except (Unresolvable, RecursionError, OverflowError) as error:
            raise JudgeError(f"The schema cannot be applied: {shorten(str(error), 200)}") from None
        faults = [f"{error.json_path}: {shorten(error.message, 200)}." for error in errors]
        return (0, " ".join(faults)) if faults else (1, "Meets the schema.")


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
