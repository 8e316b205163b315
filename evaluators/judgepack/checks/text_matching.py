"""Keywords, regular expressions and exact match."""

import re
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from judgepack.checks.base import (
    Comparing,
    Rule,
    Scored,
    Texts,
    json_value,
    listing,
    one_or_more,
    texts_of,
)
from judgepack.checks.words import WORD_CHARACTER, comparable, normalise
from judgepack.core.case import Case
from judgepack.core.document import problem
from judgepack.core.errors import JudgeError
from judgepack.core.text import from_json
from judgepack.files.values import quoted, to_name

if TYPE_CHECKING:
    import regex

PATTERN_SECONDS = 2.0

_SEPARATOR = r"[\n;；，、|]|(?<!\d),|,(?!\d{3}(?!\d))"
# Matches inside a word or a number, so that 30 is not found in 300, 30.5 or 30,000.
_INSIDE = (
    rf"(?V1)(?<={WORD_CHARACTER}){WORD_CHARACTER}"
    r"|(?<=\d)(?:\.\d|,\d{3}(?!\d))|(?<=\d\.)\d|(?<=\d,)\d{3}(?!\d)"
)


def _not_run_together(words: Any) -> Any:
    """YAML reads "[退款，投诉]" as one phrase, which no answer would ever contain."""
    marks = "，、；" if isinstance(words, list | tuple) else "，、；,;"
    for word in map(str, one_or_more(words)):
        if any(mark in word for mark in marks):
            raise problem(
                f"'{word}' would count as one phrase. Write a list with English commas, as in "
                "[退款, 投诉]. For a phrase that has such a mark in it, use a 'regex' check."
            )
    return words


class _RuleWithColumn(Rule):
    """Looks for the texts in its own `setting`, in a column of the case, or in both."""

    column: str | None = None
    """The column in which each case brings its own."""
    setting: ClassVar[str]

    @model_validator(mode="after")
    def _has_something_to_find(self) -> Self:
        if not (self.column or getattr(self, self.setting)):
            raise problem(f"Give '{self.setting}', or the 'column' in which each case has its own.")
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,) if self.column else ()


class Keywords(_RuleWithColumn):
    """The share of the required words that the answer has, or 0 if it has a forbidden one."""

    setting = "words"
    words: Annotated[Texts, BeforeValidator(_not_run_together)] = ()
    """Words or phrases. Those of a `column` are added to them."""
    ignore_case: bool = True
    whole_words: bool = True
    """'cat' is not found in 'category'. Scripts without spaces match anywhere."""

    def score(self, case: Case) -> Scored:
        found = self._find(case)
        if self.type == "forbidden_keywords":
            if forbidden := [word for word, present in found.items() if present]:
                return 0, f"Has the forbidden {listing(forbidden)}."
            return 1, "Has no forbidden keyword."
        if missing := [word for word, present in found.items() if not present]:
            return 1 - len(missing) / len(found), f"Missing {listing(missing)}."
        return 1, f"Has {listing(found)}." if found else "This case requires no keyword."

    def _find(self, case: Case) -> dict[str, bool]:
        listed = from_json(json_value(case, self.column)) if self.column else []
        if isinstance(listed, str):
            listed = re.split(_SEPARATOR, listed)
        own = map(to_name, listed if isinstance(listed, list | tuple) else [listed])
        text = normalise(case.output or "", ignore_case=self.ignore_case)
        return {
            word: _contains(text, normalise(word, ignore_case=self.ignore_case), self.whole_words)
            for word in (*self.words, *filter(None, own))
        }


def _contains(text: str, word: str, whole: bool) -> bool:
    import regex

    inside, start = regex.compile(_INSIDE).match, -1
    while (start := text.find(word, start + 1)) >= 0:
        if not (whole and any(inside(text, end) for end in (start, start + len(word)))):
            return True
    return False


def _pattern(pattern: str) -> str:
    import regex

    if "\b" in pattern:
        raise problem("Double quotes turn \\b into a backspace. Use single quotes.")
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise problem(f"Not a regular expression: {error}. Escape symbols with \\.") from None
    return pattern


class Regex(_RuleWithColumn):
    """1 if every pattern is found in the answer."""

    setting = "pattern"
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    forbidden: bool = False
    """Give 1 if none is found instead."""

    def score(self, case: Case) -> Scored:
        own = texts_of(case, self.column) if self.column else []
        matches = []
        for pattern in filter(None, [self.pattern, *own]):
            match = search(pattern, case.output or "")
            if match and self.forbidden:
                return 0, f"Has {quoted(match[0])}, which is forbidden."
            if not (match or self.forbidden):
                return 0, f"Nothing matches {quoted(pattern)}."
            matches += [match[0]] if match else []
        return 1, f"Has {listing(matches)}." if matches else "Has nothing that is forbidden."


def search(pattern: str, text: str) -> "regex.Match[str] | None":
    """Search for a user's pattern, with a time limit."""
    import regex

    try:
        return regex.search(pattern, text, timeout=PATTERN_SECONDS)
    except regex.error as error:
        raise JudgeError(f"{quoted(pattern)} is not a regular expression: {error}.") from None
    except TimeoutError:
        raise JudgeError(
            f"The pattern {quoted(pattern)} ran for over {PATTERN_SECONDS:g} s. "
            "Rewrite it without a repeat inside a repeat."
        ) from None


class ExactMatch(Comparing):
    """1 if the answer is an expected text, apart from white space at its ends."""

    value: Texts = ()
    """Accepted answers for every case, in place of the `column`."""
    loose: bool = False
    """Also overlook case, character width, spacing and a final full stop."""

    @property
    def needs(self) -> tuple[str, ...]:
        return () if self.value else super().needs

    def score(self, case: Case) -> Scored:
        expected = self.value or texts_of(case, self.column)
        answer = comparable(case.output or "", loose=self.loose)
        for text in expected:
            if answer == comparable(text, loose=self.loose):
                return 1, f"Is {quoted(text)}."
        return 0, f"Expected {'one of ' * (len(expected) > 1)}{listing(expected)}."
