"""95% intervals for any statistic of a table, by leaving out one item at a time."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from judgepack.core.estimate import Estimate
from judgepack.stats.games import Floats, Ints
from judgepack.stats.intervals import Z, proportion

Statistic = Callable[[Floats], float]

# With more items than this, they are left out in groups, so that the cost stays linear.
_MOST_GROUPS = 60


class Change(NamedTuple):
    delta: Estimate
    p_lower: float
    """The one-sided p-value of a fall."""


def folds(items: Ints, most: int) -> Ints:
    """Each row's group, numbered from 0. The rows of an item stay together."""
    groups: Ints = np.unique(items, return_inverse=True)[1] % most
    return groups


def coefficient(statistic: Statistic, table: Floats, items: Ints) -> Estimate:
    """The estimate and interval of a statistic that lies between -1 and 1.

    Rescaled to a proportion, it gets Wilson's interval at the sample size that its jackknife
    variance implies. That keeps the interval in bounds, and asymmetric near them.
    """
    size = len(table)
    if not size or math.isnan(value := statistic(table)):
        return Estimate.undefined(size)
    variance, freedom = _variance(statistic, table, items)
    if not freedom:
        return Estimate(value, -1, 1, size)
    # A few cases can all agree by luck, so half a case that does not is added to the variance.
    doubt = abs(statistic(np.vstack([table, _odd_case(table)])) - value) / 2
    scatter = variance / 4 + doubt**2 / 2
    if scatter < 1e-20:
        return Estimate(value, None, None, size)
    share = min(1, max(0, (1 + value) / 2))
    effective = (share * (1 - share) + doubt / 2) / scatter
    # Few items call for Student's t, and shrinking the sample comes to the same.
    trials = max(1, round(effective * (Z / float(stdtrit(freedom, 0.975))) ** 2))
    wilson = proportion(share * trials, trials)
    assert wilson.low is not None
    assert wilson.high is not None
    return Estimate(value, min(value, 2 * wilson.low - 1), max(value, 2 * wilson.high - 1), size)


def change(statistic: Statistic, old: Floats, new: Floats, items: Ints) -> Change:
    """The statistic on `new` minus that on `old`, for the same cases. NaN counts as 0."""
    width = old.shape[1]

    def difference(both: Floats) -> float:
        before, after = np.nan_to_num([statistic(both[:, :width]), statistic(both[:, width:])])
        return float(after - before)

    table = np.hstack([old, new])
    delta = difference(table)
    variance, freedom = _variance(difference, table, items)
    if not freedom:
        return Change(Estimate(delta, None, None, len(table)), 1)
    # Scores that never differed on these items may still differ on the next.
    error = math.sqrt(variance + 0.5 / len(np.unique(items)) ** 2)
    reach = float(stdtrit(freedom, 0.975)) * error
    estimate = Estimate(delta, delta - reach, delta + reach, len(table))
    return Change(estimate, float(stdtr(freedom, delta / error)))


def _variance(statistic: Statistic, table: Floats, items: Ints) -> tuple[float, int]:
    """The jackknife variance, and its degrees of freedom."""
    groups = folds(items, _MOST_GROUPS)
    if not (freedom := int(groups.max())):
        return math.inf, 0
    without = np.nan_to_num([statistic(table[groups != group]) for group in range(freedom + 1)])
    return float(freedom * without.var()), freedom


def _odd_case(table: Floats) -> Floats:
    """A row that disagrees: one rater's median, and the other's score furthest from theirs."""
    first, second = np.sort(table[:, :2], axis=0).T
    middle = len(table) // 2
    row = np.full(table.shape[1], np.nan)
    row[:2] = first[middle], second[np.argmax(np.abs(second - second[middle]))]
    return row
