"""Judge through a batch engine: write OpenAI Batch files, and take their results back."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any, TextIO

from judgepack.core.config import Config
from judgepack.core.errors import InputError, JudgeError, UnreadableReplyError
from judgepack.core.text import as_text, shorten
from judgepack.files.source import Source
from judgepack.files.writing import Inputs, replacing
from judgepack.judge.plan import unanswered
from judgepack.judge.rater import Ask
from judgepack.judge.replies import read_reply
from judgepack.llm.asker import validate
from judgepack.llm.credentials import Credentials, public_body
from judgepack.llm.dialect import Dialect, describe_settings
from judgepack.llm.failures import find_failure, parse_json
from judgepack.llm.gateway import Gateway
from judgepack.llm.outbox import BatchRequest, Outbox
from judgepack.llm.reply import Reply, token_counts
from judgepack.llm.store import Attempt, Store
from judgepack.llm.transport import Exchange

MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000


@dataclass
class BatchFile:
    path: Path
    model: str
    requests: int = 0
    bytes: int = 0


@dataclass
class Prepared:
    files: list[BatchFile] = field(default_factory=list)
    stored: int = 0

    @property
    def requests(self) -> int:
        return sum(file.requests for file in self.files)

    def to_json(self) -> dict[str, Any]:
        files = [asdict(file) | {"path": str(file.path)} for file in self.files]
        return {"requests": self.requests, "stored": self.stored, "files": files}


def _store_of(gateway: Gateway) -> Store:
    if gateway.store is None:
        raise InputError("A batch's results go into the store, which is switched off. Turn it on.")
    return gateway.store


def prepare(asks: Iterable[Ask], gateway: Gateway, out: Path, inputs: Inputs = ()) -> Prepared:
    """Write what the store lacks to `out`, and to out-2, out-3… for more, or for other models."""
    outbox, batch = Outbox(_store_of(gateway).database), os.urandom(8).hex()
    prepared = Prepared()
    filling: dict[tuple[str, str], tuple[BatchFile, TextIO]] = {}
    with ExitStack() as stack:

        def begin(model: str) -> tuple[BatchFile, TextIO]:
            number = len(prepared.files) + 1
            path = out if number == 1 else out.with_stem(f"{out.stem}-{number}")
            draft = stack.enter_context(replacing(path, inputs=inputs))
            prepared.files.append(BatchFile(path, model))
            text = stack.enter_context(draft.open("w", encoding="utf-8", newline="\n"))
            return prepared.files[-1], text

        for entry in unanswered(asks, gateway):
            if entry is None:
                prepared.stored += 1
                continue
            key, (asker, question) = entry
            model = asker.model
            body = asker.request(question, outbox.fault(key))
            body = Dialect(gateway.dialects, model.address, model.name).apply(body)
            body = model.scrub(public_body(body))
            call = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions"}
            line = json.dumps(call | {"body": body}, ensure_ascii=False) + "\n"
            size, target = len(line.encode()), (model.address, model.name)
            file, text = filling.get(target) or begin(model.name)
            if file.requests == MAX_REQUESTS or file.bytes + size > MAX_BYTES:
                file, text = begin(model.name)
            filling[target] = file, text
            outbox.put(BatchRequest(key, batch, model.address, body, question.schema))
            text.write(line)
            file.requests += 1
            file.bytes += size
        if not prepared.files:
            # An empty file, so that the last batch cannot be sent again by mistake.
            begin("")
    return prepared


@dataclass
class Ingested:
    stored: int = 0
    repeated: int = 0
    missing: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    """Each request that has no valid reply after all lines, and why."""
    foreign: list[str] = field(default_factory=list)
    """The places of the lines that answer nothing prepared with this store."""

    def to_json(self) -> dict[str, Any]:
        counts = {"failed": len(self.failed), "foreign": len(self.foreign)}
        return asdict(self) | counts | {"failures": Counter(self.failed.values())}


def ingest(paths: Sequence[Path], config: Config) -> Ingested:
    """Validate results into the store, as live replies are. Their order does not matter."""
    store = _store_of(gateway := Gateway(config))
    outbox, ingested, batches = Outbox(store.database), Ingested(), set()
    secrets = list(_credentials(config))
    for place, text in _lines(paths):
        line = parse_json(reduce(lambda masked, each: each.scrub(masked), secrets, text))
        is_result = isinstance(line, dict) and ("response" in line or "error" in line)
        if not (request := outbox.get(str(line.get("custom_id"))) if is_result else None):
            ingested.foreign.append(place)
            continue
        batches.add(request.batch)
        if store.value(request.key) and not config.refresh:
            ingested.repeated += 1
        elif error := _store_reply(line, request, gateway, outbox):
            ingested.failed[request.key] = error
        else:
            ingested.stored += 1
            ingested.failed.pop(request.key, None)
    ingested.missing = len(outbox.unanswered(batches) - ingested.failed.keys())
    return ingested


def _credentials(config: Config) -> Iterator[Credentials]:
    """Those of every judge that a batch may have been prepared for."""
    others = [
        *(config.panel.judges if config.panel else ()),
        *([config.cascade.cheap] if config.cascade else ()),
    ]
    for judge in [config.judge, *(each.inheriting(config.judge)[0] for each in others)]:
        yield Credentials(judge.base_url or "", judge, "JUDGE_API_KEY")


def _lines(paths: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for path in paths:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the path.")
    for path in paths:
        for number, line in enumerate(Source(path).lines(), 1):
            if line.strip():
                yield f"{path}, line {number}", line


def _as_response(line: Mapping[str, Any]) -> tuple[int, dict[str, Any]]:
    """The line as the status and body that a live request would have got."""
    match line:
        case {"response": {"status_code": int(status), "body": dict(body)}}:
            return status, body
        case {"error": {"error": error} | error} if error:  # vLLM nests it, or gives a string.
            return 400, {"error": error}
    return 500, {"error": "The line holds neither a response nor an error."}


def _store_reply(
    line: Mapping[str, Any], request: BatchRequest, gateway: Gateway, outbox: Outbox
) -> str | None:
    """Store the line's reply, or return why it is unusable."""
    store, key = _store_of(gateway), request.key
    status, payload = _as_response(line)
    error = None
    try:
        exchange = Exchange(status, as_text(payload))
        if failure := find_failure(exchange, payload, "choices", "the batch engine", ""):
            dialect = Dialect(gateway.dialects, request.endpoint, request.body["model"])
            # A batch cannot try the changed request first, so the change is kept untried.
            dialect.propose(request.body, failure.complaint)
            dialect.confirm()
            raise JudgeError(failure.message)
        reply = Reply.parse(payload, describe_settings(request.body))
        store.keep_value(key, validate(reply, request.body, request.schema, read_reply))
    except UnreadableReplyError as fault:
        outbox.set_fault(key, str(fault))
        error = f"The reply was unreadable: {fault}."
    except JudgeError as failed:
        error = shorten(str(failed), 300)
    outcome = (as_text(payload), 0, status, error, *token_counts(payload))
    store.keep_attempt(Attempt(key, request.endpoint, request.body, *outcome))
    return error
