"""Requests from production logs, where ids repeat and some lines are no request at all."""

from typing import Any

from judgepack.core.text import is_chat
from judgepack.files import names, shapes
from judgepack.files.cases import case_fields
from judgepack.files.columns import Columns
from judgepack.files.promptfoo_vars import VarLoader
from judgepack.files.rows import Row, find
from judgepack.files.source import Source
from judgepack.files.values import from_json

_ENVELOPES = ("request", "body")


class LogReader:
    def __init__(self, source: Source) -> None:
        self.columns = Columns(source, names.CASE)
        self._loader = VarLoader(source.path)

    def fields(self, row: Row) -> dict[str, Any]:
        """The arguments of a Case. A chat's turns are also kept, as the metadata `messages`."""
        plain = shapes.plain(row._replace(values=_opened(row.values)), self._loader)
        try:
            fields = case_fields(dict(self.columns.rename(plain, row)), row.from_sheet)
        except ValueError as error:
            raise row.error(str(error)) from None
        fields["output"] = _reply(fields["output"])
        if is_chat(turns := fields["input"]):
            if fields["output"] is None and turns[-1]["role"] == "assistant":
                fields["input"], fields["output"] = turns[:-1] or None, turns[-1:]
            if len(fields["input"] or ()) > 1:
                fields["metadata"]["messages"] = fields["input"]
        return fields


def _opened(values: dict[str, Any]) -> dict[str, Any]:
    """A logged call to a chat API, with the request's fields beside the reply."""
    for key in _ENVELOPES:
        if isinstance(request := from_json(values.get(key)), dict) and "messages" in request:
            values = request | {name: value for name, value in values.items() if name != key}
    if "messages" in values and "choices" in values:
        rest = {name: value for name, value in values.items() if name != "choices"}
        return rest | {"output": {"choices": values["choices"]}}
    return values


def _reply(output: Any) -> Any:
    """The message of a chat completion. Any other output stays as it is."""
    if not isinstance(reply := from_json(output), dict):
        return output
    message = find(reply.get("body", reply), "choices.0.message", reply)
    if is_chat(turn := [{"role": "assistant", **message}] if isinstance(message, dict) else []):
        return turn if message is not reply or "role" in reply else output
    return output
