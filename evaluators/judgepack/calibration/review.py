"""Pick the cases of a run that are worth a person's time."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from judgepack.calibration.labels import RANDOM, Judged, is_example
from judgepack.calibration.series import require_scale
from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric

_ONE_IN = 5
_MOST_BY_DEFAULT = 100


class Pick(NamedTuple):
    case: Case
    why: str
    rubrics: Sequence[Rubric] = ()
    """The rubrics of the asserts that judged it."""


def pick(
    run: Sequence[Judged],
    rubric: Rubric,
    count: int | None = None,
    random_share: float = 0.5,
    seed: int = 0,
) -> list[Pick]:
    """Pick random and targeted cases, shuffled so that stopping early leaves a fair sample."""
    if not rubric.dimensions:
        raise InputError("The rubric has no 'dimensions', so there is nothing to label.")
    require_scale((result for _, result in run), rubric)
    shown = is_example(rubric)
    pool = [(case, result) for case, result in run if result.score is not None and not shown(case)]
    if not pool:
        raise InputError("No case has a score, apart from the rubric's examples. Score it again.")
    count = min(len(pool), count or min(_MOST_BY_DEFAULT, math.ceil(len(run) / _ONE_IN)))

    draw = random.Random(seed)
    pool.sort(key=lambda each: str(each[0].id))
    draw.shuffle(pool)
    # Draw the random share first, since what the targeted picks leave is not a fair sample.
    drawn = count if count == len(pool) else math.ceil(count * random_share)
    picks = {case.id: Pick(case, RANDOM) for case, _ in pool[:drawn]}
    for each in _targets(pool[drawn:], rubric):
        if len(picks) == count:
            break
        picks.setdefault(each.case.id, each)
    return draw.sample(list(picks.values()), count)


def _targets(pool: Sequence[Judged], rubric: Rubric) -> Iterator[Pick]:
    """Targeted picks, alternating between the reasons to pick, with the best of each first."""
    unsure = [each for each in pool if any(_doubt(each[1]))]
    lowest = sorted(pool, key=lambda each: (each[1].score, each[1].mean or 0))
    queues = {
        "low confidence": sorted(unsure, key=lambda each: _doubt(each[1]), reverse=True),
        "near the threshold": sorted(
            pool, key=lambda each: abs((each[1].score or 0) - rubric.threshold)
        ),
        "lowest": lowest,
        "highest": lowest[::-1],
    }
    turns = zip_longest(*([Pick(case, why) for case, _ in queue] for why, queue in queues.items()))
    return (each for turn in turns for each in turn if each)


def _doubt(result: Result) -> tuple[float, float]:
    """How unsure the judge was: the spread of its votes, and then that of the dimensions."""
    marks = result.dimensions.values()
    split = max((mark.votes[-1] - mark.votes[0] for mark in marks if mark.votes), default=0)
    scores = [mark.score for mark in marks] or [0]
    return split, max(scores) - min(scores)
