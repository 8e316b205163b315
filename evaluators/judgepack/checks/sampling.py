"""pass@k: the chance that at least one of k samples is right."""

from collections import Counter
from collections.abc import Iterable
from math import comb

from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.estimate import Estimate
from judgepack.core.result import Result
from judgepack.core.text import shorten
from judgepack.stats.intervals import bounded_mean


def pass_at_k(cases: Iterable[Case], results: Iterable[Result], k: int) -> Estimate:
    """The unbiased estimate, as a mean over problems: cases that share an `item` or an `input`.

    A sample is right if its result is a pass. Errors do not count as samples. A problem with
    fewer than k samples is an error, since leaving it out would bias the mean.
    """
    if k < 1:
        raise InputError("k is a number of samples. Give 1 or more.")
    problems: dict[str, Counter[str]] = {}
    systems = set()
    for case, result in zip(cases, results, strict=True):
        if not (problem := case.item or case.input):
            raise InputError(f"Case {case.id} has no 'item' or 'input' to name its problem.")
        problems.setdefault(problem, Counter())[result.status] += 1
        systems.add(case.system)
    if len(systems) > 1:
        raise InputError("The cases come from several systems. Give those of one at a time.")

    chances: Counter[float] = Counter()
    for problem, tally in problems.items():
        if (samples := tally["pass"] + tally["fail"]) < k:
            raise InputError(
                f"pass@{k} takes {k} samples a problem, and '{shorten(problem, 60)}' has "
                f"{samples}, beside {tally['error']} that ended in an error."
            )
        chances[1 - comb(tally["fail"], k) / comb(samples, k)] += 1
    return bounded_mean(chances)
