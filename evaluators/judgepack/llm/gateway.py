"""Send each request at most once, and keep a record of it."""

import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from judgepack.core.config import Config
from judgepack.core.endpoint import Price
from judgepack.core.errors import StopError
from judgepack.core.result import Usage
from judgepack.llm.coordination import Claims, Limiter
from judgepack.llm.database import Database
from judgepack.llm.store import Attempt, Store, StoredValue


@dataclass
class Receipt:
    """Collects the keys and the cost of one judgement's requests, even if one raises."""

    keys: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)


class Gateway:
    """What every request passes through, whether to a judge or to a check's service.

    It answers from the store where it can, keeps two processes from sending the same request,
    holds the rate limit and budget, and records each attempt and its cost.
    """

    def __init__(self, config: Config) -> None:
        # With the store off nothing is kept, but limits still need a file to hold across processes.
        self._file = Database(config.store)
        self.store = Store(self._file) if config.use_store else None
        self.reuses = config.use_store and not config.refresh
        self.limiter = Limiter(self._file, config.run)
        self._claims = Claims(self._file)
        self.halted: dict[str, StopError] | None = None
        """During a batch: the services that nothing more is sent to, and why."""
        weakref.finalize(self, _close, self._claims, self._file)

    @cached_property
    def dialects(self) -> Database:
        """Where the endpoints' dialects are kept: in the store, or in memory while it is off."""
        return self._file if self.store else Database(None)

    def stored(self, key: str) -> StoredValue | None:
        return self.store.value(key) if self.store and self.reuses else None

    def once(self, key: str, receipt: Receipt, produce: Callable[[], StoredValue]) -> StoredValue:
        """The stored value, or else a new one. Callers with the same key wait for the first."""
        receipt.keys.append(key)
        if (stored := self.stored(key)) is None:
            with self._claims.hold(key) if self.reuses else nullcontext():
                if (stored := self.stored(key)) is None:
                    value = produce()
                    if self.store:
                        self.store.keep_value(key, value)
                    return value
        receipt.usage.stored += 1
        receipt.usage.stored_tokens += stored.tokens
        return stored

    def record(self, attempt: Attempt, receipt: Receipt, price: Price | None = None) -> None:
        prompt, completion = attempt.prompt_tokens or 0, attempt.completion_tokens or 0
        metered = attempt.prompt_tokens is not None
        unmetered = not metered and attempt.error is None
        cost = price.of(prompt, completion) if price and metered else None
        receipt.usage.add(Usage(1, prompt, completion, unmetered, cost=cost))
        if self.store:
            self.store.keep_attempt(attempt)

    def keep_judgement(
        self, case_id: str | None, result: Mapping[str, Any], receipt: Receipt
    ) -> str | None:
        return self.store.keep_judgement(case_id, result, receipt.keys) if self.store else None

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Inside this block, a service gets no more requests after a bad key or a spent quota."""
        outer = self.halted
        self.halted = {} if outer is None else outer
        try:
            yield
        finally:
            self.halted = outer


def _close(claims: Claims, database: Database) -> None:
    # After Ctrl-C, the next run need not wait for the claims of abandoned requests to lapse.
    claims.release_all()
    database.close()
