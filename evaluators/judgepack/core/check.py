"""The list of the kinds of check, and the settings that all of them have."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from judgepack.core.document import Settings, problem
from judgepack.core.errors import suggest

# Each kind's class in `judgepack.checks`. A class is imported only when a rubric names its kind,
# since every promptfoo assert pays for its imports. No code in `core` depends on any one of them.
KINDS = {
    "required_keywords": "text_matching:Keywords",
    "forbidden_keywords": "text_matching:Keywords",
    "regex": "text_matching:Regex",
    "exact_match": "text_matching:ExactMatch",
    "json": "valid_json:Json",
    "json_schema": "valid_json:JsonSchema",
    "field_f1": "field_f1:FieldF1",
    "bleu": "overlap:Overlap",
    "rouge_1": "overlap:Overlap",
    "rouge_2": "overlap:Overlap",
    "rouge_l": "overlap:Overlap",
    "refusal": "refusal:Refusal",
    "latency": "latency_cost_length:Latency",
    "cost": "latency_cost_length:Cost",
    "length": "latency_cost_length:Length",
    "semantic_similarity": "services:Similarity",
    "remote": "services:Remote",
    "python": "python_function:Function",
    "code": "code:Code",
}


class Check(Settings):
    """A signal from 0 to 1 that is computed without the judge."""

    type: str
    """Its kind. By default, the check's name."""
    min: float | None = Field(default=None, ge=0, le=1)
    """A gate: below it the case fails, and the judge is not asked."""
    weight: float = Field(default=1, ge=0)
    """Its part in the mean: 0 by default for a gate, and 1 otherwise."""

    default_min: ClassVar[float | None] = None
    """Makes this kind a gate where neither `min` nor `weight` is given."""
    costly: ClassVar[bool] = False
    """It calls a service or runs code, so it runs only after the cheap gates have passed."""
    reads_metadata: ClassVar[bool] = False
    """It reads metadata that `needs` does not list."""

    @model_validator(mode="after")
    def _gate_or_count(self) -> Self:
        # Not recorded as set, so that a rubric which extends this one computes them again.
        if not {"min", "weight"} & self.model_fields_set:
            object.__setattr__(self, "min", self.default_min)
        if "weight" not in self.model_fields_set:
            object.__setattr__(self, "weight", float(self.min is None))
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        """Fields that a case must have."""
        return ()

    @property
    def file(self) -> str | None:
        """The path of a file whose content decides the score, from the config's folder."""
        return None


def check_class(kind: str) -> type[Check]:
    found: type[Check] = resolve_name(f"judgepack.checks.{KINDS[kind]}")
    return found


def parse_check(settings: Any) -> Check:
    """The settings as the class that their `type` names. Call it from within a validator."""
    if isinstance(settings, Check):
        return settings
    if not isinstance(settings, Mapping):
        raise problem("Write this as a block of 'key: value' lines, such as {min: 0.5}.")
    if (kind := str(settings.get("type"))) not in KINDS:
        advice = "A check with a name of your own needs a 'type'."
        raise problem(f"'{kind}' is no kind of check. {suggest(kind, KINDS)} {advice}", "type")
    return check_class(kind).model_validate(settings)


def _typed_by_name(checks: Any) -> Any:
    if not isinstance(checks, Mapping):
        return checks
    return {
        name: {"type": name, **(given or {})} if isinstance(given, Mapping | None) else given
        for name, given in checks.items()
    }


Checks = Annotated[
    dict[str, Annotated[SerializeAsAny[Check], BeforeValidator(parse_check)]],
    BeforeValidator(_typed_by_name),
]
