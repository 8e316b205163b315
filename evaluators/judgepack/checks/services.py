"""Checks that ask a service: the team's own scoring API, and an embeddings endpoint."""

import math
import threading
from functools import partial
from typing import TYPE_CHECKING, Any

from judgepack.checks.columns import texts_of, value_of
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.costly_checks import Remote, Similarity
from judgepack.core.endpoint import Price
from judgepack.core.errors import JudgeError
from judgepack.core.text import as_text, digest, from_json, shorten
from judgepack.files.values import quoted
from judgepack.llm.credentials import public_address
from judgepack.llm.gateway import Gateway, Trace
from judgepack.llm.models import route
from judgepack.llm.reply import token_counts
from judgepack.llm.store import StoredValue

if TYPE_CHECKING:
    from judgepack.llm.service import Service


class _Caller:
    """Takes the judge's patience where the check sets none, and never its key or headers."""

    def __init__(
        self, url: str, check: Remote | Similarity, config: Config, gateway: Gateway, **options: Any
    ) -> None:
        inherited = {"timeout", "deadline", "retries"} - check.model_fields_set
        connection = check.model_copy(update=config.judge.model_dump(include=inherited))
        self._arguments, self._options = (url, connection, gateway), options
        self._lock = threading.Lock()
        self._service: Service | None = None
        self.address = public_address(url)

    def post(self, body: dict[str, Any], key: str, trace: Trace) -> dict[str, Any]:
        # A stored answer needs no HTTP library.
        from judgepack.llm.service import Service

        with self._lock:
            self._service = self._service or Service(*self._arguments, **self._options)
        return self._service.post(body, key, trace)[0]


def _dig(value: Any, path: str) -> Any:
    if isinstance(value, dict) and path in value:
        return value[path]
    for step in path.split("."):
        parts = dict(enumerate(value)) if isinstance(value, list) else value
        value = {str(k): v for k, v in parts.items()}.get(step) if isinstance(parts, dict) else None
    return value


class RemoteCheck:
    def __init__(self, check: Remote, config: Config, gateway: Gateway) -> None:
        self._check = check
        self._gateway = gateway
        self._caller = _Caller(check.url, check, config, gateway)
        reading = {"headers", "score_field", "reason_field", "range", "version"}
        self._identity = [self._caller.address, check.model_dump(include=reading)]

    def __call__(self, case: Case, trace: Trace) -> tuple[float, str]:
        sent = {name: value_of(case, column) for name, column in self._check.send.items()}
        # YAML and spreadsheets hold dates, which JSON has only as text.
        body = from_json(as_text(self._check.body | sent))
        key = digest([self._identity, body], 40)
        if self._check.version is None:
            trace.keys.append(key)
            answer = self._ask(body, key, trace)
        else:
            answer = self._gateway.once(key, trace, partial(self._ask, body, key, trace))
        return answer.value["score"], answer.value["reason"]

    def _ask(self, body: dict[str, Any], key: str, trace: Trace) -> StoredValue:
        check, unmetered = self._check, trace.usage.unmetered
        reply = self._caller.post(body, key, trace)
        # A scoring API has no tokens to count, and must not put the judge's counts in doubt.
        trace.usage.unmetered = unmetered
        worst, best = check.range
        score = _dig(reply, check.score_field)
        if not isinstance(score, int | float):
            raise JudgeError(
                f"{self._caller.address} gave no number in '{check.score_field}'. Set "
                f"'score_field' to where it is. The reply: {shorten(as_text(reply), 200)}"
            )
        if not min(check.range) <= score <= max(check.range):
            raise JudgeError(
                f"{self._caller.address} gave {quoted(score)}, outside {worst:g} to {best:g}. "
                "Set 'range' to its worst and best scores."
            )
        reason = _dig(reply, check.reason_field) or f"The service gave {score:g}."
        value = {"score": abs((score - worst) / (best - worst)), "reason": as_text(reason)}
        return StoredValue(value)


class SimilarityCheck:
    def __init__(self, check: Similarity, config: Config, gateway: Gateway) -> None:
        self._check = check
        self._gateway = gateway
        price = None if check.price is None else Price(input=check.price, output=0)
        url = route(check.base_url, "/embeddings")
        self._caller = _Caller(url, check, config, gateway, name=check.model, price=price)

    def __call__(self, case: Case, trace: Trace) -> tuple[float, str]:
        column = self._check.column
        references = texts_of(case, column)
        ours, *theirs = (self._embed(text, trace) for text in (case.output or "", *references))
        if any(len(each) != len(ours) for each in theirs):
            raise JudgeError(
                "The embeddings differ in size, so the model has changed under its name. "
                "Run once with JUDGEPACK_REFRESH=1."
            )
        cosine = max(_cosine(ours, each) for each in theirs)
        reason = f"Cosine {cosine:.3f} with the {column}, by {self._check.model}."
        return min(max(cosine, 0), 1), reason

    def _embed(self, text: str, trace: Trace) -> list[float]:
        """One text a request, so that a reference which many answers share is paid for once."""
        body = {"model": self._check.model, "input": text, "encoding_format": "float"}
        key = digest([self._caller.address, body], 40)

        def ask() -> StoredValue:
            reply = self._caller.post(body, key, trace)
            vector = _dig(reply, "data.0.embedding")
            numbers = isinstance(vector, list) and all(isinstance(x, int | float) for x in vector)
            if not (numbers and 0 < math.hypot(*vector) < math.inf):
                raise JudgeError(f"Not an embedding: {shorten(as_text(reply), 200)}")
            return StoredValue(vector, tokens=token_counts(reply)[0] or 0)

        vector: list[float] = self._gateway.once(key, trace, ask).value
        return vector


def _cosine(a: list[float], b: list[float]) -> float:
    return math.fsum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)
