"""Criteria that each test fills in for itself, as in "{{rule}}"."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from judgepack.core.errors import InputError, suggest
from judgepack.core.text import as_text

Entry = tuple[Any, Any]
"""A criterion's name, or its place in a list, and its text."""


def entries(criteria: Any) -> list[Entry]:
    if isinstance(criteria, Mapping):
        return list(criteria.items())
    return list(enumerate(criteria if isinstance(criteria, list | tuple) else [criteria or ""]))


def joined(given: Sequence[Entry]) -> list[Any] | dict[str, Any]:
    """The entries as criteria again. A test may leave its cell of a criteria column blank."""
    kept = [(name, text) for name, text in given if not isinstance(text, str) or text.strip()]
    if all(isinstance(name, int) for name, _ in kept):
        return [text for _, text in kept]
    return {
        f"criterion_{place}" if isinstance(name, int) else name: text
        for place, (name, text) in enumerate(kept, 1)
    }


def filled(criteria: Any, values: Mapping[str, Any], source: str, what: str) -> Any:
    """The criteria with their placeholders replaced. `what` says what a placeholder must name."""

    def value(found: re.Match[str]) -> str:
        if (name := found[1].strip()) not in values:
            raise InputError(f"{source}: {found[0]} is not {what}. {suggest(name, values)}")
        return "" if values[name] is None else as_text(values[name])

    return joined(
        [
            (name, re.sub(r"\{\{([^{}]*)\}\}", value, text) if isinstance(text, str) else text)
            for name, text in entries(criteria)
        ]
    )
