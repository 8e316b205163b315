"""The reports of `judgepack review`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from judgepack.calibration.examples import Disagreement
from judgepack.calibration.labels import RANDOM
from judgepack.calibration.review import Pick
from judgepack.calibration.sheet import describe_dimension
from judgepack.core.options import call, option
from judgepack.core.rubric import Rubric
from judgepack.files.source import Source
from judgepack.report.blocks import Excerpts, Notes, Report, Table, count
from judgepack.report.calibration import MOST_EXCERPTS
from judgepack.report.cases import case_texts

_ENOUGH_AT_RANDOM = 20


def guide(rubric: Rubric) -> Notes:
    """What a person needs in order to label: the same words that the judge is given."""
    low, high = rubric.scale
    lines = [describe_dimension(name, each) for name, each in rubric.dimensions.items()]
    return Notes(f"Score each dimension from {low} to {high}", lines)


def describe_sheet(
    picks: Sequence[Pick], rubric: Rubric, run: Source, sheet: Path | None
) -> Report:
    kinds = Counter(each.why for each in picks)
    return Report(
        "Review",
        f"{count(len(picks), 'case')} to label in {sheet or 'the rows'}. "
        "Fill in its human columns.",
        blocks=[
            guide(rubric),
            Table("Picked", ["Why", "Cases"], [[why, f"{n:,}"] for why, n in kinds.most_common()]),
            _next_steps(run, sheet or "labels", kinds[RANDOM], examples=True),
        ],
    )


def describe_labels(
    labelled: int, at_random: int, found: Sequence[Disagreement], run: Source, labels: Source
) -> Report:
    return Report(
        "Review",
        f"{labels} holds {count(labelled, 'labelled case')}, {at_random:,} of them drawn at "
        f"random. The judge is a level or more away on {len(found):,}.",
        blocks=[
            Excerpts(
                "Largest disagreements", [_excerpt(each) for each in found[:MOST_EXCERPTS]], 3
            ),
            _next_steps(run, labels, at_random, examples=bool(found)),
        ],
    )


def describe_examples(added: int, path: Path, labels: Source) -> Report:
    steps = [
        f"Add `- {path}` as one more entry of your rubric's `examples` list. "
        f"If it has no such list, write `examples: [{path}]`.",
        f"Then see what changed: {call('calibrate', labels)}",
    ]
    if not added:
        return Report("Review", "No new disagreement to make an example of. Nothing was written.")
    return Report(
        "Review", f"{count(added, 'example')} added to {path}.", blocks=[Notes("Next", steps)]
    )


def _next_steps(
    run: Source, labels: Source | Path | str, at_random: int, *, examples: bool
) -> Notes:
    lines = [f"Measure the judge: {call('calibrate', labels, run=run)}"]
    if examples:
        teach = call("review_labels", run, labels=labels, examples="examples.yaml")
        lines.append(f"Teach it: {teach}")
    if at_random < _ENOUGH_AT_RANDOM:
        lines.append(
            f"Estimates rest on the random share alone, and {at_random} will give wide intervals. "
            f"Aim for {_ENOUGH_AT_RANDOM} or more, with {option('n')} and {option('random_share')}."
        )
    return Notes("Next", lines)


def _excerpt(each: Disagreement) -> tuple[str, dict[str, str]]:
    marks = each.result.dimensions
    gaps = (f"{n}: judge {marks[n].score:.3g}, people {s:.3g}" for n, s in each.labels.items())
    return f"{each.case.id}, {'; '.join(gaps)}", case_texts(each.case)
