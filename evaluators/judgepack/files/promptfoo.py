"""The case in what promptfoo gives an assert. Every assert imports this, so it stays light."""

import base64
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from judgepack.core.case import Case, whole_conversation
from judgepack.core.chat import is_chat, read_chat
from judgepack.core.errors import JudgeError, suggest
from judgepack.core.media import Media
from judgepack.core.text import as_text, from_json
from judgepack.files.conversation import as_chat, as_tools, usual, with_opening
from judgepack.files.names import CASE, matching
from judgepack.files.values import is_blank

ERROR_MARK = "judgepack error, not a score: "
FIELDS = ("input", "context", "reference")
JOINER = "\u2060"
"""Invisible. It keeps promptfoo from acting on logged text, and reading removes it."""

_RETRIEVED = [*CASE["context"], "retrieveddocuments", "retrieveddocs", "sourcedocuments"]
_RETRIEVED += ["documents", "docs", "passages", "chunks", "sources"]
_BLOB = r"promptfoo://blob/([0-9a-f]{64})"
# Anthropic's and Bedrock's reasoning, whose end promptfoo marks.
_MARKED_THINKING = r"(?s)(?:Thinking: .*?\nSignature: \S*|Redacted Thinking: \S+)(?:\n\n|\Z)"


def case_from_call(
    output: Any,
    context: Mapping[str, Any],
    options: Mapping[str, Any] = {},
    entry: Mapping[str, Any] = {},
) -> Case:
    """`context` is what promptfoo passes to an assert, and `entry` is that assert as written.

    `options` may name a var or a path for a field, as `context_var` and `context_path` do.
    """
    variables, response = context.get("vars") or {}, context.get("providerResponse") or {}
    reported = context.get("metadata") or response.get("metadata") or {}
    prompt = context.get("prompt")
    prompt = prompt.get("label") if isinstance(prompt, Mapping) else prompt
    chosen = choose_vars(variables, options)
    fields: dict[str, Any] = {"input": None}
    for field, name in chosen.items():
        if name not in variables and name != "prompt":
            hint = suggest(name, variables)
            raise JudgeError(f"The test has no var '{name}' to take the {field} from. {hint}")
        fields[field] = as_logged(variables[name]) if name in variables else as_chat(prompt)

    metadata = {name: value for name, value in variables.items() if name not in chosen.values()}
    metadata = {**((context.get("test") or {}).get("metadata") or {}), **metadata}
    if isinstance(output, str) and (end := _end_of_thinking(output, response)):
        metadata["thinking"], output = output[:end].rstrip(), output[end:]
    fields["output"] = _with_media(output, response)
    fields["metadata"] = metadata | measurements(response)
    fields["expected_tools"] = from_json(variables.get(_first_name(variables, "expected_tools")))
    fields["steps"] = from_json(reported.get(_first_name(reported, "steps"))) if reported else None
    fields |= _retrieved(output, context, options, entry, reported)

    # The `echo` provider returns a recorded answer, which its prompt holds in place of a request.
    answers = (output, response.get("output"), response.get("providerTransformedOutput"))
    is_echo = prompt in answers and "input" in chosen and not is_chat(from_json(prompt))
    seen = response.get("prompt") or (None if is_echo else prompt)
    settings = (context.get("provider") or {}).get("config") or {}
    system = usual(settings, "system_prompt") or settings.get("system")
    fields["tools"] = as_tools(settings.get("tools"))
    if seen is not None and not options.get("input_var"):
        fields["messages"] = with_opening(as_chat(seen), _filled(system, variables))
    media = Media()
    if is_chat(turns := reported.get("messages", ())) and any(map(_is_users, turns)):
        # The provider held a whole conversation, as promptfoo's simulated user does.
        fields |= {"input": None} | whole_conversation(read_chat(turns, media))
    if spans := (context.get("trace") or {}).get("spans"):
        from judgepack.files.traces import from_otel, with_trace

        fields = with_trace(fields | {"images": media.images}, from_otel(spans))
        if options.get("input_var"):
            fields.pop("messages", None)
    case = Case.model_validate({"images": media.images} | fields)
    # A provider can take an image from a var that the prompt does not print.
    given = [value for value in variables.values() if str(value).startswith("data:")]
    return case.with_images([url for url in given if ";base64," in url]) if given else case


