"""Looking after a store: its size, and pruning it."""

import time

from judgepack.llm.database import Database

_CONTENT = ("verdicts", "judgements", "attempts")


def count_rows(database: Database) -> dict[str, int]:
    return {table: database.rows(f"SELECT count(*) FROM {table}")[0][0] for table in _CONTENT}


def prune(database: Database, days: float) -> dict[str, int]:
    """Remove what is older than `days` and give the space back. Returns the rows removed."""
    cutoff = [time.time() - days * 86_400]
    before = count_rows(database)
    with database.writing() as db:
        for table in ("verdicts", "dialects", "claims", "meters"):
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
            " (SELECT preamble FROM attempts WHERE preamble IS NOT NULL)"
        )
    database.rows("VACUUM")
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return {table: before[table] - rows for table, rows in count_rows(database).items()}
