"""Line up a judge's scores with people's, and work out whether they share a scale."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from judgepack.calibration.labels import OVERALL, Judged, label, ratings, stray_label
from judgepack.core.case import Case
from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.result import Result
from judgepack.core.rubric import DIGITS, Rubric, Scale
from judgepack.core.text import fold
from judgepack.files.values import flatten, to_number
from judgepack.judge.scoring import decide, mark_dimensions
from judgepack.judge.voting import Opinion
from judgepack.stats.games import Flags, Floats

PEOPLE = "people"
WHOLE = "whole rubric"
"""The name for the rubric's total from 0 to 1, compared with the total from people's labels."""

_USUAL_TOPS = (1, 5, 10, 100)
_POSSIBLE_TOPS = (1, 2, 3, 4, 5, 7, 10, 20, 100)


@dataclass(frozen=True)
class CalibrationSettings:
    """A calibration's settings: what the scores are compared with, and how to read them."""

    rubric: Rubric
    against: str = PEOPLE
    """People, or the name of a recorded judge or of a numeric column."""
    scale: Scale | Literal["different"] | None = None
    """The scale of both sides. By default the rubric's, or else guessed from the scores."""
    pass_mark: float | None = None
    """What people's score must reach, from 0 to 1. By default the rubric's threshold."""
    own_rubric: bool = True
    """False if no rubric was chosen, so its scale and gates do not apply to recorded scores."""
    gates: Mapping[str, int] = field(default_factory=dict)
    """People's `min` for these dimensions, where it is not the judge's."""

    @cached_property
    def peoples_rubric(self) -> Rubric:
        changes: dict[str, Any] = {"dimensions": {n: {"min": at} for n, at in self.gates.items()}}
        if self.pass_mark is not None:
            changes["threshold"] = self.pass_mark
        return Rubric.model_validate(self.rubric.edited(changes))

    @property
    def labelled_under(self) -> Rubric | None:
        """The rubric, unless the labels are said to have a scale of their own."""
        return self.rubric if self.scale in (None, self.rubric.scale) else None

    def can_gate(self, name: str, scale: Scale | None) -> bool:
        return self.own_rubric and name in self.rubric.dimensions and scale == self.rubric.scale


@dataclass(frozen=True)
class Series:
    """One dimension's scores, with a row for each case and NaN where a score is missing."""

    judge: Floats
    raters: Floats
    scale: Scale | None = None
    """None unless both sides use the same one."""
    bars: tuple[float, float] | None = None
    """The lowest passing score of the judge, and of people."""

    @cached_property
    def table(self) -> Floats:
        """Two columns: the judge's score and the raters' mean."""
        given = np.sum(~np.isnan(self.raters), axis=1)
        means = np.nansum(self.raters, axis=1) / np.where(given, given, np.nan)
        # Unrounded, the order in which raters are summed would break ties between means.
        return np.column_stack([self.judge, means.round(12)])

    @cached_property
    def complete(self) -> Flags:
        complete: Flags = ~np.isnan(self.table.sum(axis=1))
        return complete


@dataclass(frozen=True)
class ScoreTable:
    judge: str
    terms: CalibrationSettings
    cases: Sequence[Case]
    series: dict[str, Series]
    notes: list[str] = field(default_factory=list)
    results: Sequence[Result] = ()
    """One for each case, unless the scores were recorded."""


def from_results(judged: Sequence[Judged], terms: CalibrationSettings) -> ScoreTable:
    cases, results = [case for case, _ in judged], [result for _, result in judged]
    rubric, notes = terms.rubric, []
    scores = [{name: mark.score for name, mark in each.marks.items()} for each in results]
    reference = Reference.of(cases, terms.against)
    same = terms.labelled_under is not None and not reference.is_column
    if same and (stray := stray_label(reference.cases, rubric)):
        same = False
        notes.append(f"{stray} So only correlations are given.")
    series = {
        name: _on_scale(each, name, rubric.scale, terms)
        if same and name in rubric.dimensions
        else each
        for name, each in reference.paired_with(scores).items()
    }
    totals = _column(each.score for each in results)
    if OVERALL not in series and (overall := reference.beside_one(totals, OVERALL)):
        series[OVERALL] = _overall(overall, terms) if same else overall
    elif same:
        theirs = (
            _score_by_labels(*each, terms.peoples_rubric)
            for each in zip(reference.cases, results, strict=True)
        )
        whole = Series(totals, _column(theirs)[:, None])
        series[WHOLE] = _on_scale(whole, WHOLE, Scale(0, 1), terms)
    judges = sorted({each.decided_by for each in results if each.decided_by})
    return ScoreTable(" and ".join(judges) or "the judge", terms, cases, series, notes, results)


