"""How far a judge's scores agree with people's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from judgepack.calibration.labels import is_example, is_targeted, items, unmatched_labels
from judgepack.calibration.pass_rates import LabelledRun
from judgepack.calibration.series import PEOPLE, WHOLE, ScoreTable, Series
from judgepack.core.case import Case
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.estimate import Estimate
from judgepack.core.result import Usage
from judgepack.core.rubric import Rubric, Scale
from judgepack.stats import agreement
from judgepack.stats.games import Flags, Floats, Ints
from judgepack.stats.jackknife import coefficient
from judgepack.stats.prediction_powered import share_by_item
from judgepack.stats.threshold import best_threshold, held_out_verdicts

_FEWEST_ITEMS_TO_SUGGEST = 10


@dataclass(frozen=True)
class Suggestion:
    current: float
    suggested: float
    current_kappa: Estimate
    held_out_kappa: Estimate
    """Kappa between people's passes and the judge's, with a cross-validated threshold."""

    def to_json(self) -> dict[str, Any]:
        return {k: v.to_json() if isinstance(v, Estimate) else v for k, v in vars(self).items()}


@dataclass(frozen=True)
class Agreement:
    """The agreement on one dimension. Estimates that would be meaningless are left out."""

    series: Series
    used: Flags
    """The cases behind the estimates."""
    estimates: dict[str, Estimate]
    threshold: Suggestion | None = None

    @property
    def rows(self) -> list[int]:
        return list(map(int, np.flatnonzero(self.used)))

    @property
    def table(self) -> Floats:
        return self.series.table[self.used]

    def to_json(self) -> dict[str, Any]:
        return {name: estimate.to_json() for name, estimate in self.estimates.items()} | {
            "scale": self.series.scale,
            "threshold": self.threshold and self.threshold.to_json(),
        }


@dataclass
class ScoreCalibration:
    score_table: ScoreTable
    items: Ints
    dimensions: dict[str, Agreement]
    left_out: dict[str, int]
    """How many labelled cases were left out as `targeted`, and as the rubric's `examples`."""
    usage: Usage = field(default_factory=Usage)
    run: LabelledRun | None = None
    """None for a standalone labelled set, which is not a sample of a larger run."""

    @cached_property
    def used(self) -> Flags:
        used: Flags = np.any([each.used for each in self.dimensions.values()], axis=0)
        return used

    @property
    def errors(self) -> list[tuple[str, str]]:
        return [(str(each.id), each.reason) for each in self.score_table.results if each.error]

    @cached_property
    def unmatched(self) -> list[str]:
        if self.score_table.terms.against != PEOPLE:
            return []
        return unmatched_labels(self.score_table.cases, _dimension_names(self.score_table))

    @property
    def why_no_pass_rate(self) -> list[str]:
        withheld = any(
            "judge_pass_rate" in each.estimates and "corrected_pass_rate" not in each.estimates
            for each in self.dimensions.values()
        )
        why = self.run and self.run.why_not_random
        return [f"No estimate of what people would pass. {why}"] if withheld else []

    @property
    def signatures(self) -> list[str]:
        return sorted({each.signature for each in self.score_table.results if each.dimensions})

    def rows(self) -> Iterator[dict[str, Any]]:
        """The scores behind the estimates."""
        for name, each in self.dimensions.items():
            for at in each.rows:
                judge, reference = each.series.table[at].tolist()
                case = self.score_table.cases[at]
                yield {"id": case.id, "dimension": name, "score": judge, "reference": reference}

    def to_json(self) -> dict[str, Any]:
        dimensions = {name: each.to_json() for name, each in self.dimensions.items()}
        whole = dimensions.pop(WHOLE, None)
        return {
            "judge": self.score_table.judge,
            "against": self.score_table.terms.against,
            "cases": int(self.used.sum()),
            "left_out": self.left_out,
            "errors": len(self.errors),
            "requests": self.usage.requests,
            "dimensions": dimensions,
            "rubric": whole,
            "notes": [*self.unmatched, *self.why_no_pass_rate, *self.score_table.notes],
            "signatures": self.signatures,
        }


def set_aside(cases: Sequence[Case], rubric: Rubric) -> tuple[Flags, Flags]:
    """Which cases were targeted by a review, and which others are the rubric's examples."""
    targeted = np.fromiter(map(is_targeted, cases), bool)
    return targeted, np.fromiter(map(is_example(rubric), cases), bool) & ~targeted


