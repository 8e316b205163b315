"""What the kinds of check are built from.

A kind of check is one class, which holds its settings and its logic, and one line in
`judgepack.core.check.KINDS`. Its docstrings are what editors show for judgepack.yaml. Its module
is imported whenever a config names it, so it imports slow libraries only where it uses them.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BeforeValidator

from judgepack.core.case import Case
from judgepack.core.check import Check
from judgepack.core.config import Config
from judgepack.core.document import Sentence, problem
from judgepack.core.errors import JudgeError
from judgepack.core.message import Message
from judgepack.core.text import as_text
from judgepack.files.values import from_cell, is_blank, quoted
from judgepack.llm.gateway import Gateway, Receipt

Scored = tuple[float, str]
"""A score from 0 to 1, and the reason for it."""
Scorer = Callable[[Case, Receipt], Scored]

_SHOWN = 8


class RunnableCheck(Check):
    """A kind defines `score`, or `prepare` if it has a file to read or a service to call."""

    def score(self, case: Case) -> Scored:
        """Raises JudgeError if the case cannot be scored."""
        raise NotImplementedError

    def prepare(self, config: Config, gateway: Gateway) -> Scorer:
        """Called once, before any case. Raises InputError if a file or command is missing."""
        return lambda case, receipt: self.score(case)


class Rule(RunnableCheck):
    """Something that an answer must do. It is a gate unless it is given a `weight`."""

    default_min = 1.0


class Comparing(RunnableCheck):
    """A check that compares the answer with what the case expects."""

    column: str = "reference"
    """The field or column that holds what is expected. Of several texts, the closest counts."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)


def _as_text(value: Any) -> Any:
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value)
    # YAML has already turned 1.10 into 1.1, and no into false.
    raise problem("Put quotes around this, so that it is read as text.")


def one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Texts = Annotated[
    tuple[Annotated[Sentence, BeforeValidator(_as_text)], ...], BeforeValidator(one_or_more)
]


def json_value(case: Case, column: str) -> Any:
    """`Case.value`, with tuples as lists and messages as dicts."""
    value = case.value(column)
    if not isinstance(value, tuple):
        return value
    return [asdict(each) if isinstance(each, Message) else each for each in value]


def texts_of(case: Case, column: str) -> list[str]:
    """The texts of a column: one, a list, or a list written out in a spreadsheet cell."""
    value = json_value(case, column)
    if isinstance(spelt := from_cell(value), list) and all(isinstance(t, str) for t in spelt):
        value = spelt
    values = value if isinstance(value, list | tuple) else [value]
    if not (texts := [as_text(each) for each in values if not is_blank(each)]):
        raise JudgeError(f"The case's '{column}' is an empty list.")
    return texts


def listing(values: Iterable[Any]) -> str:
    """The first few values in quotes, for use in a reason."""
    names = list(dict.fromkeys(values))
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(map(quoted, names[:_SHOWN])) + more
