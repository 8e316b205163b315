"""The one way out to any service: pay once, and leave a trace."""

import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from judgepack.core.config import Config
from judgepack.core.endpoint import Price
from judgepack.core.errors import StopError
from judgepack.core.result import Usage
from judgepack.llm.coordination import Claims, Meter
from judgepack.llm.database import Database
from judgepack.llm.store import Attempt, Store, StoredValue


@dataclass
class Trace:
    """The requests behind one judgement, and their cost. It outlives an error."""

    keys: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)


class Gateway:
    def __init__(self, config: Config) -> None:
        # With the store off nothing is kept, but limits still need a file to hold across processes.
        self._file = Database(config.store)
        self.store = Store(self._file) if config.use_store else None
        self.reuses = config.use_store and not config.refresh
        self.meter = Meter(self._file, config.run)
        self._claims = Claims(self._file)
        self.halted: dict[str, StopError] | None = None
        """During a batch: the services that nothing more is sent to, and why."""
        weakref.finalize(self, _close, self._claims, self._file)

    @cached_property
    def notes(self) -> Database:
        """Where what is learnt about endpoints is remembered."""
        return self._file if self.store else Database(None)

    def stored(self, key: str) -> StoredValue | None:
        return self.store.answer(key) if self.store and self.reuses else None

    def once(self, key: str, trace: Trace, produce: Callable[[], StoredValue]) -> StoredValue:
        """The stored answer, or else a new one. Of several askers only one pays."""
        trace.keys.append(key)
        if self.store is None:
            return produce()
        if not self.reuses:
            answer = produce()
            self.store.keep_answer(key, answer)
            return answer
        if (stored := self.stored(key)) is None:
            with self._claims.hold(key):
                if (stored := self.stored(key)) is None:
                    answer = produce()
                    self.store.keep_answer(key, answer)
                    return answer
        trace.usage.stored += 1
        trace.usage.stored_tokens += stored.tokens
        return stored

    def record(self, attempt: Attempt, trace: Trace, price: Price | None = None) -> None:
        prompt, completion = attempt.prompt_tokens or 0, attempt.completion_tokens or 0
        metered = attempt.prompt_tokens is not None
        unmetered = not metered and attempt.error is None
        cost = price.of(prompt, completion) if price and metered else None
        trace.usage.add(Usage(1, prompt, completion, unmetered, cost=cost))
        if self.store:
            self.store.keep_attempt(attempt)

    def keep_judgement(
        self, case_id: str | None, result: Mapping[str, Any], trace: Trace
    ) -> str | None:
        return self.store.keep_judgement(case_id, result, trace.keys) if self.store else None

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Within it, a failure that no request can overcome is not tried again for each case."""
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
