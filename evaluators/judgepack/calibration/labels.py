"""People's labels: whose answers they are about, and which of them may stand behind an estimate."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

import numpy as np

from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.result import Result
from judgepack.core.rubric import Example, Rubric, fold
from judgepack.core.text import digest
from judgepack.stats.games import Ints

PICK = "review_pick"
"""The column in which a review marks each case as RANDOM or TARGETED."""
RANDOM, TARGETED = "random", "targeted"
NOTE = "review_note"

Judged = tuple[Case, Result]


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


def stray_label(cases: Iterable[Case], rubric: Rubric) -> tuple[Case, str] | None:
    """The first label that is off the rubric's scale, and a sentence about it."""
    low, high = rubric.scale
    names = {fold(name): name for name in rubric.dimensions}
    for case in cases:
        for name, scores in ratings(case).items():
            for score in scores:
                if name in names and not rubric.scale.holds(score):
                    fault = f"has {score:g} for {names[name]}, off the scale of {low} to {high}"
                    return case, f"Case {case.id} {fault}."
    return None
