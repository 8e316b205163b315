"""Turn the judge's largest disagreements with people into scored examples for the rubric."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from judgepack.calibration.labels import (
    NOTE,
    Judged,
    is_among,
    is_targeted,
    label,
    stray_label,
    wording,
)
from judgepack.core.case import Case
from judgepack.core.document import MAX_BYTES, Document
from judgepack.core.errors import InputError
from judgepack.core.result import Result
from judgepack.core.rubric import Example, ExampleFile, Rubric
from judgepack.files.formats.yaml_data import dump
from judgepack.files.writing import replacing
from judgepack.redaction import Redactor

_MARK = "# Scored examples from `judgepack review`."
_HEADER = f"{_MARK} List this file under your rubric's `examples`.\n"


class Disagreement(NamedTuple):
    case: Case
    result: Result
    labels: dict[str, float]
    """People's scores, on the dimensions where the judge is a level or more away."""

    @property
    def size(self) -> float:
        marks = self.result.dimensions
        return sum((marks[name].score - score) ** 2 for name, score in self.labels.items())


def disagreements(labelled: Sequence[Judged], rubric: Rubric) -> list[Disagreement]:
    """The disagreements, largest first. Ties go to targeted cases, to spare the random sample."""
    if stray := stray_label((case for case, _ in labelled), rubric):
        raise InputError(f"{stray} Correct it in the labels.")
    found = []
    for case, result in labelled:
        apart = {
            name: score
            for name, mark in result.dimensions.items()
            if name in rubric.dimensions
            and (score := label(case, name)) is not None
            and abs(score - mark.score) >= 1
        }
        if apart:
            found.append(Disagreement(case, result, apart))
    return sorted(found, key=lambda each: (-each.size, not is_targeted(each.case)))


def write_examples(
    path: Path, chosen: Iterable[Disagreement], rubric: Rubric, redactor: Redactor
) -> int:
    """Add to the file that an earlier review wrote, and return how many examples are new."""
    kept = _earlier(path)
    is_known = is_among([*kept, *rubric.examples])
    fresh = (_example(each, redactor) for each in chosen if not is_known(each.case))
    new = {wording(each): each for each in fresh}
    if not new:
        return 0
    examples = [
        each.model_dump(mode="json", exclude_defaults=True) for each in [*kept, *new.values()]
    ]
    with replacing(path) as draft:
        with draft.open("w", encoding="utf-8") as file:
            file.write(_HEADER)
            dump({"examples": examples}, file)
        if draft.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: would pass the limit of {MAX_BYTES:,} bytes. Take fewer.")
    return len(new)


def _earlier(path: Path) -> tuple[Example, ...]:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path}: end the name in .yaml.")
    if not path.exists():
        return ()
    document = Document.read(path)
    if not path.read_text(encoding="utf-8-sig").startswith(_MARK):
        raise InputError(
            f"{path}: review did not write it, and will not change it. Name a new file."
        )
    return document.validate(ExampleFile, document.data).examples


def _example(disagreement: Disagreement, redactor: Redactor) -> Example:
    case = redactor.case(disagreement.case)
    return Example(
        **{name: text for name, text in case.for_people().items() if name in Example.model_fields},
        scores={name: math.floor(score + 0.5) for name, score in disagreement.labels.items()},
        reason=str(case.metadata.get(NOTE, "")),
    )
