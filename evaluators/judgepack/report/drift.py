"""A calibration's report, led by how it differs from a saved one."""

from dataclasses import replace

from judgepack.calibration.saved import Calibration, Drift
from judgepack.calibration.scores import ScoreCalibration
from judgepack.report import calibration, calibration_verdicts
from judgepack.report.blocks import Report, Table, interval, number, some


def describe(found: Calibration, drift: Drift | None = None) -> Report:
    if isinstance(found, ScoreCalibration):
        report = calibration.describe(found)
    else:
        report = calibration_verdicts.describe(found)
    if drift is None:
        return report
    lowered = drift.lowered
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
            for each in drift.shifts
        ],
        "On the cases that both hold. A fall counts once it is clear after allowing for the "
        "number of rows.",
    )
    names = some(list(dict.fromkeys(each.dimension for each in lowered)))
    lead = f"Agreement has fallen on {names}." if lowered else "No clear fall from the baseline."
    if drift.missing:
        lead = (
            f"Incomplete: the baseline has {some(drift.missing)}, which could not be compared. "
            f"Restore the labels, or save a new baseline. {lead}"
        )
    return replace(
        report,
        conclusion=f"{lead} {report.conclusion}",
        tone="bad" if lowered or drift.missing else report.tone,
        blocks=[table, *report.blocks],
    )
