"""Choose one judge's recorded verdicts, and turn them into arrays."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

import numpy as np

from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.verdict import Fault, Verdict
from judgepack.stats.games import Floats, Games, Ints

MAX_SYSTEMS = 1000
_SCORES = {"first": 1.0, "tie": 0.5, "second": 0.0, None: np.nan}


def of_judge(verdicts: Iterable[Verdict], judge: str | None) -> tuple[str, list[Verdict]]:
    """The judge's name and rows. All people count as `human`; several judges are never pooled."""
    verdicts = list(verdicts)
    if not verdicts:
        raise InputError("There are no verdicts.")
    examples = {verdict.judge: verdict for verdict in verdicts}
    known = {name: "human" if row.by_human else name for name, row in examples.items()}
    judges = sorted(set(known.values()))
    if judge is None:
        if len(judges) > 1:
            raise InputError(
                f"The verdicts come from {len(judges)} judges, which cannot be pooled: "
                f"{', '.join(map(repr, judges))}. Choose one with {option('judge')}."
            )
        return judges[0], verdicts
    if judge not in known and f"human:{judge}" in known:
        judge = f"human:{judge}"
    chosen = [row for row in verdicts if judge in (row.judge, known[row.judge])]
    if not chosen:
        hint = suggest(judge, filter(None, judges))
        raise InputError(f"There are no verdicts by the judge '{judge}'. {hint}")
    return judge, chosen


def as_games(verdicts: Sequence[Verdict], expected: Iterable[str] = ()) -> tuple[list[str], Games]:
    """The sorted names of the systems, and their games. A failed verdict scores NaN.

    The `expected` systems are included even if no verdict names them.
    """
    verdicts = _evenly_placed(verdicts)
    systems = sorted(
        {row.first for row in verdicts} | {row.second for row in verdicts} | {*expected}
    )
    if len(systems) > MAX_SYSTEMS:
        raise InputError(
            f"The verdicts name {len(systems):,} systems, and the limit is {MAX_SYSTEMS:,}. "
            "Check that 'first' and 'second' hold the names of systems, not their answers."
        )

    def numbered(field: str, names: Iterable[str]) -> Ints:
        numbers = {name: number for number, name in enumerate(names)}
        return np.fromiter(map(numbers.__getitem__, map(attrgetter(field), verdicts)), np.int64)

    games = Games(
        len(systems),
        numbered("item", dict.fromkeys(row.item for row in verdicts)),
        numbered("first", systems),
        numbered("second", systems),
        np.fromiter((_SCORES[row.winner] for row in verdicts), float),
    )
    if len(alone := np.flatnonzero(games.first == games.second)):
        row = verdicts[alone[0]]
        raise InputError(f"On item '{row.item}', '{row.first}' meets itself. Remove that verdict.")
    return systems, games


def length_edge(verdicts: Sequence[Verdict]) -> Floats:
    """How much longer the first answer is, as a share of both lengths: from -1 to 1.

    It is 0 where no judge was asked, so that a missing answer is not excused as a short one.
    """
    verdicts = _evenly_placed(verdicts)
    first = np.array([row.first_length for row in verdicts], float)
    second = np.array([row.second_length for row in verdicts], float)
    if len(unknown := np.flatnonzero(np.isnan(first + second))):
        raise InputError(
            f"Controlling for length needs 'first_length' and 'second_length', which "
            f"{len(unknown):,} verdicts lack, the first on item '{verdicts[unknown[0]].item}'."
        )
    asked = np.fromiter(map(attrgetter("judge_asked"), verdicts), bool)
    edge: Floats = asked * (first - second) / np.maximum(first + second, 1)
    return edge


def items_with(fault: Fault, verdicts: Iterable[Verdict]) -> dict[str, int]:
    """For each system with this fault, the number of items on which it has it."""
    found = {
        (system, row.item)
        for row in verdicts
        if not row.judge_asked
        for system, its_fault in ((row.first, row.first_fault), (row.second, row.second_fault))
        if its_fault == fault
    }
    return dict(Counter(sorted(system for system, _ in found)))


def _evenly_placed(verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """The verdicts, with pairs of unknown order alternating so that neither seems favoured."""
    if all(map(attrgetter("order_known"), verdicts)):
        return verdicts
    placed, met = [], Counter[tuple[str, str]]()
    for row in verdicts:
        met[row.first, row.second] += not row.order_known
        stays = row.order_known or met[row.first, row.second] % 2
        placed.append(row if stays else row.swapped())
    return placed
