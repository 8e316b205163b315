"""The working parts of a judge, which both hosts, the commands and `Judge` share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.endpoint import JudgeSettings
from judgepack.core.errors import InputError
from judgepack.core.options import call
from judgepack.core.result import Result, Usage
from judgepack.core.rubric import Rubric
from judgepack.core.text import digest
from judgepack.judge.prompt import built_in_wordings
from judgepack.judge.rater import Ask, ModelRater, Rater
from judgepack.judge.rubric_judge import RubricJudge
from judgepack.llm.asker import Asker
from judgepack.llm.gateway import Gateway
from judgepack.llm.models import ChatEndpoint, ChatModel

if TYPE_CHECKING:
    from judgepack.judge.cascade import Cascade
    from judgepack.judge.gates import Gates
    from judgepack.judge.pairwise import PairwiseJudge
    from judgepack.judge.plan import Plan

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Engine:
    """A config's raters, checks and gateway, wired together. Safe to share between threads."""

    def __init__(
        self, config: Config, model: ChatModel | None = None, gateway: Gateway | None = None
    ) -> None:
        """`model` takes the place of the configured endpoint. `gateway` is another judge's."""
        self.config = config
        self.rubric = config.rubric
        self.gateway = gateway or Gateway(config)
        self._model = model
        self._rater, self.cascade = _build_rater(config, self.gateway, model)
        self.scorer = RubricJudge(self._rater, config, self.gateway)

    @property
    def name(self) -> str:
        return self._rater.name if self._rater else "checks"

    @cached_property
    def fingerprint(self) -> str:
        """A hash of every setting that can change a result."""
        config = self.config
        blocks = [config.judge, config.pairwise, config.panel, config.cascade, config.redact]
        settings = [block and block.model_dump() for block in blocks]
        return digest([self.scorer.sign(""), self._model and self._model.address, settings], 16)

    def with_rubric(self, rubric: Rubric) -> "Engine":
        return self.with_config(replace(self.config, rubric=rubric, choice=None))

    def with_config(self, config: Config) -> "Engine":
        """A judge with other settings, which shares this one's store and limits if it can."""
        shares = config.store == self.config.store
        return Engine(config, self._model, self.gateway if shares else None)

    def varied(self, **settings: Any) -> "Engine":
        """The same judge with other `judge` settings, such as per_dimension=True."""
        config = replace(self.config, judge=self.config.judge.model_copy(update=settings))
        if panel := config.panel:
            members = tuple(member.model_copy(update=settings) for member in panel.judges)
            config = replace(config, panel=panel.model_copy(update={"judges": members}))
        return Engine(config, self._model)

    def drift(self, usage: Usage) -> str | None:
        """A warning, if a run's spot checks overruled the cascade's cheap judge too often."""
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

    def score(self, case: Case, repeat: int = 0) -> Result:
        return self.scorer.score(case, repeat)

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

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Like `map`, but concurrent. After a bad key or a spent quota, nothing more is sent."""
        from judgepack.core.threads import map_in_order

        with self.gateway.batch():
            yield from map_in_order(work, items, self.config.judge.concurrency)

    def plan(self, asks: Iterable[Ask]) -> "Plan":
        """The cost of the asks that `scorer.asks` and `pairwise.asks` give. Nothing is sent."""
        from judgepack.judge.plan import make_plan

        return make_plan(asks, self.gateway)


def _build_rater(
    config: Config, gateway: Gateway, model: ChatModel | None
) -> tuple[Rater | None, "Cascade | None"]:
    """The rater, which is None for a rubric of checks alone, and the cascade if it is one."""
    redactor = None
    if config.redact:
        from judgepack.redaction import Redactor

        redactor = Redactor(config.redact)

    def rater(settings: JudgeSettings, shares_key: bool, own: ChatModel | None = None) -> Rater:
        chosen = own or ChatEndpoint(settings, shares_key=shares_key)
        return ModelRater(Asker(chosen, settings, gateway), config.rubric, redactor)

    if not config.rubric.dimensions:
        return None, None
    strong: Rater
    if config.panel and model is None:
        from judgepack.judge.panel import Panel

        members = [rater(*member.inheriting(config.judge)) for member in config.panel.judges]
        strong = Panel(members, config.panel)
    else:
        strong = rater(config.judge, True, model)
    if config.cascade is None:
        return strong, None

    from judgepack.judge.cascade import Cascade

    settings, shares_key = config.cascade.cheap.inheriting(config.judge)
    asking = settings.model_copy(update={"body": {"logprobs": True} | settings.body})
    cascade = Cascade(rater(asking, shares_key), strong, config.cascade, config)
    return cascade, cascade


def all_wordings(config: Config) -> list[str]:
    """Every wording of a comparison: the configured ones, then the other built-in ones."""
    return list(dict.fromkeys([*config.pairwise.wordings, *built_in_wordings(config.rubric)]))
