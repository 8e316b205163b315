"""A turn of a conversation or a step of an agent, and how a list of them reads as text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from judgepack.core.media import as_content
from judgepack.core.text import as_text

_NUMBERED = r"(?:\A|\n)\[\d+\] (\w+): "


@dataclass(frozen=True, slots=True)
class Message:
    """A tool call and its result are one message, whose `content` is the result."""

    role: str
    """system, user, assistant or tool. A trace adds llm and span."""
    content: str | None = None
    name: str | None = None
    """The name of the tool or the span."""
    arguments: Any = None
    error: str | None = None

    def __str__(self) -> str:
        # Later lines are indented, so that text in a message cannot look like a new message.
        return f"{self.role}: " + self._body().replace("\n", "\n  ")

    def _body(self) -> str:
        if self.name is None:
            return self.content or ""
        lines = [f"{self.name}({'' if self.arguments is None else as_text(self.arguments)})"]
        if self.content is not None:
            lines.append(f"result: {self.content}")
        if self.error is not None:
            lines.append(f"error: {self.error}")
        return "\n".join(lines)


def transcript(messages: Sequence[Message]) -> str:
    """A line for each message. A single turn needs no role."""
    if len(messages) == 1 and messages[0].role in ("user", "assistant"):
        return messages[0].content or ""
    return "\n".join(map(str, messages))


def numbered(steps: Sequence[Message]) -> str:
    """A transcript in which a judge or a person can point to a step."""
    return "\n".join(f"[{number}] {step}" for number, step in enumerate(steps, 1))


def from_numbered(text: str) -> list[Message] | None:
    """The reverse of `numbered`, for reading a review sheet. None for any other text."""
    if not text.startswith("[1] "):
        return None
    _, *pieces = re.split(_NUMBERED, text)
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    steps = [Message(role, body.replace("\n  ", "\n")) for role, body in pairs]
    return steps if numbered(steps) == text else None


def to_openai(messages: Sequence[Message], images: Mapping[str, str]) -> list[dict[str, Any]]:
    """The messages as OpenAI's chat API takes them."""
    chat: list[dict[str, Any]] = []
    for number, message in enumerate(messages, 1):
        content = as_content(message.content or message.error or "", images)
        if message.role == "tool" and message.name:
            function = {"name": message.name, "arguments": as_text(message.arguments or {})}
            call = {"id": f"call_{number}", "type": "function", "function": function}
            chat.append({"role": "assistant", "content": None, "tool_calls": [call]})
            chat.append({"role": "tool", "tool_call_id": call["id"], "content": content})
        else:
            chat.append({"role": message.role, "content": content})
    return chat
