"""Redact cases, with the rubric that they are shown under."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from judgepack.core.case import NAMES, SHOWN, Case
from judgepack.core.media import MARK
from judgepack.core.redaction import RedactionSettings
from judgepack.core.rubric import Example, Rubric
from judgepack.redaction import shapes
from judgepack.redaction.fields import Fields, Path
from judgepack.redaction.known import Known
from judgepack.redaction.labelled import labelled
from judgepack.redaction.placeholders import PLACEHOLDER, Placeholders

# The answer comes late, so that another answer does not renumber the question.
_TEXTS = ("messages", *SHOWN, "metadata", *NAMES, "cannot_judge")
_OURS = re.compile(f"{PLACEHOLDER.pattern}|{MARK}")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_MOST_BROKEN_OBJECTS = 100


class Redactor:
    """Safe to share between threads. Without settings it changes nothing."""

    def __init__(self, settings: RedactionSettings | None) -> None:
        self.is_on = settings is not None
        settings = settings or RedactionSettings(kinds=())
        self.fields = Fields(settings)
        self._own = {
            name: shapes.matches(re.compile(pattern)) for name, pattern in settings.patterns.items()
        }
        self._finders = [
            (kind, find)
            for kind, finders in shapes.finders(settings.regions).items()
            for find in finders
            if kind in settings.kinds
        ]
        self._examples: dict[str, tuple[Example, ...]] = {}

    def case(self, case: Case) -> Case:
        return self.cases(case)[0]

    def cases(self, *cases: Case) -> list[Case]:
        """Cases that are shown together, such as a pair, with one numbering for all."""
        return list(map(self.start(*cases).case, cases))

    def request(self, rubric: Rubric, *cases: Case) -> tuple[Rubric, list[Case]]:
        """The rubric and the cases as a judge may see them."""
        redaction = self.start(*cases)
        [rubric] = redaction.rubrics(rubric.model_copy(update={"examples": self._shown(rubric)}))
        return rubric, list(map(redaction.case, cases))

    def whole(self, case: Case, placeholders: Placeholders) -> Case:
        """One case of a set that has one numbering throughout."""
        return self.start(case, placeholders=placeholders).case(case)

    def value(self, value: Any, placeholders: Placeholders) -> Any:
        """Any JSON value, with its keys."""
        return Redaction(self, placeholders).learn(value).value(value)

    def text(self, text: str, placeholders: Placeholders) -> str:
        return Redaction(self, placeholders).learn(text).text(text)

    def start(self, *cases: Case, placeholders: Placeholders | None = None) -> "Redaction":
        """For redacting these cases and whatever is shown beside them."""
        values = [getattr(case, name) for case in cases for name in _TEXTS]
        values += [options.get("case") for case in cases for options in case.asserts]
        return Redaction(self, placeholders or Placeholders(values)).learn(values)

    def find(self, text: str) -> Iterator[tuple[int, int, str, str]]:
        """The start, the end, the kind and the value of all that is known by its shape."""
        narrow = shapes.narrowed(text)
        for name, find in self._own.items():
            yield from ((start, end, name, narrow[start:end]) for start, end in find(text))
        for kind, find in self._finders:
            yield from ((start, end, kind, narrow[start:end]) for start, end in find(narrow))

    def _shown(self, rubric: Rubric) -> tuple[Example, ...]:
        """Each example is a case of its own, and is the same in every request."""
        if rubric.hash not in self._examples:
            self._examples[rubric.hash] = tuple(
                example.model_copy(update=self.value(texts, Placeholders(texts)))
                for example in rubric.examples
                for texts in [example.model_dump(exclude={"scores"})]
            )
        return self._examples[rubric.hash]


@dataclass(frozen=True)
class Redaction:
    """One numbering, and the values that the fields and labels of some cases gave away."""

    redactor: Redactor
    placeholders: Placeholders
    known: Known = field(default_factory=Known)

    def learn(self, value: Any, path: Path = ()) -> "Redaction":
        if self.redactor.is_on:
            self.redactor.fields.mapped(value, self._learn, path)
        return self

    def case(self, case: Case) -> Case:
        if not self.redactor.is_on:
            return case
        texts = {name: self.value(getattr(case, name)) for name in _TEXTS}
        return case.model_copy(update=texts | {"asserts": self._options(case.asserts)})

    def rubrics(self, *rubrics: Rubric) -> list[Rubric]:
        """Call it before `case`, so that an answer gets the placeholders of its criteria.

        Those are numbered apart, as in [RUBRIC_PHONE_1], and so are the same for every case.
        """
        texts = [
            [{name: [each.description, each.anchors] for name, each in rubric.dimensions.items()}]
            for rubric in rubrics
        ]
        own = Redaction(self.redactor, Placeholders(texts, "RUBRIC_"), self.known)
        redacted = list(map(own._rubric, rubrics))
        self.placeholders.adopt(own.placeholders)
        return redacted

    def value(self, value: Any) -> Any:
        return self.redactor.fields.mapped(value, self._scalar)

    def text(self, text: str) -> str:
        if not self.redactor.is_on:
            return text
        ours = {at for found in _OURS.finditer(text) for at in range(*found.span())}
        known = (span for span in self.known.find(text) if span[0] not in ours)
        spans = sorted([*self.redactor.find(text), *known], key=lambda s: (s[0], -s[1]))
        parts, reached = [], 0
        for start, end, kind, value in spans:
            if _OURS.fullmatch(text, start, end):
                continue
            # The rest of a span that overlaps the one before goes with it.
            if start >= reached:
                parts += [text[reached:start], self.placeholders.of(kind, value)]
            reached = max(reached, end)
        return "".join([*parts, text[reached:]])

    def _learn(self, value: Any, path: Path) -> Any:
        fields, text = self.redactor.fields, _as_typed(value)
        if kind := fields.kind_at(path, text):
            self.known.add(kind, text)
        for found in labelled(shapes.narrowed(text), fields):
            self.known.add(*found)
        for nested in _objects_in(text):
            self.learn(nested, path or ("text",))
        return value

    def _scalar(self, value: Any, path: Path) -> Any:
        text = _as_typed(value)
        if kind := self.redactor.fields.kind_at(path, text):
            return self.placeholders.of(kind, shapes.same_width(text).strip())
        redacted = self.text(text)
        return value if redacted == text else redacted

    def _rubric(self, rubric: Rubric) -> Rubric:
        dimensions = {
            name: each.model_copy(
                update=self._options({"description": each.description, "anchors": each.anchors})
            )
            for name, each in rubric.dimensions.items()
        }
        prompt = rubric.prompt.model_copy(update=self._options(rubric.prompt.model_dump()))
        changes = {"dimensions": dimensions, "prompt": prompt, "language": rubric.prompt_language}
        return rubric.model_copy(update=changes)

    def _options(self, value: Any) -> Any:
        """Settings, whose keys say nothing of their texts: a criterion may be named `address`."""
        if isinstance(value, Mapping):
            return {key: self._options(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self._options, value))
        return self.learn(value).text(value) if isinstance(value, str) else value


def _as_typed(value: Any) -> str:
    """A spreadsheet makes a number of a phone number."""
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)


def _objects_in(text: str) -> Iterator[Any]:
    """The JSON that a tool's result or a prompt holds."""
    at = broken = 0
    while broken < _MOST_BROKEN_OBJECTS and (start := _JSON_START.search(text, at)):
        try:
            value, at = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError):
            at, broken = start.end(), broken + 1
        else:
            yield value
