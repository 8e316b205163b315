"""Human labels: reading them, matching them to answers, and which may be used in estimates."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np

from judgepack.core.case import Case, squeezed
from judgepack.core.errors import InputError, suggest
from judgepack.core.result import Result
from judgepack.core.rubric import Example, Rubric
from judgepack.core.text import digest, fold
from judgepack.files.cases import read_rows_and_cases
from judgepack.files.formats.rows import Row
from judgepack.files.shapes.ratings import WORDS, has_word_label
from judgepack.files.source import Source
from judgepack.redaction import stands_for
from judgepack.stats.games import Ints

PICK = "review_pick"
"""The column in which a review marks each case as RANDOM or TARGETED."""
RANDOM, TARGETED = "random", "targeted"
NOTE, GUIDE = "review_note", "review_guide"
OVERALL = "overall"
"""The dimension given to a label that names none."""
_BLIND_ID = re.compile(r"case-[\da-f]{10}(?:#\d+)?")

Judged = tuple[Case, Result]


def read_labels(file: Source, rubric: Rubric | None, *, need_output: bool = False) -> list[Case]:
    """Read labelled cases. A review's sheet must keep its PICK column and the rubric's scale."""
    cases, has_words = [], False
    for row, case in read_rows_and_cases(file, need_output=need_output):
        has_words = has_words or (bool(case.human) and has_word_label(row.values))
        if case.human and {fold(PICK), fold(NOTE), fold(GUIDE)} & set(map(fold, row.values)):
            _check_reviewed(row, case, rubric)
        cases.append(case)
    overall = {score for case in cases for score in ratings(case).get(OVERALL, ())}
    if overall == {1} and rubric and rubric.scale.low == 1 and not has_words:
        raise file.error(
            "every label for the whole answer is 1, which may be a pass or the worst score. "
            "Write pass or fail in their place."
        )
    return cases


def _check_reviewed(row: Row, case: Case, rubric: Rubric | None) -> None:
    if str(case.metadata.get(PICK)).strip().lower() not in (RANDOM, TARGETED):
        raise row.error(
            f"this sheet is from `review`, and its {PICK} mark is gone, so random cases cannot be "
            f"told from targeted ones. Put the column back, with {RANDOM} or {TARGETED} in each "
            "row: the same review writes it again, under a new file name."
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
    """A warning for each label that the judge has no score for, such as a mistyped header."""
    known = {OVERALL, *map(fold, scored)}
    given = dict.fromkeys(name for case in cases for name in case.human)
    return [
        f"human.{name} is left out, as the judge scores no such thing. {suggest(name, scored)}"
        for name in given
        if fold(name) not in known
    ]


def wording(case: Case | Example) -> str:
    """A hash of the input, output and context, ignoring the spacing that spreadsheets alter."""
    return digest(_texts(case), 16)


def _texts(case: Case | Example) -> list[str]:
    return [squeezed(text or "") for text in (case.input, case.output, "".join(case.context))]


def is_among(examples: Iterable[Example]) -> Callable[[Case], bool]:
    """A test for whether a case is one of the examples, even if either was redacted."""
    shown = list(map(_texts, examples))

    def is_one(case: Case) -> bool:
        texts = _texts(case)
        return any(
            all(map(stands_for, other, texts)) or all(map(stands_for, texts, other))
            for other in shown
        )

    return is_one


def is_example(rubric: Rubric) -> Callable[[Case], bool]:
    """A test for the rubric's examples. The judge sees their scores, so agreeing is no proof."""
    return is_among(rubric.examples)


def is_targeted(case: Case) -> bool:
    return str(case.metadata.get(PICK, RANDOM)).strip().lower() != RANDOM


def ratings(case: Case) -> dict[str, list[float]]:
    """Each dimension's folded name, and what each rater gave."""
    given = {fold(name): scores for name, scores in case.human.items()}
    return {name: each if isinstance(each, list) else [each] for name, each in given.items()}


def label(case: Case, dimension: str) -> float | None:
    """The raters' mean score on the dimension, if there is one."""
    scores = ratings(case).get(fold(dimension))
    return fmean(scores) if scores else None