def from_recorded(cases: Sequence[Case], judge: str, terms: CalibrationSettings) -> ScoreTable:
    if judge not in (judges := _judges(cases)):
        raise InputError(f"There are no scores by the judge '{judge}'. {suggest(judge, judges)}")
    reference = Reference.of(cases, terms.against)
    series = reference.paired_with([case.judge.get(judge, {}) for case in cases])
    if reference.is_column or terms.scale == "different" or not series:
        return ScoreTable(judge, terms, cases, series)
    scale, notes = (terms.scale, []) if terms.scale else _guess_scale(series, terms)
    if scale:
        for name, each in series.items():
            if not all(map(scale.holds, ends := _ends([each.judge, each.raters]))):
                raise InputError(
                    f"The scores for {name} run from {ends[0]:g} to {ends[1]:g}, off the scale of "
                    f"{scale.low} to {scale.high}. Correct them, or "
                    f"give {option('scale', 'different')}."
                )
        series = {name: _on_scale(each, name, scale, terms) for name, each in series.items()}
    return ScoreTable(judge, terms, cases, series, notes)


def require_scale(results: Iterable[Result], rubric: Rubric) -> None:
    """Refuse a run that another rubric scored, since its scores would be misread."""
    marks = [each for result in results for each in result.dimensions.items()]
    ours = [mark for name, mark in marks if name in rubric.dimensions]
    if (marks and not ours) or any(
        abs(rubric.scale.normalise(mark.score) - mark.normalised) > 1e-6 for mark in ours
    ):
        raise InputError(
            "The run was scored with other dimensions or on another scale than this rubric's. "
            f"Name the rubric that scored it with {option('rubric')} or {option('config')}."
        )


@dataclass(frozen=True)
class Reference:
    """The cases, with the scores to compare the judge with stored as their human labels."""

    cases: Sequence[Case]
    is_column: bool = False

    @classmethod
    def of(cls, cases: Sequence[Case], against: str) -> "Reference":
        if against == PEOPLE:
            return cls(cases)
        is_column = against not in _judges(cases)
        scores = (
            _numeric(cases, against) if is_column else (c.judge.get(against, {}) for c in cases)
        )
        pairs = zip(cases, scores, strict=True)
        return cls([case.model_copy(update={"human": each}) for case, each in pairs], is_column)

    @cached_property
    def _ratings(self) -> list[dict[str, list[float]]]:
        return list(map(ratings, self.cases))

    def paired_with(self, scores: Sequence[Mapping[str, float]]) -> dict[str, Series]:
        """A series for each of the judge's dimensions that also has labels."""
        names = dict.fromkeys(name for each in scores for name in each)
        found = {n: self.beside_one(_column(each.get(n) for each in scores), n) for n in names}
        return {name: series for name, series in found.items() if series}

    def beside_one(self, judge: Floats, name: str) -> Series | None:
        key = OVERALL if self.is_column else fold(name)
        rows = [each.get(key, []) for each in self._ratings]
        if not (width := max(map(len, rows), default=0)):
            return None
        return Series(judge, np.array([row + [np.nan] * (width - len(row)) for row in rows]))


def _judges(cases: Iterable[Case]) -> list[str]:
    return sorted({name for case in cases for name in case.judge})


def _numeric(cases: Sequence[Case], column: str) -> list[dict[str, float]]:
    rows = [{fold(name): value for name, value in flatten(case.metadata)} for case in cases]
    if not any(fold(column) in row for row in rows):
        known = [*_judges(cases), *dict.fromkeys(name for case in cases for name in case.metadata)]
        raise InputError(f"There is no judge or column '{column}'. {suggest(column, known)}")
    scores = []
    for case, row in zip(cases, rows, strict=True):
        value = row.get(fold(column))
        try:
            number = to_number({"true": 1, "false": 0}.get(str(value).lower(), value))
        except ValueError as error:
            raise InputError(f"Case {case.id}, {column}: {error}") from None
        scores.append({} if number is None else {OVERALL: number})
    return scores


