"""The report of calibrating a cascade."""

from pathlib import Path

from judgepack.calibration.cascade import CascadeCalibration
from judgepack.report.blocks import Intervals, Report, Table, interval, spending


def describe(fitness: CascadeCalibration, tolerance: float, saved: Path) -> Report:
    band = fitness.band
    if fitness.fit:
        conclusion = (
            f"The cheap judge is fit for {band.work} where its confidence is above "
            f"{band.escalate_up_to:.3g}. The rest, and the spot checks, go to the strong judge."
        )
    else:
        conclusion = (
            f"The cheap judge was not shown to be fit for {band.work}, so every case goes to the "
            "strong judge. Try a larger sample or a better cheap judge."
        )
    figures = [
        ("Sure, but overruled by the strong judge", fitness.disagreement),
        ("Sent on to the strong judge", fitness.escalated),
    ]
    rows = [[name, interval(estimate, ".0%"), f"{estimate.n:,}"] for name, estimate in figures]
    note = (
        f"The tolerance is {tolerance:.0%}. These cases chose the band, so the figures flatter it; "
        "spot checks measure it on new ones. No labels were used: agreement is not accuracy."
    )
    return Report(
        "Cascade",
        conclusion,
        "good" if fitness.fit else "neutral",
        [
            Table("The cheap judge against the strong one", ["", "Share", "Cases"], rows, note),
            Intervals("With 95% intervals", figures, tolerance, (0, 1)),
        ],
        [f"Saved in {saved}. Cases lost to errors: {fitness.errors}.", spending(fitness.usage)],
    )
