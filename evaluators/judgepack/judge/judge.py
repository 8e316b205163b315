"""The judge that both hosts, the command line and Python share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.errors import InputError
from judgepack.core.options import call
from judgepack.core.result import Result, Usage
from judgepack.core.rubric import Rubric
from judgepack.core.text import digest
from judgepack.judge.assembly import assemble
from judgepack.judge.prompt import built_in_wordings
from judgepack.judge.rater import Ask
from judgepack.judge.rubric_judge import RubricJudge
from judgepack.llm.gateway import Gateway
from judgepack.llm.models import ChatModel

if TYPE_CHECKING:
    from judgepack.core.comparison import Choice, Comparison
    from judgepack.judge.gates import Gates
    from judgepack.judge.pairwise import PairwiseJudge
    from judgepack.judge.plan import Plan

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Judge:
    """Scores and compares answers. Safe to share between threads.

    A failure of the judge comes back as an error result. Only bad configuration (InputError)
    and an unusable store (StoreError) are raised.
    """

    def __init__(
        self, config: Config, model: ChatModel | None = None, gateway: Gateway | None = None
    ) -> None:
        """`model` takes the place of the configured endpoint. `gateway` is another judge's."""
        self.config = config
        self.rubric = config.rubric
        self.gateway = gateway or Gateway(config)
        self._model = model
        self._rater, self.cascade = assemble(config, self.gateway, model)
        self.scorer = RubricJudge(self._rater, config, self.gateway)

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
        choice = {
            "rubric": rubric,
            "dimensions": dimensions,
            "criteria": criteria,
            "threshold": threshold,
        }
        return cls(Config.load(path).chosen(choice, "Judge.from_config"), model)

    @property
    def name(self) -> str:
        return self._rater.name if self._rater else "checks"

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever a verdict could."""
        config = self.config
        blocks = [config.judge, config.pairwise, config.panel, config.cascade, config.redact]
        settings = [block and block.model_dump() for block in blocks]
        return digest([self.scorer.sign(""), self._model and self._model.address, settings], 16)

    def with_rubric(self, rubric: Rubric) -> "Judge":
        return self.with_config(replace(self.config, rubric=rubric, choice=None))

    def with_config(self, config: Config) -> "Judge":
        """A judge with other settings, which shares this one's store and limits if it can."""
        shares = config.store == self.config.store
        return Judge(config, self._model, self.gateway if shares else None)

    def varied(self, **settings: Any) -> "Judge":
        """The same judge with other `judge` settings, such as per_dimension=True."""
        config = replace(self.config, judge=self.config.judge.model_copy(update=settings))
        if panel := config.panel:
            members = tuple(member.model_copy(update=settings) for member in panel.judges)
            config = replace(config, panel=panel.model_copy(update={"judges": members}))
        return Judge(config, self._model)

    def drift(self, usage: Usage) -> str | None:
        """Why the cascade has lost its trust, if a run's spot checks show that it has."""
        from judgepack.stats.intervals import proportion

        cascade = self.config.cascade
        if not (
            cascade and proportion(usage.overruled, usage.spot_checks).above(cascade.tolerance)
        ):
            return None
        return (
            f"The cascade has drifted: the strong judge overruled {usage.overruled} of "
            f"{usage.spot_checks} spot checks, past the tolerance of {cascade.tolerance:.0%}. "
            f"Run `{call('calibrate_cascade')}` on recent cases."
        )

    def score(self, case: Case, *, repeat: int = 0) -> Result:
        """Each `repeat` is a request of its own, and is stored on its own."""
        return self.scorer.score(case, repeat)

    async def a_score(self, case: Case) -> Result:
        import asyncio

        from judgepack.core.threads import in_background

        return await asyncio.wrap_future(in_background(lambda: self.score(case)))

    def score_many(self, cases: Iterable[Case]) -> Iterator[Result]:
        return self.map(self.score, cases)

    @cached_property
    def pairwise(self) -> "PairwiseJudge":
        from judgepack.judge.pairwise import PairwiseJudge

        if self._rater is None:
            raise InputError("Comparing answers needs a rubric with 'dimensions'. Add one.")
        if self.cascade:
            from judgepack.judge.cascade import CascadePairwiseJudge

            return CascadePairwiseJudge(self.cascade, self.config, self.gateway)
        return PairwiseJudge(self._rater, self.config, self.gateway)

    @cached_property
    def gates(self) -> "Gates":
        from judgepack.judge.gates import Gates

        return Gates(self.config, self.gateway)

    @property
    def wordings(self) -> list[str]:
        """Every way to put a comparison: the configured ones, then the other built-in ones."""
        return list(
            dict.fromkeys([*self.config.pairwise.wordings, *built_in_wordings(self.rubric)])
        )

    def choose(
        self, first: Case, second: Case, *, wording: str | None = None, repeat: int = 0
    ) -> "Choice":
        """One order only. It is fair only if the caller draws that order at random."""
        return self.pairwise.choose(first, second, wording or self.wordings[0], repeat)

    def compare(
        self, a: Case, b: Case, *, wordings: Sequence[str] | None = None, repeat: int = 0
    ) -> "Comparison":
        """Both orders. If they disagree, the result is a tie that is not `confident`."""
        return self.pairwise.compare(a, b, wordings or self.config.pairwise.wordings, repeat)

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Concurrently and in order. After a bad key or a spent quota, nothing more is sent."""
        from judgepack.core.threads import map_in_order

        with self.gateway.batch():
            yield from map_in_order(work, items, self.config.judge.concurrency)

    def plan(self, asks: Iterable[Ask]) -> "Plan":
        """The cost of the asks that `scorer.asks` and `pairwise.asks` give. Nothing is sent."""
        from judgepack.judge.plan import make_plan

        return make_plan(asks, self.gateway)
