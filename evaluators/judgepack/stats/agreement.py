"""How far raters agree. Each statistic takes a table with a row a case and a column a rater.

All lie between -1 and 1, and are NaN where they are undefined.
"""

import math

import numpy as np
from scipy.stats import kendalltau, rankdata

from judgepack.stats.games import Floats


def varies(values: Floats) -> bool:
    return len(values) > 1 and bool(values.min() < values.max())


def pearson(table: Floats) -> float:
    if not all(map(varies, table.T)):
        return math.nan
    first, second = (table - table.mean(axis=0)).T
    return float(np.clip(first @ second / np.sqrt((first @ first) * (second @ second)), -1, 1))


def spearman(table: Floats) -> float:
    return pearson(rankdata(table, axis=0))


def kendall(table: Floats) -> float:
    """Kendall's tau-b."""
    if not all(map(varies, table.T)):
        return math.nan
    return float(kendalltau(table[:, 0], table[:, 1]).statistic)


def kappa(table: Floats) -> float:
    """Cohen's kappa, unweighted: each distinct value is a category."""
    if not varies(table.ravel()):
        return math.nan
    levels, codes = np.unique(table.ravel(), return_inverse=True)
    first, second = codes[::2], codes[1::2]
    size = len(table)
    chance = np.bincount(first, minlength=len(levels)) @ np.bincount(second, minlength=len(levels))
    return float((size * np.sum(first == second) - chance) / (size * size - chance))


def weighted_kappa(table: Floats) -> float:
    """Cohen's kappa with quadratic weights, in a closed form that takes fractional scores."""
    if not varies(table.ravel()):
        return math.nan
    first, second = table.T
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return round(float(1 - np.mean((first - second) ** 2) / by_chance), 12)


def offset(table: Floats) -> float:
    """The first rater's mean minus the second's. Give scores as shares of their scale."""
    return float(np.mean(table[:, 0] - table[:, 1]))


def alpha(table: Floats) -> float:
    """Krippendorff's alpha, at the interval level. NaN in the table is a missing rating."""
    table = _pairable(table)
    values = table[~np.isnan(table)]
    if not varies(values):
        return math.nan
    raters = np.sum(~np.isnan(table), axis=1)
    within = np.sum(raters * np.nanvar(table, axis=1, ddof=1))
    return float(1 - within / (len(values) * values.var(ddof=1)))


def ordinal_alpha(table: Floats) -> float:
    """Krippendorff's ordinal alpha: the interval alpha of the mean ranks."""
    ranks = _pairable(table)
    given = ~np.isnan(ranks)
    ranks[given] = rankdata(ranks[given])
    return alpha(ranks)


def _pairable(table: Floats) -> Floats:
    rated: Floats = table[np.sum(~np.isnan(table), axis=1) > 1]
    return rated
