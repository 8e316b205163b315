"""A cheap judge first, and the strong one wherever calibration says that it is needed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from judgepack.core.case import Case
from judgepack.core.comparison import Comparison
from judgepack.core.config import Config
from judgepack.core.ensembles import CascadeSettings
from judgepack.core.errors import JudgeError
from judgepack.core.result import Mark, Usage
from judgepack.judge.bands import Bands, Work, picked, subject
from judgepack.judge.pairwise import PairwiseJudge
from judgepack.judge.rater import Ask, Preference, Rater, Rating, signer
from judgepack.judge.scoring import decide, margin, mark_dimensions
from judgepack.llm.gateway import Gateway, Trace

EVERYTHING = 1.0
_SPOT_CHECK = "a spot check"


class Attempt(NamedTuple):
    """What one judge made of a case. Its confidence is 0 where it could not decide."""

    outcome: str | None
    confidence: float


class Cascade:
    def __init__(
        self, cheap: Rater, strong: Rater, settings: CascadeSettings, config: Config
    ) -> None:
        self.cheap = cheap
        self.strong = strong
        self.settings = settings
        self.path = config.folder / settings.calibration
        self.signatures = signer(cheap, config.rubric)(""), signer(strong, config.rubric)("")
        self._rubric = config.rubric
        saved = Bands.read(self.path)
        works: tuple[Work, ...] = ("scoring", "comparing")
        self.bands = {work: saved.find(subject(work, *self.signatures)) for work in works}
        self.name = f"{cheap.name}>{strong.name}"
        cuts = "-".join(f"{self._cut(work):.3g}" for work in works)
        methods = [f"cascade-{cuts}-spot-{settings.spot_check:g}", cheap.method, strong.method]
        self.method = ",".join(filter(None, methods))

    def _cut(self, work: Work) -> float:
        band = self.bands[work]
        return EVERYTHING if band is None else band.escalate_up_to

    def why_unused(self, work: Work) -> str | None:
        if self.bands[work] is None:
            return f"the cascade is not calibrated for {work} with this rubric and these judges"
        return "the cheap judge was found unfit" if self._cut(work) == EVERYTHING else None

    def why_escalate(self, work: Work, attempt: Attempt, content: object) -> str | None:
        if attempt.outcome is None:
            return "the cheap judge gave no usable verdict"
        if attempt.confidence <= self._cut(work):
            return "the cheap judge was not sure enough"
        return _SPOT_CHECK if picked(content, self.settings.spot_check) else None

    def assess(self, rating: Rating, checks: Mapping[str, Mark]) -> Attempt:
        marks = {**mark_dimensions(self._rubric, rating.opinions), **checks}
        confidence = margin(self._rubric, marks) * rating.probability
        return Attempt(decide(self._rubric, marks).status, round(confidence, 6))

    def rate(self, case: Case, checks: Mapping[str, Mark], trace: Trace, repeat: int) -> Rating:
        attempt = Attempt(None, 0)
        if not (why := self.why_unused("scoring")):
            try:
                rating = self.cheap.rate(case, checks, trace, repeat)
                attempt = self.assess(rating, checks)
            except JudgeError:
                pass  # The store has the attempt, and the strong judge takes over.
            if not (why := self.why_escalate("scoring", attempt, [case.input, case.output])):
                trace.usage.spared += sum(1 for _ in self.strong.rating_asks(case, repeat))
                return rating._replace(note=f"Decided by {rating.decided_by}.")
        rating = self.strong.rate(case, checks, trace, repeat)
        why = _account(trace.usage, why, attempt.outcome, self.assess(rating, checks).outcome)
        return rating._replace(note=f"Decided by {rating.decided_by}: {why}. {rating.note}".strip())

    def prefer(
        self, first: Case, second: Case, wording: str, trace: Trace, repeat: int
    ) -> Preference:
        """One order alone cannot show whether the cheap judge is sure."""
        return self.strong.prefer(first, second, wording, trace, repeat)

    def rating_asks(self, case: Case, repeat: int = 0) -> Iterator[Ask]:
        """The most that could be asked."""
        if not self.why_unused("scoring"):
            yield from self.cheap.rating_asks(case, repeat)
        yield from self.strong.rating_asks(case, repeat)

    def preference_asks(
        self, first: Case, second: Case, wording: str, repeat: int = 0
    ) -> Iterator[Ask]:
        if not self.why_unused("comparing"):
            yield from self.cheap.preference_asks(first, second, wording, repeat)
        yield from self.strong.preference_asks(first, second, wording, repeat)


def _account(usage: Usage, why: str, cheap: str | None, strong: str | None) -> str:
    usage.escalated += 1
    if why != _SPOT_CHECK:
        return why
    usage.spot_checks += 1
    usage.overruled += cheap != strong
    return f"{why}, which {'confirmed' if cheap == strong else 'overruled'} the cheap judge"


def assess_comparison(comparison: Comparison) -> Attempt:
    sure = min(choice.probability for choice in comparison.choices) if comparison.confident else 0
    return Attempt(comparison.winner, round(sure, 6))


class CascadePairwiseJudge(PairwiseJudge):
    def __init__(self, cascade: Cascade, config: Config, gateway: Gateway) -> None:
        super().__init__(cascade, config, gateway)
        self._cascade = cascade
        self._cheap = PairwiseJudge(cascade.cheap, config, gateway)
        self._strong = PairwiseJudge(cascade.strong, config, gateway)

    def compare(
        self, a: Case, b: Case, wordings: Sequence[str] = (), repeat: int = 0
    ) -> Comparison:
        spent, attempt = Usage(), Attempt(None, 0)
        if not (why := self._cascade.why_unused("comparing")):
            comparison = self._cheap.compare(a, b, wordings, repeat)
            spent, attempt = comparison.usage, assess_comparison(comparison)
            content = sorted([str(a.input), str(b.input), str(a.output), str(b.output)])
            why = self._cascade.why_escalate("comparing", attempt, content)
            if not why or not comparison.choices[0].asked:
                asks = self._strong.comparison_asks(a, b, wordings)
                return _charged(comparison, Usage(spared=sum(1 for _ in asks)), "")
        comparison = self._strong.compare(a, b, wordings, repeat)
        if comparison.winner:
            why = _account(spent, why, attempt.outcome, comparison.winner)
        return _charged(comparison, spent, f": {why}")


def _charged(comparison: Comparison, usage: Usage, why: str) -> Comparison:
    first = comparison.choices[0]
    first.usage.add(usage)
    decided = first.asked and comparison.winner
    return replace(comparison, note=f"Decided by {comparison.decided_by}{why}." if decided else "")
