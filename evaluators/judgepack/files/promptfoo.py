"""Cases from promptfoo's vars and results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from judgepack.core.case import Case


def case_from_vars(
    output: Any, prompt: Any, variables: Mapping[str, Any], names: Mapping[str, str] = {}
) -> Case:
    rest = dict(variables)
    found = {f: rest.pop(names.get(f, f), None) for f in ("input", "context", "reference")}
    found["input"] = found["input"] or rest.pop("question", prompt)
    return Case(output=output, metadata=rest, **found)


def cases_from_results(results: Sequence[Mapping[str, Any]]) -> Iterator[Case]:
    for row in results:
        output = (row.get("response") or {}).get("output")
        case = case_from_vars(output, row["prompt"]["raw"], row.get("vars") or {})
        item, system = str(row["testIdx"]), row["provider"].get("label") or row["provider"]["id"]
        yield case.model_copy(update={"id": f"{item}-{system}", "item": item, "system": system})
