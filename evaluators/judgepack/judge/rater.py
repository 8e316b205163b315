"""Get a rubric's scores, or the better of two answers, from a model."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from judgepack.core.case import Case
from judgepack.core.result import Mark
from judgepack.core.rubric import Rubric
from judgepack.core.signature import sign, split_origin, with_origin
from judgepack.core.text import digest
from judgepack.core.verdict import Winner
from judgepack.judge.prompt import PairwisePrompt, RubricPrompt, prompt_version
from judgepack.judge.voting import Opinion, combine, strict_majority
from judgepack.llm.asker import Asker, Question
from judgepack.llm.gateway import Receipt

if TYPE_CHECKING:
    from judgepack.redaction import Redactor

Ask = tuple[Asker, Question]
"""A question and the model it is for, not yet sent. Dry runs and batch files list these."""

_POSITIONS: dict[str, Winner] = {"A": "first", "B": "second", "TIE": "tie"}


class Rating(NamedTuple):
    opinions: dict[str, Opinion]
    sent: str
    """The decoding settings that were sent, and which endpoint and model replied."""
    decided_by: str
    note: str = ""
    probability: float = 1
    """The lowest token probability among the scores, if the endpoint gave logprobs."""


class Preference(NamedTuple):
    winner: Winner
    reason: str
    sent: str
    probability: float = 1


class Rater(Protocol):
    """Whatever gives scores and preferences: one model, a panel or a cascade.

    `rate` and `prefer` send requests, and the `_asks` methods only list them. Each value of
    `repeat` is asked and stored separately.
    """

    name: str
    method: str
    """How it asks, for the signature. Empty for one plain request."""

    def rate(
        self, case: Case, checks: Mapping[str, Mark], receipt: Receipt, repeat: int
    ) -> Rating: ...

    def prefer(
        self, first: Case, second: Case, wording: str, receipt: Receipt, repeat: int
    ) -> Preference: ...

    def rating_asks(self, case: Case, repeat: int = 0) -> Iterator[Ask]: ...

    def preference_asks(
        self, first: Case, second: Case, wording: str, repeat: int = 0
    ) -> Iterator[Ask]: ...


def signer(rater: Rater | None, rubric: Rubric, files: str = "") -> Callable[[str], str]:
    """Gives the signature of a result, from the settings that were sent for it.

    `files` is the hash of the files that the rubric's checks read.
    """
    if rater is None:
        return lambda sent: sign(rubric=rubric.hash, files=files)
    fixed = {"model": rater.name, "rubric": rubric.hash, "prompt": prompt_version(rubric)}
    return lambda sent: sign(**fixed, files=files, method=rater.method, **split_origin(sent))


def join_settings(sent: set[str]) -> str:
    return "+".join(sorted(sent))


def majority_preference(votes: list[Preference]) -> Preference:
    if len(votes) == 1:
        return votes[0]
    sent = join_settings({vote.sent for vote in votes})
    winners = sorted(vote.winner for vote in votes)
    tally = ", ".join(f"{winners.count(each)} {each}" for each in dict.fromkeys(winners))
    if (winner := strict_majority(winners)) is None:
        return Preference("tie", f"No majority ({tally}).", sent, probability=0)
    reason = min(vote.reason for vote in votes if vote.winner == winner)
    return Preference(winner, f"{reason} ({tally})", sent, winners.count(winner) / len(votes))


class ModelRater:
    def __init__(self, asker: Asker, rubric: Rubric, redactor: "Redactor | None") -> None:
        self._asker = asker
        self._rubric = rubric
        self._redactor = redactor
        self.name = asker.model.name
        self._address_hash = digest(asker.model.address, 8)
        settings = asker.settings
        methods = {
            "per-dimension": settings.per_dimension,
            f"{settings.vote}-of-{settings.samples}": settings.samples > 1,
            "redacted": redactor is not None,
        }
        self.method = ",".join(method for method, used in methods.items() if used)

    @cached_property
    def _prompts(self) -> list[RubricPrompt]:
        return self._prompts_for(self._rubric)

    def _prompts_for(self, rubric: Rubric) -> list[RubricPrompt]:
        names = list(rubric.dimensions)
        groups = [[name] for name in names] if self._asker.settings.per_dimension else [names]
        return [RubricPrompt(rubric, group) for group in groups]

    @cached_property
    def _pairwise(self) -> PairwisePrompt:
        return PairwisePrompt(self._rubric)

    def _samples(self, repeat: int) -> range:
        count = self._asker.settings.samples
        return range(repeat * count, (repeat + 1) * count)

    def rating_asks(self, case: Case, repeat: int = 0) -> Iterator[Ask]:
        prompts = self._prompts
        if self._redactor:
            rubric, [case] = self._redactor.request(self._rubric, case)
            prompts = self._prompts_for(rubric)
        for sample in self._samples(repeat):
            for prompt in prompts:
                yield self._asker, prompt.question(case, sample)

    def preference_asks(
        self, first: Case, second: Case, wording: str, repeat: int = 0
    ) -> Iterator[Ask]:
        prompt = self._pairwise
        if self._redactor:
            # Redacted together, or two different phone numbers would get the same placeholder.
            rubric, [first, second] = self._redactor.request(self._rubric, first, second)
            prompt = PairwisePrompt(rubric)
        for sample in self._samples(repeat):
            yield self._asker, prompt.question(first, second, wording, sample)

    def rate(self, case: Case, checks: Mapping[str, Mark], receipt: Receipt, repeat: int) -> Rating:
        ballots: dict[int, dict[str, Opinion]] = {}
        sent, probability = set(), 1.0
        for asker, question in self.rating_asks(case, repeat):
            stored = asker.ask(question, receipt)
            sent.add(with_origin(stored.settings, at=self._address_hash))
            probability = min(probability, stored.value.get("probability", 1))
            ballots.setdefault(question.sample, {}).update(
                (name, Opinion(mark["score"], mark["reason"]))
                for name, mark in stored.value["scores"].items()
            )
        opinions = combine(list(ballots.values()), self._asker.settings.vote)
        return Rating(opinions, join_settings(sent), self.name, probability=probability)

    def prefer(
        self, first: Case, second: Case, wording: str, receipt: Receipt, repeat: int
    ) -> Preference:
        votes = []
        for asker, question in self.preference_asks(first, second, wording, repeat):
            value, settings, _ = asker.ask(question, receipt)
            sent = with_origin(settings, at=self._address_hash)
            winner, probability = _POSITIONS[value["winner"]], value.get("probability", 1)
            votes.append(Preference(winner, value["reason"], sent, probability))
        return majority_preference(votes)
