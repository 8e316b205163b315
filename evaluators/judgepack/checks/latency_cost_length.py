"""Limits on the latency, the cost and the length of an answer."""

from typing import Literal, Self

from pydantic import Field, model_validator

from judgepack.checks.base import Rule, Scored
from judgepack.checks.words import words
from judgepack.core.case import Case
from judgepack.core.document import problem
from judgepack.core.errors import JudgeError
from judgepack.files.values import quoted, to_number

_SOURCES = {
    "latency_ms": "promptfoo passes it on only where the provider's response has latencyMs; "
    "in DeepEval, set completion_time",
    "cost": "promptfoo has it only for models whose price it knows; in DeepEval, set token_cost",
}


class Latency(Rule):
    """1 within the limit, and the limit over the recorded `latency_ms` beyond it."""

    reads_metadata = True
    max_ms: float = Field(gt=0)

    def score(self, case: Case) -> Scored:
        taken = _recorded(case, "latency_ms")
        return _within(taken, None, self.max_ms, f"Took {taken:,.0f} ms")


class Cost(Rule):
    """1 within the limit, and the limit over the recorded `cost` beyond it."""

    reads_metadata = True
    max_cost: float = Field(gt=0)

    def score(self, case: Case) -> Scored:
        paid = _recorded(case, "cost")
        return _within(paid, None, self.max_cost, f"Cost {paid:.4g}")


def _recorded(case: Case, column: str) -> float:
    try:
        number = to_number(case.metadata.get(column))
    except ValueError as error:
        raise JudgeError(f"In the case's '{column}', {error}") from None
    if number is None:
        raise JudgeError(f"No '{column}' was recorded for the case: {_SOURCES[column]}.")
    if number < 0:
        raise JudgeError(f"The case's '{column}' is {quoted(number)}, and cannot be negative.")
    return number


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

    def score(self, case: Case) -> Scored:
        import regex

        text = (case.output or "").strip()
        # To a reader, "don't", "e-mail" and "1,000.50" are one word each.
        joined = regex.sub(r"(?<=\w)['’-](?=\w)|(?<=\d)[.,](?=\d)", "", text)
        count = len(words(joined) if self.unit == "words" else regex.findall(r"\X", text))
        return _within(count, self.at_least, self.at_most, f"Has {count:,} {self.unit}")


def _within(amount: float, low: float | None, high: float | None, said: str) -> Scored:
    if high and amount > high:
        return high / amount, f"{said}, over the limit of {high:,.10g}."
    if low and amount < low:
        return amount / low, f"{said}, short of {low:,.10g}."
    return 1, f"{said}, within the limit."