def _column(values: Iterable[float | None]) -> Floats:
    return np.array(list(values), float)


def _ends(columns: Iterable[Floats]) -> tuple[float, float]:
    values = np.concatenate([column.ravel() for column in columns])
    return float(np.nanmin(values)), float(np.nanmax(values))


def _on_scale(series: Series, name: str, scale: Scale, terms: CalibrationSettings) -> Series:
    shares = [
        rubric.bar(name) if terms.can_gate(name, scale) else rubric.threshold
        for rubric in (terms.rubric, terms.peoples_rubric)
    ]
    judge, people = (round(scale.low + each * (scale.high - scale.low), 8) for each in shares)
    return replace(series, scale=scale, bars=(judge, people))


def _overall(series: Series, terms: CalibrationSettings) -> Series:
    """The series for one overall label: pass or fail, or a score on the rubric's scale."""
    given, scale = series.raters[~np.isnan(series.raters)], terms.rubric.scale
    if np.isin(given, (0, 1)).all():
        return replace(series, bars=(terms.rubric.threshold, 0.5))
    if not all(map(scale.holds, _ends([given]))):
        return series
    shares = np.round((series.raters - scale.low) / (scale.high - scale.low), DIGITS)
    return _on_scale(replace(series, raters=shares), OVERALL, Scale(0, 1), terms)


def _score_by_labels(case: Case, result: Result, rubric: Rubric) -> float | None:
    """The rubric's total from people's labels, or None unless every dimension has one."""
    labels = {name: label(case, name) for name in rubric.dimensions}
    opinions = {name: Opinion(score, "") for name, score in labels.items() if score is not None}
    if not opinions or len(opinions) < len(labels):
        return None
    checks = {name: mark for name, mark in result.checks.items() if name in rubric.checks}
    return decide(rubric, mark_dimensions(rubric, opinions) | checks).score


def _guess_scale(
    series: Mapping[str, Series], terms: CalibrationSettings
) -> tuple[Scale | None, list[str]]:
    """The shared scale, with notes. None if any dimension differs, as a judge has one scale."""

    def kind(low: float, high: float) -> float:
        top = next((top for top in _USUAL_TOPS if high <= top), math.inf)
        return top if low >= 0 else -top

    for name, each in series.items():
        ours, theirs = _ends([each.judge]), _ends([each.raters])
        if kind(*ours) != kind(*theirs) or kind(*ours) not in _USUAL_TOPS:
            return None, [
                f"For {name}, the judge's scores run from {ours[0]:.3g} to {ours[1]:.3g} and the "
                f"others from {theirs[0]:.3g} to {theirs[1]:.3g}. That shows no shared scale, so "
                f"only correlations are given. If there is one, name it, "
                f"as in {option('scale', (1, 5))}."
            ]
    low, high = _ends(side for each in series.values() for side in (each.judge, each.raters))
    top = 100 if high > 10 else max(1, math.ceil(high))
    scale = Scale(0 if low < 1 or top == 1 else 1, top)
    ours_too = terms.own_rubric and series.keys() <= terms.rubric.dimensions.keys()
    if ours_too and terms.rubric.scale.holds(low) and terms.rubric.scale.holds(high):
        scale = terms.rubric.scale
    else:
        judge = _ends(each.judge for each in series.values())[1]
        others = _ends(each.raters for each in series.values())[1]
        if bisect_left(_POSSIBLE_TOPS, judge) != bisect_left(_POSSIBLE_TOPS, others):
            return None, [
                f"The judge's scores reach {judge:.3g} and the others {others:.3g}. One side may "
                "be harsher or have a shorter scale, so only correlations are given. If the scale "
                f"is shared, name it, as in {option('scale', (1, 5))}."
            ]
    return scale, [
        f"Both sides are taken to score from {scale.low} to {scale.high}. If not, "
        f"give {option('scale')}."
    ]
