"""An assert's options: its `config`, laid over those in the test's var `judgepack`."""

import re
from collections.abc import Mapping
from typing import Any

from judgepack.core.config import RubricChoice
from judgepack.core.errors import InputError, suggest
from judgepack.core.text import as_text
from judgepack.files.values import from_json

SOURCE = "The assert's config"


class Options(RubricChoice):
    config: str | None = None
    """The path of a judgepack.yaml."""
    input_var: str | None = None
    context_var: str | None = None
    reference_var: str | None = None


class BaselineOptions(Options):
    baseline: Any = None
    baseline_var: str = "baseline"


def options_in_var(variables: Mapping[str, Any]) -> Mapping[str, Any]:
    given = from_json(variables.get("judgepack") or {})  # In a CSV file it is JSON text.
    if not isinstance(given, Mapping):
        raise InputError("""The var 'judgepack' must hold options, such as {"criteria": "…"}.""")
    return given


def merged_options(config: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    """The assert's options win over the test's, but the criteria of both count."""
    of_test = options_in_var(variables)
    options = {**of_test, **config}
    ours = {name: _filled(text, variables) for name, text in _entries(config.get("criteria"))}
    entries = [*ours.items(), *_entries(of_test.get("criteria"))]
    # A test may leave its cell of a criteria column blank.
    entries = [(name, text) for name, text in entries if not isinstance(text, str) or text.strip()]
    if all(isinstance(name, int) for name, _ in entries):
        options["criteria"] = [text for _, text in entries]
    else:
        options["criteria"] = {
            f"criterion_{place}" if isinstance(name, int) else name: text
            for place, (name, text) in enumerate(entries, 1)
        }
    return {name: value for name, value in options.items() if value or name != "criteria"}


def _entries(criteria: Any) -> list[tuple[Any, Any]]:
    if isinstance(criteria, Mapping):
        return list(criteria.items())
    return list(enumerate(criteria if isinstance(criteria, list) else [criteria or ""]))


def _filled(text: Any, variables: Mapping[str, Any]) -> Any:
    """promptfoo fills in the vars of an assert's `value`, but not those of its `config`."""

    def value(found: re.Match[str]) -> str:
        if (name := found[1].strip()) not in variables:
            hint = suggest(name, variables)
            raise InputError(f"{SOURCE}: criteria: {found[0]} is not a var of this test. {hint}")
        return "" if variables[name] is None else as_text(variables[name])

    return re.sub(r"\{\{([^{}]*)\}\}", value, text) if isinstance(text, str) else text