def numbered(names: Iterable[str]) -> Ints:
    """A number for each name, in sorted order so that the order of rows has no effect."""
    numbers: Ints = np.unique(np.array(list(names), object), return_inverse=True)[1]
    return numbers


def items(cases: Iterable[Case]) -> Ints:
    """Each case's item number: by its `item`, or else by its question and context."""
    return numbered(map(_item, cases))


def _item(case: Case) -> str:
    return case.item or (digest([case.input, case.context], 16) if case.input else str(case.id))


def blind_ids(run: Iterable[Case]) -> dict[str | None, str]:
    """Map case ids to anonymous ones, for a sheet that hides the system or redacts text."""
    seen: Counter[str] = Counter()
    ids = {}
    for case in sorted(run, key=lambda case: str(case.id)):
        seen[name := _blind_id(case)] += 1
        ids[case.id] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return ids


def _blind_id(case: Case) -> str:
    # A full hash of the id or the texts would let a redacted value be found by brute force. The
    # lengths are enough to show that a placeholder no longer stands for the same text.
    return f"case-{digest([digest(case.id, 2), *map(len, _texts(case)[:2])], 10)}"


def locate(run: Sequence[Judged], labelled: Iterable[Case]) -> Iterator[tuple[Case, int]]:
    """Each labelled case and its index in the run. Refuses a label whose answer has changed."""
    cases = [case for case, _ in run]
    blind = blind_ids(cases)
    by_id = {name: at for at, case in enumerate(cases) for name in (blind[case.id], case.id)}
    by_wording = {wording(case): at for at, case in enumerate(cases)}
    alike = defaultdict(list)
    for at, case in enumerate(cases):
        alike[_blind_id(case)].append(at)
    for each in labelled:
        named = [by_id[each.id]] if each.id in by_id else []
        group = alike.get(str(each.id).partition("#")[0], [])
        fitting = (
            at
            for at in named + group
            if each.output is None or _same_answer(each, cases[at], is_blind=bool(group))
        )
        # A spreadsheet turns ids such as 007 into numbers.
        found = next(fitting, None if each.output is None else by_wording.get(wording(each)))
        if found is None:
            raise InputError(
                f"The run does not hold the answer that case {each.id} is about. Give the run "
                "that was reviewed, or remove that case from the labels."
            )
        yield each, found


def _same_answer(labelled: Case, judged: Case, *, is_blind: bool) -> bool:
    same = stands_for if is_blind else str.__eq__
    texts = [(labelled.input, judged.input), (labelled.output, judged.output)]
    return all(
        ours is None or same(" ".join(ours.split()), " ".join((theirs or "").split()))
        for ours, theirs in texts
    )


def attach(
    run: Sequence[Judged], labelled: Iterable[Case], *, as_labelled: bool = True
) -> list[Judged]:
    """The run with these labels in place of its own.

    With `as_labelled`, a case from a blind sheet takes that sheet's id and texts. A calibration
    on the run then has the same cases as one on the sheet alone, and can be its baseline.
    """
    joined = [(case.model_copy(update={"human": {}}), result) for case, result in run]
    for each, at in locate(run, labelled):
        case, result = joined[at]
        added = {
            field: getattr(case, field) | getattr(each, field)
            for field in ("human", "judge", "metadata")
        }
        if as_labelled and each.output is not None and _BLIND_ID.fullmatch(str(each.id)):
            shown = each.model_dump(include={"id", "input", "output", "context"})
            added |= shown | {"item": _item(case)}
        joined[at] = case.model_copy(update=added), result
    return joined


def stray_label(cases: Iterable[Case], rubric: Rubric) -> str | None:
    """An error message for the first label that is off the rubric's scale, if any."""
    low, high = rubric.scale
    names = {fold(name): name for name in rubric.dimensions}
    for case in cases:
        for name, scores in ratings(case).items():
            for score in scores:
                if name in names and not rubric.scale.holds(score):
                    fault = f"has {score:g} for {names[name]}, off the scale of {low} to {high}"
                    return f"Case {case.id} {fault}."
    return None
