"""Regular expressions that an answer must match, or must not match."""

from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from judgepack.checks.base import RuleWithColumn, Scored, listing, texts_of
from judgepack.core.case import Case
from judgepack.core.document import problem
from judgepack.core.errors import JudgeError
from judgepack.files.values import quoted

if TYPE_CHECKING:
    import regex

PATTERN_SECONDS = 2.0


def _pattern(pattern: str) -> str:
    import regex

    if "\b" in pattern:
        raise problem("Double quotes turn \\b into a backspace. Use single quotes.")
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise problem(f"Not a regular expression: {error}. Escape symbols with \\.") from None
    return pattern


class Regex(RuleWithColumn):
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
