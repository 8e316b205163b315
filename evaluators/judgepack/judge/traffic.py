"""What the results of a sampled set say about the traffic that it was drawn from."""

from collections import Counter
from statistics import fmean

from judgepack.core.case import SHOWN, Case, field_of
from judgepack.core.estimate import Estimate
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.files.shapes.weights import Sampled
from judgepack.stats.stratified import Draw, stratified_mean


class Traffic:
    def __init__(self, rubric: Rubric) -> None:
        self._results: Counter[tuple[float | None, bool, Sampled | None]] = Counter()
        self._duplicates_agree = not _reads_metadata(rubric)

    def add(self, case: Case, result: Result, sampled: Sampled | None) -> None:
        """A request that got no answer did not pass, although there is nothing to judge."""
        score = 0 if result.score is None and case.output is None else result.score
        self._results[score, result.passed, sampled] += 1

    def estimates(self) -> dict[str, Estimate]:
        """Empty unless a case has a weight. One without gets the mean weight."""
        if not (given := [sampled for *_, sampled in self._results.elements() if sampled]):
            return {}
        as_logged = all(each.logged.unchanged for each in given if each.logged)

        def draw(sampled: Sampled) -> Draw:
            if not (as_logged and sampled.logged):
                return Draw(0, sampled.weight, sampled.stratum)
            weight, count, _ = sampled.logged
            return Draw(0, weight, sampled.stratum, count if self._duplicates_agree else 0)

        usual = Draw(0, fmean(draw(each).weight for each in given))
        scores, passes, errors = [], [], []
        for score, passed, sampled in self._results.elements():
            drawn = draw(sampled) if sampled else usual
            errors.append(drawn._replace(value=score is None))
            if score is not None:
                scores.append(drawn._replace(value=score))
                passes.append(drawn._replace(value=passed))
        draws = {"score": scores, "pass_rate": passes, "error_rate": errors}
        return {name: stratified_mean(each) for name, each in draws.items()}


def _reads_metadata(rubric: Rubric) -> bool:
    """If so, duplicates can score differently: they share their texts but not their metadata."""
    needs = (field_of(name) for part in rubric.parts.values() for name in part.needs)
    return any(name not in SHOWN for name in needs) or any(
        check.costly or check.reads_metadata for check in rubric.checks.values()
    )
