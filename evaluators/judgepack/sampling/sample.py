"""Sample a test set from logs in two passes: count every line, then fetch the chosen ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from judgepack.core.case import Case
from judgepack.core.options import option
from judgepack.core.redaction import RedactionSettings
from judgepack.files.cases import CaseFile, CaseRecord, is_promptfoo_result, read_rows_and_cases
from judgepack.files.shapes import strata
from judgepack.files.shapes.weights import (
    EDGE,
    STRATUM,
    WEIGHT,
    logged_metadata,
    no_logged_metadata,
)
from judgepack.files.source import Source
from judgepack.files.values import to_name
from judgepack.redaction import Placeholders, Redactor
from judgepack.sampling import host_sets
from judgepack.sampling.counting import LogCounter
from judgepack.sampling.draw import draw
from judgepack.sampling.duplicates import Duplicates, fingerprint, request_text
from judgepack.stats.paired import detectable_drop, effective_size

_NOTHING = RedactionSettings(kinds=())


@dataclass(frozen=True)
class Design:
    size: int
    by: Sequence[str] = (strata.FORM,)
    floor: int = 20
    edge_share: float = 0.1
    edges: Sequence[tuple[str, str]] = ()
    """Fields and values that also mark an edge case."""
    seed: int = 0
    redaction: RedactionSettings | None = field(default_factory=RedactionSettings)
    shape: host_sets.Shape | None = None
    """By default the format of the set being refreshed, or else judgepack's own."""


@dataclass
class Stratum:
    name: str
    lines: int
    distinct: int
    cases: int = 0


@dataclass
class Sample:
    design: Design
    strata: list[Stratum]
    skipped: int
    """Lines with no input."""
    kept: int
    answered: bool
    """Whether any line has an answer. If none has, it may be in one of the `other_texts`."""
    other_texts: list[str]
    broken: int = 0
    first_broken: str | None = None
    """What is wrong with the first line that is not valid JSON. `broken` counts all such lines."""
    rows: list[dict[str, Any]] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    edges: Counter[str] = field(default_factory=Counter)
    redacted: Counter[str] = field(default_factory=Counter)

    @property
    def lines(self) -> int:
        return sum(stratum.lines for stratum in self.strata)

    @property
    def distinct(self) -> int:
        return sum(stratum.distinct for stratum in self.strata)

    @property
    def coverage(self) -> float:
        """The share of traffic in strata that have a case."""
        return sum(stratum.lines for stratum in self.strata if stratum.cases) / self.lines

    def to_json(self) -> dict[str, Any]:
        size = effective_size(self.weights)
        return {
            "cases": len(self.rows),
            "kept": self.kept,
            "lines": self.lines,
            "duplicates": self.lines - self.distinct,
            "skipped": self.skipped,
            "broken": self.broken,
            "first_broken": self.first_broken,
            "answered": self.answered,
            "coverage": self.coverage,
            "strata": [vars(stratum) for stratum in self.strata],
            "edge_cases": self.edges,
            "redacted": self.redacted if self.design.redaction else None,
            "effective_size": size,
            "detectable_drop": detectable_drop(size),
            "seed": self.design.seed,
        }


