"""People's labels: whose answers they are about, and which of them may stand behind an estimate."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

import numpy as np

from judgepack.core.case import Case
from judgepack.core.errors import InputError, suggest
from judgepack.core.result import Result
from judgepack.core.rubric import Example, Rubric
from judgepack.core.text import digest, fold
from judgepack.files.cases import read_placed
from judgepack.files.rows import Row
from judgepack.files.scores import WORDS
from judgepack.files.source import Source
from judgepack.stats.games import Ints

PICK = "review_pick"
"""The column in which a review marks each case as RANDOM or TARGETED."""
RANDOM, TARGETED = "random", "targeted"
NOTE, GUIDE = "review_note", "review_guide"
OVERALL = "overall"
"""What a label that names no dimension is read as."""

Judged = tuple[Case, Result]


def read_labels(file: Source, rubric: Rubric | None, *, need_output: bool = False) -> list[Case]:
    """A review's sheet must still have its marks, and scores on this rubric's scale."""
    cases = []
    for row, case in read_placed(file, need_output=need_output):
        if case.human and {fold(PICK), fold(NOTE), fold(GUIDE)} & set(map(fold, row.values)):
            _check_reviewed(row, case, rubric)
        cases.append(case)
    return cases


def _check_reviewed(row: Row, case: Case, rubric: Rubric | None) -> None:
    if str(case.metadata.get(PICK)).strip().lower() not in (RANDOM, TARGETED):
        raise row.error(
            f"this sheet is from `review`, and its {PICK} mark is gone, so random cases cannot be "
            f"told from targeted ones. Put the column back, with {RANDOM} or {TARGETED} in each "
            "row: the same `review --out` command writes it again, under a new file name."
        )
    if rubric is None:
        return
    fix = f"Type a number from {rubric.scale.low} to {rubric.scale.high}."
    # On a longer scale, `pass` would be read as 1: the worst score.
    for name in rubric.dimensions if rubric.scale != (0, 1) else ():
        if (word := str(row.get(f"human.{name}")).strip()).lower() in WORDS:
            raise row.error(f"human.{name} is '{word}'. {fix}")
    if stray := stray_label([case], rubric):
        raise row.error(f"{stray} {fix}")


def unmatched_labels(cases: Iterable[Case], scored: Sequence[str]) -> list[str]:
    """A sentence on each label that the judge has no score for, such as a mistyped header."""
    known = {OVERALL, *map(fold, scored)}
    given = dict.fromkeys(name for case in cases for name in case.human)
    return [
        f"human.{name} is left out, as the judge scores no such thing. {suggest(name, scored)}"
        for name in given
        if fold(name) not in known
    ]


def wording(case: Case | Example) -> str:
    """A hash of what was asked and answered, blind to the spacing that a spreadsheet alters."""
    texts = (case.input, case.output, "".join(case.context))
    return digest(["".join((text or "").split()) for text in texts], 16)


def is_example(rubric: Rubric) -> Callable[[Case], bool]:
    """The judge has been shown these cases' scores, so agreeing on them proves nothing."""
    shown = set(map(wording, rubric.examples))
    return lambda case: bool(shown) and wording(case) in shown


def is_targeted(case: Case) -> bool:
    return str(case.metadata.get(PICK, RANDOM)).strip().lower() != RANDOM


def ratings(case: Case) -> dict[str, list[float]]:
    """Each dimension's folded name, and what each rater gave."""
    given = {fold(name): scores for name, scores in case.human.items()}
    return {name: each if isinstance(each, list) else [each] for name, each in given.items()}


def label(case: Case, dimension: str) -> float | None:
    """The mean of the raters."""
    scores = ratings(case).get(fold(dimension))
    return fmean(scores) if scores else None


def numbered(names: Iterable[str]) -> Ints:
    """Numbered in sorted order, so that the order of rows decides nothing."""
    numbers: Ints = np.unique(np.array(list(names), object), return_inverse=True)[1]
    return numbers


def items(cases: Iterable[Case]) -> Ints:
    """Cases belong together if they share an `item`, or else a question and its context."""
    return numbered(
        case.item or (digest([case.input, case.context], 16) if case.input else str(case.id))
        for case in cases
    )


def attach(run: Sequence[Judged], labelled: Iterable[Case]) -> list[Judged]:
    """The run with these labels in place of its own. None is put on an answer that has changed."""
    by_id = {case.id: at for at, (case, _) in enumerate(run)}
    by_wording = {wording(case): at for at, (case, _) in enumerate(run)}
    joined = [(case.model_copy(update={"human": {}}), result) for case, result in run]
    for each in labelled:
        at = by_id.get(each.id)
        if each.output is not None and (at is None or not _same_answer(each, run[at][0])):
            # A spreadsheet turns ids such as 007 into numbers.
            at = by_wording.get(wording(each))
        if at is None:
            raise InputError(
                f"The run does not hold the answer that case {each.id} is about. Give the run "
                "that was reviewed, or remove that case from the labels."
            )
        case, result = joined[at]
        added = {
            field: getattr(case, field) | getattr(each, field)
            for field in ("human", "judge", "metadata")
        }
        joined[at] = case.model_copy(update=added), result
    return joined


def _same_answer(labelled: Case, judged: Case) -> bool:
    texts = [(labelled.input, judged.input), (labelled.output, judged.output)]
    return all(ours is None or ours.split() == (theirs or "").split() for ours, theirs in texts)


def stray_label(cases: Iterable[Case], rubric: Rubric) -> str | None:
    """A sentence about the first label that is off the rubric's scale."""
    low, high = rubric.scale
    names = {fold(name): name for name in rubric.dimensions}
    for case in cases:
        for name, scores in ratings(case).items():
            for score in scores:
                if name in names and not rubric.scale.holds(score):
                    fault = f"has {score:g} for {names[name]}, off the scale of {low} to {high}"
                    return f"Case {case.id} {fault}."
    return None
