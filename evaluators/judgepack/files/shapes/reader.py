"""From one row of any shape to its case. Every command reads through this."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from judgepack.core.case import NO_CALLS, Case, whole_conversation
from judgepack.core.chat import first, is_chat, read_chat, reply_in, role_of
from judgepack.core.media import Media
from judgepack.core.options import column_option
from judgepack.core.text import from_json
from judgepack.files import names
from judgepack.files.formats.rows import Row, has_cells
from judgepack.files.names import ORIGINS
from judgepack.files.shapes import deepeval, normalise
from judgepack.files.shapes.columns import Columns
from judgepack.files.shapes.conversation import as_chat, as_tools, is_history, usual, with_opening
from judgepack.files.shapes.grouping import WHOLE
from judgepack.files.shapes.kept import merged
from judgepack.files.shapes.local_images import names_images, with_files_read
from judgepack.files.shapes.promptfoo.vars import VarLoader
from judgepack.files.shapes.ratings import take_scores
from judgepack.files.shapes.traces import from_otel, with_trace
from judgepack.files.source import Source
from judgepack.files.values import flatten, from_cell, is_blank, quoted, to_name, to_number
from judgepack.files.verdicts import to_winner

_METADATA = ("metadata", "additional_metadata", "additionalMetadata", "custom_column_key_values")
_SUMMARIES = {"", "total", "totals", "sum", "average", "mean", "合计", "总计", "平均"}
_PREFERENCES = ["human", "人工", *names.VERDICT["winner"]]
_MOST_LEFT = 12


def _is_steps(value: Any) -> bool:
    if isinstance(value := from_cell(value), str):
        return value == NO_CALLS or value.startswith("[1] ")
    return isinstance(value, list) and all(isinstance(step, dict) for step in value)


_FITS: dict[str, Callable[[Any], bool]] = {
    "messages": lambda value: is_chat(from_cell(value)) or str(value).startswith("[1] "),
    "system_prompt": lambda value: not is_blank(value),
    "history": lambda value: is_history(from_cell(value)),
    "tools": lambda value: as_tools(from_cell(value)) is not None,
    "steps": _is_steps,
    "expected_tools": lambda value: _is_steps(value) or isinstance(from_cell(value), list),
    "images": lambda value: names_images(from_cell(value)),
}


class CaseReader:
    """Reads the rows of one file, and remembers how it read their columns."""

    def __init__(self, source: Source) -> None:
        self.columns = Columns(source, names.CASE, _FITS)
        self.left: dict[str, None] = {}
        """The text columns that were not read as a field."""
        self._origins: dict[str, str] = {}
        """The file's own names for the columns that reshaping a row made."""
        self._source = source
        self._from_sheet = has_cells(source)
        self._loader = VarLoader(source.path)

    def cases(self, row: Row) -> list[Case]:
        """One case, or two for a pair of answers. `output` is unset where no column gives it."""
        if row.case and not self._source.columns:
            return [row.case]
        try:
            if "runDuration" in row.values or "metricsData" in row.values:
                return [self._deepeval_result(row)]
            values = dict(self.columns.rename(normalise.plain(row, self._loader), row))
            self._origins |= values.pop(ORIGINS, {})
            if self._from_sheet and _is_summary(values):
                raise ValueError(
                    "no question and no answer. If it holds totals or notes, remove it."
                )
            if "output" not in values and "output_a" in values and "output_b" in values:
                return self._pair(values, row)
            return [self._case(values, row)]
        except ValidationError as error:
            fault = error.errors()[0]
            raise row.error(f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()) from None
        except ValueError as error:
            raise row.error(str(error)) from None
        except (AttributeError, KeyError, TypeError):
            raise row.error("holds messages or spans in a form that is not known.") from None

    def finish(self) -> None:
        """Report how the columns were read, and raise the errors that need the whole file."""
        if self._source.tell and self.columns.read:
            self._source.tell(self._account())
        self.columns.check_all_found()

    def _account(self) -> str:
        read = (
            quoted(own) if own == field else f"{quoted(own)} as the {field}"
            for name, field in self.columns.read
            for own in [self._origins.get(name, name)]
        )
        left = ", ".join(map(quoted, list(self.left)[:_MOST_LEFT]))
        more = f" and {len(self.left) - _MOST_LEFT} more" if len(self.left) > _MOST_LEFT else ""
        unread = f" Left as metadata: {left}{more}. To read one, add {column_option('FIELD')}."
        return f"{self._source.path}: read {', '.join(read)}.{unread if left else ''}"

    def _pair(self, values: dict[str, Any], row: Row) -> list[Case]:
        outputs = {side: values.pop(f"output_{side}") for side in "ab"}
        preference = {}
        for name in names.matching(values, _PREFERENCES)[:1]:
            if winner := to_winner(values.pop(name), "a", "b"):
                preference["preferred"] = {"first": "a", "second": "b", "tie": "tie"}[winner]
        cases = [self._case(values | {"output": text}, row) for text in outputs.values()]
        return [each.model_copy(update={"metadata": each.metadata | preference}) for each in cases]

    def _case(self, values: dict[str, Any], row: Row) -> Case:
        mapped, from_sheet = self._source.columns, self._from_sheet
        fields: dict[str, Any] = {k: to_name(values.pop(k, None)) for k in ("id", "item", "system")}
        for name in values.keys() & {"input", "context", "reference"}:
            fields[name] = _texts(values.pop(name), name, from_sheet)
        if "output" in values:
            output = values.pop("output")
            fields["output"] = output if normalise.is_scored(row.values) else _reply(output)
        for name in values.keys() & _FITS.keys():
            if _FITS[name](values[name]) or (name in mapped and not is_blank(values[name])):
                # A rubric may still ask for these by their names.
                is_kept = name in ("system_prompt", "history", "tools")
                fields[name] = from_cell(values[name] if is_kept else values.pop(name))
        for name in values.keys() & {"asserts", "cannot_judge"}:
            if not is_blank(value := from_json(values.pop(name))):
                fields[name] = value
        spans, is_whole = values.pop("otel_spans", None), values.pop(WHOLE, False)
        fields["human"], fields["judge"] = take_scores(values)
        self.left |= {
            name: None
            for name in values
            if name not in self.left
            and name not in fields
            and _is_text(values[name])
            and not name.startswith(("metadata", "review_", *_METADATA))
        }
        fields["metadata"] = _metadata(values)
        if "input" in mapped and "messages" not in mapped and "messages" in fields:
            fields["metadata"]["messages"] = fields.pop("messages")
        _join_conversation(fields, is_whole or "expected_outcome" in fields["metadata"])
        case = Case.model_validate(with_trace(fields, from_otel(spans)) if spans else fields)
        if case.images:
            ours = isinstance(fields.get("images"), dict) and from_sheet
            case = with_files_read(case, row.path.parent, ours=ours)
        return case

    def _deepeval_result(self, row: Row) -> Case:
        test = row.values
        case = deepeval.case_from_test(test, (test.get("imagesMapping") or {}).get)
        kept = list(deepeval.kept_by_metrics(test))
        if fields := next((each["case"] for each in kept if "case" in each), None):
            metadata = case.metadata | fields.get("metadata", {})
            case = Case.model_validate(fields | {"metadata": metadata})
        case = merged([(case, each.get("options", {})) for each in kept] or [(case, None)])
        extra = {key: test[key] for key in ("name", "tags", "comments") if key in test}
        named = {field: row.get(column) for field, column in self._source.columns.items()}
        own = {"item": deepeval.item_of(test), "metadata": case.metadata | extra}
        return case.edited(**own | {k: v for k, v in named.items() if k in Case.model_fields})


