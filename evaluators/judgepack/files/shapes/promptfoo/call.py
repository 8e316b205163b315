"""Build a case from what promptfoo gives an assert. Every assert imports this: keep it light."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from judgepack.core.case import Case, squeezed, whole_conversation
from judgepack.core.chat import is_chat, read_chat, read_text
from judgepack.core.errors import JudgeError, suggest
from judgepack.core.media import Media
from judgepack.core.message import Message
from judgepack.core.text import as_text, from_json
from judgepack.files.names import CASE, matching
from judgepack.files.shapes.conversation import as_chat, usual, with_opening
from judgepack.files.shapes.promptfoo.media import with_media
from judgepack.files.values import is_blank

ERROR_MARK = "judgepack error, not a score: "
FIELDS = ("input", "context", "reference")
JOINER = "\u2060"
"""An invisible character that stops promptfoo from expanding logged text. Reading removes it."""

_RETRIEVED = [*CASE["context"], "retrieveddocuments", "retrieveddocs", "sourcedocuments"]
_RETRIEVED += ["documents", "docs", "passages", "chunks", "sources"]
# Anthropic's and Bedrock's reasoning, whose end promptfoo marks.
_MARKED_THINKING = r"(?s)(?:Thinking: .*?\nSignature: \S*|Redacted Thinking: \S+)(?:\n\n|\Z)"


def case_from_call(
    output: Any,
    context: Mapping[str, Any],
    options: Mapping[str, Any] = {},
    entry: Mapping[str, Any] = {},
) -> Case:
    """The case for one assert, from the `context` promptfoo passes and its `entry` as written.

    `options` may name a var or a path for a field, as `context_var` and `context_path` do.
    """
    variables, response = context.get("vars") or {}, context.get("providerResponse") or {}
    reported = context.get("metadata") or response.get("metadata") or {}
    prompt = context.get("prompt")
    prompt = prompt.get("label") if isinstance(prompt, Mapping) else prompt
    fields = _from_vars(variables, options, prompt)
    fields["metadata"] = {
        **((context.get("test") or {}).get("metadata") or {}),
        **fields["metadata"],
        **measurements(response),
    }
    if isinstance(output, str) and (end := _end_of_thinking(output, response)):
        fields["metadata"]["thinking"], output = output[:end].rstrip(), output[end:]
    fields["output"] = with_media(output, response)
    calls = (from_json(reported[name]) for name in matching(reported, CASE["steps"]))
    fields["steps"] = next((each for each in calls if isinstance(each, list)), None)
    in_var = None if options.get("context_var") else fields.pop("context", None)
    fields |= _retrieved(output, context, options, entry, reported)

    # The `echo` provider returns a recorded answer, which its prompt holds in place of a request.
    answers = (output, response.get("output"), response.get("providerTransformedOutput"))
    is_echo = prompt in answers and fields["input"] is not None and not is_chat(from_json(prompt))
    seen = response.get("prompt") or (None if is_echo else prompt)
    if seen is not None and not options.get("input_var"):
        fields |= _request(seen, (context.get("provider") or {}).get("config") or {}, variables)
    if is_chat(turns := reported.get("messages", ())):
        fields |= _held_conversation(turns, fields)
    if spans := (context.get("trace") or {}).get("spans"):
        from judgepack.files.shapes.traces import from_otel, with_trace

        fields = with_trace(fields, from_otel(spans))
        if options.get("input_var"):
            fields.pop("messages", None)
    if fields.get("context") is None:
        fields["context"] = in_var
    case = Case.model_validate(fields)
    if case.steps is None and case.tools:
        # A model that was offered tools and answered in words has called none.
        case = case.model_copy(update={"steps": ()})
    # A provider can take an image from a var that the prompt does not print.
    given = [value for value in variables.values() if str(value).startswith("data:")]
    return case.with_images([url for url in given if ";base64," in url]) if given else case


def _from_vars(
    variables: Mapping[str, Any], options: Mapping[str, Any], prompt: Any
) -> dict[str, Any]:
    chosen = choose_vars(variables, options)
    fields: dict[str, Any] = {"input": None}
    for field, name in chosen.items():
        if name not in variables and name != "prompt":
            hint = suggest(name, variables)
            raise JudgeError(f"The test has no var '{name}' to take the {field} from. {hint}")
        fields[field] = as_logged(variables[name]) if name in variables else as_chat(prompt)
    expected = [variables[name] for name in matching(variables, CASE["expected_tools"])]
    return fields | {
        "expected_tools": next((from_json(each) for each in expected if each != ""), None),
        "metadata": {
            name: value for name, value in variables.items() if name not in chosen.values()
        },
    }


def _request(
    prompt: Any, settings: Mapping[str, Any], variables: Mapping[str, Any]
) -> dict[str, Any]:
    """The prompt, with the system message and the tools that the provider's settings add."""
    system = usual(settings, "system_prompt") or settings.get("system")
    system, tools = (_loaded(each, settings) for each in (system, settings.get("tools")))
    if isinstance(system, str):
        system = re.sub(
            r"\{\{\s*(\w+)\s*\}\}", lambda found: as_text(variables.get(found[1], found[0])), system
        )
    return {"messages": with_opening(as_chat(prompt), system), "tools": tools or None}


