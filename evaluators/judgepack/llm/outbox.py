"""Requests that went into a batch file, kept so that its results can be validated."""

import json
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from judgepack.llm.database import Database
from judgepack.llm.dialect import Body
from judgepack.llm.store import join_request, split_request


class BatchRequest(NamedTuple):
    key: str
    batch: str
    endpoint: str
    body: Body
    schema: dict[str, Any]


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, request: BatchRequest) -> None:
        with self._database.writing() as db:
            # Under a name of its own, since a body may go without a response format.
            stored = split_request(db, request.body | {"judgepack_schema": request.schema})
            db.execute(
                "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?, NULL) ON CONFLICT (key) DO UPDATE SET"
                " (created, batch, preamble, request) ="
                " (excluded.created, excluded.batch, excluded.preamble, excluded.request)",
                [request.key, time.time(), request.batch, request.endpoint, *stored],
            )

    def get(self, key: str) -> BatchRequest | None:
        for row in self._database.rows(
            "SELECT batch, endpoint, body, request FROM outbox JOIN preambles ON hash = preamble"
            " WHERE key = ?",
            [key],
        ):
            body = join_request(self._database, row["body"], row["request"])
            schema = body.pop("judgepack_schema")
            return BatchRequest(key, row["batch"], row["endpoint"], body, schema)
        return None

    def set_fault(self, key: str, fault: str) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE outbox SET fault = ? WHERE key = ?", [fault, key])

    def fault(self, key: str) -> str | None:
        """What made the last reply to this request unreadable."""
        rows = self._database.rows("SELECT fault FROM outbox WHERE key = ?", [key])
        return rows[0]["fault"] if rows else None

    def unanswered(self, batches: Iterable[str]) -> set[str]:
        """The keys without a stored reply in these batches, or in all if none is named."""
        rows = self._database.rows(
            "SELECT key FROM outbox WHERE key NOT IN (SELECT key FROM verdicts)"
            " AND (? = '[]' OR batch IN (SELECT value FROM json_each(?)))",
            [json.dumps(list(batches))] * 2,
        )
        return {row["key"] for row in rows}
