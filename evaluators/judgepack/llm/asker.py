"""Put a question to a judge and get a validated reply, or an error."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from judgepack.core.endpoint import JudgeSettings
from judgepack.core.errors import JudgeError, UnreadableReplyError
from judgepack.core.media import as_content, content_text
from judgepack.core.signature import with_origin
from judgepack.core.text import digest, shorten
from judgepack.llm.dialect import Body
from judgepack.llm.gateway import Gateway, Receipt
from judgepack.llm.models import ChatModel, prompt_text
from judgepack.llm.reply import CutOffError, Reply
from judgepack.llm.store import StoredValue

MAX_PROMPT_CHARACTERS = 4_000_000

Reader = Callable[[Reply, Mapping[str, Any], str], Any]
"""Parses a reply, given its schema and the judged text. Raises UnreadableReplyError."""


@dataclass(frozen=True)
class Question:
    instructions: str
    """What every case shares. It goes first, so that endpoints can cache it."""
    material: str
    schema: dict[str, Any]
    read: Reader
    ask_again: Callable[[str], str]
    """Gives the sentence that tells the judge what was wrong with its last reply."""
    sample: int = 0
    images: Mapping[str, str] = field(default_factory=dict)
    """The images that the material refers to, by name."""


class Asker:
    """Turns a question into a request for one model, and validates the reply.

    An unreadable reply is asked for once more. Only a valid one is stored.
    """

    def __init__(self, model: ChatModel, settings: JudgeSettings, gateway: Gateway) -> None:
        self.model = model
        self.settings = settings
        self._gateway = gateway

    def request(self, question: Question, fault: str | None = None) -> Body:
        """`fault` is what was wrong with the last reply."""
        again = f"\n\n{question.ask_again(fault)}" if fault else ""
        material = as_content(question.material + again, question.images, numbered=True)
        settings = self.settings
        schema = {"name": "verdict", "strict": True, "schema": question.schema}
        formats = {
            "schema": {"type": "json_schema", "json_schema": schema},
            "json": {"type": "json_object"},
        }
        temperature = settings.sample_temperature if settings.samples > 1 else settings.temperature
        body = {
            "model": self.model.name,
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": material},
            ],
            "temperature": temperature,
            "max_tokens": settings.max_tokens,
            "response_format": formats.get(settings.reply_format),
            **settings.body,
        }
        return {name: value for name, value in body.items() if value is not None}

    def key(self, question: Question) -> str:
        """The store's key. It hashes the request before a dialect rewrites it, so it is stable."""
        return digest([self.model.address, self.request(question), question.sample], 40)

    def ask(self, question: Question, receipt: Receipt) -> StoredValue:
        if (size := len(question.material)) > MAX_PROMPT_CHARACTERS:
            raise JudgeError(
                f"The case has {size:,} characters, over the limit of {MAX_PROMPT_CHARACTERS:,}."
            )
        key = self.key(question)
        return self._gateway.once(key, receipt, lambda: self._ask_twice(question, key, receipt))

    def _ask_twice(self, question: Question, key: str, receipt: Receipt) -> StoredValue:
        body = self.request(question)
        for _ in range(2):
            reply = self.model.complete(body, key, self._gateway, receipt)
            try:
                return validate(reply, body, question.schema, question.read)
            except JudgeError as error:
                if self._gateway.store:
                    self._gateway.store.set_last_error(key, str(error))
                if not isinstance(error, UnreadableReplyError):
                    raise
                receipt.usage.unreadable += 1
                fault = error
            limit = body.get("max_tokens") or reply.completion_tokens or 2048
            body = self.request(question, str(fault))
            if isinstance(fault, CutOffError):
                body["max_tokens"] = 2 * limit
        raise UnreadableReplyError(
            f"The judge's reply was unreadable twice: {fault}. {_advice(fault, reply)}"
        )


def validate(reply: Reply, body: Body, schema: Mapping[str, Any], read: Reader) -> StoredValue:
    reply.require_whole(prompt_text(body))
    material = content_text(body["messages"][-1]["content"])
    settings = with_origin(reply.settings, served=reply.model)
    return StoredValue(read(reply, schema, material), settings, reply.tokens)


def _advice(fault: UnreadableReplyError, reply: Reply) -> str:
    if isinstance(fault, CutOffError):
        return "Raise 'max_tokens' under 'judge'."
    if not reply.text.strip():
        return "If that is always so, set 'reply_format: text' under 'judge'."
    return f"It began: {shorten(reply.text, 120)}"
