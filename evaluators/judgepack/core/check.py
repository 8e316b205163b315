"""What every check has in common. The kinds of check are in `check_kinds`."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from judgepack.core.document import Settings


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

    @model_validator(mode="after")
    def _gate_or_count(self) -> Self:
        # These stay unset, so that a rubric which extends this one works them out anew.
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

    @property
    def costly(self) -> bool:
        """It calls out or runs code, so it waits until the cheap gates have passed."""
        return False


class Rule(Check):
    """Something that an answer must do, so that it gates unless it is given a `weight`."""

    default_min = 1.0


class Comparing(Check):
    """A check that holds the answer against what the case expects."""

    column: str = "reference"
    """The field or column that holds what is expected. Of several texts, the closest counts."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)


def _of_its_kind(settings: Any) -> Any:
    # Most rubrics have no checks, and should not pay for defining them.
    from judgepack.core.check_kinds import parse_check

    return settings if isinstance(settings, Check) else parse_check(settings)


def _typed_by_name(checks: Any) -> Any:
    if not isinstance(checks, Mapping):
        return checks
    return {
        name: {"type": name, **(given or {})} if isinstance(given, Mapping | None) else given
        for name, given in checks.items()
    }


Checks = Annotated[
    dict[str, Annotated[SerializeAsAny[Check], BeforeValidator(_of_its_kind)]],
    BeforeValidator(_typed_by_name),
]
