"""The store's SQLite file: its format, and safe use from many threads and processes."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from judgepack.core.errors import StoreError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"JPAK")
_LOCK_WAIT_SECONDS = 60

_TABLES = [
    # The cache of valid replies. A key is a hash of the endpoint, request and sample index.
    """verdicts (key TEXT PRIMARY KEY, created REAL NOT NULL, value TEXT NOT NULL,
        settings TEXT NOT NULL, tokens INTEGER NOT NULL)""",
    # The audit trail. What requests have in common, the rubric and images, is kept once.
    "preambles (hash TEXT PRIMARY KEY, body TEXT NOT NULL)",
    """attempts (id TEXT PRIMARY KEY, key TEXT NOT NULL, created REAL NOT NULL,
        endpoint TEXT NOT NULL, preamble TEXT, request TEXT NOT NULL, status INTEGER,
        reply TEXT NOT NULL, error TEXT, prompt_tokens INTEGER, completion_tokens INTEGER,
        seconds REAL NOT NULL, version TEXT NOT NULL)""",
    """judgements (id TEXT NOT NULL, case_id TEXT NOT NULL, created REAL NOT NULL,
        result TEXT NOT NULL, keys TEXT NOT NULL, PRIMARY KEY (id, case_id))""",
    # Requests that went into a batch file.
    """outbox (key TEXT PRIMARY KEY, created REAL NOT NULL, batch TEXT NOT NULL,
        endpoint TEXT NOT NULL, preamble TEXT NOT NULL, request TEXT NOT NULL, fault TEXT)""",
    # What processes tell each other.
    """dialects (service TEXT NOT NULL, change TEXT NOT NULL, created REAL NOT NULL,
        PRIMARY KEY (service, change))""",
    "claims (key TEXT PRIMARY KEY, owner TEXT NOT NULL, created REAL NOT NULL)",
    "meters (name TEXT PRIMARY KEY, value REAL NOT NULL, created REAL NOT NULL)",
]

_ADVICE = {
    "SQLITE_FULL": "The disk is full. Free some space, or set JUDGEPACK_STORE to another path.",
    "SQLITE_IOERR": "The disk is full or failing. Set JUDGEPACK_STORE to a path on another.",
    "SQLITE_CORRUPT": "The file is damaged. Move it aside and a new store will be made.",
    "SQLITE_NOTADB": "It is damaged or is no store. Move it aside and a new one will be made.",
    "SQLITE_BUSY": "Another program keeps it locked. Close that program.",
}
_UNWRITABLE = "Make its folder writable, or set JUDGEPACK_STORE to another path or to 'off'."


class Database:
    """One connection for all threads, opened on first use. Without a path it is in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connections: dict[int, sqlite3.Connection] = {}

    def rows(self, query: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self.connected() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that holds the write lock from its start, so it never has to upgrade."""
        with self.connected() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                # A forked child must not use its parent's connection.
                if (pid := os.getpid()) not in self._connections:
                    self._connections[pid] = self._open()
                yield self._connections[pid]
            except (sqlite3.DatabaseError, OSError) as error:
                kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
                advice = _ADVICE.get(kind, _UNWRITABLE)
                raise StoreError(f"Cannot use the store {self.path}: {error}. {advice}") from None

    def close(self) -> None:
        with self._lock:
            if connection := self._connections.pop(os.getpid(), None):
                connection.close()

    def _open(self) -> sqlite3.Connection:
        if self.path and not self.path.exists():
            _create_private(self.path)
        connection = sqlite3.connect(
            self.path or ":memory:",
            timeout=_LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.row_factory = sqlite3.Row
        if self._is_blank(connection):
            _switch_to_wal(connection)
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if self._is_blank(connection):
                    _create_tables(connection)
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            raise StoreError(f"{self.path} is another program's database. Choose another path.")
        if version > FORMAT:
            raise StoreError(
                f"The store {self.path} has format {version}, from a newer judgepack; this one "
                f"reads format {FORMAT}. Upgrade judgepack, or set JUDGEPACK_STORE to another path."
            )
        return not tables


def _create_private(path: Path) -> None:
    ours = not path.parent.exists() or path.parent.name == ".judgepack"
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if ours:
        (path.parent / ".gitignore").write_text("*\n", encoding="utf-8")
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for a lock here, as it does everywhere else.
    give_up = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > give_up:
                raise
            time.sleep(0.01)


def _create_tables(connection: sqlite3.Connection) -> None:
    for table in _TABLES:
        connection.execute(f"CREATE TABLE {table}")
    connection.execute("CREATE INDEX attempts_by_key ON attempts (key)")
    connection.execute("CREATE INDEX judgements_by_case ON judgements (case_id)")
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")
