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
from judgepack.judge.bands import Bands, Work, band_key, is_drawn
from judgepack.judge.pairwise import PairwiseJudge
from judgepack.judge.rater import Ask, Preference, Rater, Rating, signer
from judgepack.judge.scoring import decide, margin, mark_dimensions
from judgepack.llm.gateway import Gateway, Receipt

EVERYTHING = 1.0
_SPOT_CHECK = "a spot check"


class Decision(NamedTuple):
    """One judge's pass, fail or winner. Its confidence is 0 where it could not decide."""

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
        self.bands = {work: saved.find(band_key(work, *self.signatures)) for work in works}
        self.name = f"{cheap.name}>{strong.name}"
        thresholds = "-".join(f"{self._threshold(work):.3g}" for work in works)
        own = f"cascade-{thresholds}-spot-{settings.spot_check:g}"
        self.method = ",".join(filter(None, [own, cheap.method, strong.method]))

    def _threshold(self, work: Work) -> float:
        band = self.bands[work]
        return EVERYTHING if band is None else band.escalate_up_to

    def why_unused(self, work: Work) -> str | None:
        if self.bands[work] is None:
            return f"the cascade is not calibrated for {work} with this rubric and these judges"
        return "the cheap judge was found unfit" if self._threshold(work) == EVERYTHING else None

    def why_escalate(self, work: Work, decision: Decision, content: object) -> str | None:
        if decision.outcome is None:
            return "the cheap judge gave no usable verdict"
        if decision.confidence <= self._threshold(work):
            return "the cheap judge was not sure enough"
        return _SPOT_CHECK if is_drawn(content, self.settings.spot_check) else None

    def assess(self, rating: Rating, checks: Mapping[str, Mark]) -> Decision:
        marks = {**mark_dimensions(self._rubric, rating.opinions), **checks}
        confidence = margin(self._rubric, marks) * rating.probability
        return Decision(decide(self._rubric, marks).status, round(confidence, 6))

    def rate(self, case: Case, checks: Mapping[str, Mark], receipt: Receipt, repeat: int) -> Rating:
        decision = Decision(None, 0)
        if not (why := self.why_unused("scoring")):
            try:
                rating = self.cheap.rate(case, checks, receipt, repeat)
                decision = self.assess(rating, checks)
            except JudgeError:
                pass  # The store has the attempt, and the strong judge takes over.
            if not (why := self.why_escalate("scoring", decision, [case.input, case.output])):
                receipt.usage.spared += sum(1 for _ in self.strong.rating_asks(case, repeat))
                return rating._replace(note=f"Decided by {rating.decided_by}.")
        rating = self.strong.rate(case, checks, receipt, repeat)
        final = self.assess(rating, checks)
        why = _count_escalation(receipt.usage, why, decision.outcome, final.outcome)
        return rating._replace(note=f"Decided by {rating.decided_by}: {why}. {rating.note}".strip())

    def prefer(
        self, first: Case, second: Case, wording: str, receipt: Receipt, repeat: int
    ) -> Preference:
        """Always the strong judge, since the cheap one's confidence takes both orders to tell."""
        return self.strong.prefer(first, second, wording, receipt, repeat)

    def rating_asks(self, case: Case, repeat: int = 0) -> Iterator[Ask]:
        """The worst case, in which both judges are asked."""
        if not self.why_unused("scoring"):
            yield from self.cheap.rating_asks(case, repeat)
        yield from self.strong.rating_asks(case, repeat)

    def preference_asks(
        self, first: Case, second: Case, wording: str, repeat: int = 0
    ) -> Iterator[Ask]:
        if not self.why_unused("comparing"):
            yield from self.cheap.preference_asks(first, second, wording, repeat)
        yield from self.strong.preference_asks(first, second, wording, repeat)


def _count_escalation(usage: Usage, why: str, cheap: str | None, strong: str | None) -> str:
    usage.escalated += 1
    if why != _SPOT_CHECK:
        return why
    usage.spot_checks += 1
    usage.overruled += cheap != strong
    return f"{why}, which {'confirmed' if cheap == strong else 'overruled'} the cheap judge"


def assess_comparison(comparison: Comparison) -> Decision:
    sure = min(choice.probability for choice in comparison.choices) if comparison.confident else 0
    return Decision(comparison.winner, round(sure, 6))


class CascadePairwiseJudge(PairwiseJudge):
    def __init__(self, cascade: Cascade, config: Config, gateway: Gateway) -> None:
        super().__init__(cascade, config, gateway)
        self._cascade = cascade
        self._cheap = PairwiseJudge(cascade.cheap, config, gateway)
        self._strong = PairwiseJudge(cascade.strong, config, gateway)

    def compare(
        self, a: Case, b: Case, wordings: Sequence[str] = (), repeat: int = 0
    ) -> Comparison:
        spent, decision = Usage(), Decision(None, 0)
        if not (why := self._cascade.why_unused("comparing")):
            comparison = self._cheap.compare(a, b, wordings, repeat)
            spent, decision = comparison.usage, assess_comparison(comparison)
            content = sorted([str(a.input), str(b.input), str(a.output), str(b.output)])
            why = self._cascade.why_escalate("comparing", decision, content)
            if not why or not comparison.choices[0].asked:
                asks = self._strong.comparison_asks(a, b, wordings)
                return _with_usage_and_note(comparison, Usage(spared=sum(1 for _ in asks)), "")
        comparison = self._strong.compare(a, b, wordings, repeat)
        if comparison.winner:
            why = _count_escalation(spent, why, decision.outcome, comparison.winner)
        return _with_usage_and_note(comparison, spent, f": {why}")


def _with_usage_and_note(comparison: Comparison, usage: Usage, why: str) -> Comparison:
    first = comparison.choices[0]
    first.usage.add(usage)
    decided = first.asked and comparison.winner
    return replace(comparison, note=f"Decided by {comparison.decided_by}{why}." if decided else "")
