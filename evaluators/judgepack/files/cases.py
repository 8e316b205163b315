"""Cases from any file that holds them."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from judgepack.core.case import Case
from judgepack.core.errors import JudgeError
from judgepack.core.options import column_option, option
from judgepack.core.text import as_text, digest
from judgepack.files.formats.records import OnBroken
from judgepack.files.formats.rows import Row, read_rows
from judgepack.files.names import CASE
from judgepack.files.shapes.columns import by_field
from judgepack.files.shapes.grouping import grouped
from judgepack.files.shapes.promptfoo.results import cases_from_results
from judgepack.files.shapes.reader import CaseReader
from judgepack.files.source import MAX_FIELD, Source
from judgepack.files.values import Roster, quoted, to_name
from judgepack.files.verdicts import holds_verdicts


class CaseRecord(NamedTuple):
    """One row, or the joined rows of a chat or trace, with its case or pair of cases."""

    number: int
    row: Row
    cases: list[Case]


class CaseFile:
    """Reads a file's cases for every command, and leaves their ids as the file has them."""

    def __init__(self, source: Source, on_broken: OnBroken | None = None) -> None:
        source = replace(source, columns=by_field(source.columns, CASE))
        self._source, self._on_broken = source, on_broken
        self._reader = CaseReader(source)

    @property
    def other_texts(self) -> list[str]:
        """The text columns seen so far that were not read as a field."""
        return list(self._reader.left)

    def records(self, only: Container[int] | None = None) -> Iterator[CaseRecord]:
        """The file's records, or just those numbered in `only`. Skipping one costs little."""
        rows = read_rows(self._source, on_broken=self._on_broken)
        if (first := next(rows, None)) is None:
            return
        if is_promptfoo_result(first):
            for number, (row, case) in enumerate(_from_results([first, *rows], self._source)):
                if only is None or number in only:
                    yield CaseRecord(number, row, [case])
            return
        for number, row in enumerate(grouped(chain([first], rows))):
            if only is None or number in only:
                yield CaseRecord(number, row, self._reader.cases(row))
        if only is None:
            self._reader.finish()


def is_promptfoo_result(row: Row) -> bool:
    """Whether promptfoo wrote the row. Its case has an id and an item, maybe hashes of vars."""
    return "promptIdx" in row.values


def read_cases(source: Source | str | Path, *, need_output: bool = True) -> Iterator[Case]:
    """Read cases lazily. Go through them once to find any error before paying for a request.

    `need_output=False` accepts a test set that has no answers yet.
    """
    return (case for _, case in read_rows_and_cases(Source.of(source), need_output=need_output))


def read_rows_and_cases(source: Source, *, need_output: bool) -> Iterator[tuple[Row, Case]]:
    """Each case with the row that it was read from."""
    lines: dict[str | None, int] = {}
    answered = False
    for row, case in _named(CaseFile(source).records(), source, need_output):
        if case.id in lines:
            raise row.error(
                f"the id {quoted(case.id)} is also on {row.unit} {lines[case.id]}. Give each case "
                f"its own. If it names a question that several systems answer, "
                f"use {column_option('item', 'id')}."
            )
        lines[case.id] = row.line
        texts = (case.input, case.output, *case.context, *case.reference)
        if any(text and len(text) > MAX_FIELD for text in texts):
            raise row.error(f"a text is over the limit of {MAX_FIELD:,} characters. Shorten it.")
        answered |= case.output is not None
        yield row, case
    if not lines:
        raise source.error("there are no cases in it. Add rows with an 'input' and an 'output'.")
    if need_output and not answered:
        raise source.error(
            f"no case has an output. Fill in the answers, or name them "
            f"with {column_option('output')}."
        )


def _from_results(rows: list[Row], source: Source) -> Iterator[tuple[Row, Case]]:
    unreadable = "not a result as promptfoo writes it. Export again with promptfoo eval -o FILE."
    for row in rows:
        indexes = (row.values.get(key) for key in ("testIdx", "promptIdx"))
        if not all(isinstance(index, int | float) for index in indexes):
            raise row.error(unreadable)
    cases = cases_from_results([row.values for row in rows], source.columns, saved_in=source.path)
    for row in rows:
        try:
            yield row, next(cases)
        except JudgeError as error:
            raise row.error(str(error)) from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise source.error(f"holds a row that is {unreadable}") from None


def _named(
    records: Iterable[CaseRecord], source: Source, need_output: bool
) -> Iterator[tuple[Row, Case]]:
    systems, repeats = Roster(), Counter[str]()
    for _, row, (case, *other) in records:
        if is_promptfoo_result(row):
            yield row, case
            continue
        if need_output and "output" not in case.model_fields_set:
            if holds_verdicts(row.values):
                raise source.error(
                    "holds verdicts, and no answers. Give it to rank, audit or calibrate as "
                    f"{option('verdicts', source)}"
                )
            raise row.lacks(source.columns.get("output", "output"), "output")
        try:
            systems.name(case.system)
        except ValueError as error:
            raise row.error(str(error)) from None
        identity = case.id or _make_id(case, repeats)
        if not other:
            yield row, case if case.id else case.model_copy(update={"id": identity})
            continue
        for side, each in zip("ab", (case, *other), strict=True):
            own = {"id": f"{identity}-{side}", "item": case.id or case.item or identity}
            yield row, each.model_copy(update=own | {"system": side})


def _make_id(case: Case, repeats: Counter[str]) -> str:
    """An id from the question and system only, as answers and passages change between runs."""
    asked = case.question if case.is_conversation else case.input
    base = digest([case.item or to_name(as_text(asked)), case.system], 12)
    repeats[base] += 1
    return base if repeats[base] == 1 else f"{base}#{repeats[base]}"
