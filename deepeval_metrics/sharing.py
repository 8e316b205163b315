"""Let the metrics of one test case share one judgement, even with the store off or on an error."""

import weakref
from collections.abc import Callable
from concurrent.futures import Future
from threading import RLock

from judgepack.core.result import Result
from judgepack.core.threads import in_background

_lock = RLock()
_rounds: dict[tuple[int, str], tuple[Future[Result], set[str]]] = {}


def share(
    test_case: object, work_id: str, reader: str, work: Callable[[], Result]
) -> tuple[Future[Result], bool]:
    """The judgement, and whether this call started it. A reader that comes back starts anew."""
    key = (id(test_case), work_id)
    with _lock:
        if key not in _rounds:
            weakref.finalize(test_case, _rounds.pop, key, None)
        elif reader not in _rounds[key][1]:
            _rounds[key][1].add(reader)
            return _rounds[key][0], False
        _rounds[key] = in_background(work), {reader}
        return _rounds[key][0], True
