"""What an application did, from the spans of its trace."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from judgepack.core.case import Case
from judgepack.core.chat import first, is_chat
from judgepack.core.text import as_text, from_json
from judgepack.files.shapes.conversation import as_chat, with_opening

Kind = Literal["llm", "tool", "retriever", "span", "root"]
"""A span's kind. The root is the whole run, and does not count as a step."""

# The attributes of OpenTelemetry's conventions, OpenInference, OpenLLMetry and the Vercel AI SDK.
_TOOL = ("gen_ai.tool.name", "tool.name", "tool_name", "function.name", "ai.toolCall.name")
_INPUT = (
    *("gen_ai.tool.call.arguments", "tool.arguments", "tool.args", "tool.input"),
    *("function.arguments", "ai.toolCall.args", "gen_ai.input.messages", "gen_ai.prompt"),
    *("ai.prompt.messages", "input.value"),
)
_OUTPUT = (
    *("gen_ai.tool.call.result", "tool.result", "tool.output", "ai.toolCall.result"),
    *("gen_ai.output.messages", "gen_ai.completion", "ai.response.text", "output.value"),
)
_PASSAGE = r"retrieval\.documents\.\d+\.document\.content"
_INDEXED = (
    r"(gen_ai\.(?:prompt|completion)|llm\.(?:in|out)put_messages)\.(\d+)\.(?:message\.)?(\w+)"
)
# Infrastructure attributes are irrelevant, change from run to run, and can hold credentials.
_PLUMBING = (
    r"(?i)^(promptfoo|otel|service|telemetry|http|url|net|network|server|thread|code|gen_ai|llm"
    r"|openinference|input|output)\.|authori[sz]ation|cookie|header|key|token|secret|password"
    r"|connection|duration|latency"
)


@dataclass(frozen=True)
class Span:
    kind: Kind
    name: str
    input: Any = None
    output: Any = None
    error: str | None = None

    @property
    def is_step(self) -> bool:
        if self.kind == "root":
            return False
        if self.error or self.kind in ("tool", "span"):
            return True
        return self.kind == "llm" and bool(self.input or self.output)

    @property
    def step(self) -> dict[str, Any]:
        fields = {"name": self.name, "arguments": self.input, "error": self.error}
        return {"role": self.kind, "content": self.output, **fields}


def from_otel(spans: Iterable[Mapping[str, Any]]) -> list[Span]:
    """Spans from OpenTelemetry by start time, without promptfoo's own or empty wrappers."""
    ordered = sorted(spans, key=_start)
    parents = {first(span, ("parentSpanId", "parent_span_id", "parent_id")) for span in ordered}
    found: list[Span] = []
    for given in ordered:
        attributes = _attributes(given.get("attributes") or {})
        span = _from_attributes(str(given.get("name")), attributes)
        span = replace(span, error=_error(given))
        own_id = first({**(given.get("context") or {}), **given}, ("spanId", "span_id"))
        is_wrapper = span.kind == "span" and own_id is not None and own_id in parents
        is_hosts = "promptfoo.span.role" in attributes or "promptfoo.provider.id" in attributes
        is_bare = is_wrapper and (span.input, span.output) == (None, None)
        if is_wrapper and not found and not is_hosts:
            found.append(Span("root", span.name, attributes.get("input.value"), span.output))
        elif not (is_bare or (is_hosts and span.kind != "tool")):
            found.append(span)
    return found


def _start(span: Mapping[str, Any]) -> tuple[int, str]:
    time = str(first(span, ("startTime", "startTimeUnixNano", "start_time")))
    return len(time.partition(".")[0]), time


def _error(span: Mapping[str, Any]) -> str | None:
    status = span["status"] if isinstance(span.get("status"), Mapping) else {}
    code = span.get("statusCode", first(status, ("code", "status_code")))
    if code != 2 and "ERROR" not in str(code):
        return None
    return str(span.get("statusMessage") or first(status, ("message", "description")) or "failed")


def _attributes(given: Any) -> dict[str, Any]:
    """The attributes as a dict. OTLP lists them, and wraps each value in its type."""
    if isinstance(given, Mapping):
        return dict(given)
    return {each["key"]: _unwrapped(each.get("value") or {}) for each in given}


def _unwrapped(value: Mapping[str, Any]) -> Any:
    match value:
        case {"arrayValue": dict(array)}:
            return [_unwrapped(each) for each in array.get("values", ())]
        case {"kvlistValue": dict(pairs)}:
            return _attributes(pairs.get("values", ()))
    return next(iter(value.values()), None)


