"""Share locks on requests, the rate limit and the budget between processes, through the store."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from judgepack.core.endpoint import Connection
from judgepack.core.errors import StopError, StoreError
from judgepack.llm.database import Database

# A claim is renewed while its request runs, so that of a killed process soon expires.
LEASE_SECONDS = 8.0


class Claims:
    """Lets one thread of one process work on a key, while the others wait their turn."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._owner = os.urandom(8).hex()
        self._lock = threading.Lock()
        self._held: set[str] = set()
        self._renewing = False

    @contextmanager
    def hold(self, key: str) -> Iterator[None]:
        pause = 0.01
        while not self._take(key):
            time.sleep(pause)
            pause = min(2 * pause, 0.2)
        try:
            yield
        finally:
            with self._lock:
                self._held.discard(key)
            with self._database.writing() as db:
                db.execute("DELETE FROM claims WHERE key = ? AND owner = ?", [key, self._owner])

    def release_all(self) -> None:
        with suppress(StoreError):
            if self._held:
                self._database.rows("DELETE FROM claims WHERE owner = ?", [self._owner])

    def _take(self, key: str) -> bool:
        with self._database.writing() as db:
            now = time.time()
            taken = db.execute(
                "INSERT INTO claims VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE"
                " SET owner = excluded.owner, created = excluded.created WHERE created < ?",
                [key, self._owner, now, now - LEASE_SECONDS],
            ).rowcount
        if taken:
            with self._lock:
                self._held.add(key)
                if not self._renewing:
                    self._renewing = True
                    threading.Thread(target=self._renew, daemon=True).start()
        return bool(taken)

    def _renew(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 8)
            with self._lock:
                held = list(self._held)
                self._renewing = bool(held)
            if not held:
                return
            # The request's own write reports a broken store.
            with suppress(StoreError), self._database.writing() as db:
                now = time.time()
                db.executemany(
                    "UPDATE claims SET created = ? WHERE key = ?", [(now, key) for key in held]
                )


class Limiter:
    """Holds a service's request budget and rate limit across processes."""

    def __init__(self, database: Database, run: Callable[[], str]) -> None:
        self._database = database
        self._run = run

    def admit(self, service: str, limits: Connection) -> None:
        """Returns when one more request may be sent."""
        if limits.max_requests is not None:
            run = os.environ.get("JUDGEPACK_RUN") or self._run()
            if self._advance(f"budget {run} {service}", 0, 1) >= limits.max_requests:
                raise StopError(
                    f"This run has used its budget of {limits.max_requests:,} requests. Raise "
                    "'max_requests', or run again: stored verdicts cost nothing."
                )
        if limits.requests_per_minute:
            turn = self._advance(f"pace {service}", time.time(), 60 / limits.requests_per_minute)
            time.sleep(max(0, turn - time.time()))

    def _advance(self, name: str, floor: float, step: float) -> float:
        with self._database.writing() as db:
            row = db.execute("SELECT value FROM meters WHERE name = ?", [name]).fetchone()
            value = max(floor, row["value"] if row else floor)
            db.execute(
                "INSERT OR REPLACE INTO meters VALUES (?, ?, ?)", [name, value + step, time.time()]
            )
        return value
