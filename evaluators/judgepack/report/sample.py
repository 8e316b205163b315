"""The report of `judgepack sample`."""

from collections import Counter
from collections.abc import Iterator

from judgepack.core.options import column_option, option
from judgepack.report.blocks import Notes, Report, Table, count, some
from judgepack.sampling.sample import Sample
from judgepack.stats.paired import detectable_drop, effective_size

_MOST_ROWS = 30


def describe(sample: Sample) -> Report:
    cases = len(sample.rows)
    kept = f", {sample.kept:,} of them kept," if sample.kept else ""
    ranked = sorted(sample.strata, key=lambda stratum: -stratum.lines)
    rows = [
        [s.name, f"{s.lines:,}", f"{s.lines / sample.lines:.1%}", f"{s.distinct:,}", f"{s.cases:,}"]
        for s in ranked[:_MOST_ROWS]
    ]
    more = f" The JSON lists all {len(ranked):,} strata." if len(ranked) > _MOST_ROWS else ""
    return Report(
        "Sample",
        f"{count(cases, 'case')}{kept} from {count(sample.lines, 'request')}, "
        f"of which {sample.distinct:,} are distinct.{_no_answers(sample)}",
        "good" if sample.coverage == 1 and sample.answered else "neutral",
        [
            Table(
                "Coverage",
                [" / ".join(sample.design.by), "Requests", "Traffic", "Distinct", "Cases"],
                rows,
                f"Strata with a case hold {sample.coverage:.1%} of traffic.{more}",
            ),
            Notes("What this size can show", list(_power(sample))),
            Notes("Notes", list(_notes(sample))),
        ],
        [f"Seed {sample.design.seed}."],
    )


def _no_answers(sample: Sample) -> str:
    if sample.answered:
        return ""
    found = f" Other text columns: {some(sample.other_texts, 12)}." if sample.other_texts else ""
    return (
        " No answer column was found, so new cases have no answers and empty ones were not "
        f"looked for. If the logs have one, name it with {column_option('output')}.{found}"
    )


def _power(sample: Sample) -> Iterator[str]:
    size = effective_size(sample.weights)
    drop = detectable_drop(size)
    shown = f"a fall of {100 * drop:.0f} points in the pass rate" if drop else "no fall reliably"
    yield f"With their weights, the cases tell as much about all traffic as {size:,.0f} equal ones."
    yield f"A diff would show {shown} (4 times in 5, if 1 case in 10 flips by chance)."
    yield "50 to 100 cases suit a quick regression run, and 200 or more a formal one."


def _notes(sample: Sample) -> Iterator[str]:
    design = sample.design
    if short := [s.name for s in sample.strata if s.cases < min(design.floor, s.distinct)]:
        needed = sum(max(min(design.floor, s.distinct), s.cases) for s in sample.strata)
        yield f"Under {design.floor} cases: {some(short)}. {option('n', needed)} would fill them."
    if sample.kept >= design.size:
        yield f"The set is full, so only its weights changed. Raise {option('n')} to add cases."
    if sample.skipped:
        yield f"Left out: {count(sample.skipped, 'row')} with no input."
    if sample.broken:
        yield f"Left out: {count(sample.broken, 'broken line')}. The first: {sample.first_broken}"
    yield f"Edge cases: {_tally(sample.edges)}."
    if design.redaction is None:
        yield "Nothing was redacted."
    else:
        yield f"Redacted values: {_tally(sample.redacted)}."
        yield (
            "A name or an address with no field or label is not found, and images stay as they "
            "are. Read the set before you share it."
        )


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {times:,}" for name, times in counts.most_common()) or "none"