def sample_logs(
    logs: Source,
    design: Design,
    existing: Source | None = None,
    out: Path | None = None,
    progress: Callable[[Iterable[CaseRecord]], Iterable[CaseRecord]] = iter,
) -> Sample:
    """Draw a sample. Cases of an `existing` set stay, and get a new stratum and weights.

    `out` is where the rows will go. A file name that the host cannot read is refused at once.
    """
    kept = list(read_rows_and_cases(existing, need_output=False)) if existing else []
    shape = host_sets.shape_of(kept[0][0].values) if kept else design.shape or "cases"
    if existing and design.shape not in (None, shape):
        raise existing.error(
            f"a refresh keeps the set's format, {shape}. Leave out {option('format')}."
        )
    if out:
        host_sets.check_suffix(out, shape)
    redactor = Redactor(design.redaction or _NOTHING)
    old = [case for _, case in kept]
    # promptfoo asks each question again, so its logged answers make no difference to the set.
    by_answer = shape != "promptfoo" and (not old or any(case.output is not None for case in old))

    def count(by_answer: bool) -> tuple[LogCounter, CaseFile]:
        duplicates = Duplicates(old, redactor, by_answer=by_answer)
        counter = LogCounter(design.by, design.edges, old, duplicates)
        file = CaseFile(logs, counter.skip_broken)
        counter.count(logs, progress(file.records()))
        return counter, file

    counter, file = count(by_answer)
    if old and by_answer and not counter.answered:
        # In a log without answers, the kept cases can be found only by their requests.
        counter, file = count(by_answer=False)
    pool, places, reasons = counter.pool(design.seed)
    weights = draw(pool, design.size, design.floor, design.edge_share, design.seed)

    placeholders = Placeholders([row.values for row, _ in kept])
    names = [_stratum_name(name, design.by, redactor, placeholders) for name in counter.names]
    distinct = np.bincount(pool.strata[pool.counts > 0], minlength=len(names)).tolist()
    groups = [Stratum(*each) for each in zip(names, counter.traffic, distinct, strict=True)]
    others = [redactor.text(name, Placeholders()) for name in file.other_texts]
    sample = Sample(design, groups, counter.skipped, len(kept), counter.answered, others)
    sample.broken, sample.first_broken = counter.broken, str(counter.broken_at or "") or None
    entries = {int(places[entry]): entry for entry in weights}

    def note(place: int, case: Case) -> dict[str, Any]:
        entry = entries[place]
        stratum, reason = groups[pool.strata[entry]], reasons[pool.edge[entry]]
        stratum.cases += 1
        sample.weights.append(weights[entry].request)
        added = {STRATUM: stratum.name, WEIGHT: round(weights[entry].request, 4)}
        if by_answer and counter.answered:
            added |= logged_metadata(case, weights[entry].answer, int(pool.counts[entry]))
        else:
            added |= no_logged_metadata(case)
        sample.edges.update([reason] if reason else [])
        return added | {EDGE: reason} if reason else added

    ids = {str(name) for _, case in kept for name in (case.id, case.metadata.get("id"))}
    saved: dict[int, dict[str, Any]] = {}
    for place, (row, case) in enumerate(kept):
        # The two answers of a pair are one row.
        saved[row.line] = host_sets.with_metadata(row.values, note(place, case))
    sample.rows += saved.values()
    new = {counter.origin(place): place for place in entries if place >= len(kept)}
    for place, logged in _fetch(logs, new):
        case = redactor.whole(logged, placeholders)
        # A hash of the text as it was logged would give away what was redacted.
        name = _unused(case.id or f"{fingerprint(request_text(case)):016x}"[:12], ids)
        metadata = case.metadata | note(place, case)
        case = case.model_copy(update={"id": name, "metadata": metadata})
        written = host_sets.to_row(case, shape)
        # Write a null output: without the column, the row would be refused instead of counted.
        is_missing = shape == "cases" and counter.answered and case.output is None
        sample.rows.append(written | {"output": None} if is_missing else written)
    sample.redacted = placeholders.counts
    return sample


def _stratum_name(
    name: str, by: Sequence[str], redactor: Redactor, placeholders: Placeholders
) -> str:
    """The stratum's name, with each part redacted like its field, which may hold names."""
    parts = zip(by, name.split(" / ", len(by) - 1), strict=True)
    fields = redactor.value([{key: part} for key, part in parts], placeholders)
    return " / ".join(part for each in fields for part in each.values())


def _unused(name: str, used: set[str]) -> str:
    chosen, number = name, 1
    while chosen in used:
        number += 1
        chosen = f"{name}#{number}"
    used.add(chosen)
    return chosen


def _fetch(logs: Source, places: dict[tuple[int, int], int]) -> Iterator[tuple[int, Case]]:
    """Read the chosen cases. `places` is keyed by record number and side of a pair."""
    wanted = {number for number, _ in places}
    records = CaseFile(logs, on_broken=lambda error: None).records(wanted)
    for number, row, cases in islice(records, len(wanted)):
        for side, case in enumerate(cases):
            names: dict[str, str | None] = {}
            if is_promptfoo_result(row):
                names = {"id": to_name(case.metadata.get("id")), "item": None}
            elif len(cases) > 1:
                names = {"id": case.id and f"{case.id}-{'ab'[side]}", "system": "ab"[side]}
            if (number, side) in places:
                yield places[number, side], case.model_copy(update=names)
