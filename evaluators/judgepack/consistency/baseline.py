"""One answer against a baseline, as a pass, a fail or an error that a host can show."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import starmap

from judgepack.core.case import Case
from judgepack.core.comparison import Comparison, Side
from judgepack.core.errors import JudgeError
from judgepack.core.result import Mark, Result, Status, Usage
from judgepack.core.rubric import Rubric
from judgepack.judge.engine import Engine, all_wordings
from judgepack.llm.gateway import Receipt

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
    judge: Engine, case: Case, baseline: object, threshold: float = AT_LEAST_A_TIE
) -> Result:
    """Scores 1 for a win, 0.5 for a tie and 0 for a loss.

    An answer that is missing or fails a gate check loses. Where the judge's verdict changes with
    the order, the two answers' rubric scores decide.
    """
    if missing := _without_baseline(case, baseline):
        return missing
    rival, receipt, signature = _rival(case, baseline), Receipt(), judge.scorer.sign("")
    try:
        forfeit = _forfeit(judge, case, rival, receipt)
    except JudgeError as error:
        return Result(case.id, "error", signature, str(error), usage=receipt.usage)
    if forfeit:
        winner, why = forfeit
        mark = Mark(_SCORES[winner], why, _SCORES[winner], _SCORES[winner] >= threshold)
        result = _marked(case, "pairwise", mark, signature, f"{_OUTCOMES[winner]}. {why}")
    else:
        result = _by_preference(judge, case, rival, threshold, receipt.usage)
    receipt.usage.add(result.usage)
    return replace(result, usage=receipt.usage)


def preference_consistency(
    judge: Engine, case: Case, baseline: object, threshold: float = UNANIMOUS
) -> Result:
    """Scores the share of verdicts, over both orders and a rewording, that say the same."""
    if missing := _without_baseline(case, baseline):
        return missing
    wordings = all_wordings(judge.config)[: max(2, len(judge.config.pairwise.wordings))]
    comparison = judge.pairwise.compare(case, _rival(case, baseline), wordings=wordings)
    if comparison.winner is None:
        return _error(case, comparison)
    [(_, agreeing)] = Counter(choice.side for choice in comparison.choices).most_common(1)
    total = len(comparison.choices)
    reason = f"{agreeing} of {total} verdicts agree, over both orders and {len(wordings)} wordings."
    return _result(case, comparison, "consistency", agreeing / total, threshold, reason)


def _forfeit(judge: Engine, case: Case, rival: Case, receipt: Receipt) -> tuple[Side, str] | None:
    """The winner and why, if one is missing or fails a gate. If both do, the baseline wins."""
    if forfeit := judge.gates.forfeit(case, receipt):
        return "b", f"The answer {forfeit.reason}"
    # A baseline is only a text, and may lack what a check needs. It is then taken to pass.
    with suppress(JudgeError):
        if forfeit := judge.gates.forfeit(rival, receipt):
            return "a", f"The baseline {forfeit.reason}"
    return None


def _by_preference(
    judge: Engine, case: Case, rival: Case, threshold: float, spent: Usage
) -> Result:
    """The judge's preference, with rubric scores as a tiebreak. Their usage goes to `spent`."""
    comparison = judge.pairwise.compare(case, rival)
    if (winner := comparison.winner) is None:
        return _error(case, comparison)
    doubt = "" if comparison.confident else ", with low confidence: the verdicts differ"
    settled = ""
    if comparison.flipped:
        scored = {}
        for name, each in (("answer", case), ("baseline", rival)):
            scored[name] = result = judge.score(each)
            spent.add(result.usage)
            if result.error is not None:
                reason = f"The verdicts differ, and the {name} has no score to settle them."
                reason += f" {result.error}"
                return replace(result, id=case.id, reason=reason, usage=comparison.usage)
        ours, theirs = (_merit(judge.rubric, result) for result in scored.values())
        winner = "a" if ours > theirs else "b" if ours < theirs else "tie"
        settled = f" Settled by the rubric: {'; '.join(starmap(_scored, scored.items()))}."
    reason = f"{_OUTCOMES[winner]}{doubt}.{settled}"
    return _result(case, comparison, "pairwise", _SCORES[winner], threshold, reason)


def _merit(rubric: Rubric, result: Result) -> tuple[float, float, float]:
    """A sort key. Failing a gate scores 0, so ties go by critical failures, then by the mean."""
    critical = [
        mark.normalised
        for name, mark in result.dimensions.items()
        if rubric.dimensions[name].critical and not mark.passed
    ]
    return result.score or 0, min(critical, default=1), result.mean or 0


def _scored(name: str, result: Result) -> str:
    gates = ", ".join(part for part, mark in result.marks.items() if mark.failed_gate)
    failing = f" and fails {gates}" if gates else ""
    trail = f" (judgepack show {result.judgement})" if result.judgement else ""
    return f"the {name} has a mean of {result.mean or 0:.3g}{failing}{trail}"


def _rival(case: Case, baseline: object) -> Case:
    return case.edited(id=None, output=baseline, steps=None)


def _without_baseline(case: Case, baseline: object) -> Result | None:
    if _rival(case, baseline).passages("output"):
        return None
    reason = "The case's 'baseline' is missing or blank, so there is nothing to compare with."
    return Result(case.id, "error", "", reason)


def _error(case: Case, comparison: Comparison) -> Result:
    last = comparison.choices[-1]
    error = Result(case.id, "error", last.signature, last.reason, judgement=last.judgement)
    return replace(error, usage=comparison.usage)


def _result(
    case: Case, comparison: Comparison, name: str, score: float, threshold: float, reason: str
) -> Result:
    verdicts = "".join(
        f"\n- Shown {'second' if choice.swapped else 'first'} (as {'B' if choice.swapped else 'A'})"
        f", asked '{choice.wording}': {_PREFERRED[choice.side or 'tie']} preferred. {choice.reason}"
        for choice in comparison.choices
    )
    first = comparison.choices[0]
    mark = Mark(score, verdicts, score, score >= threshold)
    return replace(
        _marked(case, name, mark, first.signature, f"{reason} {comparison.note}"),
        judgement=first.judgement,
        decided_by=comparison.decided_by,
        usage=comparison.usage,
    )


def _marked(case: Case, name: str, mark: Mark, signature: str, reason: str) -> Result:
    status: Status = "pass" if mark.passed else "fail"
    score = mark.score
    return Result(case.id, status, signature, reason.strip(), score, score, checks={name: mark})
