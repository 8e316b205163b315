"""Bring the rows that hosts and logs write into the plain shape of a case."""

import re
from typing import Any

from judgepack.core.result import Result
from judgepack.core.text import digest, is_chat
from judgepack.files.names import CASE, matching
from judgepack.files.promptfoo import FIELDS, as_logged, var_names
from judgepack.files.promptfoo_vars import VarLoader
from judgepack.files.rows import Row
from judgepack.files.values import from_json, is_blank

STATUSES = ("pass", "fail", "error")

_DEEPEVAL_SOURCE = re.compile(r"\Adeepeval_source=(.*?),deepeval_context=", re.DOTALL)
_DEEPEVAL_BOOKKEEPING = {
    "metricsData",
    "runDuration",
    "evaluationCost",
    "success",
    "order",
    "flaky",
}
_RESULT = Result(None, "error", "", "").to_json().keys() - {"id"}


def plain(row: Row, loader: VarLoader) -> Row:
    values = row.values
    if isinstance(values.get("vars"), dict):
        values = _promptfoo_test(values, loader)
    elif "runDuration" in values or "metricsData" in values:
        values = _deepeval_result(values)
    elif "signature" in values and values.get("status") in STATUSES:
        values = _scored(values)
    elif "additional_metadata" in values and "source_file" in values:
        values = _deepeval_golden(values)
    if "instruction" in values and "input" in values:
        halves = [values["instruction"], values["input"]]
        if all(isinstance(half, str) for half in halves):
            values = values | {"input": "\n\n".join(filter(None, halves))}
    for key in values.keys() & {"messages", "turns"}:
        values = _conversation(values, key)
    return row if values is row.values else row._replace(values=values)


def _promptfoo_test(test: dict[str, Any], loader: VarLoader) -> dict[str, Any]:
    names = var_names(test.get("assert"))
    usual = matching(test["vars"], [alias for field in FIELDS for alias in CASE[field]])
    variables, _ = loader.load(test["vars"], [*usual, *names.values()])
    variables |= {name: as_logged(variables[name]) for name in usual if name in variables}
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
    """A row of `score --out`, less its result."""
    values = {name: value for name, value in row.items() if name.partition(".")[0] not in _RESULT}
    # A sheet cannot tell a missing answer from an empty one, but only the first is an error.
    unanswered = row["status"] == "error" and is_blank(values.get("output"))
    return values | {"output": None} if unanswered else values


def _deepeval_result(result: dict[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in result.items() if name not in _DEEPEVAL_BOOKKEEPING}
    if is_chat(turns := values.get("turns", ())):
        # The assistant's earlier turns change from run to run, and must not rename the case.
        asked = [turn.get("content") for turn in turns if turn["role"] == "user"]
        values["item"] = digest([values.get("scenario"), asked], 12)
        values["reference"] = values.pop("expectedOutcome", None)
    else:
        # A run leaves out the answer that a case did not have.
        values.setdefault("actualOutput", None)
    if isinstance(metadata := values.get("metadata"), dict) and "id" in metadata:
        values["item"] = metadata["id"]
    seconds = result.get("completionTime")
    return values | ({"latency_ms": seconds * 1000} if isinstance(seconds, int | float) else {})


def _deepeval_golden(golden: dict[str, Any]) -> dict[str, Any]:
    values = dict(golden)
    for key in golden.keys() & {"context", "retrieval_context"}:
        # In CSV and JSON Lines, DeepEval joins the passages with bars.
        passages = golden[key].split("|") if isinstance(golden[key], str) else golden[key]
        if isinstance(passages, list):
            values[key] = [
                _DEEPEVAL_SOURCE.sub(r"\1: ", str(text)) for text in passages if not is_blank(text)
            ]
    return values


def _conversation(values: dict[str, Any], key: str) -> dict[str, Any]:
    """The assistant's closing turn is the output, and what came before it is the input."""
    turns = from_json(values[key])
    if not is_chat(turns) or matching(values, CASE["input"]):
        return values
    rest = {name: value for name, value in values.items() if name != key}
    if matching(rest, CASE["output"]):
        return rest | {"input": turns}
    if turns[-1]["role"] != "assistant":
        return rest | {"input": turns, "output": None}
    context = {name: turns[-1][name] for name in matching(turns[-1], CASE["context"])}
    return context | rest | {"input": turns[:-1] or None, "output": turns[-1:]}