def _loaded(setting: Any, settings: Mapping[str, Any]) -> Any:
    """A provider's setting, or the text of the file that it names."""
    if isinstance(setting, list):
        return [_loaded(each, settings) for each in setting]
    if not (isinstance(setting, str) and setting.startswith("file://")):
        return setting
    path = Path(settings.get("basePath") or ".", setting.removeprefix("file://"))
    with suppress(OSError, ValueError):
        if path.suffix in (".json", ".yaml", ".yml", ".txt", ".md"):
            return from_json(path.read_text("utf-8-sig").strip())
    raise JudgeError(
        f"The judge cannot be shown the provider's {setting}. Make it a JSON, YAML or text file, "
        "or set 'input_var: prompt' to show the prompt alone."
    )


def _held_conversation(chat: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Case fields from the chat that a provider recorded, like promptfoo's simulated user."""
    media = Media()
    turns = read_chat(chat, media)
    if not (asked := [turn.content or "" for turn in turns if turn.role == "user"]):
        return {}
    answer, last = squeezed(read_text(fields["output"], media)), squeezed(turns[-1].content or "")
    is_transcript = squeezed(asked[0]) in answer and last in answer and len(asked) > 1
    if not (is_transcript or (turns[-1].role == "assistant" and answer == last)):
        turns.append(Message("assistant", read_text(fields["output"], media)))
    if turns[0].role != "system":
        turns[:0] = [t for t in read_chat(fields.get("messages", ()), media) if t.role == "system"]
    held = {"input": None, "images": media.images} | whole_conversation(turns)
    return held | {"steps": held.get("steps") or fields["steps"] or ()}


def _retrieved(
    output: Any,
    context: Mapping[str, Any],
    options: Mapping[str, Any],
    entry: Mapping[str, Any],
    reported: Mapping[str, Any],
) -> dict[str, Any]:
    """The context and the steps, as far as the provider's response gives them."""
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
        elif any(reported[name] == [] for name in matching(reported, _RETRIEVED)):
            # Nothing was retrieved, so the model saw a var's passages only if its prompt has them.
            seen = squeezed(read_text(as_chat(context.get("prompt")), Media()))
            given = Case(context=usual(context.get("vars") or {}, "context")).context
            fields["context"] = [text for text in given if squeezed(text) in seen]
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
    """Evaluate an option's path. Raises JudgeError, with `advice` if it is not a plain path."""
    from judgepack.files.shapes.promptfoo.expressions import UnsupportedError, evaluate

    try:
        value = evaluate(expression, scope)
    except UnsupportedError:
        raise JudgeError(f"The {option} '{expression}' cannot be evaluated. {advice}") from None
    if value is None:
        raise JudgeError(f"The {option} '{expression}' finds nothing in the provider's response.")
    return value


def as_logged(value: Any) -> Any:
    """A var without the escaping that `sample` adds to keep it from being run as a template."""
    if isinstance(value, list) and all(isinstance(text, str) for text in value):
        texts = [text.replace(JOINER, "") for text in value]
        return texts[0] if len(texts) == 1 else texts
    return value


def measurements(response: Mapping[str, Any]) -> dict[str, float]:
    """The recorded latency and cost. A cached response's cost of 0 is left out."""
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
    """The length of the reasoning that promptfoo put before the answer, or 0 if unsure."""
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
    gaps = list(re.finditer(r"\n{3,}" if output.startswith("Thinking: \n") else r"\n{2,}", output))
    if len(gaps) > 1 and not output.startswith("Thinking: \n"):
        raise JudgeError(
            "promptfoo put the model's reasoning before its answer, and nothing marks where it "
            "ends. Set 'showThinking: false' in the provider's config."
        )
    return gaps[0].end() if gaps else 0


def all_asserts(asserts: Any) -> Iterator[Mapping[str, Any]]:
    """A test's asserts, with those inside its assert sets."""
    for entry in asserts if isinstance(asserts, list) else ():
        if isinstance(entry, Mapping):
            yield entry
            yield from all_asserts(entry.get("assert"))
