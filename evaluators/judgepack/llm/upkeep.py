"""Looking after a store: counting, pruning, merging and copying."""

import json
import time
from typing import Any

from judgepack.llm.database import Database

NO_REASON = "(The reason was left out of the exported store.)"
_CONTENT = ("verdicts", "judgements", "attempts")


def count_rows(database: Database) -> dict[str, int]:
    return {table: database.rows(f"SELECT count(*) FROM {table}")[0][0] for table in _CONTENT}


def prune(database: Database, days: float) -> dict[str, int]:
    """Remove what is older than `days` and give the space back. Returns the rows removed."""
    cutoff = [time.time() - days * 86_400]
    before = count_rows(database)
    with database.writing() as db:
        for table in ("verdicts", "outbox", "dialects", "claims", "meters"):
            db.execute(f"DELETE FROM {table} WHERE created < ?", cutoff)
        # What stays must still lead to its request and reply.
        db.execute(
            "DELETE FROM attempts WHERE created < ? AND key NOT IN (SELECT key FROM verdicts)",
            cutoff,
        )
        db.execute(
            "DELETE FROM judgements WHERE created < ? OR EXISTS (SELECT 1 FROM json_each(keys) used"
            " WHERE used.value NOT IN (SELECT key FROM attempts UNION SELECT key FROM verdicts))",
            cutoff,
        )
        db.execute(
            "DELETE FROM preambles WHERE hash NOT IN"
            " (SELECT preamble FROM attempts WHERE preamble IS NOT NULL"
            " UNION SELECT preamble FROM outbox"
            " UNION SELECT atom FROM (SELECT request FROM attempts UNION ALL"
            " SELECT request FROM outbox), json_tree(request) WHERE key = 'kept_image'"
            " AND atom IS NOT NULL)"
        )
    database.rows("VACUUM")
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return {table: before[table] - rows for table, rows in count_rows(database).items()}


def merge(database: Database, source: Database) -> dict[str, int]:
    """Add another store's content. The order of merges does not matter. Returns the rows added."""
    before = count_rows(database)
    with source.connected() as reading, database.writing() as db:
        # Of two replies the later one is kept, and of two copies the one with its reasons.
        db.executemany(
            "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE"
            " SET (created, value, settings, tokens) ="
            " (excluded.created, excluded.value, excluded.settings, excluded.tokens)"
            " WHERE (excluded.created, instr(value, ?)) > (created, instr(excluded.value, ?))",
            ((*row, NO_REASON, NO_REASON) for row in reading.execute("SELECT * FROM verdicts")),
        )
        for table in ("preambles", "attempts", "judgements", "dialects", "outbox"):
            rows = reading.execute(f"SELECT * FROM {table}")
            marks = ", ".join("?" * len(rows.description))
            db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)
    return {table: rows - before[table] for table, rows in count_rows(database).items()}


def copy_scores(database: Database, source: Database) -> None:
    """Copy only the judge's stored replies, without their reasons, which can quote the answer."""
    # Only a judge's replies have settings. Embeddings, for one, would give the text away.
    query = "SELECT * FROM verdicts WHERE settings != ''"
    with source.connected() as reading, database.writing() as db:
        db.executemany(
            "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)",
            (
                (key, created, json.dumps(json.loads(value, object_hook=_no_reason)), *rest)
                for key, created, value, *rest in reading.execute(query)
            ),
        )


def _no_reason(entry: dict[str, Any]) -> dict[str, Any]:
    return entry | {"reason": NO_REASON} if isinstance(entry.get("reason"), str) else entry