def _is_users(turn: Any) -> bool:
    return isinstance(turn, Mapping) and turn.get("role") == "user"


def _first_name(values: Mapping[str, Any], field: str) -> str | None:
    """The first of the field's usual names that holds a list, even an empty one."""
    names = matching(values, CASE[field])
    return next((name for name in names if isinstance(from_json(values[name]), list)), None)


def _filled(template: Any, variables: Mapping[str, Any]) -> Any:
    if not isinstance(template, str):
        return template
    return re.sub(
        r"\{\{\s*(\w+)\s*\}\}", lambda found: as_text(variables.get(found[1], found[0])), template
    )


def _retrieved(
    output: Any,
    context: Mapping[str, Any],
    options: Mapping[str, Any],
    entry: Mapping[str, Any],
    reported: Mapping[str, Any],
) -> dict[str, Any]:
    """What the provider's response gives of the context and the steps."""
    response = context.get("providerResponse") or {}
    # Like promptfoo, we look at the output before the test and the assert transform it.
    whole = response.get("providerTransformedOutput", response.get("output", output))
    fields = {}
    if not options.get("context_var"):
        if "contextTransform" in entry and not options.get("context_path"):
            scope = {
                "output": whole,
                "context": {"vars": context.get("vars"), "metadata": reported},
            }
            fields["context"] = _context_transform(entry, scope)
        elif names := [n for n in matching(reported, _RETRIEVED) if not is_blank(reported[n])]:
            fields["context"] = reported[names[0]]
    for field in ("context", "steps"):
        if path := options.get(f"{field}_path"):
            scope = {"output": from_json(whole), "metadata": reported, "raw": response.get("raw")}
            advice = "Write a path from 'output' or 'metadata', such as metadata.docs."
            fields[field] = picked(path, scope, f"{field}_path", advice)
    return fields


def _context_transform(entry: Mapping[str, Any], scope: Mapping[str, Any]) -> Any:
    if "contextError" in entry:
        raise JudgeError(f"The assert's contextTransform failed: {entry['contextError']}")
    if "contextValue" in entry:
        return entry["contextValue"]
    advice = (
        "A Python assert can only follow a path. Use {type: javascript, value: "
        '"file://judgepack_asserts.cjs:rubric"}, which evaluates any expression, or give a path '
        "as config: {context_path: metadata.docs}."
    )
    return picked(str(entry["contextTransform"]), scope, "contextTransform", advice)


def picked(expression: str, scope: Mapping[str, Any], option: str, advice: str) -> Any:
    """What an option's expression leads to. Raises JudgeError, with `advice` if it is no path."""
    from judgepack.files.expressions import UnsupportedError, evaluate

    try:
        value = evaluate(expression, scope)
    except UnsupportedError:
        raise JudgeError(f"The {option} '{expression}' cannot be evaluated. {advice}") from None
    if value is None:
        raise JudgeError(f"The {option} '{expression}' finds nothing in the provider's response.")
    return value


def _with_media(output: Any, response: Mapping[str, Any]) -> Any:
    """The output with the images, audio and video that the response holds beside it."""
    text = as_text(output)
    urls = [_url(image) for image in response.get("images") or ()]
    if "promptfoo://blob/" in text:
        text = re.sub(_BLOB, lambda found: _blob(found[1]), text)
        output = text
    parts = [{"type": "image_url", "image_url": url} for url in urls if not _is_inline(url, text)]
    parts += [{"type": kind, "url": kind} for kind in ("audio", "video") if response.get(kind)]
    return [{"role": "assistant", "content": [text, *parts]}] if parts else output


