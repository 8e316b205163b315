"""Let the metrics of one test case share one judgement, even with the store off or on an error."""

import weakref
from collections.abc import Callable
from concurrent.futures import Future
from threading import RLock

from judgepack.core.result import Result
from judgepack.core.threads import in_background

_lock = RLock()
_shared: dict[tuple[int, str], tuple[Future[Result], set[str]]] = {}


def share(
    test_case: object, work_id: str, metric: str, work: Callable[[], Result]
) -> tuple[Future[Result], bool]:
    """The judgement, and whether this call started it. A metric that asks again gets a new one."""
    key = (id(test_case), work_id)
    with _lock:
        if key not in _shared:
            weakref.finalize(test_case, _shared.pop, key, None)
        elif metric not in _shared[key][1]:
            _shared[key][1].add(metric)
            return _shared[key][0], False
        _shared[key] = in_background(work), {metric}
        return _shared[key][0], True
