"""Save a calibration, and compare a later one with it on the cases that they share."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from judgepack.calibration.labels import numbered, wording
from judgepack.calibration.score_agreement import ScoreCalibration
from judgepack.calibration.verdict_agreement import VerdictCalibration, comparison
from judgepack.core.errors import InputError
from judgepack.core.estimate import Estimate
from judgepack.core.options import option
from judgepack.core.text import digest
from judgepack.files.source import Source
from judgepack.files.writing import replacing
from judgepack.stats import agreement
from judgepack.stats.games import Floats, Ints
from judgepack.stats.jackknife import Statistic, change

Calibration = ScoreCalibration | VerdictCalibration

VERSION = 1
_VERDICTS = "verdicts"
_FALSE_ALARMS = 0.05


class Saved(BaseModel):
    """A saved calibration. It holds hashes and numbers, and none of the cases' texts."""

    format: Literal["judgepack-calibration"]
    version: int
    summary: dict[str, Any]
    """The JSON summary, for people to read."""
    scores: dict[str, dict[str, FiniteFloat]]
    """Dimension to case to the judge's score; for verdicts, the share that were right."""
    scales: dict[str, tuple[int, int] | None]


class _Scored(NamedTuple):
    name: str
    keys: list[str]
    table: Floats
    items: Ints
    scale: tuple[int, int] | None
    statistics: list[Statistic]


class AgreementChange(NamedTuple):
    dimension: str
    statistic: str
    before: float
    after: float
    delta: Estimate
    p_lower: float


@dataclass(frozen=True)
class BaselineChange:
    shifts: list[AgreementChange]
    missing: list[str]
    """Saved dimensions that could not be compared."""

    @property
    def lowered(self) -> list[AgreementChange]:
        """The changes that are significant drops, after a Bonferroni correction."""
        return [each for each in self.shifts if each.p_lower < _FALSE_ALARMS / len(self.shifts)]

    def to_json(self) -> dict[str, Any]:
        changes = [
            each._asdict() | {"delta": each.delta.to_json(), "lowered": each in self.lowered}
            for each in self.shifts
        ]
        return {"lowered": bool(self.lowered), "changes": changes, "missing": self.missing}


def save(calibration: Calibration, path: Path) -> None:
    scored = list(_scored(calibration))
    saved = Saved(
        format="judgepack-calibration",
        version=VERSION,
        summary=calibration.to_json(),
        scores={s.name: dict(zip(s.keys, s.table[:, 0].tolist(), strict=True)) for s in scored},
        scales={each.name: each.scale for each in scored},
    )
    with replacing(path) as draft:
        draft.write_text(saved.model_dump_json(indent=1) + "\n", encoding="utf-8")


def load(path: Path) -> Saved:
    source = Source(path)
    try:
        data = json.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(data, dict) and data.get("version", VERSION) != VERSION and "format" in data:
            raise source.error(
                f"a calibration in format {data['version']}, and this judgepack reads format "
                f"{VERSION}. Upgrade judgepack, or save the calibration again."
            )
        return Saved.model_validate(data)
    except OSError as error:
        raise source.error(f"{error.strerror}. Check the path.") from None
    except (ValidationError, ValueError, RecursionError):
        raise source.error(
            f"not a saved calibration. Write one with {option('save', 'FILE')}."
        ) from None


def compare(saved: Saved, calibration: Calibration) -> BaselineChange:
    """Compare with a baseline. Both use today's labels, so fixing a label is not a change."""
    shifts = []
    for name, keys, table, items, scale, statistics in _scored(calibration):
        earlier = saved.scores.get(name, {})
        shared = np.array([key in earlier for key in keys])
        if len(np.unique(items[shared])) < 2:
            continue
        new = table[shared]
        old = np.column_stack([[earlier[key] for key in keys if key in earlier], new[:, 1]])
        # Weighted kappa detects a judge that keeps its ranking but grows lenient or harsh. If it
        # stops giving the top score, the scale cannot be guessed, so the saved one is used.
        kept = saved.scales.get(name)
        if kept and (scale == kept if scale else kept[0] <= new.min() <= new.max() <= kept[1]):
            statistics = [*statistics, agreement.weighted_kappa]
        for statistic in statistics:
            before, after = np.nan_to_num([statistic(old), statistic(new)]).tolist()
            found = change(statistic, old, new, items[shared])
            shifts.append(AgreementChange(name, statistic.__name__, before, after, *found))
    if not shifts:
        raise InputError(
            "The baseline shares no dimension and cases with this calibration. "
            "Use the gold set that it was saved from, or save a new one."
        )
    compared = {each.dimension for each in shifts}
    return BaselineChange(shifts, [name for name in saved.scores if name not in compared])


def accuracy(table: Floats) -> float:
    return float(table[:, 0].mean())


def _scored(calibration: Calibration) -> Iterator[_Scored]:
    if isinstance(calibration, VerdictCalibration):
        rights = defaultdict(list)
        for graded in calibration.graded:
            rights[comparison(graded.verdict)].append(graded.right)
        table = np.array([[fmean(each), 1] for each in rights.values()])
        keys, items = [digest(key, 16) for key in rights], numbered(key[0] for key in rights)
        yield _Scored(_VERDICTS, keys, table, items, None, [accuracy])
        return
    cases = calibration.score_table.cases
    for name, each in calibration.dimensions.items():
        keys = [digest([cases[at].id, wording(cases[at])], 16) for at in each.rows]
        items = calibration.items[each.used]
        yield _Scored(name, keys, each.table, items, each.series.scale, [agreement.spearman])
