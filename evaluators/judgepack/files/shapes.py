"""Bring the rows that hosts and logs write into the plain shape of a case."""

import re
from typing import Any

from judgepack.core.text import is_chat
from judgepack.files.names import CASE, matching
from judgepack.files.promptfoo import FIELDS, var_names
from judgepack.files.promptfoo_vars import VarLoader
from judgepack.files.rows import Row
from judgepack.files.values import from_json, is_blank

_DEEPEVAL_SOURCE = re.compile(r"\Adeepeval_source=(.*?),deepeval_context=", re.DOTALL)


def plain(row: Row, loader: VarLoader) -> Row:
    values = row.values
    if isinstance(values.get("vars"), dict):
        values = _promptfoo_test(values, loader)
    elif "runDuration" in values or "metricsData" in values:
        values = _deepeval_result(values)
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
    for field, name in names.items():
        if name in variables:
            value = variables.pop(name)
            for rival in matching(variables, CASE[field]):
                variables[f"vars.{rival}"] = variables.pop(rival)
            variables[field] = value
    metadata = test["metadata"] if isinstance(test.get("metadata"), dict) else {}
    kept = {key: test[key] for key in ("description", "providerOutput") if key in test}
    return metadata | variables | kept


def _deepeval_result(result: dict[str, Any]) -> dict[str, Any]:
    # A run leaves out the answer that a case did not have.
    values = result if "turns" in result else {"actualOutput": None, **result}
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
