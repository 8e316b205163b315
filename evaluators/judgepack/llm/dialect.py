"""Learn from an endpoint's errors which parameters it accepts. The store remembers them."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from judgepack.core.text import as_text, digest
from judgepack.llm.credentials import public_body
from judgepack.llm.database import Database

Body = dict[str, Any]


def _without(*names: str) -> Callable[[Body], Body]:
    return lambda body: {name: value for name, value in body.items() if name not in names}


def _reply_format(body: Mapping[str, Any]) -> str:
    return str(body.get("response_format", {}).get("type", "text"))


def _json_mode(body: Body) -> Body:
    schema = _reply_format(body) == "json_schema"
    return body | {"response_format": {"type": "json_object"}} if schema else body


def _one_message(body: Body) -> Body:
    *texts, last = (message["content"] for message in body["messages"])
    if isinstance(last, str):
        content: Any = "\n\n".join([*texts, last])
    else:
        content = [*({"type": "text", "text": f"{text}\n\n"} for text in texts), *last]
    return body | {"messages": [{"role": "user", "content": content}]}


def _newer_limit(body: Body) -> Body:
    return {"max_completion_tokens" if name == "max_tokens" else name: body[name] for name in body}


_FORMAT = (
    r"response.?format|schema|json.?(object|mode)|structured.output|grammar|handle the requested"
)

# Each change has a pattern to find in the endpoint's error, and a rewrite. The first match wins.
_CHANGES: dict[str, tuple[str, Callable[[Body], Body]]] = {
    "max_completion_tokens": ("max_completion_tokens", _newer_limit),
    "no limit": ("max_(completion_)?tokens", _without("max_tokens", "max_completion_tokens")),
    "no temperature": ("temperature", _without("temperature")),
    "no logprobs": ("logprobs", _without("logprobs", "top_logprobs")),
    "no seed": (r"\bseed\b", _without("seed")),
    "no thinking": ("enable_thinking", lambda body: {"enable_thinking": False} | body),
    "no system role": (
        r"system.? (role|message)|support .system|developer instruction",
        _one_message,
    ),
    "json mode": (_FORMAT, _json_mode),
    "plain text": (_FORMAT, _without("response_format")),
}

_REFUSAL = (
    r"support|unknown|unrecogni[sz]ed|unavailable|deprecated|instead|\bonly\b|must be|grammar"
    r"|not (allowed|permitted|enabled|available)|invalid (value|param|schema)|no endpoints"
)
# A dialect may change the first kind of setting freely, but may only drop the second.
_FREE = {"format", "max_tokens", "max_completion_tokens", "logprobs", "top_logprobs", "system"}
_DROPPABLE = {"temperature", "seed"}


def is_refusal(complaint: str) -> bool:
    """Whether the error says that a parameter is unsupported, and not that one request failed."""
    return bool(re.search(_REFUSAL, complaint, re.IGNORECASE))


class Dialect:
    """Rewrites requests to leave out what one model at one endpoint has refused before."""

    def __init__(self, database: Database, address: str, model: str) -> None:
        self._database = database
        self._service = f"{address} {model}"
        self._proposed: list[str] = []

    def apply(self, body: Body) -> Body:
        rows = self._database.rows("SELECT change FROM dialects WHERE service = ?", [self._service])
        learnt = {row["change"] for row in rows}
        for name, (_, change) in _CHANGES.items():
            if name in learnt:
                body = change(body)
        return body

    def propose(self, body: Body, complaint: str) -> Body | None:
        """The request changed to avoid the endpoint's error, or None if no known change helps."""
        for name, (words, change) in _CHANGES.items():
            if re.search(words, complaint, re.IGNORECASE) and (revised := change(body)) != body:
                if is_refusal(complaint):
                    self._proposed.append(name)
                return revised
        return None

    def confirm(self) -> None:
        """The changed request worked, so remember the parameters that were refused."""
        while self._proposed:
            with self._database.writing() as db:
                db.execute(
                    "INSERT OR IGNORE INTO dialects VALUES (?, ?, ?)",
                    [self._service, self._proposed.pop(), time.time()],
                )


def describe_settings(body: Mapping[str, Any]) -> str:
    """The decoding settings of a request, for a signature."""
    settings = {
        name: value
        if isinstance(value, int | float) or len(as_text(value)) < 12
        else digest(value, 8)
        for name, value in public_body(body).items()
        if name not in ("model", "messages", "response_format")
    }
    settings["format"] = _reply_format(body)
    if len(body["messages"]) == 1:
        settings["system"] = "inline"
    return ",".join(
        f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in sorted(settings.items())
    )


def asked_alike(one: str, other: str) -> bool:
    """Whether two descriptions of settings differ only in what a dialect may change."""
    first, second = (
        {each for each in re.findall(r"([^,+=]+)=([^,+]*)", sent) if each[0] not in _FREE}
        for sent in (one, other)
    )
    dropped = _DROPPABLE - (dict(first).keys() & dict(second).keys())
    return all(name in dropped for name, _ in first ^ second)
