"""The report of `judgepack calibrate`, for verdicts."""

from collections.abc import Iterator

from judgepack.calibration.verdict_agreement import Graded, VerdictCalibration
from judgepack.report.blocks import (
    Excerpts,
    Intervals,
    Notes,
    Report,
    Scatters,
    Tone,
    count,
    interval,
)
from judgepack.report.calibration import (
    MOST_EXCERPTS,
    errors_block,
    estimates_table,
    footer,
)
from judgepack.report.calibration_words import STRONG
from judgepack.report.cases import compared_texts


def describe(calibration: VerdictCalibration) -> Report:
    judge, against = calibration.judge or "The judge", calibration.against
    accuracy, kappa = (calibration.estimates[name] for name in ("accuracy", "kappa"))
    rows = {"all": calibration.estimates, **calibration.wordings}
    tone: Tone = "good" if kappa.above(STRONG) else "bad" if kappa.below(STRONG) else "neutral"
    advice = "Run `judgepack audit` to see whether position or length sways the judge."
    if kappa.above(0) or kappa.below(0):
        meaning = "better than chance" if kappa.above(0) else "worse than chance"
    else:
        meaning, advice = (
            "cannot be told from chance",
            "Label more pairs, with either side winning.",
        )
    unusable = f"Without a usable verdict: {count(calibration.unusable, 'row')}, counted as wrong."
    strengths = [(theirs, ours) for ours, theirs in calibration.strengths.values()]
    return Report(
        "Calibration",
        f"{judge} names the same winner as {against} in {interval(accuracy, '.0%')} of "
        f"{count(accuracy.n, 'verdict')}. Kappa is {interval(kappa)}: {meaning}.",
        tone,
        [
            estimates_table(
                "Does the judge name the same winner?",
                rows,
                {"accuracy": "Accuracy", "kappa": "Kappa"},
                "Both orders count. A kappa of 0 is chance. Brackets hold 95% intervals.",
                {"accuracy": "Verdicts", "kappa": "Usable"},
            ),
            Intervals(
                "Accuracy", [(name, e["accuracy"]) for name, e in rows.items()], None, (0, 1)
            ),
            estimates_table(
                "Does it rank the systems alike?",
                {"strengths": calibration.estimates},
                {"ranking_spearman": "Spearman", "ranking_kendall": "Kendall"},
                "The intervals take each system as one case.",
            ),
            Scatters(
                f"The judge against {against}",
                against,
                "judge",
                {"systems' strengths": strengths} if strengths else {},
            ),
            Excerpts("Wrong verdicts", list(_wrong(calibration)), in_brief=2),
            Notes("What to try", [] if tone == "good" else [advice]),
            errors_block(calibration.errors),
        ],
        [
            *([unusable] if calibration.unusable else []),
            *footer(against, calibration.left_out, "comparison", calibration.usage),
            *calibration.signatures[-1:],
        ],
    )


def _wrong(calibration: VerdictCalibration) -> Iterator[tuple[str, dict[str, str]]]:
    """The items that the judge got wrong most often."""
    by_item: dict[str, list[Graded]] = {}
    for each in calibration.graded:
        if each.named is not None and not each.right:
            by_item.setdefault(each.verdict.item, []).append(each)
    for wrong in sorted(by_item.values(), key=len, reverse=True)[:MOST_EXCERPTS]:
        verdict, named, truth = wrong[0]
        texts = {
            "winner": f"{named or 'a tie'} for the judge, and {truth or 'a tie'} for "
            f"{calibration.against}, with {verdict.first} shown before {verdict.second}"
        }
        if pair := calibration.pairs.get(verdict.item):
            texts |= compared_texts([pair.first, pair.second])
            texts["judge's reason"] = calibration.reasons[verdict]
        yield f"{verdict.item}: {count(len(wrong), 'wrong verdict')}", texts
