"""One BLAS thread while any features or model are computed.

NumPy and SciPy each bring a thread pool, and the two fight over small matrices. A fixed thread count
also keeps results the same from run to run. Callers get their parallelism by fitting side by side.
"""

import threading
from contextlib import ContextDecorator, ExitStack
from functools import cache
from typing import Any


@cache
def _controller() -> Any:
    """Made on first use, because it searches every library that the process has loaded."""
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded for the controller to find it)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _SingleThreaded(ContextDecorator):
    """The limit is process-wide, so the first thread in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limit.enter_context(_controller().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.close()


single_threaded = _SingleThreaded()
