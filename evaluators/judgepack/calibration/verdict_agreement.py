"""How often a judge names the winner that people name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from judgepack.calibration.labels import numbered
from judgepack.calibration.series import PEOPLE
from judgepack.consistency.items import Pair
from judgepack.consistency.recorded import as_games, of_judge
from judgepack.core.errors import InputError, suggest
from judgepack.core.estimate import Estimate
from judgepack.core.options import option
from judgepack.core.result import Usage
from judgepack.core.verdict import Verdict
from judgepack.stats import agreement
from judgepack.stats.bradley_terry import fit_strengths
from judgepack.stats.games import Floats, groups
from judgepack.stats.jackknife import coefficient
from judgepack.stats.prediction_powered import share_by_item

Comparison = tuple[str, str, str]
"""An item and its two candidates, in sorted order."""

_TIE = ""  # No candidate can have this name.
_FEWEST_SYSTEMS = 4
_MOST_SYSTEMS = 200


class Graded(NamedTuple):
    verdict: Verdict
    named: str | None
    """The judge's winner by name. None where it gave no usable verdict."""
    truth: str

    @property
    def right(self) -> bool:
        return self.named == self.truth


@dataclass
class VerdictCalibration:
    judge: str
    against: str
    graded: list[Graded]
    estimates: dict[str, Estimate]
    wordings: dict[str, dict[str, Estimate]]
    """The estimates for each wording, if there are several."""
    left_out: dict[str, int]
    """Comparisons that are `unlabelled`, that have `no_majority`, or that hold `examples`."""
    strengths: dict[str, tuple[float, float]]
    """Each system's log strength by the judge and by people, where there are enough to rank."""
    pairs: dict[str, Pair] = field(default_factory=dict)
    """This field and those below it are filled only by a live run."""
    reasons: dict[Verdict, str] = field(default_factory=dict)
    errors: list[tuple[str, str]] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    @property
    def unusable(self) -> int:
        return sum(each.named is None for each in self.graded)

    def rows(self) -> Iterator[dict[str, Any]]:
        for each in self.graded:
            yield each.verdict._asdict() | {"expected": each.truth or "tie", "right": each.right}

    def to_json(self) -> dict[str, Any]:
        def plain(estimates: dict[str, Estimate]) -> dict[str, Any]:
            return {name: estimate.to_json() for name, estimate in estimates.items()}

        return plain(self.estimates) | {
            "judge": self.judge,
            "against": self.against,
            "unusable": self.unusable,
            "left_out": self.left_out,
            "errors": len(self.errors),
            "requests": self.usage.requests,
            "wordings": {name: plain(each) for name, each in self.wordings.items()},
            "signatures": self.signatures,
        }


def comparison(verdict: Verdict) -> Comparison:
    return verdict.item, min(verdict.first, verdict.second), max(verdict.first, verdict.second)


def calibrate_verdicts(
    verdicts: Sequence[Verdict],
    judge: str | None = None,
    *,
    against: str = PEOPLE,
    wording: str | None = None,
) -> VerdictCalibration:
    """Compare each of the judge's verdicts with the one that has over half of the votes."""
    if against == PEOPLE and not any(row.by_human for row in verdicts):
        raise InputError(
            "There are no verdicts by people, whose judge is 'human'. Add theirs to "
            f"{option('verdicts')}, or name another judge with {option('against')}."
        )
    theirs = of_judge(verdicts, "human" if against == PEOPLE else against)[1]
    taken = {row.judge for row in theirs}
    if not (others := [row for row in verdicts if row.judge not in taken]):
        raise InputError(f"All the verdicts are by {against}. Add those of the judge to compare.")
    judge, ours = of_judge(others, judge)
    # A forfeit says nothing of the judge.
    ours = [row for row in ours if row.judge_asked]
    if wording is not None:
        if wording not in (known := dict.fromkeys(row.wording for row in ours)):
            hint = suggest(wording, filter(None, known))
            raise InputError(f"The judge has no verdicts under the wording '{wording}'. {hint}")
        ours = [row for row in ours if row.wording == wording]
        theirs = [row for row in theirs if row.wording == wording] or theirs

    truths = _majorities(theirs)
    graded = [
        Graded(row, _named(row), truth)
        for row in ours
        if (truth := truths.get(comparison(row))) is not None
    ]
    if not graded:
        raise InputError(
            f"No comparison has verdicts by both {judge} and {against}. "
            "Check that both spell items and candidates alike."
        )
    by_wording = defaultdict(list)
    for each in graded:
        by_wording[each.verdict.wording].append(each)
    asked = set(map(comparison, ours))
    strengths = _strengths(ours, theirs)
    return VerdictCalibration(
        judge,
        against,
        graded,
        _estimates(graded) | _rank_agreement(strengths),
        {name: _estimates(rows) for name, rows in by_wording.items() if len(by_wording) > 1},
        {
            "unlabelled": len(asked - truths.keys()),
            "no_majority": sum(truths[key] is None for key in asked & truths.keys()),
        },
        strengths,
    )


def _named(verdict: Verdict) -> str | None:
    names = {"first": verdict.first, "second": verdict.second, "tie": _TIE, None: None}
    return names[verdict.winner]


def _majorities(verdicts: Iterable[Verdict]) -> dict[Comparison, str | None]:
    votes: dict[Comparison, Counter[str]] = defaultdict(Counter)
    for row in verdicts:
        if (name := _named(row)) is not None:
            votes[comparison(row)][name] += 1
    return {
        key: next((name for name, count in tally.items() if 2 * count > tally.total()), None)
        for key, tally in votes.items()
    }


def _estimates(graded: Sequence[Graded]) -> dict[str, Estimate]:
    items = numbered(each.verdict.item for each in graded)
    usable = np.array([each.named is not None for each in graded])
    names = numbered(name or _TIE for each in graded for name in (each.named, each.truth))
    table = names.reshape(-1, 2).astype(float)
    return {
        "accuracy": share_by_item(np.array([each.right for each in graded]), items),
        "kappa": coefficient(agreement.kappa, table[usable], items[usable]),
    }


def _strengths(*sides: Sequence[Verdict]) -> dict[str, tuple[float, float]]:
    """Each system's strength on both sides. Empty unless both rank the same systems."""
    usable = [[row for row in side if row.winner] for side in sides]
    ours, theirs = ({name for row in side for name in (row.first, row.second)} for side in usable)
    if ours != theirs or not _FEWEST_SYSTEMS <= len(ours) <= _MOST_SYSTEMS:
        return {}
    played = [as_games(side)[1] for side in usable]
    if any(groups(games).any() for games in played):
        return {}
    judge, people = (fit_strengths(games).strengths.round(9).tolist() for games in played)
    return dict(zip(sorted(ours), zip(judge, people, strict=True), strict=True))


def _rank_agreement(strengths: dict[str, tuple[float, float]]) -> dict[str, Estimate]:
    if not strengths:
        return {}
    table: Floats = np.array(list(strengths.values()))
    return {
        f"ranking_{statistic.__name__}": coefficient(statistic, table, np.arange(len(table)))
        for statistic in (agreement.spearman, agreement.kendall)
    }
