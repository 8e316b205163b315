"""The rows that a person labels: blind, and redacted as the judge's requests are."""

from collections.abc import Iterator, Sequence
from typing import Any

from judgepack.calibration.labels import GUIDE, NOTE, PICK, RANDOM, TARGETED, blind_ids
from judgepack.calibration.review import Pick
from judgepack.core.case import SHOWN, Case
from judgepack.core.rubric import Dimension, Rubric
from judgepack.redaction import Redactor

Row = dict[str, Any]

CRITERIA = "review_criteria"
"""The column for the criteria that vary from case to case."""
_LAST = ("steps", "output", "images", CRITERIA, "human", NOTE, PICK, "asserts")


def describe_dimension(name: str, dimension: Dimension) -> str:
    anchors = (f"  {level}: {text}" for level, text in sorted(dimension.anchors.items()))
    return "\n".join([f"{name}: {dimension.description}", *anchors])


def blank_rows(
    picks: Sequence[Pick], run: Sequence[Case], rubric: Rubric, redactor: Redactor
) -> list[Row]:
    """The rows to label. The judge's scores and the system's name are left out, to avoid bias."""
    blind, several = blind_ids(run), len({case.system for case in run}) > 1
    [guide] = redactor.start().rubrics(rubric)
    rows, items = [], dict[str | None, str]()
    for chosen in picks:
        case, redaction = chosen.case, redactor.start(chosen.case)
        rubrics = redaction.rubrics(*chosen.rubrics)
        shown = redaction.case(case)
        row = _blank_row(chosen._replace(case=shown, rubrics=rubrics), guide)
        is_redacted = (shown.id, shown.for_people()) != (case.id, case.for_people())
        if several or is_redacted or _names_system(case.id, case):
            row["id"] = blind[case.id]
        if shown.item != case.item or _names_system(case.item, case):
            row["item"] = items.setdefault(case.item, f"item-{len(items) + 1}")
        rows.append(row)
    return rows


def _names_system(name: str | None, case: Case) -> bool:
    # A name of one or two letters, like the a and b of a pair, often matches by chance.
    system = (case.system or "").casefold()
    return len(system) > 2 and system in (name or "").casefold()


def sheet_rows(rows: Sequence[Row], rubric: Rubric, guide: str) -> Iterator[Row]:
    """The rows with all columns and the scale filled in. The first also carries the guide."""
    scale = f"{rubric.scale.low} (worst) to {rubric.scale.high} (best)"
    given = dict.fromkeys(name for row in rows for name in row)
    first = [name for name in ("id", "item", "input", "messages", *SHOWN) if name not in _LAST]
    names = [*first, *(name for name in given if name not in _LAST), *_LAST]
    columns = {name: None for name in names if name in given}
    asked = {name for row in rows for name in row["human"]}
    human = {name: None for name in rubric.dimensions if name in asked}
    for at, row in enumerate(rows):
        own = [name for name in human if name in row["human"]]
        only = "" if len(own) == len(human) else f". Score only {', '.join(own)}"
        yield columns | row | {"human": human, GUIDE: scale + only + ("" if at else f"\n{guide}")}


def _blank_row(chosen: Pick, guide: Rubric) -> Row:
    case = chosen.case
    own = {name: each for used in chosen.rubrics for name, each in used.dimensions.items()}
    own = {name: own[name] for name in own if name in guide.dimensions} or guide.dimensions
    criteria = [
        f"{name}: {each.description}" if same_anchors else describe_dimension(name, each)
        for name, each in own.items()
        if not (same_anchors := each.anchors == guide.dimensions[name].anchors)
        or each.description != guide.dimensions[name].description
    ]
    needs = (name for part in guide.parts.values() for name in part.needs)
    fields = (
        {"id": case.id, "item": case.item}
        | case.for_people(guide.needs)
        | {name: case.metadata[name] for name in needs if name in case.metadata}
        | {"images": case.images or None, CRITERIA: "\n".join(criteria) or None}
    )
    return (
        {name: value for name, value in fields.items() if value is not None}
        | {"human": dict.fromkeys(own), NOTE: None}
        | {PICK: RANDOM if chosen.why == RANDOM else TARGETED}
        | ({"asserts": list(case.asserts)} if case.asserts else {})
    )
