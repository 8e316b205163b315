"""Convert DeepEval's test cases to judgepack's."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from deepeval.test_case import ArenaTestCase, ConversationalTestCase, LLMTestCase, llm_test_case
from pydantic import BaseModel

from judgepack.core.case import Case
from judgepack.core.text import digest
from judgepack.files.shapes.deepeval import case_from_test

# These hold live clients, and nothing that the model saw.
_NOT_READ = {"mcp_servers", "expectations"}


def to_case(test_case: LLMTestCase | ConversationalTestCase) -> Case:
    fields = {name: value for name, value in test_case if name not in _NOT_READ}
    metadata = fields.pop("metadata", None)
    plain = _plain(fields | {"trace": getattr(test_case, "_trace_dict", None)})
    case = case_from_test(plain | {"metadata": metadata}, _image)
    return case.model_copy(update={"id": test_case.name})


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_none=True, warnings=False)
    if isinstance(value, Mapping):
        return {name: _plain(part) for name, part in value.items()}
    return [_plain(part) for part in value] if isinstance(value, list) else value


def _image(name: str) -> dict[str, Any] | None:
    # DeepEval's own parser would open any path that a placeholder in an answer names.
    image = llm_test_case._MLLM_IMAGE_REGISTRY.get(name)
    return asdict(image) if image else None


def contestants(arenas: Iterable[ArenaTestCase]) -> Iterator[Case]:
    for arena in arenas:
        cases = {each.name: to_case(each.test_case) for each in arena.contestants}
        # Two arenas on one question are one item, since their verdicts are correlated.
        item = digest(sorted({(case.input, case.reference) for case in cases.values()}), 12)
        for name, case in cases.items():
            yield case.model_copy(update={"id": f"{item}-{name}", "item": item, "system": name})
