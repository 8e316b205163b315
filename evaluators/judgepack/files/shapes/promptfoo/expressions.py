"""Evaluate the JavaScript expressions that only pick a part of a value.

Those are paths such as `output.docs[0].text`, with `JSON.parse`, `.map(d => d.text)` and `.join`.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from judgepack.core.text import as_text

_ROOT = r"JSON\.parse\((?P<json>[\w.]+)\)|(?P<name>\w+)"
_STEP = (
    r"\s*\??\.map\(\s*\(?(?P<each>\w+)\)?\s*=>\s*(?P<body>[^()]+)\)"
    r"""|\s*\??\.join\(\s*(?P<quote>['"])(?P<gap>[^'"]*)(?P=quote)\s*\)"""
    r"""|\??\.?\[\s*['"]?(?P<index>[^\]'"]+)['"]?\s*\]"""
    r"|\??\.(?P<key>\w++)(?!\()"
)


class UnsupportedError(ValueError):
    """The expression does more than pick a part of a value."""


def evaluate(expression: str, scope: Mapping[str, Any]) -> Any:
    """The value at the expression's path, or None if there is none."""
    text = expression.strip().removeprefix("return ").rstrip(";").strip()
    if not (root := re.match(_ROOT, text)) or (root["name"] and root["name"] not in scope):
        raise UnsupportedError(expression)
    value = _parsed(evaluate(root["json"], scope)) if root["json"] else scope[root["name"]]
    at = root.end()
    while at < len(text):
        if not (step := re.compile(_STEP).match(text, at)):
            raise UnsupportedError(expression)
        value, at = _take(step, value), step.end()
    return value


def _take(step: re.Match[str], value: Any) -> Any:
    key = step["key"] or step["index"]
    if isinstance(value, Mapping):
        return value.get(key)
    if not isinstance(value, list):
        return None
    if step["each"]:
        picked = [evaluate(step["body"], {step["each"]: each}) for each in value]
        return None if None in picked else picked
    if step["quote"]:
        return step["gap"].replace("\\n", "\n").join(map(as_text, value))
    return value[int(key)] if key.isdecimal() and int(key) < len(value) else None


def _parsed(text: Any) -> Any:
    try:
        return json.loads(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        return None
