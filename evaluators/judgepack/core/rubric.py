"""The definition of a good answer."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from judgepack.core.case import Case, field_of
from judgepack.core.check import Check, Checks
from judgepack.core.document import Names, Sentence, Settings, Share, problem
from judgepack.core.errors import JudgeError, suggest
from judgepack.core.media import require_showable
from judgepack.core.text import count_han, digest, fold

# Rounding to this keeps 0.7 from falling short of 0.7 after a division.
DIGITS = 10
_NO_IMAGE = "An example cannot hold an image. Describe it in words."


def _yes_no_as_number(value: Any) -> Any:
    return {"yes": 1, "no": 0}.get(value.lower(), value) if isinstance(value, str) else value


Level = Annotated[int, BeforeValidator(_yes_no_as_number)]


class Scale(NamedTuple):
    low: int
    high: int

    def normalise(self, score: float) -> float:
        return round((score - self.low) / (self.high - self.low), DIGITS)

    def holds(self, score: float) -> bool:
        return self.low <= score <= self.high


def _scale(value: Any) -> Any:
    if value in ("yes/no", [False, True], [True, False]):
        return Scale(0, 1)
    pair = isinstance(value, list | tuple) and len(value) == 2
    if not (pair and all(isinstance(end, int) for end in value) and value[0] < value[1]):
        raise problem("Give two whole numbers, lowest first, such as [1, 5], or yes/no.")
    return value


class Dimension(Settings):
    """One quality that the judge scores."""

    description: Sentence
    anchors: dict[Level, Sentence] = Field(default_factory=dict)
    """What some of the scores look like."""
    weight: float = Field(default=1, ge=0)
    min: Level | None = None
    """A gate: below it the case fails, whatever the mean."""
    critical: bool = False
    """In `diff`, one case that newly fails it is enough."""
    needs: Names = ()
    """Fields that a case must have: context, reference, steps or a column of your own."""


def _as_in_a_case(field: str) -> BeforeValidator:
    def read(value: Any) -> Any:
        case = Case.model_validate({field: value})
        if case.images:
            raise problem(_NO_IMAGE)
        return getattr(case, field)

    return BeforeValidator(read)


Text = Annotated[str | None, _as_in_a_case("input")]
Passages = Annotated[tuple[str, ...], _as_in_a_case("context")]


class Example(Settings):
    """A scored answer that shows the judge where a line falls."""

    input: Text
    output: Text
    context: Passages = ()
    reference: Passages = ()
    messages: Any = None
    """The conversation that the model saw, where that is more than the input."""
    steps: Any = None
    """The tool calls behind the answer."""
    scores: dict[str, Level] = Field(min_length=1)
    reason: str = ""

    @model_validator(mode="after")
    def _check_case(self) -> Self:
        if (self.messages or self.steps) and self.case.images:
            raise problem(_NO_IMAGE)
        return self

    @property
    def case(self) -> Case:
        return Case.model_validate(self.model_dump(exclude={"scores", "reason"}))


class ExampleFile(Settings):
    """A file that a rubric names under `examples`."""

    examples: tuple[Example, ...]


class PromptLayers(Settings):
    """Replacements for the built-in layers of the judge's instructions."""

    role: Sentence | None = None
    criteria: Sentence | None = None
    format: Sentence | None = None


