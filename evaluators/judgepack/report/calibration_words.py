"""What a calibration of scores means, and what to try next, in plain sentences."""

import math
from collections.abc import Iterator, Sequence

from judgepack.calibration.labels import OVERALL
from judgepack.calibration.score_agreement import Agreement, ScoreCalibration
from judgepack.calibration.series import PEOPLE, WHOLE
from judgepack.core.estimate import Estimate
from judgepack.core.options import option
from judgepack.report.blocks import (
    Tone,
    count,
    interval,
    some,
)
from judgepack.stats.agreement import varies

STRONG = 0.6


def conclude(calibration: ScoreCalibration) -> tuple[str, Tone]:
    ranks = {name: each.estimates["spearman"] for name, each in calibration.dimensions.items()}
    kinds: dict[str, list[str]] = {}
    for name, rank in ranks.items():
        kinds.setdefault(_strength(rank), []).append(name)

    def on(names: Sequence[str]) -> str:
        return "throughout" if len(names) == len(ranks) > 1 else f"on {some(names)}"

    score_table, leaning = calibration.score_table, _leaning(calibration)
    text = (
        f"Over {count(int(calibration.used.sum()), 'case')}, rank agreement between "
        f"{score_table.judge} and {score_table.terms.against} is "
        f"{'; '.join(f'{kind} {on(names)}' for kind, names in kinds.items())}."
    )
    text += "".join(f" The judge is too {way} {on(names)}." for way, names in leaning.items())
    whole = calibration.dimensions.get(WHOLE) or calibration.dimensions.get(OVERALL)
    if whole and (rate := whole.estimates.get("corrected_pass_rate")):
        text += f" People would pass {interval(rate, '.0%')} of {population(calibration)}."
    text += "".join(f" {line}" for line in calibration.unmatched[:1])
    if leaning or kinds.keys() & {"undefined", "weak", "reversed"}:
        return text, "bad"
    return text, "good" if kinds.keys() == {"strong"} else "neutral"


def population(calibration: ScoreCalibration) -> str:
    """What the pass rates are shares of."""
    return "the logged traffic" if calibration.run and calibration.run.is_weighted else "the run"


def _strength(rank: Estimate) -> str:
    if rank.value is None:
        return "undefined"
    if rank.below(0):
        return "reversed"
    if rank.below(STRONG):
        return "weak"
    return (
        "strong" if rank.above(STRONG) else "better than chance" if rank.above(0) else "undecided"
    )


def _leaning(calibration: ScoreCalibration) -> dict[str, list[str]]:
    """Where the judge is lenient or harsh: a significant offset of 5% of the scale or more."""
    ways: dict[str, list[str]] = {}
    for name, each in calibration.dimensions.items():
        offset, scale = each.estimates.get("offset"), each.series.scale
        if not (offset and scale) or abs(offset.value or 0) < (scale.high - scale.low) / 20:
            continue
        if offset.above(0) or offset.below(0):
            ways.setdefault("lenient" if offset.above(0) else "harsh", []).append(name)
    return ways


def advise(calibration: ScoreCalibration) -> Iterator[str]:
    found: dict[str, list[str]] = {}
    for name, each in calibration.dimensions.items():
        for finding in _findings(each, calibration.score_table.terms.against):
            found.setdefault(finding, []).append(name)
    yield from (f"{some(names)}: {finding}" for finding, names in found.items())
    for name in calibration.dimensions:
        yield from _better_bar(calibration, name)


def _better_bar(calibration: ScoreCalibration, name: str) -> Iterator[str]:
    """Advice on a better `min` or threshold, with the option that keeps people's bar fixed."""
    terms, each = calibration.score_table.terms, calibration.dimensions[name]
    found, scale, bars = each.threshold, each.series.scale, each.series.bars
    if not (found and bars and found.held_out_kappa.above(max(0, found.current_kappa.value or 0))):
        return
    if terms.can_gate(name, scale):
        level = math.ceil(found.suggested)
        # Without a gate, a dimension counts only through the whole rubric's score.
        idle = terms.rubric.dimensions[name].min is None and WHOLE in calibration.dimensions
        if idle or level == math.ceil(found.current) or not terms.rubric.scale.holds(level):
            return
        setting, mark = (
            f"dimensions.{name}.min` to {level}",
            option("pass_gates", {name: math.ceil(bars[1])}),
        )
    else:
        ours, theirs = map(scale.normalise if scale else float, (found.suggested, bars[1]))
        setting, mark = (
            f"threshold` to {min(1, max(0, ours)):.3g}",
            option("pass_mark", round(theirs, 6)),
        )
    # Labels of pass and fail have no scale, and follow no threshold.
    keep = f" Then calibrate with {mark}, or people's bar moves too."
    yield f"{name}: set `rubric.{setting}.{keep if scale else ''}"


def _findings(each: Agreement, against: str) -> Iterator[str]:
    strength, scale = _strength(each.estimates["spearman"]), each.series.scale
    if strength == "undefined":
        who = against if varies(each.table[:, 0]) else "the judge"
        yield f"{who} gave every case one score, so there is no order. Add better and worse cases."
    elif strength == "undecided":
        yield "too few labels to tell the judge from chance. Label more cases."
    elif "alpha" in each.estimates and each.estimates["alpha"].below(STRONG):
        yield "people disagree among themselves. Settle the anchors with them first."
    elif strength in ("weak", "reversed") and against == PEOPLE:
        yield "sharpen the anchors, add examples from a review, or try another model."
    if scale and each.table[:, 1].max() <= sum(scale) / 2 < each.table[:, 0].max():
        yield (
            f"{against} never scored above the middle of {scale.low} to {scale.high}. If their "
            f"scale is another, give {option('scale', 'different')}."
        )
