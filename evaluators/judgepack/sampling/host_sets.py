"""A test set in the shape that judgepack, promptfoo or DeepEval reads."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from judgepack.core.case import NAMES, Case
from judgepack.core.errors import InputError
from judgepack.core.media import with_urls
from judgepack.core.message import Message, to_openai
from judgepack.core.text import from_json
from judgepack.files.shapes.promptfoo.call import JOINER
from judgepack.files.shapes.replay import last_question, turns_to_send

Shape = Literal["cases", "promptfoo", "deepeval"]

_SUFFIXES = {"promptfoo": (".yaml", ".yml", ".json", ".jsonl"), "deepeval": (".json",)}
_RENDERED = re.compile(r"\{[{%#]|[#%]\}|\Apackage:|\n\Z")
_LOADED = re.compile(r"(?<=\Afile)(?=://)|(?<=\A\$)(?=ref\Z)")


def check_suffix(path: Path, shape: Shape) -> None:
    if shape in _SUFFIXES and path.suffix not in _SUFFIXES[shape]:
        raise InputError(f"{path}: for {shape}, end the name in {' or '.join(_SUFFIXES[shape])}.")


def shape_of(row: Mapping[str, Any]) -> Shape:
    return "promptfoo" if "vars" in row else "deepeval" if "additional_metadata" in row else "cases"


def to_row(case: Case, shape: Shape) -> dict[str, Any]:
    metadata = dict(case.metadata)
    if shape == "cases":
        if case.messages:
            metadata["messages"] = to_openai(case.messages, case.images)
        return case.model_copy(update={"messages": (), "metadata": metadata}).to_json() | (
            {} if case.passages("input") == (case.input,) else {"messages": metadata["messages"]}
        )
    own = case.model_dump(include={*NAMES, "human", "judge"}, exclude_defaults=True)
    return (_promptfoo_test if shape == "promptfoo" else _golden)(case, metadata | own)


def with_metadata(row: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A saved row with some of its metadata replaced, and everything else unchanged."""
    key = "additional_metadata" if shape_of(row) == "deepeval" else "metadata"
    stale = {spelling for name in changes for spelling in (name, f"metadata.{name}")}
    rest = {name: value for name, value in row.items() if name not in stale}
    changed = _inert(changes) if shape_of(row) == "promptfoo" else changes
    return rest | {key: {**(from_json(row.get(key)) or {}), **changed}}


def _tool_call(step: Message) -> dict[str, Any]:
    arguments = (
        step.arguments if isinstance(step.arguments, dict | None) else {"input": step.arguments}
    )
    return {"name": step.name, "input_parameters": arguments, "output": step.content or step.error}


def _golden(case: Case, metadata: dict[str, Any]) -> dict[str, Any]:
    # A conversation's output holds its calls already.
    calls = [] if case.is_conversation else [step for step in case.steps or () if step.name]
    turns, question = turns_to_send(case), last_question(case)
    # DeepEval keeps `messages` only in the metadata, while our reader takes it from the top level.
    is_bare = turns == [Message("user", question)]
    chat = {} if is_bare else {"messages": to_openai(turns, case.images)}
    return {
        "name": case.id,
        "input": with_urls(question, case.images),
        **chat,
        "actual_output": case.output and with_urls(case.output, case.images),
        "expected_output": "\n\n".join(case.reference) or None,
        "retrieval_context": [with_urls(text, case.images) for text in case.context] or None,
        "tools_called": None if case.steps is None else list(map(_tool_call, calls)),
        "source_file": None,
        "additional_metadata": metadata | chat,
    }


def _promptfoo_test(case: Case, metadata: dict[str, Any]) -> dict[str, Any]:
    variables = {"input": _var(with_urls(last_question(case), case.images))}
    for name, texts in [("context", case.context), ("reference", case.reference)]:
        if texts := tuple(with_urls(text, case.images) for text in texts):
            variables[name] = _var(texts[0]) if len(texts) == 1 else list(texts)
    metadata.pop("messages", None)
    variables["messages"] = to_openai(turns_to_send(case), case.images)
    if case.output is not None:
        metadata["logged_output"] = case.output
    test = {"description": case.id, "vars": variables, "metadata": metadata}
    return {**_inert(test), "options": {"disableVarExpansion": True}}


def _var(text: str) -> Any:
    """The text as a var, wrapped in a list if promptfoo would render or load the string."""
    return [text] if _RENDERED.search(text) or text.startswith("file://") else text


def _inert(value: Any) -> Any:
    """The value with an invisible character in `file://` and `$ref`, so promptfoo ignores them."""
    if isinstance(value, Mapping):
        return {_inert(key): _inert(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_inert(part) for part in value]
    return _LOADED.sub(JOINER, value) if isinstance(value, str) else value