def _is_summary(values: dict[str, Any]) -> bool:
    unanswered = all(is_blank(values.get(name)) for name in ("output", "output_a", "output_b"))
    return unanswered and "input" in values and str(values["input"]).strip().lower() in _SUMMARIES


def _is_text(value: Any) -> bool:
    if isinstance(value, dict):
        return any(_is_text(part) for _, part in flatten(value))
    if isinstance(value, list):
        return any(map(_is_text, value))
    return isinstance(value, str) and any(map(str.isalpha, value))


def _texts(value: Any, field: str, from_sheet: bool) -> Any:
    """A field's value, parsed if a sheet's cell holds a chat or a list of passages."""
    listed = from_cell(value) if from_sheet else None
    several = field != "input" and isinstance(listed, list)
    if is_chat(listed) or (several and all(isinstance(each, str | dict) for each in listed or ())):
        value = listed
    return None if is_blank(value) else value


def _reply(output: Any) -> Any:
    """The messages of a logged response, also where the log holds it as text."""
    if (parsed := from_cell(output)) is output or not (reply := reply_in(parsed)):
        return output
    # A dialogue that the model was asked to write opens with the user, and is the answer itself.
    speaker = role_of(str(first(reply[0], ("role", "from")) or "assistant"))
    return reply if speaker == "assistant" else output


def _join_conversation(fields: dict[str, Any], is_whole: bool) -> None:
    """Make one list of messages from the columns that hold a part of it."""
    system, history = fields.pop("system_prompt", None), fields.pop("history", None)
    asked, chat = fields.get("input"), fields.get("messages")
    if isinstance(chat, str):
        return
    if chat is None and asked is not None and is_chat(asked):
        chat, asked = asked, None
        # The input can hold its own answer only if it ends with the assistant's turn.
        if role_of(str(first(chat[-1], ("role", "from")))) != "assistant":
            fields.setdefault("output", None)
    elif chat is None and is_chat(logged := from_cell(fields["metadata"].get("messages"))):
        chat = logged if Case(input=logged).input == asked else None
    if chat is None and not (asked is not None and (system or history)):
        return
    if asked is None:
        fields.pop("input", None)
    fields["messages"] = with_opening(chat or as_chat(asked), system, history)
    if "input" in fields or "output" in fields:
        return
    if not fields.get("context") and isinstance(closing := fields["messages"][-1], dict):
        fields["context"] = usual(closing, "context")
    if is_whole and not fields.get("images"):
        media = Media()
        fields |= whole_conversation(read_chat(fields["messages"], media)) | {
            "images": media.images
        }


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
