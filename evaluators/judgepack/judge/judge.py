"""The judge that users hold. The package's own code works with the `Engine` inside it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.errors import InputError
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.judge.engine import Engine
from judgepack.llm.models import ChatModel

if TYPE_CHECKING:
    from judgepack.core.comparison import Comparison

CaseLike = Case | Mapping[str, Any]
"""A case, or a row with any column names that files take."""


class Judge:
    """Scores and compares answers. Safe to share between threads.

    A failure of the judge comes back as an error result. Only bad configuration (InputError)
    and an unusable store (StoreError) are raised.
    """

    def __init__(self, config: Config, model: ChatModel | None = None) -> None:
        """`model` takes the place of the configured endpoint."""
        self._engine = Engine(config, model)

    @classmethod
    def from_config(
        cls,
        path: str | Path | None = None,
        *,
        rubric: str | Path | Mapping[str, Any] | Rubric | None = None,
        dimensions: Sequence[str] | None = None,
        criteria: str | Sequence[str] | Mapping[str, str] | None = None,
        threshold: float | None = None,
        model: ChatModel | None = None,
    ) -> "Judge":
        """The judge of judgepack.yaml, or of the JUDGE_* variables alone."""
        parts = {"rubric": rubric, "dimensions": dimensions, "criteria": criteria}
        config = Config.load(path).chosen({**parts, "threshold": threshold}, "Judge.from_config")
        return cls(config, model)

    def score(self, case: CaseLike, *, repeat: int = 0) -> Result:
        """Score one answer. Each value of `repeat` is a request of its own, stored on its own."""
        return self._engine.score(_as_case(case), repeat)

    async def a_score(self, case: CaseLike) -> Result:
        """Score one answer without blocking the event loop."""
        import asyncio

        from judgepack.core.threads import in_background

        return await asyncio.wrap_future(in_background(lambda: self.score(case)))

    def score_many(self, cases: Iterable[CaseLike]) -> Iterator[Result]:
        """Score concurrently. The results come in the order of the cases."""
        return self._engine.map(self.score, _read(cases) if hasattr(cases, "columns") else cases)

    def compare(
        self, a: CaseLike, b: CaseLike, *, wordings: Sequence[str] | None = None, repeat: int = 0
    ) -> "Comparison":
        """Ask which is better, in both orders. If they disagree, the tie is not `confident`."""
        return self._engine.pairwise.compare(_as_case(a), _as_case(b), wordings or (), repeat)


def engine_of(judge: Judge | Engine) -> Engine:
    """For a function that takes a user's `Judge` as well as the package's own `Engine`."""
    return judge._engine if isinstance(judge, Judge) else judge


def _as_case(given: CaseLike) -> Case:
    if isinstance(given, Case):
        return given
    case, *others = _read([given])
    if others:
        raise InputError("This row holds two answers. Give one, or use `judgepack.score`.")
    return case


def _read(rows: object) -> Iterator[Case]:
    from judgepack.files.cases import read_cases
    from judgepack.files.formats.memory import holding
    from judgepack.files.source import Source

    return read_cases(holding(Source(Path("cases")), rows), need_output=False)
