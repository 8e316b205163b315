"""The report of `judgepack calibrate`, for scores."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from judgepack.calibration.score_agreement import Agreement, ScoreCalibration
from judgepack.calibration.series import PEOPLE, WHOLE
from judgepack.core.estimate import Estimate
from judgepack.core.result import Usage
from judgepack.report.blocks import (
    Excerpts,
    Intervals,
    Notes,
    Report,
    Scatters,
    Table,
    count,
    interval,
    some,
    spending,
)
from judgepack.report.calibration_words import advise, conclude, population
from judgepack.report.cases import case_texts
from judgepack.stats.agreement import varies

MOST_EXCERPTS = 10
_SHARES = ("rate", "match", "accuracy")
_LEFT_OUT = {
    "targeted": "a review targeted, and did not draw at random",
    "examples": "the rubric's examples hold. Without hard cases, a judge looks better",
    "unlabelled": "the other side did not judge",
    "no_majority": "no verdict won with over half of the votes",
}


def describe(calibration: ScoreCalibration) -> Report:
    dimensions, score_table = calibration.dimensions, calibration.score_table
    against = score_table.terms.against
    rows = {name: each.estimates for name, each in dimensions.items()}
    return Report(
        "Calibration",
        *conclude(calibration),
        [
            Notes("Labels that were not used", calibration.unmatched),
            Notes("The run's pass rate", calibration.why_no_pass_rate),
            estimates_table(
                f"What share of {population(calibration)} would people pass?",
                {name: each for name, each in rows.items() if "corrected_pass_rate" in each},
                {
                    "judge_pass_rate": "The judge's rate",
                    "labelled_pass_rate": "From the labels alone",
                    "corrected_pass_rate": "Corrected",
                },
                "Corrected is the best estimate: the judge's rate, less the mistakes that the "
                "labels show.",
                {"judge_pass_rate": "Judged", "labelled_pass_rate": "Labelled"},
            ),
            estimates_table(
                f"Does the judge order cases as {against} {'do' if against == PEOPLE else 'does'}?",
                rows,
                {"spearman": "Spearman", "kendall": "Kendall", "pearson": "Pearson"},
                "1 is the same order and 0 is chance. Brackets hold 95% intervals.",
            ),
            Intervals("Spearman", [(n, e["spearman"]) for n, e in rows.items()], 0, (-1, 1)),
            estimates_table(
                "Does it give the same scores?",
                rows,
                {"weighted_kappa": "Weighted kappa", "offset": "Offset", "exact_match": "Same"},
                "A kappa of 1 is the same scores. An offset above 0 is a lenient judge.",
            ),
            estimates_table(
                "Does it pass the same cases?",
                {_at_bar(name, each): each.estimates for name, each in dimensions.items()},
                {"false_pass_rate": "False passes", "false_fail_rate": "False fails"},
                "False passes are a share of the cases that should fail, and false fails of those "
                "that should pass.",
                {"false_pass_rate": "Should fail", "false_fail_rate": "Should pass"},
            ),
            _thresholds(dimensions),
            estimates_table(
                "Do people agree among themselves?",
                rows,
                {"alpha": "Krippendorff's alpha", "ordinal_alpha": "On ranks"},
                "Where they do not, no judge can agree with them closely.",
            ),
            Scatters(
                f"The judge against {against}",
                against,
                "judge",
                {name: [(x, y) for y, x in e.table.tolist()] for name, e in dimensions.items()},
            ),
            Excerpts("Largest disagreements", list(_disagreements(calibration)), in_brief=2),
            Notes("What to try", list(advise(calibration))),
            errors_block(calibration.errors),
        ],
        [
            *score_table.notes,
            *footer(against, calibration.left_out, "case", calibration.usage),
            *calibration.signatures[-1:],
        ],
    )


def estimates_table(
    title: str,
    rows: Mapping[str, Mapping[str, Estimate]],
    headings: Mapping[str, str],
    note: str,
    counts: Mapping[str, str] | None = None,
) -> Table:
    """A table of estimates, without empty rows or columns. `counts` gives separate n columns."""
    keys = [key for key in headings if any(key in each for each in rows.values())]

    def cell(estimates: Mapping[str, Estimate], key: str) -> str:
        spec = ".0%" if key.endswith(_SHARES) else ".2f"
        return interval(estimates[key], spec) if key in estimates else ""

    def sizes(estimates: Mapping[str, Estimate]) -> list[str]:
        each = {key: f"{estimates[key].n:,}" for key in keys if key in estimates}
        if counts:
            return [each.get(key, "") for key in counts]
        return [" / ".join(dict.fromkeys(each.values()))]

    body = [
        [name, *(cell(each, key) for key in keys), *sizes(each)]
        for name, each in rows.items()
        if each.keys() & set(keys)
    ]
    last = counts.values() if counts else ["n"]
    return Table(title, ["", *(headings[key] for key in keys), *last], body, note)


def errors_block(errors: Sequence[tuple[str, str]]) -> Notes:
    cases: dict[str, list[str]] = {}
    for case, message in errors:
        cases.setdefault(message, []).append(case)
    lines = [f"{some(names)}: {message}" for message, names in cases.items()]
    return Notes(f"{count(len(errors), 'error')}, left out of every figure", lines[:5])


def footer(against: str, left_out: Mapping[str, int], unit: str, usage: Usage) -> Iterator[str]:
    for why, amount in left_out.items():
        if amount:
            yield f"Left out: {count(amount, unit)} that {_LEFT_OUT[why]}."
    if against != PEOPLE:
        yield f"This rests on {against}, and not on people's labels. Both sides can be wrong."
    if usage.requests or usage.stored:
        yield spending(usage)


def _at_bar(name: str, each: Agreement) -> str:
    return f"{name}, passing from {each.series.bars[0]:.3g}" if each.series.bars else name


def _thresholds(dimensions: Mapping[str, Agreement]) -> Table:
    rows = [
        [
            name,
            f"{found.current:.3g}",
            interval(found.current_kappa),
            f"{found.suggested:.3g}",
            interval(found.held_out_kappa),
        ]
        for name, each in dimensions.items()
        if (found := each.threshold)
    ]
    return Table(
        "Would another threshold match their verdicts better?",
        ["", "Now", "Kappa", "Suggested", "Kappa, held out"],
        rows,
        "A suggestion is scored on cases that did not choose it.",
    )


def _disagreements(calibration: ScoreCalibration) -> Iterator[tuple[str, dict[str, str]]]:
    score_table, gaps = calibration.score_table, []
    for name, each in calibration.dimensions.items():
        table, scale = each.table, each.series.scale
        if name == WHOLE or not (scale or all(map(varies, table.T))):
            continue
        # Without a shared scale, each side is normalised to its own range.
        shares = (
            table / (scale.high - scale.low) if scale else (table - table.min(0)) / np.ptp(table, 0)
        )
        apart, rows = np.abs(shares[:, 0] - shares[:, 1]), each.rows
        worst = np.argsort(-apart, kind="stable")[:MOST_EXCERPTS]
        gaps += [
            (-apart[at], rows[at], name, table[at].tolist()) for at in worst if apart[at] > 1e-9
        ]
    for _, row, name, (judge, theirs) in sorted(gaps)[:MOST_EXCERPTS]:
        case = score_table.cases[row]
        mark = score_table.results[row].marks.get(name) if score_table.results else None
        heading = f"{case.id}, {name}: judge {judge:.3g}, {score_table.terms.against} {theirs:.3g}"
        yield heading, case_texts(case) | ({"judge's reason": mark.reason} if mark else {})
