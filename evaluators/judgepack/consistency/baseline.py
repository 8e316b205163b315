"""One answer against a baseline, as a pass, a fail or an error that a host can show."""

from collections import Counter

from judgepack.core.case import Case
from judgepack.core.comparison import Comparison
from judgepack.core.result import Mark, Result
from judgepack.judge.judge import Judge

AT_LEAST_A_TIE = 0.5
UNANIMOUS = 1.0

_SCORES = {"a": 1.0, "tie": 0.5, "b": 0.0}
_OUTCOMES = {
    "a": "Better than the baseline",
    "tie": "Level with the baseline",
    "b": "Worse than the baseline",
}
_PREFERRED = {"a": "the answer", "tie": "neither", "b": "the baseline"}


def against_baseline(
    judge: Judge, case: Case, baseline: object, threshold: float = AT_LEAST_A_TIE
) -> Result:
    """Scores 1 for a win, 0.5 for a tie and 0 for a loss."""
    if missing := _without_baseline(case, baseline):
        return missing
    comparison = judge.compare(case, _rival(case, baseline))
    if comparison.winner is None:
        return _error(case, comparison)
    reason = _OUTCOMES[comparison.winner]
    reason += "." if comparison.confident else ", with low confidence: the verdicts differ."
    return _result(case, comparison, "pairwise", _SCORES[comparison.winner], threshold, reason)


def preference_consistency(
    judge: Judge, case: Case, baseline: object, threshold: float = UNANIMOUS
) -> Result:
    """Scores the share of verdicts, over both orders and a rewording, that say the same."""
    if missing := _without_baseline(case, baseline):
        return missing
    wordings = judge.wordings[: max(2, len(judge.config.pairwise.wordings))]
    comparison = judge.compare(case, _rival(case, baseline), wordings=wordings)
    if comparison.winner is None:
        return _error(case, comparison)
    [(_, agreeing)] = Counter(choice.side for choice in comparison.choices).most_common(1)
    total = len(comparison.choices)
    reason = f"{agreeing} of {total} verdicts agree, over both orders and {len(wordings)} wordings."
    return _result(case, comparison, "consistency", agreeing / total, threshold, reason)


def _rival(case: Case, baseline: object) -> Case:
    return case.edited(output=baseline, steps=None)


def _without_baseline(case: Case, baseline: object) -> Result | None:
    if _rival(case, baseline).passages("output"):
        return None
    reason = "The case's 'baseline' is missing or blank, so there is nothing to compare with."
    return Result(case.id, "error", "", reason)


def _error(case: Case, comparison: Comparison) -> Result:
    last = comparison.choices[-1]
    return Result(
        case.id,
        "error",
        last.signature,
        last.reason,
        judgement=last.judgement,
        usage=comparison.usage,
    )


def _result(
    case: Case, comparison: Comparison, name: str, score: float, threshold: float, reason: str
) -> Result:
    verdicts = "".join(
        f"\n- Shown {'second' if choice.swapped else 'first'} (as {'B' if choice.swapped else 'A'})"
        f", asked '{choice.wording}': {_PREFERRED[choice.side or 'tie']} preferred. {choice.reason}"
        for choice in comparison.choices
    )
    first = comparison.choices[0]
    passed = score >= threshold
    return Result(
        case.id,
        "pass" if passed else "fail",
        first.signature,
        f"{reason} {comparison.note}".strip(),
        score,
        score,
        checks={name: Mark(score, verdicts, score, passed)},
        judgement=first.judgement,
        decided_by=comparison.decided_by,
        usage=comparison.usage,
    )
