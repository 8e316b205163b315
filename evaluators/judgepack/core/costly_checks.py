"""The settings of the checks that call out or run code."""

import shlex
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from judgepack.core.check import Check, Comparing, Rule
from judgepack.core.document import problem
from judgepack.core.endpoint import Connection, Url
from judgepack.core.rubric import Names, Sentence


class _Costly(Check):
    @property
    def costly(self) -> bool:
        return True


class Similarity(_Costly, Comparing, Connection):
    """The cosine of two embeddings from an OpenAI-compatible endpoint, or 0 if it is negative."""

    model: Sentence
    base_url: Url = Field(repr=False)
    price: float | None = Field(default=None, ge=0)
    """The cost of a million tokens."""


class Remote(_Costly, Connection):
    """The score that the team's own API gives."""

    default_min = 0.8

    url: Url = Field(repr=False)
    send: dict[str, str] = Field(default={"prompt": "input", "output": "output"}, min_length=1)
    """Each field of the request, and the case's field or column that fills it."""
    body: dict[str, Any] = Field(default_factory=dict)
    """Further fields, the same in every request."""
    score_field: Sentence = "score"
    """Where the reply has the score. Dots go deeper, as in results.0.score."""
    reason_field: Sentence = "reason"
    range: tuple[float, float] = (0, 1)
    """The worst score and the best, which become 0 and 1."""
    version: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """Scores are reused only under a version, since a service can change behind its address."""

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.range[0] == self.range[1]:
            raise problem("Give the worst score and then the best, such as [0, 100].", "range")
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(self.send.values())


class Function(_Costly):
    """What the team's own Python function returns for the case."""

    function: Sentence
    """path/to/file.py:name, or package.module:name."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments, passed after the case."""
    columns: Names = ()
    """Fields that a case must have."""
    timeout: float = Field(default=120, gt=0, le=86_400)

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        source, _, name = self.function.rpartition(":")
        if not (source and name.isidentifier()):
            raise problem("Give the file and the function, such as checks.py:polite.", "function")
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return self.columns

    @property
    def file(self) -> str | None:
        source = self.function.rpartition(":")[0].removeprefix("file://")
        return source if source.endswith(".py") else None


def _command(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


class Code(_Costly, Rule):
    """The share of the case's tests that the answer's Python passes."""

    column: str = "tests"
    sandbox: Annotated[tuple[str, ...], BeforeValidator(_command)] = ()
    """A command that starts a contained Python and passes on its arguments and standard input."""
    unsandboxed: bool = False
    """Run the answer as a child process, with your rights to files and the network."""
    timeout: float = Field(default=10, gt=0, le=3600)
    """Seconds for all the tests of one answer."""
    memory_mb: int = Field(default=1024, ge=64)
    output_kb: int = Field(default=1024, ge=1)
    """The most that a test may print, or write to one file."""

    @model_validator(mode="after")
    def _says_how_to_run(self) -> Self:
        if bool(self.sandbox) == self.unsandboxed:
            raise problem(
                "This check runs code that a model wrote. Give either a 'sandbox' command, such as "
                "'docker run --rm -i --network none python:3.12-slim python', "
                "or 'unsandboxed: true' to run it with your own rights."
            )
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)
