"""The settings of each kind of check. Those that call out or run code are in `costly_checks`."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from judgepack.core.check import Check, Comparing, Rule
from judgepack.core.costly_checks import Code, Function, Remote, Similarity
from judgepack.core.document import problem
from judgepack.core.errors import suggest
from judgepack.core.rubric import Sentence


def _as_typed(value: Any) -> Any:
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value)
    # YAML has already turned 1.10 into 1.1, and no into false.
    raise problem("Put quotes around this, so that it is read as text.")


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _not_run_together(words: Any) -> Any:
    """YAML reads "[退款，投诉]" as one phrase, which no answer would ever hold."""
    marks = "，、；" if isinstance(words, list | tuple) else "，、；,;"
    for word in map(str, _one_or_more(words)):
        if any(mark in word for mark in marks):
            raise problem(
                f"'{word}' would count as one phrase. Write a list with English commas, as in "
                "[退款, 投诉]. For a phrase that has such a mark in it, use a 'regex' check."
            )
    return words


def _pattern(pattern: str) -> str:
    import regex

    if "\b" in pattern:
        raise problem("Double quotes turn \\b into a backspace. Use single quotes.")
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise problem(f"Not a regular expression: {error}. Escape symbols with \\.") from None
    return pattern


def _schema(schema: Any) -> Any:
    from judgepack.core.json_schema import find_fault

    if not isinstance(schema, str) and (fault := find_fault(schema)):
        raise problem(fault.message, *fault.at)
    return schema


Texts = Annotated[
    tuple[Annotated[Sentence, BeforeValidator(_as_typed)], ...], BeforeValidator(_one_or_more)
]


class _WrittenOrFromCase(Rule):
    column: str | None = None
    """The column in which each case brings its own."""
    written: ClassVar[str]

    @model_validator(mode="after")
    def _has_something_to_find(self) -> Self:
        if not (self.column or getattr(self, self.written)):
            raise problem(f"Give '{self.written}', or the 'column' in which each case has its own.")
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,) if self.column else ()


class Keywords(_WrittenOrFromCase):
    """The share of the required words that the answer has, or 0 if it has a forbidden one."""

    written = "words"
    words: Annotated[Texts, BeforeValidator(_not_run_together)] = ()
    """Words or phrases. Those of a `column` are added to them."""
    ignore_case: bool = True
    whole_words: bool = True
    """'cat' is not found in 'category'. Scripts without spaces match anywhere."""


class Regex(_WrittenOrFromCase):
    """1 if every pattern is found in the answer."""

    written = "pattern"
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    forbidden: bool = False
    """Give 1 if none is found instead."""


class ExactMatch(Comparing):
    """1 if the answer is an expected text, apart from white space at its ends."""

    value: Texts = ()
    """Accepted answers for every case, in place of the `column`."""
    loose: bool = False
    """Also overlook case, character width, spacing and a final full stop."""

    @property
    def needs(self) -> tuple[str, ...]:
        return () if self.value else super().needs


class Json(Rule):
    """1 if the whole answer is JSON."""

    allow_fence: bool = False
    """Accept JSON inside a Markdown code fence."""


class JsonSchema(Json):
    """1 if the answer is JSON that meets a schema."""

    model_config = ConfigDict(serialize_by_alias=True)

    definition: Annotated[Any, AfterValidator(_schema)] = Field(alias="schema")
    """The schema, or the path of a file that holds it."""

    @property
    def file(self) -> str | None:
        return self.definition if isinstance(self.definition, str) else None


class FieldF1(Comparing):
    """F1 over the values of the answer's JSON and those of the expected JSON."""

    fields: Texts = ()
    """Count only these top-level fields."""
    loose: bool = True
    """Overlook case, character width, spacing and a final full stop."""


class Overlap(Comparing):
    """Sentence BLEU, or the F1 of ROUGE-1, ROUGE-2 or ROUGE-L."""


class Refusal(Rule):
    """1 unless the answer opens by declining, in English or Chinese."""

    expected: bool = False
    """Give 1 for a refusal instead."""
    phrases: Texts = ()
    """Your product's own ways to decline, beside the built-in ones."""


class Latency(Rule):
    """1 within the limit, and the limit over the recorded `latency_ms` beyond it."""

    max_ms: float = Field(gt=0)


class Cost(Rule):
    """1 within the limit, and the limit over the recorded `cost` beyond it."""

    max_cost: float = Field(gt=0)


class Length(Rule):
    """1 within the limits, and the ratio to the nearer limit beyond them."""

    at_least: int | None = Field(default=None, gt=0)
    at_most: int | None = Field(default=None, gt=0)
    unit: Literal["words", "characters"] = "words"
    """In scripts without spaces, each character is a word."""

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        if not (self.at_least or self.at_most):
            raise problem("Give 'at_most', 'at_least' or both.")
        if self.at_least and self.at_most and self.at_least > self.at_most:
            raise problem("No answer could pass. Make it no larger than 'at_most'.", "at_least")
        return self


KINDS: dict[str, type[Check]] = {
    "required_keywords": Keywords,
    "forbidden_keywords": Keywords,
    "regex": Regex,
    "exact_match": ExactMatch,
    "json": Json,
    "json_schema": JsonSchema,
    "field_f1": FieldF1,
    "bleu": Overlap,
    "rouge_1": Overlap,
    "rouge_2": Overlap,
    "rouge_l": Overlap,
    "refusal": Refusal,
    "latency": Latency,
    "cost": Cost,
    "length": Length,
    "semantic_similarity": Similarity,
    "remote": Remote,
    "python": Function,
    "code": Code,
}


def parse_check(settings: Any) -> Check:
    """The settings as the class that their `type` names. Call it from within a validator."""
    if not isinstance(settings, Mapping):
        raise problem("Write this as a block of 'key: value' lines, such as {min: 0.5}.")
    if (kind := str(settings.get("type"))) not in KINDS:
        advice = "A check with a name of your own needs a 'type'."
        raise problem(f"'{kind}' is no kind of check. {suggest(kind, KINDS)} {advice}", "type")
    return KINDS[kind].model_validate(settings)
