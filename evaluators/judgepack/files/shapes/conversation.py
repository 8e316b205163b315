"""Put together the conversation that a model saw, from the places where teams keep its parts."""

import re
from collections.abc import Mapping
from typing import Any

from judgepack.core.case import squeezed
from judgepack.core.chat import is_chat, read_chat
from judgepack.core.media import Media
from judgepack.core.text import count_han, from_json
from judgepack.files.names import CASE, matching
from judgepack.files.values import is_blank


def usual(values: Mapping[str, Any], field: str) -> Any:
    """The first value that is not blank under one of the field's usual names."""
    found = (values[name] for name in matching(map(str, values), CASE[field]) if name in values)
    return next((value for value in found if not is_blank(value)), None)


def as_chat(prompt: Any) -> list[Any]:
    """A prompt as chat messages, also from JSON or a request. Anything else is one user turn."""
    parsed = from_json(prompt)
    if isinstance(parsed, Mapping) and is_chat(turns := usual(parsed, "messages")):
        return with_opening(turns, usual(parsed, "system_prompt") or parsed.get("system"))
    return list(parsed) if is_chat(parsed) else [{"role": "user", "content": prompt}]


def with_opening(chat: list[Any], system_prompt: Any, history: Any = None) -> list[Any]:
    """The chat with the system message and history put first, unless it already has them."""
    if isinstance(system_prompt, Mapping):
        system_prompt = system_prompt.get("parts", system_prompt)
    system = [] if is_blank(system_prompt) else [{"role": "system", "content": system_prompt}]
    parts = [system, [] if is_blank(history) else _earlier_turns(history)]
    return [*(turn for part in parts if part and not _holds(chat, part) for turn in part), *chat]


def _holds(chat: list[Any], turns: list[Any]) -> bool:
    """Whether each turn is one of the chat's, or a long text that the chat quotes."""
    ours, theirs = (
        [squeezed(each.content or "") for each in read_chat(value, Media())]
        for value in (chat, turns)
    )
    long_enough = sum(map(len, theirs)) >= 20
    return all(text in ours or (long_enough and text in "".join(ours)) for text in theirs)


def is_history(value: Any) -> bool:
    """Whether it is chat messages, Alpaca's question and answer pairs, or a transcript."""
    if isinstance(value, str):
        return bool(re.search(r"\w[:：]\s?\S", value))
    pairs = isinstance(value, list) and all(isinstance(p, list) and len(p) == 2 for p in value)
    return pairs or is_chat(value)


def _earlier_turns(history: Any) -> list[Any]:
    if is_chat(history):
        return list(history)
    if not isinstance(history, list):
        return [{"role": "history", "content": history}]
    return [
        {"role": role, "content": text}
        for pair in history
        for role, text in zip(("user", "assistant"), pair, strict=True)
    ]


def is_prompt(system: Any, *, beside_a_model: bool) -> bool:
    """Whether a value under `system` is a system message, and not the name of a system."""
    if not isinstance(system, str):
        return isinstance(system, list | Mapping)
    words = len(system.split()) + count_han(system) // 3
    is_sentence = system.rstrip().endswith((".", "!", "?", "。", "！", "？"))
    return words >= (2 if is_sentence or beside_a_model else 6)


def as_tools(value: Any) -> Any:
    """The value if it is a list of tool definitions."""
    defines = isinstance(value, list) and value and all(isinstance(each, dict) for each in value)
    return value if defines else None
