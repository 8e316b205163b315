"""Tell a person who is waiting how the work goes. It all goes to stderr."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from judgepack.core.text import printable

Item = TypeVar("Item")

_LOG_SECONDS = 15
_NOTEBOOK_SECONDS = 0.5


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def progress(items: Iterable[Item], total: int | None, label: str) -> Iterator[Item]:
    """A bar on a terminal, a running count in a notebook, and a line now and then in a log."""
    in_notebook = hasattr(sys.stderr, "set_parent")
    if sys.stderr.isatty() and not in_notebook:
        from rich.console import Console
        from rich.progress import track

        yield from track(items, label, total, console=Console(stderr=True), transient=True)
        return
    pause, end = (_NOTEBOOK_SECONDS, "\r") if in_notebook else (_LOG_SECONDS, "\n")
    of_total = f" of {total:,}" if total else ""
    started = last = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - last > pause:
            last = time.monotonic()
            print(f"{label}: {done:,}{of_total}", end=end, file=sys.stderr, flush=True)
        yield item
    if in_notebook and last > started:
        print(f"{label}: {done:,}{of_total}", file=sys.stderr)
