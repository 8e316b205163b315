"""Cases from promptfoo's vars and results. Every assert imports this, so it stays light."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from judgepack.core.case import Case
from judgepack.core.errors import JudgeError, suggest
from judgepack.core.text import digest, is_chat, shorten
from judgepack.files.names import CASE, matching
from judgepack.files.values import from_json, is_blank, to_name

ERROR_MARK = "judgepack error, not a score: "
FIELDS = ("input", "context", "reference")
JOINER = "\u2060"
"""Invisible. It keeps promptfoo from acting on logged text, and reading removes it."""

# Anthropic's and Bedrock's reasoning, whose end promptfoo marks.
_MARKED_THINKING = (
    r"(?s)(?:Thinking: .*?\nSignature: \S*|Redacted Thinking: \S+|<thinking>.*?</thinking>)"
    r"(?:\n\n|\Z)"
)


def case_from_vars(
    output: Any, prompt: Any, variables: Mapping[str, Any], names: Mapping[str, str] = {}
) -> Case:
    """`names` gives the var that holds the input, the context or the reference."""
    chat = from_json(prompt)
    prompt = chat if is_chat(chat) else prompt
    fields: dict[str, Any] = {"input": prompt}
    chosen = _choose_vars(variables, names)
    if not names.get("input") and is_chat(prompt) and any(t["role"] == "assistant" for t in prompt):
        # A later turn means little without those before it.
        chosen.pop("input", None)
    for field, name in chosen.items():
        if name not in variables and name != "prompt":
            hint = suggest(name, variables)
            raise JudgeError(f"The test has no var '{name}' to take the {field} from. {hint}")
        fields[field] = as_logged(variables.get(name, prompt))
    metadata = {name: value for name, value in variables.items() if name not in chosen.values()}
    if isinstance(output, str) and (end := _end_of_thinking(output)):
        metadata["thinking"], output = output[:end].rstrip(), output[end:]
    return Case(output=output, metadata=metadata, **fields)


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


def _choose_vars(variables: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, str]:
    chosen = {field: names[field] for field in FIELDS if names.get(field)}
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


def _end_of_thinking(output: str) -> int:
    """How much of the output is surely the reasoning that promptfoo put before the answer."""
    if not output.startswith(("Thinking: ", "Redacted Thinking: ", "<thinking>")):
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
    # A server that keeps the line break after <think> keeps those around </think> as well.
    if output.startswith("Thinking: \n") and (gap := re.search(r"\n{3,}", output)):
        return gap.end()
    # Otherwise only a blank line parts the two, and any later one may be inside the answer.
    return output.find("\n\n") + 2 if "\n\n" in output else 0


def var_names(asserts: Any) -> dict[str, str]:
    """The `input_var`, `context_var` and `reference_var` of a test's judgepack asserts."""
    names: dict[str, str] = {}
    for entry in asserts if isinstance(asserts, list) else ():
        if not isinstance(entry, Mapping):
            continue
        names = var_names(entry.get("assert")) | names
        if "judgepack" in str(entry.get("value")) and isinstance(entry.get("config"), Mapping):
            given = {field: entry["config"].get(f"{field}_var") for field in FIELDS}
            names = {field: str(name) for field, name in given.items() if name} | names
    return names


def cases_from_results(
    results: Sequence[Mapping[str, Any]],
    names: Mapping[str, str] = {},
    *,
    saved_in: Path | None = None,
) -> Iterator[Case]:
    """One case for each result, in order. `saved_in` is the file that they came from, if any."""
    from judgepack.files.promptfoo_vars import VarLoader

    loader = VarLoader(saved_in)
    tests, systems = _test_names(results), _systems(results)
    # Repeats of a test are one item, or they would count as independent evidence.
    items: dict[Any, str] = {}
    for result in sorted(results, key=lambda result: result["testIdx"]):
        items.setdefault(_repeat_group(result), tests[result["testIdx"]])
    for result in results:
        test, response = result.get("testCase") or {}, result.get("response") or {}
        given = result.get("vars") or test.get("vars") or {}
        chosen = var_names(test.get("assert")) | dict(names)
        variables, lost = loader.load(given, _choose_vars(given, chosen).values())
        if lost:
            # What the model saw of the lost vars is in the rendered prompt.
            chosen = {field: name for field, name in chosen.items() if name not in lost}
            chosen["input"] = "prompt"
        output = None if response.get("error") else response.get("output")
        case = case_from_vars(output, (result.get("prompt") or {}).get("raw"), variables, chosen)
        recorded = {
            "description": test.get("description"),
            "latency_ms": None if response.get("cached") else result.get("latencyMs"),
            **measurements(response),
            "error": result.get("error") if output is None else None,
        }
        metadata = {**(test.get("metadata") or {}), **case.metadata}
        metadata |= {name: value for name, value in recorded.items() if value is not None}
        name, system = tests[result["testIdx"]], systems[result["promptIdx"]]
        identity = name if len(systems) == 1 else f"{name}-{system}"
        item = items[_repeat_group(result)]
        yield case.model_copy(
            update={"id": identity, "item": item, "system": system, "metadata": metadata}
        )


def _repeat_group(result: Mapping[str, Any]) -> Any:
    return result.get("repeatGroupId") or result["testIdx"]


def _test_names(results: Sequence[Mapping[str, Any]]) -> dict[int, str]:
    """Each test, named by its vars, so that adding or moving another does not rename it."""
    items = {}
    for index, result in {result["testIdx"]: result for result in results}.items():
        test = result.get("testCase") or {}
        # promptfoo makes the paths of files absolute, and so different on each machine.
        variables = sorted(
            (name, Path(value).name if str(value).startswith("file://") else value)
            for name, value in (test.get("vars") or result.get("vars") or {}).items()
            if not name.startswith("_") and name != "sessionId"
        )
        given = to_name((test.get("metadata") or {}).get("id"))
        items[index] = given or digest(variables or test.get("description"), 12)
    return _told_apart(items)


def _systems(results: Sequence[Mapping[str, Any]]) -> dict[int, str]:
    """Each column, named by its provider, its prompt or both: whichever differ."""
    providers, prompts = {}, {}
    for result in results:
        column, provider = result["promptIdx"], result.get("provider") or {}
        # An HTTP provider's id is its URL, whose query can hold a key.
        providers[column] = provider.get("label") or str(provider.get("id")).partition("?")[0]
        prompts[column] = str((result.get("prompt") or {}).get("label"))
    if len(set(prompts.values())) == 1:
        return _told_apart(providers)
    labels = {column: shorten(label, 60) for column, label in prompts.items()}
    if len(set(providers.values())) > 1:
        labels = {column: f"{providers[column]} / {label}" for column, label in labels.items()}
    return _told_apart(labels)


def _told_apart(names: Mapping[int, str]) -> dict[int, str]:
    seen: Counter[str] = Counter()
    apart = {}
    for index, name in sorted(names.items()):
        seen[name] += 1
        apart[index] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return apart
