"""Find what is wrong with a JSON schema before any answer is held against it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import regex
from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from judgepack.core.document import Place
from judgepack.core.errors import suggest

_PATTERNS = FormatChecker(formats=())
_PATTERNS.checks("regex", regex.error)(lambda text: bool(regex.compile(str(text))))
_TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")


class Fault(NamedTuple):
    message: str
    at: Place = ()


def draft_of(schema: Mapping[str, Any]) -> Any:
    return validator_for(schema, Draft202012Validator)


def find_fault(schema: Any) -> Fault | None:
    if not isinstance(schema, Mapping) or not isinstance(schema.get("$schema", ""), str):
        return Fault("Give a JSON schema, such as {type: object}, or the path of one.")
    draft = draft_of(schema)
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
