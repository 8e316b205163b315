"""Put a question to a judge and get a validated answer, or an error."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from judgepack.core.endpoint import JudgeSettings
from judgepack.core.errors import JudgeError, UnreadableReplyError
from judgepack.core.text import digest, shorten
from judgepack.llm.dialect import Body
from judgepack.llm.gateway import Gateway, Trace
from judgepack.llm.models import ChatModel, prompt_text
from judgepack.llm.reply import CutOffError, Reply
from judgepack.llm.store import Answer

MAX_PROMPT_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Question:
    instructions: str
    """What every case shares. It goes first, so that endpoints can cache it."""
    material: str
    schema: dict[str, Any]
    read: Callable[[Reply], Any]
    """Gives the verdict as a JSON value, or raises UnreadableReplyError."""
    ask_again: Callable[[str], str]
    """Gives the sentence that names a fault to the judge."""
    sample: int = 0


class Asker:
    def __init__(self, model: ChatModel, settings: JudgeSettings, gateway: Gateway) -> None:
        self.model = model
        self.settings = settings
        self._gateway = gateway

    def request(self, question: Question) -> Body:
        settings = self.settings
        schema = {"name": "verdict", "strict": True, "schema": question.schema}
        formats = {
            "schema": {"type": "json_schema", "json_schema": schema},
            "json": {"type": "json_object"},
        }
        body = {
            "model": self.model.name,
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.material},
            ],
            "temperature": settings.sample_temperature
            if settings.samples > 1
            else settings.temperature,
            "max_tokens": settings.max_tokens,
            "response_format": formats.get(settings.reply_format),
            **settings.body,
        }
        return {name: value for name, value in body.items() if value is not None}

    def key(self, question: Question) -> str:
        """Made from the request as intended, so it is the same whatever the dialect."""
        return digest([self.model.address, self.request(question), question.sample], 40)

    def ask(self, question: Question, trace: Trace) -> Answer:
        if (size := len(question.material)) > MAX_PROMPT_CHARACTERS:
            raise JudgeError(
                f"The case has {size:,} characters, over the limit of {MAX_PROMPT_CHARACTERS:,}."
            )
        key = self.key(question)
        return self._gateway.once(key, trace, lambda: self._ask_twice(question, key, trace))

    def validate(self, question: Question, reply: Reply) -> Answer:
        reply.require_whole(prompt_text(self.request(question)))
        return Answer(question.read(reply), reply.settings, reply.tokens)

    def _ask_twice(self, question: Question, key: str, trace: Trace) -> Answer:
        body = self.request(question)
        for last_chance in (False, True):
            reply = self.model.complete(body, key, self._gateway, trace)
            try:
                return self.validate(question, reply)
            except JudgeError as error:
                if self._gateway.store:
                    self._gateway.store.blame_last_attempt(key, str(error))
                if not isinstance(error, UnreadableReplyError):
                    raise
                trace.usage.unreadable += 1
                fault = error
            if not last_chance:
                material = f"{question.material}\n\n{question.ask_again(str(fault))}"
                body = body | {
                    "messages": [body["messages"][0], {"role": "user", "content": material}]
                }
                if isinstance(fault, CutOffError):
                    body["max_tokens"] = 2 * (
                        body.get("max_tokens") or reply.completion_tokens or 2048
                    )
        raise UnreadableReplyError(
            f"The judge's reply was unreadable twice: {fault}. {_advice(fault, reply)}"
        )


def _advice(fault: UnreadableReplyError, reply: Reply) -> str:
    if isinstance(fault, CutOffError):
        return "Raise 'max_tokens' under 'judge'."
    if not reply.text.strip():
        return "If that is always so, set 'reply_format: text' under 'judge'."
    return f"It began: {shorten(reply.text, 120)}"
