"""Latency, cost and length."""

from judgepack.core.case import Case
from judgepack.core.check_kinds import Cost, Latency, Length
from judgepack.core.errors import JudgeError
from judgepack.files.values import quoted, to_number

_SOURCES = {
    "latency_ms": "promptfoo passes it on only where the provider's response has latencyMs; "
    "in DeepEval, set completion_time",
    "cost": "promptfoo has it only for models whose price it knows; in DeepEval, set token_cost",
}


def latency(check: Latency, case: Case) -> tuple[float, str]:
    taken = _recorded(case, "latency_ms")
    return _within(taken, None, check.max_ms, f"Took {taken:,.0f} ms")


def cost(check: Cost, case: Case) -> tuple[float, str]:
    paid = _recorded(case, "cost")
    return _within(paid, None, check.max_cost, f"Cost {paid:.4g}")


def length(check: Length, case: Case) -> tuple[float, str]:
    import regex

    from judgepack.checks.words import words

    text = (case.output or "").strip()
    # To a reader, "don't", "e-mail" and "1,000.50" are one word each.
    joined = regex.sub(r"(?<=\w)['’-](?=\w)|(?<=\d)[.,](?=\d)", "", text)
    count = len(words(joined) if check.unit == "words" else regex.findall(r"\X", text))
    return _within(count, check.at_least, check.at_most, f"Has {count:,} {check.unit}")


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


def _within(amount: float, low: float | None, high: float | None, said: str) -> tuple[float, str]:
    if high and amount > high:
        return high / amount, f"{said}, over the limit of {high:,.10g}."
    if low and amount < low:
        return amount / low, f"{said}, short of {low:,.10g}."
    return 1, f"{said}, within the limit."
