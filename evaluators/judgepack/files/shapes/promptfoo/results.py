"""Cases from promptfoo's saved results: as the asserts saved them, or else rebuilt."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from judgepack.core.case import Case
from judgepack.core.errors import JudgeError, JudgepackError
from judgepack.core.secrets import without_credentials
from judgepack.core.text import as_text, digest, shorten
from judgepack.files.shapes.kept import merged
from judgepack.files.shapes.promptfoo.call import (
    ERROR_MARK,
    all_asserts,
    case_from_call,
    choose_vars,
    measurements,
    picked,
)
from judgepack.files.shapes.promptfoo.options import kind_of, read_options
from judgepack.files.shapes.promptfoo.prompts import prompt_names
from judgepack.files.shapes.promptfoo.vars import VarLoader
from judgepack.files.values import to_name

_REDACTED = "[REDACTED]"
_RUN_AGAIN = "Run promptfoo again, with a judgepack assert: its result keeps the whole case."


def cases_from_results(
    results: Sequence[Mapping[str, Any]],
    names: Mapping[str, str] = {},
    *,
    saved_in: Path | None = None,
) -> Iterator[Case]:
    """One case for each result, in order. `saved_in` is the file that they came from, if any.

    `names` gives the var to take the input, the context or the reference from instead.
    """
    loader = VarLoader(saved_in)
    tests, systems = _test_names(results), _systems(results)
    items = _items(results, tests)
    for result in results:
        test, response = result.get("testCase") or {}, result.get("response") or {}
        saved = _Saved(result, loader, names)
        case = merged(list(saved.judged()))
        recorded = {
            "description": test.get("description"),
            "latency_ms": None if response.get("cached") else result.get("latencyMs"),
            **measurements(response),
            "error": result.get("error") if case.output is None else None,
        }
        metadata = {name: value for name, value in recorded.items() if value is not None}
        name, system = tests[result["testIdx"]], systems[result["promptIdx"]]
        yield case.model_copy(
            update={
                "id": name if len(systems) == 1 else f"{name}-{system}",
                "item": items[result["testIdx"]],
                "system": system,
                "metadata": case.metadata | metadata,
            }
        )


def our_components(grading: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The results of judgepack's asserts within a test's."""
    if "judgepack" in (grading.get("metadata") or {}):
        yield grading
    elif components := grading.get("componentResults"):
        for component in components:
            yield from our_components(component)
    elif kind_of(grading.get("assertion") or {}) or ERROR_MARK in str(grading.get("reason")):
        yield grading


