"""Bring the rows that hosts and logs write into the plain shape of a case."""

import re
from typing import Any

from judgepack.core.chat import is_chat, reply_in
from judgepack.core.result import Result
from judgepack.files.formats.rows import Row
from judgepack.files.names import CASE, ORIGINS, matching
from judgepack.files.shapes.conversation import is_prompt, usual
from judgepack.files.shapes.promptfoo.call import FIELDS, all_asserts, as_logged
from judgepack.files.shapes.promptfoo.options import kind_of
from judgepack.files.shapes.promptfoo.vars import VarLoader
from judgepack.files.values import from_cell, is_blank

STATUSES = ("pass", "fail", "error")

_DEEPEVAL_SOURCE = re.compile(r"\Adeepeval_source=(.*?),deepeval_context=", re.DOTALL)
_RESULT = Result(None, "error", "", "").to_json().keys() - {"id"}
_ENVELOPES = ("request", "body", "input", "prompt")
_OF_A_RESPONSE = ("choices", "candidates")


def is_scored(values: dict[str, Any]) -> bool:
    """Whether this is a row of `score --out`."""
    return "signature" in values and values.get("status") in STATUSES


def plain(row: Row, loader: VarLoader) -> Row:
    values = row.values
    if isinstance(values.get("vars"), dict):
        values = _promptfoo_test(values, loader)
    elif is_scored(values):
        return row._replace(values=_scored(values))
    elif "additional_metadata" in values and "source_file" in values:
        values = _deepeval_golden(values)
    values = _logged_call(values)
    if "instruction" in values and "input" in values:
        halves = [values["instruction"], values["input"]]
        if all(isinstance(half, str) for half in halves):
            rest = {name: value for name, value in values.items() if name != "instruction"}
            values = rest | {"input": "\n\n".join(filter(None, halves))}
    values = _system_message(values)
    return row if values is row.values else row._replace(values=values)


def _promptfoo_test(test: dict[str, Any], loader: VarLoader) -> dict[str, Any]:
    configs = [entry.get("config") for entry in all_asserts(test.get("assert")) if kind_of(entry)]
    names = {
        field: str(config[f"{field}_var"])
        for config in reversed(configs)
        for field in FIELDS
        if isinstance(config, dict) and config.get(f"{field}_var")
    }
    found = matching(test["vars"], [alias for field in FIELDS for alias in CASE[field]])
    variables, _ = loader.load(test["vars"], [*found, *names.values()])
    variables |= {name: as_logged(variables[name]) for name in found if name in variables}
    for field, name in names.items():
        if name in variables:
            value = variables.pop(name)
            for rival in matching(variables, CASE[field]):
                variables[f"vars.{rival}"] = variables.pop(rival)
            variables[field] = value
    metadata = test["metadata"] if isinstance(test.get("metadata"), dict) else {}
    kept = {key: test[key] for key in ("description", "providerOutput") if key in test}
    return metadata | variables | kept


def _scored(row: dict[str, Any]) -> dict[str, Any]:
    """A row of `score --out`, without its result."""
    values = {name: value for name, value in row.items() if name.partition(".")[0] not in _RESULT}
    # A sheet cannot tell a missing answer from an empty one, but only the first is an error.
    unanswered = row["status"] == "error" and is_blank(values.get("output"))
    return values | {"output": None} if unanswered else values


def _deepeval_golden(golden: dict[str, Any]) -> dict[str, Any]:
    values = dict(golden)
    for key in golden.keys() & {"context", "retrieval_context"}:
        passages = golden[key]
        if isinstance(passages, str):
            # In CSV and JSON Lines, DeepEval joins the passages with bars. A table has them too.
            is_table = re.search(r"-\s*:?\|\s*:?-|^\s*\|", passages, re.MULTILINE)
            passages = [passages] if is_table else passages.split("|")
        if isinstance(passages, list):
            values[key] = [
                _DEEPEVAL_SOURCE.sub(r"\1: ", str(text)) for text in passages if not is_blank(text)
            ]
    return values


def _logged_call(values: dict[str, Any]) -> dict[str, Any]:
    """A logged call to a chat API, with the request's fields beside the reply."""
    given = values
    for key in _ENVELOPES:
        if isinstance(request := from_cell(values.get(key)), dict) and _is_request(request):
            request = _flat_request(request)
            if "system" in request:
                request = request | {
                    "system_prompt": request["system"],
                    ORIGINS: {"system_prompt": "system"},
                }
            values = {name: value for name, value in request.items() if name != "system"} | {
                name: value for name, value in values.items() if name != key
            }
            # A call that got no reply has no answer, even if its earlier turns hold one.
            if not matching(values, [*CASE["output"], *_OF_A_RESPONSE]):
                values["output"] = None
    for key in _OF_A_RESPONSE:
        # A multiple-choice question has `choices` too.
        if key in values and reply_in(response := {key: from_cell(values[key])}):
            values = {name: value for name, value in values.items() if name != key}
            values["response"] = response
    if values is not given or "messages" in values:
        values = _without_reply(values)
    if "gen_ai.input.messages" in values:
        return {"otel_spans": [{"attributes": values}]}
    return values


def _is_request(value: dict[str, Any]) -> bool:
    asks = "model" in value and bool(value.keys() & {"input", "contents"})
    return asks or isinstance(usual(value, "messages"), list)


def _flat_request(request: dict[str, Any]) -> dict[str, Any]:
    """Flatten a request. Gemini's SDK nests settings in `config` and allows a bare question."""
    config = request["config"] if isinstance(request.get("config"), dict) else {}
    flat = {
        name: config[name] for name in ("system_instruction", "tools") if name in config
    } | request
    if "contents" in flat and not is_chat(flat["contents"]):
        flat["contents"] = [{"role": "user", "content": flat["contents"]}]
    if flat.get("previous_response_id"):
        flat["cannot_judge"] = (
            "The call goes on from an earlier response, whose turns the log does not hold."
        )
    return flat


def _without_reply(values: dict[str, Any]) -> dict[str, Any]:
    """The values with no output if the reply is an API error, which moves to `error`."""
    for key in matching(values, CASE["output"])[:1]:
        match from_cell(values[key]):
            case {"error": dict(error)} | {"body": {"error": dict(error)}}:
                return values | {key: None, "error": error.get("message", error)}
            case {"promptFeedback": {"blockReason": reason}}:
                return values | {key: None, "error": f"Blocked: {reason}"}
    return values


def _system_message(values: dict[str, Any]) -> dict[str, Any]:
    """Read `system` as the system message if it looks like one, and not as a system's name."""
    key = "system" if "system" in values else "System"
    if key not in values or "item" in values:
        return values
    has_model = bool(matching(values, CASE["system"][1:]))
    is_chat = bool(matching(values, [*CASE["messages"], *CASE["history"], "instruction"]))
    if not is_prompt(values[key], beside_a_model=has_model and is_chat):
        return values
    rest = {name: value for name, value in values.items() if name != key}
    # Where nothing else names the system, flat rows may well compare system messages.
    return (rest if has_model or is_chat else values) | {
        "system_prompt": values[key],
        ORIGINS: {"system_prompt": key},
    }
