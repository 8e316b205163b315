"""What some work would cost, before any of it is sent."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from judgepack.core.media import images_in
from judgepack.core.text import count_han
from judgepack.judge.rater import Ask
from judgepack.llm.gateway import Gateway

_TOKENS_A_REASON = 40
_TOKENS_AN_IMAGE = 1000


@dataclass
class Plan:
    """Tokens are estimates: one for four characters, or one Chinese character; 1,000 an image."""

    requests: int = 0
    stored: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def _estimate_tokens(text: str) -> int:
    han = count_han(text)
    return han + (len(text) - han) // 4


def unanswered(asks: Iterable[Ask], gateway: Gateway) -> Iterator[tuple[str, Ask] | None]:
    """Each ask with its key, or None where it is already stored or repeats an earlier one."""
    seen = set()
    for asker, question in asks:
        key = asker.key(question)
        if gateway.reuses and (key in seen or gateway.stored(key)):
            yield None
        else:
            seen.add(key)
            yield key, (asker, question)


def make_plan(asks: Iterable[Ask], gateway: Gateway) -> Plan:
    plan = Plan()
    for entry in unanswered(asks, gateway):
        if entry is None:
            plan.stored += 1
            continue
        _, (asker, question) = entry
        prompt = _estimate_tokens(question.instructions + question.material)
        prompt += _TOKENS_AN_IMAGE * len(images_in(question.material, question.images))
        completion = _TOKENS_A_REASON * len(question.schema["properties"])
        plan.requests += 1
        plan.prompt_tokens += prompt
        plan.completion_tokens += completion
        if price := asker.settings.price:
            plan.cost = (plan.cost or 0) + price.of(prompt, completion)
    return plan
