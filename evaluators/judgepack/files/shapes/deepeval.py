"""Cases from DeepEval's test cases, live or as its files hold them."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from judgepack.core.case import Case, whole_conversation
from judgepack.core.chat import is_chat, read_chat
from judgepack.core.media import Media
from judgepack.core.text import as_text, digest, fold, from_json
from judgepack.files.shapes.conversation import as_chat, as_tools, usual, with_opening
from judgepack.files.shapes.traces import Kind, Span, with_trace

_PLACEHOLDER = re.compile(r"\[DEEPEVAL:(?:IMAGE|PDF):(.*?)\]")
_KINDS: dict[str, Kind] = {"llm": "llm", "tool": "tool", "retriever": "retriever"}
_ABOUT = [("chatbotrole", "system"), ("scenario", "scenario"), ("userdescription", "persona")]

FindImage = Callable[[str], Mapping[str, Any] | None]
"""From the id in a placeholder to the fields of its MLLMImage."""


def case_from_test(test: Mapping[str, Any], find_image: FindImage) -> Case:
    """`test` has the fields of either kind of test case, in snake case or camel case."""
    media = Media()
    given = _folded(_with_marks(test, find_image, media))
    metadata = dict(given.get("metadata") or {})
    spans = (
        [] if "turns" in given else list(_spans(_folded(given.get("trace") or {}), is_root=True))
    )
    # Unless it is told the input, DeepEval prints the arguments of the observed function.
    arguments = spans[0].input if spans and isinstance(spans[0].input, Mapping) else {}
    if len(arguments) == 1 and given.get("input") in (str(arguments), "None"):
        [given["input"]] = arguments.values()
    fields = _conversation(given, metadata, media) if "turns" in given else _turn(given, metadata)
    seconds = given.get("completiontime")
    recorded = {"latency_ms": seconds and 1000 * seconds, "cost": given.get("tokencost")}
    fields |= {
        "tools": as_tools(usual(metadata, "tools")) or _described(given.get("toolscalled", ())),
        "images": media.images,
        "metadata": metadata | {k: v for k, v in recorded.items() if v is not None},
    }
    if spans:
        fields = with_trace(fields, spans)
    return Case.model_validate({"output": None} | fields)


def item_of(test: Mapping[str, Any]) -> Any:
    """A test's item: its metadata id or, for a conversation, a hash without assistant turns."""
    if "id" in (metadata := test.get("metadata") or {}):
        return metadata["id"]
    asked = [turn.get("content") for turn in test.get("turns", ()) if turn["role"] == "user"]
    return digest([test.get("scenario"), asked], 12) if "turns" in test else None


def _folded(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {fold(name): value for name, value in fields.items() if value is not None}


def _with_marks(value: Any, find_image: FindImage, media: Media) -> Any:
    """The value with DeepEval's image placeholders replaced by judgepack's."""

    def mark(found: re.Match[str]) -> str:
        image = find_image(found[1]) or {}
        kind = image.get("mimeType") or "image"
        data = image.get("dataBase64")
        return media.mark(
            kind, f"data:{kind};base64,{data}" if data else image.get("url") or found[0]
        )

    if isinstance(value, str):
        return _PLACEHOLDER.sub(mark, value)
    if isinstance(value, Mapping):
        return {name: _with_marks(part, find_image, media) for name, part in value.items()}
    if isinstance(value, list):
        return [_with_marks(part, find_image, media) for part in value]
    return value


def _described(calls: Any) -> list[Any] | None:
    tools = {call["name"]: call["description"] for call in calls if call.get("description")}
    return [{"name": name, "description": text} for name, text in tools.items()] or None


def _calls(given: Mapping[str, Any]) -> list[Any] | None:
    kinds = ("toolscalled", "mcptoolscalled", "mcpresourcescalled", "mcppromptscalled")
    if not given.keys() & set(kinds):
        return None
    return [
        {"name": call.get("uri")} | call
        for kind in kinds
        for call in from_json(given.get(kind, ()))
    ]


def _turn(given: Mapping[str, Any], metadata: Mapping[str, Any]) -> dict[str, Any]:
    asked = given.get("input")
    # A test case has no field for the prompt, so teams keep it in the metadata.
    prompt = from_json(metadata.get("messages"))
    if not is_chat(prompt):
        prompt = metadata.get("prompt")
        prompt = prompt if prompt and as_text(asked) in as_text(prompt) else asked
    chat = with_opening(as_chat(prompt), usual(metadata, "system_prompt"))
    return {
        "input": asked,
        "messages": chat if prompt is not None else (),
        **({"output": given["actualoutput"]} if "actualoutput" in given else {}),
        "context": given.get("retrievalcontext", given.get("context")),
        "steps": _calls(given),
        "reference": given.get("expectedoutput"),
        "expected_tools": given.get("expectedtools"),
    }


def _conversation(
    given: Mapping[str, Any], metadata: Mapping[str, Any], media: Media
) -> dict[str, Any]:
    turns = [_folded(turn) for turn in given["turns"]]
    chat = [{"role": role, "content": given[name]} for name, role in _ABOUT if given.get(name)]
    chat += [
        {name: turn.get(name) for name in ("role", "content", "audio")}
        | {"tools_called": _calls(turn)}
        for turn in turns
    ]
    chat = with_opening(chat, usual(metadata, "system_prompt"))
    retrieved = [passage for turn in turns for passage in turn.get("retrievalcontext", ())]
    return whole_conversation(read_chat(chat, media)) | {
        "context": list(dict.fromkeys([*given.get("context", ()), *retrieved])),
        "reference": given.get("expectedoutcome"),
    }


def _spans(span: Mapping[str, Any], *, is_root: bool = False) -> Iterator[Span]:
    """A trace's spans. A live trace is a tree, and a saved one has a list for each kind."""
    if saved := [each for name in span if name.endswith("spans") for each in span[name]]:
        for each in sorted(saved, key=lambda each: each["startTime"]):
            yield from _spans(_folded(each), is_root="parentUuid" not in each)
        return
    kind, asked = _KINDS.get(span.get("type", ""), "span"), span.get("input")
    if kind == "llm" and isinstance(asked, Mapping):
        # These are the arguments of the observed function.
        chats = [value for value in asked.values() if is_chat(value)]
        asked = chats[0] if chats else next(iter(asked.values())) if len(asked) == 1 else asked
    output = (
        span.get("retrievalcontext", span.get("output"))
        if kind == "retriever"
        else span.get("output")
    )
    if span:
        kind = "root" if is_root and kind == "span" else kind
        yield Span(kind, span.get("name", kind), asked, output, span.get("error"))
    if kind == "root" and span.get("retrievalcontext"):
        yield Span("retriever", span["name"], None, span["retrievalcontext"])
    for child in span.get("children", ()):
        yield from _spans(_folded(child))


def kept_by_metrics(test: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """What each of judgepack's metrics left in a saved test case."""
    for metric in test.get("metricsData") or ():
        if isinstance(logs := from_json(metric.get("verboseLogs")), dict) and "judgepack" in logs:
            yield logs["judgepack"] | {"metric": metric}