class Rubric(Settings):
    """What a good answer is."""

    scale: Annotated[Scale, BeforeValidator(_scale)] = Scale(1, 5)
    threshold: Share = 0.7
    """The weighted mean, from 0 to 1, that a case must reach."""
    dimensions: dict[Sentence, Dimension] = Field(default_factory=dict, max_length=100)
    checks: Checks = Field(default_factory=dict)
    examples: tuple[Example, ...] = ()
    language: Literal["en", "zh"] | None = None
    """The language of the instructions. By default, that of the descriptions."""
    prompt: PromptLayers = Field(default_factory=PromptLayers)

    @model_validator(mode="after")
    def _check_dimensions(self) -> Self:
        seen: dict[str, str] = {}
        for name, dimension in self.dimensions.items():
            if (twin := seen.setdefault(fold(name), name)) != name:
                raise problem(f"Too much like '{twin}' for a judge. Rename it.", "dimensions", name)
            for level in dimension.anchors:
                self._check_level(level, "dimensions", name, "anchors", level)
            if dimension.min is not None:
                self._check_level(dimension.min, "dimensions", name, "min")
        for index, example in enumerate(self.examples):
            for name, level in example.scores.items():
                at = ("examples", index, "scores", name)
                if name not in self.dimensions:
                    raise problem(f"No such dimension. {suggest(name, self.dimensions)}", *at)
                self._check_level(level, *at)
        return self

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if not self.parts:
            raise problem("A rubric needs at least one entry under 'dimensions' or 'checks'.")
        for name in self.checks.keys() & self.dimensions.keys():
            raise problem("A dimension has this name too. Rename one of them.", "checks", name)
        if not any(part.weight or part.min is not None for part in self.parts.values()):
            raise problem("Every case would pass. Give something a 'weight' or a 'min'.")
        return self

    def _check_level(self, level: int, *at: str | int) -> None:
        if not self.scale.holds(level):
            low, high = self.scale
            raise problem(f"{level} is off the scale. Use {low} to {high}, or set 'scale'.", *at)

    @property
    def parts(self) -> dict[str, Dimension | Check]:
        return {**self.dimensions, **self.checks}

    def bar(self, name: str) -> float:
        """What a dimension or check must reach, from 0 to 1: its `min`, or else the threshold."""
        if (gate := self.parts[name].min) is None:
            return self.threshold
        return gate if name in self.checks else self.scale.normalise(gate)

    def without_checks(self) -> "Rubric":
        return Rubric.model_validate(self.edited({"checks": None})) if self.checks else self

    @cached_property
    def hash(self) -> str:
        # Defaults are left out, so that a new setting does not change the hash of old rubrics.
        # `critical` changes no score.
        unscored = {"dimensions": {"__all__": {"critical"}}}
        return digest(self.model_dump(exclude_defaults=True, exclude=unscored), 12)

    @cached_property
    def prompt_language(self) -> str:
        text = "".join(dimension.description for dimension in self.dimensions.values())
        return self.language or ("zh" if 4 * count_han(text) > len(text) else "en")

    @cached_property
    def needs(self) -> tuple[str, ...]:
        """The fields and columns that the dimensions ask for."""
        needed = (field for dimension in self.dimensions.values() for field in dimension.needs)
        return tuple(dict.fromkeys(needed))

    @cached_property
    def judges_steps(self) -> bool:
        return "steps" in map(field_of, self.needs)

    def require_fields(self, case: Case) -> None:
        if self.dimensions:
            self.require_showable(case)
            case.require(["input"], "the judge")
        for name, part in self.parts.items():
            case.require((field for field in part.needs if field != "output"), f"'{name}'")

    def require_showable(self, case: Case) -> None:
        """Raise unless the judge can be shown the whole case."""
        if case.cannot_judge:
            raise JudgeError(case.cannot_judge)
        require_showable(chain(*case.shown(self.needs).values()), case.images)

    def edited(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """This rubric's settings with changes applied. None removes a key; examples are added."""
        merged = _overlay(self.model_dump(exclude_unset=True), changes)
        added, kept = changes.get("examples", ()), merged.get("dimensions", {})
        if isinstance(added, list | tuple) and isinstance(kept, Mapping):
            inherited = [
                example.model_copy(update={"scores": scores})
                for example in self.examples
                if (scores := {k: v for k, v in example.scores.items() if k in kept})
            ]
            # The new ones come first, so that an error in one names the right line.
            merged["examples"] = (*added, *inherited)
        return merged

    def criteria_as_dimensions(
        self, criteria: str | Sequence[str] | Mapping[str, str], threshold: float
    ) -> dict[str, Any]:
        """Make each sentence a dimension with a `min`, so that missing one fails the case."""
        if not isinstance(criteria, Mapping):
            sentences = [criteria] if isinstance(criteria, str) else criteria
            numbered = {f"criterion_{n}": text for n, text in enumerate(sentences, 1)}
            criteria = numbered if len(sentences) != 1 else {"criterion": sentences[0]}
        low, high = self.scale
        gate = math.ceil(round(low + threshold * (high - low), DIGITS))
        return {name: {"description": text, "min": gate} for name, text in criteria.items()}


def _overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        if value is None and (key in base or key == "examples"):
            merged.pop(key, None)
        elif key != "anchors" and isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            merged[key] = _overlay(base[key], value)
        else:
            merged[key] = value
    return merged
