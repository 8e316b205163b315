"""Read and write the store: valid replies, every attempt, and the results made from them."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from judgepack.core.text import digest
from judgepack.core.version import __version__
from judgepack.llm.database import Database


class StoredValue(NamedTuple):
    """A reply that passed validation, reduced to what was asked for."""

    value: Any
    settings: str = ""
    """The decoding settings that were really sent, and the model that the reply named."""
    tokens: int = 0


@dataclass(frozen=True)
class Attempt:
    """One request and whatever came of it. It must hold no secret."""

    key: str
    endpoint: str
    request: Mapping[str, Any]
    reply: str
    seconds: float
    status: int | None = None
    error: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def split_request(db: sqlite3.Connection, request: Mapping[str, Any]) -> tuple[str | None, str]:
    """Store instructions and images only once. Returns the instructions' hash, and the rest."""
    if not isinstance(messages := request.get("messages"), list):
        return None, _dump(request)
    preamble = _dump({**request, "messages": messages[:-1]})
    last = _swap_images(messages[-1], "image_url", "kept_image", lambda url: _keep(db, _dump(url)))
    return _keep(db, preamble), _dump(last)


def _keep(db: sqlite3.Connection, text: str) -> str:
    name = digest(text, 32)
    db.execute("INSERT OR IGNORE INTO preambles VALUES (?, ?)", [name, text])
    return name


def _swap_images(message: Any, old: str, new: str, convert: Callable[[Any], Any]) -> Any:
    """The message with each part's value under `old` converted, and put under `new`."""
    if not (isinstance(message, dict) and isinstance(parts := message.get("content"), list)):
        return message
    swapped = [{"type": p["type"], new: convert(p[old])} if old in p else p for p in parts]
    return message | {"content": swapped}


def join_request(database: Database, preamble: str | None, rest: str) -> dict[str, Any]:
    def image(name: str) -> Any:
        return json.loads(database.rows("SELECT body FROM preambles WHERE hash = ?", [name])[0][0])

    request: dict[str, Any] = json.loads(preamble or rest)
    if preamble:
        request["messages"].append(_swap_images(json.loads(rest), "kept_image", "image_url", image))
    return request


class Store:
    """The cache of valid replies, and the record of attempts that `judgepack show` prints."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def value(self, key: str) -> StoredValue | None:
        query = "SELECT value, settings, tokens FROM verdicts WHERE key = ?"
        for value, settings, tokens in self.database.rows(query, [key]):
            return StoredValue(json.loads(value), settings, tokens)
        return None

    def keep_value(self, key: str, stored: StoredValue) -> None:
        with self.database.writing() as db:
            db.execute(
                "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?)",
                [key, time.time(), _dump(stored.value), stored.settings, stored.tokens],
            )

    def keep_attempt(self, attempt: Attempt) -> None:
        row = vars(attempt) | {"id": os.urandom(8).hex(), "created": time.time()}
        row["version"] = __version__
        with self.database.writing() as db:
            row["preamble"], row["request"] = split_request(db, attempt.request)
            db.execute(f"INSERT INTO attempts ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)

    def set_last_error(self, key: str, fault: str) -> None:
        """Note why a reply that arrived whole was not used."""
        with self.database.writing() as db:
            db.execute(
                "UPDATE attempts SET error = ?"
                " WHERE rowid = (SELECT max(rowid) FROM attempts WHERE key = ?)",
                [fault, key],
            )

    def keep_judgement(
        self, case_id: str | None, result: Mapping[str, Any], keys: Sequence[str]
    ) -> str:
        """Returns an id that depends on the content alone, so every host gives the same one."""
        judgement = digest([result, keys], 12)
        # Skip the write, and its wait for the disk, if this judgement is already the latest.
        if (latest := self._latest(case_id or judgement)) and latest["id"] == judgement:
            return judgement
        with self.database.writing() as db:
            db.execute(
                "INSERT OR REPLACE INTO judgements VALUES (?, ?, ?, ?, ?)",
                [judgement, case_id or "", time.time(), _dump(result), _dump(keys)],
            )
        return judgement

    def judgement(self, name: str) -> dict[str, Any] | None:
        """A judgement and all its attempts, by its own id or as the latest one of a case."""
        if (row := self._latest(name)) is None:
            return None
        return {
            "judgement": row["id"],
            "id": row["case_id"] or None,
            "created": row["created"],
            **json.loads(row["result"]),
            "attempts": [each for key in json.loads(row["keys"]) for each in self._attempts(key)],
        }

    def _latest(self, name: str) -> sqlite3.Row | None:
        query = "SELECT * FROM judgements WHERE id = ? OR case_id = ? ORDER BY created DESC LIMIT 1"
        return next(iter(self.database.rows(query, [name, name])), None)

    def _attempts(self, key: str) -> list[dict[str, Any]]:
        attempts = []
        for row in self.database.rows(
            "SELECT attempts.*, body FROM attempts LEFT JOIN preambles ON hash = preamble"
            " WHERE key = ? ORDER BY created",
            [key],
        ):
            attempt = dict(row)
            del attempt["id"], attempt["preamble"]
            request = join_request(self.database, attempt.pop("body"), attempt["request"])
            attempts.append(attempt | {"request": request})
        return attempts
