import errno
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import qedash
from qedash import cache, progress
from qedash.cache import cached, entry_path
from qedash.errors import Cancelled, QedashError

KEY, OTHER = "a" * 32, "b" * 32


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("QEDASH_CACHE", str(tmp_path))
    return tmp_path / "entries"


def never():
    raise AssertionError("This entry should have come from the cache.")


def start_python(code):
    prelude = "import os, sys, time, numpy as np; from qedash.cache import cached\n"
    return subprocess.Popen([sys.executable, "-c", prelude + code], stdout=subprocess.PIPE, text=True)


def test_threads_that_want_one_entry_compute_it_once():
    calls = []

    def compute():
        calls.append(1)
        time.sleep(0.3)
        return {"x": 1}

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda _: cached(KEY, compute), range(4))) == [{"x": 1}] * 4
    assert len(calls) == 1


def test_a_second_process_waits_for_the_first():
    with start_python(f"cached('{KEY}', lambda: print(flush=True) or time.sleep(1) or {{'x': 1}})") as other:
        other.stdout.readline()
        assert cached(KEY, never) == {"x": 1}


def test_a_kill_in_mid_write_loses_nothing_and_frees_the_lock(folder):
    cached(OTHER, lambda: {"x": 1})
    code = f"""
save = np.save
def die_halfway(file, array, **options):
    save(file, array)
    os.kill(os.getpid(), 9)
np.save = die_halfway
cached('{KEY}', lambda: {{'x': np.zeros(100_000)}})"""
    with start_python(code) as killed:
        assert killed.wait() == -9
    assert not entry_path(KEY).exists()
    assert cached(KEY, lambda: {"x": 2}) == {"x": 2}
    assert cached(OTHER, never) == {"x": 1}


def test_a_waiting_user_can_cancel():
    started, finish = threading.Event(), threading.Event()

    def cancel(done, step):
        raise Cancelled

    with ThreadPoolExecutor(1) as threads:
        first = threads.submit(cached, KEY, lambda: started.set() or {"finished": finish.wait(30)})
        started.wait(30)
        with pytest.raises(Cancelled), progress.listening(cancel):
            cached(KEY, never)
        finish.set()
    assert first.result() == {"finished": True}


def test_a_truncated_entry_is_rebuilt(folder):
    cached(KEY, lambda: {"x": np.ones(1000)})
    os.truncate(entry_path(KEY), 500)
    assert cached(KEY, lambda: {"x": 2}) == cached(KEY, never) == {"x": 2}


def test_a_full_disk_still_gives_the_result(monkeypatch):
    cached(OTHER, lambda: {"x": 1})

    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(cache.FileLock, "acquire", lambda *_, **__: full())
    assert cached(KEY, lambda: {"x": 2}) == {"x": 2}
    assert cached(OTHER, never) == {"x": 1}


def test_the_least_recently_used_entry_goes_first_and_other_files_never(folder, monkeypatch):
    monkeypatch.setenv("QEDASH_CACHE_GB", "0.002")
    for age, key in enumerate((OTHER, KEY)):
        cached(key, lambda: {"x": np.zeros(100_000)})
        os.utime(entry_path(key), (100 - age, 100 - age))
    (folder / "notes.txt").write_text("mine")
    os.utime(folder / "notes.txt", (0, 0))
    cached(KEY, never)
    cached("c" * 32, lambda: {"x": np.zeros(100_000)})
    kept = {path for path in folder.iterdir() if path.suffix != ".lock"}
    assert kept == {entry_path(KEY), entry_path("c" * 32), folder / "notes.txt"}


@pytest.mark.parametrize("changed", ["gp/bound.py", "corpus/simulate/lexicon.tsv", "moved/anywhere.py"])
def test_a_change_to_any_file_of_the_package_changes_every_key(tmp_path, changed):
    package = shutil.copytree(Path(qedash.__file__).parent, tmp_path / "copy" / "qedash")

    def entry():
        code = f"from qedash.cache import entry_path; print(entry_path('{KEY}').name)"
        return subprocess.check_output([sys.executable, "-c", code], cwd=package.parent, text=True).strip()

    assert entry() == entry_path(KEY).name
    (package / changed).parent.mkdir(exist_ok=True)
    with (package / changed).open("a") as file:
        file.write("\n")
    assert entry() != entry_path(KEY).name


def test_an_existing_folder_keeps_its_mode_and_the_entries_in_it_are_private(folder):
    folder.mkdir()
    for existing in (folder.parent, folder):
        existing.chmod(0o755)
    cached(KEY, lambda: {"x": 1})
    modes = [path.stat().st_mode & 0o777 for path in (folder.parent, folder, entry_path(KEY))]
    assert modes == [0o755, 0o700, 0o600]


def test_a_cache_that_is_a_file_is_named(folder, monkeypatch):
    folder.touch()
    monkeypatch.setenv("QEDASH_CACHE", str(folder))
    with pytest.raises(QedashError, match="set QEDASH_CACHE"):
        cached(KEY, never)
