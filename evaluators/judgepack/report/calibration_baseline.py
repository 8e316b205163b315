"""A calibration's report, led by how it differs from a saved one."""

from dataclasses import replace

from judgepack.calibration.saved import BaselineChange, Calibration
from judgepack.calibration.score_agreement import ScoreCalibration
from judgepack.report import calibration, calibration_verdicts
from judgepack.report.blocks import Report, Table, interval, number, some


def describe(found: Calibration, change: BaselineChange | None = None) -> Report:
    if isinstance(found, ScoreCalibration):
        report = calibration.describe(found)
    else:
        report = calibration_verdicts.describe(found)
    if change is None:
        return report
    lowered = change.lowered
    table = Table(
        "Against the baseline",
        ["", "Measure", "Before", "Now", "Change", "n", ""],
        [
            [
                each.dimension,
                each.statistic.replace("_", " "),
                number(each.before),
                number(each.after),
                interval(each.delta),
                f"{each.delta.n:,}",
                "lower" if each in lowered else "",
            ]
            for each in change.shifts
        ],
        "On the cases that both hold. A fall counts once it is clear after allowing for the "
        "number of rows.",
    )
    names = some(list(dict.fromkeys(each.dimension for each in lowered)))
    lead = f"Agreement has fallen on {names}." if lowered else "No clear fall from the baseline."
    if change.missing:
        lead = (
            f"Incomplete: the baseline has {some(change.missing)}, which could not be compared. "
            f"Restore the labels, or save a new baseline. {lead}"
        )
    return replace(
        report,
        conclusion=f"{lead} {report.conclusion}",
        tone="bad" if lowered or change.missing else report.tone,
        blocks=[table, *report.blocks],
    )
