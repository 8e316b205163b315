"""Choose the score at which a judge's passes best match people's."""

import numpy as np

from judgepack.stats.games import Flags, Floats, Ints
from judgepack.stats.jackknife import folds

_FOLDS = 10


def best_threshold(scores: Floats, passes: Flags, current: float) -> float:
    """The threshold with the highest kappa, and among those the nearest to `current`.

    Accuracy would not do: where few cases pass, failing them all would win.
    """
    levels, size, wanted = np.unique(scores), len(scores), passes.sum()
    # Midway between two scores, which leaves room to round it for a config file.
    cuts = np.append(current, (levels[1:] + levels[:-1]) / 2)
    passed = size - np.searchsorted(np.sort(scores), cuts)
    rightly = wanted - np.searchsorted(np.sort(scores[passes]), cuts)
    wrong_by_chance = passed * (size - wanted) + wanted * (size - passed)
    kappas = 2 * (size * rightly - passed * wanted) / np.maximum(wrong_by_chance, 1)
    return float(cuts[np.lexsort([np.abs(cuts - current), -kappas])[0]])


def held_out_verdicts(scores: Floats, passes: Flags, current: float, items: Ints) -> Flags:
    """Each case's pass or fail under a cross-validated threshold. Needs two items or more."""
    groups = folds(items, _FOLDS)
    cuts = [
        best_threshold(scores[groups != group], passes[groups != group], current)
        for group in range(groups.max() + 1)
    ]
    verdicts: Flags = scores >= np.array(cuts)[groups]
    return verdicts