def calibrate_scores(score_table: ScoreTable, run: LabelledRun | None = None) -> ScoreCalibration:
    cases = score_table.cases
    if score_table.results and all(each.error for each in score_table.results):
        raise JudgeError(f"No case could be judged. {score_table.results[0].reason}")
    targeted, examples = set_aside(cases, score_table.terms.rubric)
    groups = items(cases)
    labelled = np.zeros(len(cases), bool)
    for series in score_table.series.values():
        labelled |= ~np.isnan(series.table[:, 1])
    eligible = ~targeted & ~examples
    dimensions = {
        name: _agree(series, eligible, groups)
        for name, series in score_table.series.items()
        if (series.complete & eligible).any()
    }
    if not dimensions:
        raise nothing_to_compare(cases, _dimension_names(score_table), bool(labelled.any()))
    if run and score_table.terms.against == PEOPLE:
        for each in dimensions.values():
            each.estimates.update(run.pass_rates(each.series, targeted, groups))
    left_out = {"targeted": targeted & labelled, "examples": examples & labelled}
    usage = Usage.total(result.usage for result in score_table.results)
    counts = {why: int(flags.sum()) for why, flags in left_out.items()}
    return ScoreCalibration(score_table, groups, dimensions, counts, usage, run)


def nothing_to_compare(cases: Sequence[Case], judged: Sequence[str], set_apart: bool) -> InputError:
    if set_apart:
        return InputError(
            "Every labelled case was targeted by a review, is an example in the rubric or has no "
            "score from the judge, so none can stand behind an estimate. Label a random share."
        )
    labelled = dict.fromkeys(name for case in cases for name in case.human)
    return InputError(
        f"No dimension is scored on both sides. The judge scores {', '.join(judged) or 'none'}; "
        f"people labelled {', '.join(labelled) or 'none'}. Fill in a column such as "
        f"human.{next(iter(judged), 'NAME')}, or get labels with `judgepack review`."
    )


def _dimension_names(score_table: ScoreTable) -> list[str]:
    recorded = (case.judge.get(score_table.judge, {}) for case in score_table.cases)
    scores = [list(each.marks) for each in score_table.results] or list(map(list, recorded))
    return list(dict.fromkeys(name for each in scores for name in each))


def _agree(series: Series, eligible: Flags, every_item: Ints) -> Agreement:
    used = eligible & series.complete
    table, groups = series.table[used], every_item[used]
    estimates = {
        statistic.__name__: coefficient(statistic, table, groups)
        for statistic in (agreement.spearman, agreement.kendall, agreement.pearson)
    }
    if series.scale:
        estimates |= _on_one_scale(table, groups, series.scale)
    if series.raters.shape[1] > 1:
        estimates |= _among_raters(series.raters[eligible], every_item[eligible])
    if not series.bars:
        return Agreement(series, used, estimates)

    judge, people = (table >= series.bars).T
    estimates["false_pass_rate"] = share_by_item(judge[~people], groups[~people])
    estimates["false_fail_rate"] = share_by_item(~judge[people], groups[people])
    suggestion = None
    if len(np.unique(groups)) >= _FEWEST_ITEMS_TO_SUGGEST and 0 < people.sum() < len(people):
        fit = table[:, 0], people, series.bars[0]
        now, held_out = (
            coefficient(agreement.kappa, np.column_stack([verdicts, people]) * 1.0, groups)
            for verdicts in (judge, held_out_verdicts(*fit, groups))
        )
        suggestion = Suggestion(series.bars[0], best_threshold(*fit), now, held_out)
    return Agreement(series, used, estimates, suggestion)


def _on_one_scale(table: Floats, groups: Ints, scale: Scale) -> dict[str, Estimate]:
    span = scale.high - scale.low
    share = coefficient(agreement.offset, table / span, groups)
    value, low, high = (
        None if end is None else end * span for end in (share.value, share.low, share.high)
    )
    estimates = {
        "weighted_kappa": coefficient(agreement.weighted_kappa, table, groups),
        "offset": Estimate(value, low, high, share.n),
    }
    if (table == table.round()).all():
        estimates["exact_match"] = share_by_item(table[:, 0] == table[:, 1], groups)
        estimates["kappa"] = coefficient(agreement.kappa, table, groups)
    return estimates


def _among_raters(raters: Floats, groups: Ints) -> dict[str, Estimate]:
    several = ~np.isnan(raters[:, 1])
    raters, groups = raters[several], groups[several]
    return {
        "alpha": coefficient(agreement.alpha, raters, groups),
        "ordinal_alpha": coefficient(agreement.ordinal_alpha, raters, groups),
        "raters_weighted_kappa": coefficient(agreement.weighted_kappa, raters[:, :2], groups),
    }
