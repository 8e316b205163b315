"""Cases from any file that holds them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from judgepack.core.case import Case
from judgepack.core.errors import JudgeError
from judgepack.core.text import as_text, digest, is_chat
from judgepack.files import names, shapes
from judgepack.files.columns import Columns
from judgepack.files.promptfoo import cases_from_results
from judgepack.files.promptfoo_vars import VarLoader
from judgepack.files.rows import Row, read_rows
from judgepack.files.scores import take_scores
from judgepack.files.source import MAX_FIELD, Source
from judgepack.files.values import Roster, from_json, is_blank, quoted, to_name, to_number
from judgepack.files.verdicts import to_winner

_METADATA = ("metadata", "additional_metadata", "additionalMetadata", "custom_column_key_values")
_SUMMARIES = {"", "total", "totals", "sum", "average", "mean", "合计", "总计", "平均"}
_OF_A_VERDICT = ("first", "second", "winner")
_PREFERENCES = ["human", "人工", *names.VERDICT["winner"]]


def read_cases(source: Source | str | Path, *, need_output: bool = True) -> Iterator[Case]:
    """Lazy: go through it once to meet every fault before any request is paid for.

    `need_output=False` admits a test set that has no answers yet.
    """
    return (case for _, case in read_placed(Source.of(source), need_output=need_output))


def read_placed(source: Source, *, need_output: bool) -> Iterator[tuple[Row, Case]]:
    """Each case with its row, as that was saved."""
    rows = read_rows(source)
    if (first := next(rows, None)) is None:
        raise source.error("there are no cases in it. Add rows with an 'input' and an 'output'.")
    if "promptIdx" in first.values:
        placed = _from_results([first, *rows], source)
    else:
        placed = _from_rows(chain([first], rows), source, need_output)

    lines: dict[str | None, int] = {}
    answered = False
    for row, case in placed:
        if case.id in lines:
            raise row.error(
                f"the id {quoted(case.id)} is also on {row.unit} {lines[case.id]}. Give each case "
                "its own. If it names a question that several systems answer, use --column item=id."
            )
        lines[case.id] = row.line
        texts = (case.input, case.output, *case.context, *case.reference)
        if any(text and len(text) > MAX_FIELD for text in texts):
            raise row.error(f"a text is over the limit of {MAX_FIELD:,} characters. Shorten it.")
        answered |= case.output is not None
        yield row, case
    if need_output and not answered:
        raise source.error(
            "no case has an output. Fill in the answers, or name them with --column output=NAME."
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
        except (AttributeError, TypeError):
            raise source.error(f"holds a row that is {unreadable}") from None


def _from_rows(
    rows: Iterable[Row], source: Source, need_output: bool
) -> Iterator[tuple[Row, Case]]:
    columns, loader = Columns(source, names.CASE), VarLoader(source.path)
    systems = Roster()
    repeats: Counter[str] = Counter()
    for saved in rows:
        row = shapes.plain(saved, loader)
        values = dict(columns.rename(row, saved))
        is_pair = "output" not in values and "output_a" in values and "output_b" in values
        if not is_pair and "output" not in values and need_output:
            if all(names.matching(values, names.VERDICT[key]) for key in _OF_A_VERDICT):
                raise source.error(
                    "holds verdicts, and no answers. Give it to rank, audit or calibrate as "
                    f"--verdicts {source.path}"
                )
            raise row.lacks(source.columns.get("output", "output"), "output")
        if row.from_sheet and _is_summary(values):
            raise row.error("no question and no answer. If it holds totals or notes, remove it.")
        try:
            pair = _take_pair(values) if is_pair else None
            fields = case_fields(values, row.from_sheet)
            systems.name(fields["system"])
        except ValueError as error:
            raise row.error(str(error)) from None
        identity = fields["id"] or _make_id(fields, repeats)
        if pair is None:
            yield saved, Case.model_validate(fields | {"id": identity})
            continue
        outputs, preference = pair
        item = fields["id"] or fields["item"] or identity
        for side, output in outputs.items():
            own = {"id": f"{identity}-{side}", "item": item, "system": side, "output": output}
            yield (
                saved,
                Case.model_validate(fields | own | {"metadata": fields["metadata"] | preference}),
            )
    columns.check_all_found()


def _is_summary(values: dict[str, Any]) -> bool:
    unanswered = all(is_blank(values.get(name)) for name in ("output", "output_a", "output_b"))
    return unanswered and "input" in values and str(values["input"]).strip().lower() in _SUMMARIES


def _take_pair(values: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Remove a pair's two outputs, and the preference between them."""
    outputs = {side: values.pop(f"output_{side}") for side in "ab"}
    for name in names.matching(values, _PREFERENCES)[:1]:
        if winner := to_winner(values.pop(name), "a", "b"):
            return outputs, {"preferred": {"first": "a", "second": "b", "tie": "tie"}[winner]}
    return outputs, {}


def case_fields(values: dict[str, Any], from_sheet: bool) -> dict[str, Any]:
    """A row under our names, as the arguments of a Case. Raises ValueError."""
    fields: dict[str, Any] = {
        key: to_name(values.pop(key, None)) for key in ("id", "item", "system")
    }
    fields["output"] = values.pop("output", None)
    for key in ("input", "context", "reference"):
        value = values.pop(key, None)
        listed = from_json(value) if from_sheet else None
        several = key != "input" and isinstance(listed, list)
        if is_chat(listed) or (several and all(isinstance(text, str) for text in listed or ())):
            value = listed
        fields[key] = None if is_blank(value) else value
    fields["human"], fields["judge"] = take_scores(values)
    return fields | {"metadata": _metadata(values)}


def _metadata(values: dict[str, Any]) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    for name, value in values.items():
        if name in _METADATA and isinstance(nested := from_json(value), dict):
            metadata = nested | metadata
        elif not is_blank(value):
            metadata[name.removeprefix("metadata.").removeprefix("__metadata:")] = value
    for name in metadata.keys() & {"latency_ms", "cost"}:
        # A column of that name may be the user's own, and hold anything.
        with suppress(ValueError):
            metadata[name] = to_number(metadata[name])
    return metadata


def _make_id(fields: dict[str, Any], repeats: Counter[str]) -> str:
    """From the question alone: answers and retrieved passages change from run to run."""
    base = digest([fields["item"] or to_name(as_text(fields["input"])), fields["system"]], 12)
    repeats[base] += 1
    return base if repeats[base] == 1 else f"{base}#{repeats[base]}"
