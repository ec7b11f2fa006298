"""Results on disk by content, shared by browser tabs, commands and notebooks; and results in memory."""

import os
import re
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

import qedash
from qedash import progress
from qedash.errors import QedashError
from qedash.hashing import content_hash
from qedash.storage import OWNER_ONLY, DamagedFile, State, cache_folder, load_state, save_state

_WAITING = "Waiting for training that is under way"
DEFAULT_GIGABYTES = 5.0
_EVICTABLE_FOLDERS = ("entries", "encoder")
_OUR_NAME = re.compile(r"[0-9a-f]{32}")  # the cache folder may hold the user's own files too


class Memory:
    """Results that last as long as this object. Of the threads that ask for one, one computes it."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._turns: dict[Hashable, threading.Lock] = {}

    def remember[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        turn = self._turns.setdefault(key, threading.Lock())
        while not turn.acquire(timeout=0.2):
            progress.report(_WAITING)
        try:
            if key not in self._results:
                self._results[key] = compute()
            return self._results[key]
        finally:
            turn.release()


@cache
def _code_version() -> str:
    """A hash of every file of the package. No result can then outlive a change to the code behind it."""
    package = Path(qedash.__file__).parent
    files = sorted(path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return content_hash([(path.relative_to(package).as_posix(), path) for path in files])


def entry_path(key: str) -> Path:
    return cache_folder("entries") / f"{content_hash(_code_version(), key)}.zip"


def cached(key: str, compute: Callable[[], State]) -> State:
    """Return the entry for `key`. Of all threads and processes that miss it, one computes it."""
    path = entry_path(key)
    if (state := _read(path)) is not None:
        return state
    with _turn(path):
        if (state := _read(path)) is not None:
            return state
        state = compute()
        with suppress(OSError):  # a full disk costs the next user time, never this one the result
            save_state(state, path)
    with suppress(OSError):
        path.with_suffix(".lock").unlink()  # whoever still waits for it finds the entry
    _evict()
    return state


def _read(path: Path) -> State | None:
    try:
        state = load_state(path)
    except OSError, DamagedFile:
        return None
    with suppress(OSError):
        os.utime(path)  # eviction goes by last use
    return state


@contextmanager
def _turn(path: Path) -> Iterator[None]:
    """Hold the entry's lock, which the system frees if its holder is killed."""
    lock = FileLock(path.with_suffix(".lock"), mode=OWNER_ONLY)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            progress.report(_WAITING)
        except OSError:
            break  # no room even for a lock: work without the cache
    try:
        yield
    finally:
        lock.release()


def _evict() -> None:
    """Delete the least recently used files until the cache fits its limit."""
    files = []
    for folder in _EVICTABLE_FOLDERS:
        for path in cache_folder(folder).rglob("*"):
            if _OUR_NAME.search(path.name) and path.suffix != ".lock" and path.is_file():
                with suppress(OSError):
                    status = path.stat()
                    files.append((status.st_mtime, status.st_size, path))
    excess = sum(size for _, size, _ in files) - _limit_bytes()
    for _, size, path in sorted(files):
        if excess <= 0:
            break
        with suppress(OSError):
            path.unlink()
        excess -= size


def _limit_bytes() -> float:
    setting = os.environ.get("QEDASH_CACHE_GB") or DEFAULT_GIGABYTES
    try:
        return float(setting) * 1e9
    except ValueError:
        raise QedashError(f"QEDASH_CACHE_GB must be a number of gigabytes, not {setting}.") from None
