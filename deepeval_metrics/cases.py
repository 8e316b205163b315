"""DeepEval's test cases as ours."""

from collections.abc import Iterable, Iterator
from typing import Any

from deepeval.test_case import ArenaTestCase, ConversationalTestCase, LLMTestCase

from judgepack.core.case import Case
from judgepack.core.rubric import Rubric
from judgepack.core.text import digest
from judgepack.judge.prompt import conversation_request


def _passages(chunks: Iterable[Any] | None) -> tuple[str, ...]:
    return tuple(getattr(chunk, "context", chunk) for chunk in chunks or ())


def _tools(calls: Iterable[Any] | None) -> list[Any] | None:
    return [call.model_dump(exclude_none=True) for call in calls] if calls else None


def single_turn(test_case: LLMTestCase) -> Case:
    seconds = test_case.completion_time
    recorded = {
        "latency_ms": None if seconds is None else 1000 * seconds,
        "cost": test_case.token_cost,
        "tools_called": _tools(test_case.tools_called),
        "expected_tools": _tools(test_case.expected_tools),
    }
    return Case.model_validate(
        {
            "id": test_case.name,
            "input": test_case.input,
            "output": test_case.actual_output,
            "context": _passages(test_case.retrieval_context or test_case.context),
            "reference": test_case.expected_output,
            "metadata": (test_case.metadata or {})
            | {name: value for name, value in recorded.items() if value is not None},
        }
    )


def conversation(test_case: ConversationalTestCase, rubric: Rubric) -> Case:
    turns = test_case.turns
    retrieved = [chunk for turn in turns for chunk in _passages(turn.retrieval_context)]
    answered = any(turn.role == "assistant" and turn.content.strip() for turn in turns)
    scenario = " ".join(filter(None, [test_case.chatbot_role, test_case.scenario]))
    return Case.model_validate(
        {
            "id": test_case.name,
            "input": conversation_request(rubric, scenario),
            "output": [{"role": t.role, "content": t.content} for t in turns] if answered else "",
            "context": list(dict.fromkeys([*_passages(test_case.context), *retrieved])),
            "reference": test_case.expected_outcome,
            "metadata": test_case.metadata or {},
        }
    )


def contestants(arenas: Iterable[ArenaTestCase]) -> Iterator[Case]:
    for arena in arenas:
        cases = {each.name: single_turn(each.test_case) for each in arena.contestants}
        # Two arenas on one question are one item, since their verdicts go together.
        item = digest(sorted({(case.input, case.reference) for case in cases.values()}), 12)
        for name, case in cases.items():
            yield case.model_copy(update={"id": f"{item}-{name}", "item": item, "system": name})
