"""Choose the comparisons that can still change who is best, and stop when none can."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, zip_longest

import numpy as np

from judgepack.consistency.items import Lineup, Pair
from judgepack.consistency.leaderboard import Stop
from judgepack.core.errors import InputError
from judgepack.core.verdict import Verdict
from judgepack.stats.betting import shortfall
from judgepack.stats.games import Floats

Question = tuple[Pair, str]
"""A comparison to make: the pair in the order to show it, and the question's wording."""

_OUTCOMES = ["first", "tie", "second"]


class AdaptiveTournament:
    """An adaptive tournament, which compares only the current favourite with its rivals.

    The best system must beat every other head to head. Each pair takes the items in one seeded
    order and is judged once on each, in random positions, so position bias helps neither side.
    """

    def __init__(self, lineup: Lineup, seed: int, wordings: Sequence[str]) -> None:
        self._lineup = lineup
        self._seed = seed
        self._wordings = wordings
        self._items = random.Random(seed).sample(list(lineup.answers), len(lineup.answers))
        self._numbers = {system: number for number, system in enumerate(lineup.systems)}
        size = len(lineup.systems)
        self._records = np.zeros((size, size, len(_OUTCOMES)))
        answered = np.array(
            [[s in given for s in self._numbers] for given in lineup.answers.values()]
        )
        self._left = answered.T.astype(int) @ answered
        self._queues = {}
        for a, b in combinations(range(size), 2):
            if not self._left[a, b]:
                raise InputError(
                    f"'{lineup.systems[a]}' and '{lineup.systems[b]}' answered no item in common, "
                    "and an adaptive run decides head to head. Rank them by a round robin."
                )
            self._queues[a, b] = self._queues[b, a] = self._draw(a, b)

    def next_questions(self) -> list[Question]:
        """The next comparisons: few enough that no pair can be decided partway through."""
        needed = shortfall(self._records, len(self._numbers))
        favourite = self._favourite(needed)
        if favourite is None:
            return []
        quotas = {
            rival: min(math.ceil(min(ours, needed[rival, favourite])), self._left[favourite, rival])
            for rival, ours in enumerate(needed[favourite])
            if rival != favourite and ours > 0
        }
        # Rivals take turns, so that a small budget still reaches them all.
        turns = chain.from_iterable(zip_longest(*([rival] * n for rival, n in quotas.items())))
        return [next(self._queues[favourite, rival]) for rival in turns if rival is not None]

    def record(self, verdict: Verdict) -> None:
        first, second = self._numbers[verdict.first], self._numbers[verdict.second]
        self._left[first, second] -= 1
        self._left[second, first] -= 1
        if verdict.winner is not None:
            outcome = _OUTCOMES.index(verdict.winner)
            self._records[first, second, outcome] += 1
            self._records[second, first, -1 - outcome] += 1

    @property
    def stop(self) -> Stop:
        """Why the run has ended, if it ends here."""
        needed = shortfall(self._records, len(self._numbers))
        favourite = self._favourite(needed)
        if favourite is None:
            return "items"
        return "decided" if (np.delete(needed[favourite], favourite) <= 0).all() else "budget"

    def _favourite(self, needed: Floats) -> int | None:
        """Of the systems that can still win, the one with the best worst-case win rate."""
        rival = ~np.eye(len(needed), dtype=bool)
        blocked = (needed.T <= 0) | ((needed > 0) & (self._left == 0))
        hopeful = ~(blocked & rival).any(axis=1)
        if not hopeful.any():
            return None
        # A prior of two wins and two losses keeps one upset from changing the favourite.
        rates = (self._records @ [1, 0.5, 0] + 2) / (self._records.sum(axis=-1) + 4)
        return int(np.where(hopeful, rates.min(axis=1, where=rival, initial=1), -1).argmax())

    def _draw(self, a: int, b: int) -> Iterator[Question]:
        names = self._lineup.systems[a], self._lineup.systems[b]
        # Each pair has its own random stream, so a later run with a larger budget repeats the same
        # requests and gets them from the store.
        lots = random.Random(repr((self._seed, names)))
        for item in self._items:
            if pairs := self._lineup.between(item, *names):
                pair = lots.choice(pairs)
                yield lots.choice([pair, pair.swapped()]), lots.choice(self._wordings)