def _is_inline(url: str, text: str) -> bool:
    return url.startswith("data:") and url in text


def _url(image: Any) -> str:
    fields = image if isinstance(image, Mapping) else {"data": image}
    if found := re.search(_BLOB, as_text(fields)):
        return _blob(found[1])
    data = str(fields.get("data") or fields.get("url"))
    return data if ":" in data else f"data:{fields.get('mimeType', 'image/png')};base64,{data}"


def _blob(name: str) -> str:
    """promptfoo moves large media out of a response, into a file named by its hash."""
    home = Path(os.environ.get("PROMPTFOO_CONFIG_DIR") or Path.home() / ".promptfoo")
    path = home / "blobs" / name[:2] / name[2:4] / name
    with suppress(OSError, ValueError, KeyError):
        kind = json.loads(path.with_suffix(".meta.json").read_bytes())["mimeType"]
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    raise JudgeError(
        f"The answer's media file is not at {path}. Run promptfoo with PROMPTFOO_INLINE_MEDIA=true."
    )


def as_logged(value: Any) -> Any:
    """A var without what a sample put around it to keep it from being run as a template."""
    if isinstance(value, list) and all(isinstance(text, str) for text in value):
        texts = [text.replace(JOINER, "") for text in value]
        return texts[0] if len(texts) == 1 else texts
    return value


def measurements(response: Mapping[str, Any]) -> dict[str, float]:
    """What the provider recorded. From the cache everything costs 0, which is no measurement."""
    cost = None if response.get("cached") else response.get("cost")
    recorded = {"latency_ms": response.get("latencyMs"), "cost": cost}
    return {name: value for name, value in recorded.items() if value is not None}


def choose_vars(variables: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, str]:
    """The var for each field: the one that the options name, or else one with a usual name."""
    chosen = {field: options[f"{field}_var"] for field in FIELDS if options.get(f"{field}_var")}
    free = [
        name
        for name, value in variables.items()
        if not is_blank(value) and name not in chosen.values()
    ]
    for field in FIELDS:
        found = matching(free, CASE[field])
        # Beside an instruction, an input is half of the question. The prompt has both.
        halved = field == "input" and len(found) > 1 and matching(found, ["instruction", "指令"])
        if found and not halved:
            chosen.setdefault(field, found[0])
    return chosen


def _end_of_thinking(output: str, response: Mapping[str, Any]) -> int:
    """How much of the output is surely the reasoning that promptfoo put before the answer."""
    if not output.startswith(("Thinking: ", "Redacted Thinking: ")):
        return 0
    end = 0
    while marked := re.compile(_MARKED_THINKING).match(output, end):
        end = marked.end()
    if end or not output.startswith("Thinking: "):
        return end
    # A server that sends the reasoning under two names gets it prefixed twice.
    once, again, _ = output.partition("\n\nThinking: ")
    if again and output.startswith(twice := f"{once}\n\n" * 2):
        return len(twice)
    # An answer can begin with that word too. Only the provider's count shows that it reasoned.
    if not ((response.get("tokenUsage") or {}).get("completionDetails") or {}).get("reasoning"):
        return 0
    # A server that keeps the line break after <think> keeps those around </think> as well.
    if output.startswith("Thinking: \n") and (gap := re.search(r"\n{3,}", output)):
        return gap.end()
    # Otherwise only a blank line parts the two, and any later one may be inside the answer.
    return output.find("\n\n") + 2 if "\n\n" in output else 0


def all_asserts(asserts: Any) -> Iterator[Mapping[str, Any]]:
    """A test's asserts, with those inside its assert sets."""
    for entry in asserts if isinstance(asserts, list) else ():
        if isinstance(entry, Mapping):
            yield entry
            yield from all_asserts(entry.get("assert"))