class _Saved:
    """One saved result."""

    def __init__(
        self, result: Mapping[str, Any], loader: VarLoader, names: Mapping[str, str]
    ) -> None:
        self._result, self._loader = result, loader
        self._named = {f"{field}_var": name for field, name in names.items()}
        self._test = result.get("testCase") or {}
        self._response = result.get("response") or {}
        self._given = result.get("vars") or self._test.get("vars") or {}

    def judged(self) -> Iterator[tuple[Case, dict[str, Any] | None]]:
        """The case and the options of each of judgepack's asserts, or else one case alone."""
        components = list(our_components(self._result.get("gradingResult") or {})) or [
            {"assertion": entry}
            for entry in all_asserts(self._test.get("assert"))
            if kind_of(entry)
        ]
        for component in components or [{}]:
            kept = (component.get("metadata") or {}).get("judgepack") or {}
            if "case" in kept and not self._named:
                fields = kept["case"]
                metadata = self._other_columns(kept.get("vars", ())) | fields.get("metadata", {})
                yield Case.model_validate(fields | {"metadata": metadata}), kept["options"]
            else:
                yield self._rebuilt(component.get("assertion") or {})

    def _other_columns(self, used: Sequence[str]) -> dict[str, Any]:
        variables, _ = self._loader.load(self._given, ())
        others = {k: v for k, v in variables.items() if k not in used and v != _REDACTED}
        return {**(self._test.get("metadata") or {}), **others}

    def _rebuilt(self, entry: Mapping[str, Any]) -> tuple[Case, dict[str, Any] | None]:
        """Rebuild a case that was not saved, after an assert's error or by an earlier release."""
        response, kind, problem = self._response, kind_of(entry), None
        variables, _ = self._loader.load(self._given, ())
        options: dict[str, Any] = {}
        try:
            options = read_options(kind, entry.get("config") or {}, variables) if kind else {}
        except JudgepackError as fault:
            problem = str(fault)
        sources = options.pop("sources", {}) | self._named
        chosen = choose_vars(self._given, sources)
        variables, lost = self._loader.load(self._given, chosen.values())
        lost += [name for name, value in variables.items() if value == _REDACTED]
        prompt = (self._result.get("prompt") or {}).get("raw")
        output = None if response.get("error") else response.get("output")
        for field, name in chosen.items():
            # A lost var can be taken from the rendered prompt, unless it is the reference.
            if name in lost:
                sources.pop(f"{field}_var", None)
            if name in lost and (field == "reference" or prompt == output):
                problem = f"The results do not hold the text of the var '{name}'. {_RUN_AGAIN}"
        if _REDACTED in as_text(options):
            problem = f"The results do not hold the text of the assert's options. {_RUN_AGAIN}"
        context = {
            "prompt": prompt,
            "vars": {name: value for name, value in variables.items() if name not in lost},
            "test": self._test,
            "providerResponse": response,
        }
        if output is None and ERROR_MARK in (error := str(self._result.get("error"))):
            problem = f"promptfoo saved no answer, after this: {shorten(error, 300)} {_RUN_AGAIN}"
        elif kind and self._result.get("traceId"):
            problem = f"The results do not hold the test's trace. {_RUN_AGAIN}"
        # A var that the user names and the test lacks is a mistake in the command, and is raised.
        case = case_from_call(None, context | {"providerResponse": {}}, self._named)
        try:
            if output is not None and "transform" in entry and kind_of({"value": entry["value"]}):
                output = picked(
                    str(entry["transform"]), {"output": output}, "transform", _RUN_AGAIN
                )
            case = case if output is None else case_from_call(output, context, sources, entry)
        except JudgeError as fault:
            problem = str(fault)
        return case.model_copy(update={"cannot_judge": problem}), options if kind else None


def _variables(result: Mapping[str, Any]) -> list[tuple[str, Any]]:
    # promptfoo makes the paths of files absolute, and so different on each machine.
    return sorted(
        (name, Path(value).name if str(value).startswith("file://") else value)
        for name, value in (
            (result.get("testCase") or {}).get("vars") or result.get("vars") or {}
        ).items()
        if not name.startswith("_") and name != "sessionId"
    )


def _test_name(result: Mapping[str, Any]) -> str:
    """A test's id, or else a hash of its vars, which adding or moving tests leaves unchanged."""
    test = result.get("testCase") or {}
    given = to_name((test.get("metadata") or {}).get("id"))
    return given or digest(_variables(result) or test.get("description"), 12)


def _test_names(results: Sequence[Mapping[str, Any]]) -> dict[int, str]:
    return _told_apart({result["testIdx"]: _test_name(result) for result in results})


def _items(results: Sequence[Mapping[str, Any]], tests: Mapping[int, str]) -> dict[int, str]:
    """Each test's item. Equal vars share one, so that repeats do not count as independent."""
    items: dict[int, str] = {}
    firsts: dict[str, str] = {}
    for result in sorted(results, key=lambda result: (result["testIdx"], result["promptIdx"])):
        if (index := result["testIdx"]) not in items:
            variables = _variables(result)
            is_hidden = not variables or any(value == _REDACTED for _, value in variables)
            prompt = (result.get("prompt") or {}).get("raw") if is_hidden else None
            same = result.get("repeatGroupId") if is_hidden else None
            key = digest([_test_name(result), variables, same or prompt])
            items[index] = firsts.setdefault(key, tests[index])
    return items


def _systems(results: Sequence[Mapping[str, Any]]) -> dict[int, str]:
    """Each column, named by its provider, its prompt or both: whichever differ."""
    providers, prompts = {}, {}
    for result in results:
        column, provider = result["promptIdx"], result.get("provider") or {}
        name = provider.get("label") or str(provider.get("id")).partition("?")[0]
        providers[column] = without_credentials(str(name))
        prompts[column] = str((result.get("prompt") or {}).get("label"))
    if len(set(prompts.values())) == 1:
        return _told_apart(providers)
    labels = prompt_names(prompts)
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