def _from_attributes(name: str, attributes: dict[str, Any]) -> Span:
    asked, given = (from_json(first(attributes, names)) for names in (_INPUT, _OUTPUT))
    turns: dict[bool, dict[int, dict[str, Any]]] = {False: {}, True: {}}
    for key, value in attributes.items():
        if found := re.fullmatch(_INDEXED, key):
            is_output = "completion" in found[1] or "output" in found[1]
            turn = turns[is_output].setdefault(int(found[2]), {"role": "assistant", "content": ""})
            turn[found[3]] = value
    asked, given = (
        [turn for _, turn in sorted(turns[side].items())] or value
        for side, value in [(False, asked), (True, given)]
    )
    declared = str(attributes.get("openinference.span.kind")).lower()
    others = {
        key: value
        for key, value in attributes.items()
        if key not in (*_TOOL, *_INPUT, *_OUTPUT) and not re.search(_PLUMBING, key)
    }
    if (tool := first(attributes, _TOOL)) or declared == "tool":
        return Span("tool", str(tool or name), (others or None) if asked is None else asked, given)
    passages = [value for key, value in attributes.items() if re.fullmatch(_PASSAGE, key)]
    passages = passages or from_json(attributes.get("gen_ai.retrieval.documents"))
    if passages or declared == "retriever":
        return Span("retriever", name, asked, passages or given)
    if is_chat(asked) or declared == "llm" or "gen_ai.request.model" in attributes:
        system = from_json(attributes.get("gen_ai.system_instructions"))
        return Span("llm", name, asked and with_opening(as_chat(asked), system), given)
    return Span("span", name, (others or None) if asked is None else asked, given)


def with_trace(fields: dict[str, Any], spans: Sequence[Span]) -> dict[str, Any]:
    """The fields of a case, with what its trace adds to them.

    The model call that gave the answer shows the conversation, retrievers give the context, and
    the other spans are the steps.
    """
    if not spans:
        return fields
    calls = {
        at: Case.model_validate({"input": as_chat(span.input), "output": span.output})
        for at, span in enumerate(spans)
        if span.kind == "llm" and span.input
    }
    root = spans[0] if spans[0].kind == "root" else Span("root", "")
    if fields.get("input") is None and not fields.get("messages") and root.input is not None:
        fields = fields | {"input": root.input}
    if "output" not in fields and root.output is not None:
        fields = fields | {"output": root.output}
    elif "output" not in fields and calls:
        fields = fields | {"output": spans[max(calls)].output} | _doubt(list(calls.values()))
    main = _answering(list(calls.values()), fields.get("output"))
    # Each round of an agent's loop repeats the conversation, and its calls have their own spans.
    rounds = {at for at, call in calls.items() if main and call.input == main.input}
    steps = [
        (
            replace(span, input=calls[at].input, output=calls[at].output) if at in calls else span
        ).step
        for at, span in enumerate(spans)
        if at not in rounds and span.is_step
    ]
    records = [fields.get("steps") or (), steps, (main and main.steps) or ()]
    traced: dict[str, Any] = {"steps": max(records, key=_detail)}
    if main:
        if fields.get("input") is None and fields.get("messages"):
            traced["input"] = Case(messages=fields["messages"], output=None).question
        traced["messages"] = main.messages or [{"role": "user", "content": main.input}]
        traced["images"] = main.images | dict(fields.get("images") or {})
    found = [span.output for span in spans if span.kind == "retriever"]
    if found and fields.get("context") is None:
        lists = (each if isinstance(each, list) else [each] for each in found)
        traced["context"] = [passage for passages in lists for passage in passages]
    return fields | traced


def _doubt(calls: Sequence[Case]) -> dict[str, str]:
    """`cannot_judge` if the last call was given an earlier reply, which it may only be checking."""
    *earlier, last = calls
    if not any(
        c.output and c.output.strip() in last.question for c in earlier if c.input != last.input
    ):
        return {}
    return {
        "cannot_judge": "Two model calls of the trace could have given the answer. Record it as "
        "the attribute output.value of the root span."
    }


def _answering(calls: Sequence[Case], output: Any) -> Case | None:
    """The last call whose reply holds the answer, or the last one if replies were not recorded."""
    answer = (Case(output=output).output or "").strip()
    giving = [call for call in calls if answer and answer in (call.output or "")]
    found = giving or [call for call in calls[-1:] if call.output is None]
    return found[-1] if found else None


def _detail(steps: Any) -> tuple[int, int]:
    """A sort key for picking the fullest of several records of the same calls."""
    read = Case(steps=steps).steps or ()
    return sum(step.role == "tool" for step in read), len(as_text(list(map(str, read))))
