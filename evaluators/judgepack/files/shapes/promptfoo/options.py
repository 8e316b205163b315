"""An assert's options: its `config`, overriding those in the test's var `judgepack`."""

import re
from collections.abc import Mapping
from typing import Any

from judgepack.core.config import RubricChoice
from judgepack.core.document import Document, Settings
from judgepack.core.errors import InputError
from judgepack.core.text import from_json
from judgepack.files.shapes.criteria import entries, filled, joined

SOURCE = "The assert's config"


_SHIM = r"judgepack[\w-]*\.\w+:(rubric|check|pairwise|consistency|stability)$"
_FOR_THE_JUDGE = ("dimensions", "criteria")


class Sources(Settings):
    """Where the parts of the case are, if not in the usual places."""

    input_var: str | None = None
    context_var: str | None = None
    reference_var: str | None = None
    context_path: str | None = None
    steps_path: str | None = None


class Options(RubricChoice, Sources):
    config: str | None = None
    """The path of a judgepack.yaml."""


class BaselineOptions(Options):
    baseline: Any = None
    baseline_var: str = "baseline"


class StabilityOptions(Options):
    answers: Any = None
    """The answers to the paraphrases."""
    answers_var: str = "paraphrase_answers"


_RIVALS: dict[str, tuple[str, type[Options]]] = {
    "pairwise": ("baseline", BaselineOptions),
    "consistency": ("baseline", BaselineOptions),
    "stability": ("answers", StabilityOptions),
}


def kind_of(entry: Mapping[str, Any]) -> str | None:
    """Which of judgepack's asserts this is, if any."""
    found = (re.search(_SHIM, str(entry.get(key))) for key in ("value", "transform"))
    return next((each[1] for each in found if each), None)


def read_options(
    kind: str, config: Mapping[str, Any], variables: Mapping[str, Any]
) -> dict[str, Any]:
    """The assertion, as `judgepack.assertions` takes it, with the `Sources` under `sources`."""
    options: dict[str, Any] = {} if kind == "rubric" else {"assert": kind}
    if kind == "check":
        settings = dict(config or options_in_var(variables))
        shared = settings.keys() & Options.model_fields.keys() - set(_FOR_THE_JUDGE)
        given = {key: settings.pop(key) for key in shared}
        options |= {"name": settings.pop("name", None), "settings": settings}
    else:
        given = merged_options(config, variables)
    rival, model = _RIVALS.get(kind, (None, Options))
    # Building a validator takes milliseconds, and most asserts have nothing to validate.
    if given:
        Document(SOURCE).validate(model, given)
    if rival:
        name = given.pop(f"{rival}_var", model.model_fields[f"{rival}_var"].default)
        given[rival] = variables.get(name) if given.get(rival) is None else given[rival]
    sources = {key: given.pop(key) for key in Sources.model_fields if key in given}
    return options | given | {"sources": sources}


def options_in_var(variables: Mapping[str, Any]) -> Mapping[str, Any]:
    given = from_json(variables.get("judgepack") or {})  # In a CSV file it is JSON text.
    if not isinstance(given, Mapping):
        raise InputError("""The var 'judgepack' must hold options, such as {"criteria": "…"}.""")
    return given


def merged_options(config: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    """The assert's options win over the test's, but the criteria of both count."""
    of_test = options_in_var(variables)
    options = {**of_test, **config}
    ours = filled(config.get("criteria"), variables, f"{SOURCE}: criteria", "a var of this test")
    options["criteria"] = joined([*entries(ours), *entries(of_test.get("criteria"))])
    return {name: value for name, value in options.items() if value or name != "criteria"}
