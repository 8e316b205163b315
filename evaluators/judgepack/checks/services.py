"""Checks that call a service: the team's own scoring API, and an embeddings endpoint."""

import math
import threading
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from judgepack.checks.base import Comparing, RunnableCheck, Scored, Scorer, json_value, texts_of
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.document import Sentence, problem
from judgepack.core.endpoint import Connection, Price, Url
from judgepack.core.errors import JudgeError
from judgepack.core.text import as_text, digest, from_json, shorten
from judgepack.files.values import quoted
from judgepack.llm.credentials import public_address
from judgepack.llm.gateway import Gateway, Receipt
from judgepack.llm.models import route
from judgepack.llm.reply import token_counts
from judgepack.llm.store import StoredValue

if TYPE_CHECKING:
    from judgepack.llm.service import Service


class _Client:
    """Uses the judge's timeouts and retries unless the check sets its own, but never its key."""

    def __init__(
        self, url: str, check: Connection, config: Config, gateway: Gateway, **options: Any
    ) -> None:
        inherited = {"timeout", "deadline", "retries"} - check.model_fields_set
        connection = check.model_copy(update=config.judge.model_dump(include=inherited))
        self._arguments, self._options = (url, connection, gateway), options
        self._lock = threading.Lock()
        self._service: Service | None = None
        self.address, self.gateway = public_address(url), gateway

    def post(self, body: dict[str, Any], key: str, receipt: Receipt) -> dict[str, Any]:
        # Imported here, so that a stored score loads no HTTP library.
        from judgepack.llm.service import Service

        with self._lock:
            self._service = self._service or Service(*self._arguments, **self._options)
        return self._service.post(body, key, receipt)[0]


def _at_path(value: Any, path: str) -> Any:
    """The part of a reply at a dotted path such as results.0.score, or None."""
    if isinstance(value, dict) and path in value:
        return value[path]
    for step in path.split("."):
        parts = dict(enumerate(value)) if isinstance(value, list) else value
        value = {str(k): v for k, v in parts.items()}.get(step) if isinstance(parts, dict) else None
    return value


class Remote(RunnableCheck, Connection):
    """The score that the team's own API gives."""

    costly = True
    default_min = 0.8

    url: Url = Field(repr=False)
    send: dict[str, str] = Field(default={"prompt": "input", "output": "output"}, min_length=1)
    """Each field of the request, and the case's field or column that fills it."""
    body: dict[str, Any] = Field(default_factory=dict)
    """Further fields, the same in every request."""
    score_field: Sentence = "score"
    """Where the reply has the score. Dots go deeper, as in results.0.score."""
    reason_field: Sentence = "reason"
    range: tuple[float, float] = (0, 1)
    """The worst score and the best, which become 0 and 1."""
    version: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """Scores are reused only under a version, since a service can change behind its address."""

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.range[0] == self.range[1]:
            raise problem("Give the worst score and then the best, such as [0, 100].", "range")
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(self.send.values())

    def prepare(self, config: Config, gateway: Gateway) -> Scorer:
        return partial(self._score, _Client(self.url, self, config, gateway))

    def _score(self, client: _Client, case: Case, receipt: Receipt) -> Scored:
        sent = {name: json_value(case, column) for name, column in self.send.items()}
        # YAML and spreadsheets hold dates, which JSON has only as text.
        body = from_json(as_text(self.body | sent))
        reading = {"headers", "score_field", "reason_field", "range", "version"}
        key = digest([[client.address, self.model_dump(include=reading)], body], 40)
        if self.version is None:
            receipt.keys.append(key)
            answer = self._ask(client, body, key, receipt)
        else:
            answer = client.gateway.once(
                key, receipt, partial(self._ask, client, body, key, receipt)
            )
        return answer.value["score"], answer.value["reason"]

    def _ask(
        self, client: _Client, body: dict[str, Any], key: str, receipt: Receipt
    ) -> StoredValue:
        unmetered = receipt.usage.unmetered
        reply = client.post(body, key, receipt)
        # A scoring API uses no tokens, so its reply must not mark the totals as incomplete.
        receipt.usage.unmetered = unmetered
        worst, best = self.range
        score = _at_path(reply, self.score_field)
        if not isinstance(score, int | float):
            raise JudgeError(
                f"{client.address} gave no number in '{self.score_field}'. Set "
                f"'score_field' to where it is. The reply: {shorten(as_text(reply), 200)}"
            )
        if not min(self.range) <= score <= max(self.range):
            raise JudgeError(
                f"{client.address} gave {quoted(score)}, outside {worst:g} to {best:g}. "
                "Set 'range' to its worst and best scores."
            )
        reason = _at_path(reply, self.reason_field) or f"The service gave {score:g}."
        value = {"score": abs((score - worst) / (best - worst)), "reason": as_text(reason)}
        return StoredValue(value)


class Similarity(Comparing, Connection):
    """The cosine of two embeddings from an OpenAI-compatible endpoint, or 0 if it is negative."""

    costly = True
    model: Sentence
    base_url: Url = Field(repr=False)
    price: float | None = Field(default=None, ge=0)
    """The cost of a million tokens."""

    def prepare(self, config: Config, gateway: Gateway) -> Scorer:
        price = None if self.price is None else Price(input=self.price, output=0)
        url = route(self.base_url, "/embeddings")
        client = _Client(url, self, config, gateway, name=self.model, price=price)
        return partial(self._score, client)

    def _score(self, client: _Client, case: Case, receipt: Receipt) -> Scored:
        texts = [case.output or "", *texts_of(case, self.column)]
        ours, *theirs = (self._embed(client, text, receipt) for text in texts)
        if any(len(each) != len(ours) for each in theirs):
            raise JudgeError(
                "The embeddings differ in size, so the model has changed under its name. "
                "Run once with JUDGEPACK_REFRESH=1."
            )
        cosine = max(_cosine(ours, each) for each in theirs)
        reason = f"Cosine {cosine:.3f} with the {self.column}, by {self.model}."
        return min(max(cosine, 0), 1), reason

    def _embed(self, client: _Client, text: str, receipt: Receipt) -> list[float]:
        """One request for each text, so that a reference shared by many answers is paid once."""
        body = {"model": self.model, "input": text, "encoding_format": "float"}
        key = digest([client.address, body], 40)

        def ask() -> StoredValue:
            reply = client.post(body, key, receipt)
            vector = _at_path(reply, "data.0.embedding")
            numbers = isinstance(vector, list) and all(isinstance(x, int | float) for x in vector)
            if not (numbers and 0 < math.hypot(*vector) < math.inf):
                raise JudgeError(f"Not an embedding: {shorten(as_text(reply), 200)}")
            return StoredValue(vector, tokens=token_counts(reply)[0] or 0)

        vector: list[float] = client.gateway.once(key, receipt, ask).value
        return vector


def _cosine(a: list[float], b: list[float]) -> float:
    return math.fsum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)
