"""Where independent fits and feature batches run: here, or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from qedash import progress
from qedash.errors import Cancelled, QedashError

_MOST_LOCAL_SLOTS = 4  # each slot holds its own working memory


class Executor:
    """Runs work in threads of this process. A fit keeps to one core, so several run side by side."""

    def __init__(self) -> None:
        self.slots = min(os.cpu_count() or 1, _MOST_LOCAL_SLOTS)

    def run[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a module-level function."""
        return function(*arguments)

    def each[Item, Result](self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Yield `work` of each item in order, keeping `slots` of them under way."""
        if self.slots == 1 or len(items) <= 1:
            yield from map(work, progress.each(items))
            return
        shares, stopped = [0.0] * len(items), threading.Event()

        def start(i: int) -> Result:
            def report(done: float, step: str) -> None:
                if stopped.is_set():
                    raise Cancelled
                shares[i] = done
                overall(sum(shares) / len(shares), step)

            with progress.listening(report):
                result = work(items[i])
            shares[i] = 1.0
            return result

        overall = progress.relay()
        with ThreadPoolExecutor(self.slots) as threads:
            try:
                yield from threads.map(start, range(len(items)))
            finally:
                stopped.set()


class ClusterExecutor(Executor):
    """Runs work on a Dask cluster, which starts it again elsewhere if a worker is lost."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise QedashError(
                'A cluster needs Dask: run pip install ".[cluster]" in the qedash folder.'
            ) from None
        try:
            self._client = Client(address, set_as_default=False, timeout=10)
        except OSError, ValueError:
            raise QedashError(f"No Dask scheduler answers at {address}.") from None
        self.slots = max(2, sum(self._client.nthreads().values()))

    def run[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        future = self._client.submit(function, *arguments, pure=False)
        finished = threading.Event()
        future.add_done_callback(lambda _: finished.set())
        try:
            while not finished.wait(0.2):
                progress.report("Working on the cluster")
            return future.result()
        finally:
            future.cancel()

    def close(self) -> None:
        self._client.close()
