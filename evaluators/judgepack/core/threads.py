"""Concurrency on daemon threads, so that Ctrl-C never waits for a slow endpoint."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextvars import copy_context
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Results are yielded in order. At most this many items wait behind one slow request.
_LOOKAHEAD = 4096


def _settle(future: Future[Outcome], work: Callable[..., Outcome], *arguments: object) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            future.set_exception(error)


def in_background(work: Callable[[], Outcome]) -> Future[Outcome]:
    """Run on a new daemon thread, outside any pool."""
    future: Future[Outcome] = Future()
    Thread(target=copy_context().run, args=(_settle, future, work), daemon=True).start()
    return future


def map_in_order(
    function: Callable[[Item], Outcome], items: Iterable[Item], workers: int
) -> Iterator[Outcome]:
    """Like `map`, on several threads, holding only a window of the items in memory."""
    queue: SimpleQueue[tuple[Future[Outcome], Item] | None] = SimpleQueue()
    pending: deque[Future[Outcome]] = deque()

    def work() -> None:
        while task := queue.get():
            _settle(task[0], function, task[1])

    started = 0
    try:
        for item in items:
            pending.append(Future())
            queue.put((pending[-1], item))
            if started < workers:
                started += 1
                in_background(work)
            while pending and (len(pending) >= _LOOKAHEAD or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        for _ in range(started):
            queue.put(None)
