import errno
import zipfile

import numpy as np
import pandas as pd
import pytest

from qedash.storage import DamagedFile, load_state, replacing, save_state


def test_state_comes_back_whole(tmp_path):
    frame = pd.DataFrame({"text": ["NA", "007"], "x": [1.5, np.nan]})
    save_state({"a": [{"b": np.arange(3, dtype=np.uint64)}], "f": frame, "n": np.int64(2)}, tmp_path / "s")
    state = load_state(tmp_path / "s")
    np.testing.assert_array_equal(state["a"][0]["b"], np.arange(3, dtype=np.uint64), strict=True)
    pd.testing.assert_frame_equal(state["f"], frame)
    assert state["n"] == 2
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(tmp_path / "s").namelist()} == {
        "npy",
        "parquet",
        "json",
    }


@pytest.mark.parametrize("value", [np.array([object()]), object()])
def test_nothing_is_ever_pickled(tmp_path, value):
    with pytest.raises((TypeError, ValueError)):
        save_state({"x": value}, tmp_path / "s")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", [lambda b: b[:-40], lambda b: b"", lambda b: b[:500] + b"?" + b[501:]])
def test_damage_is_noticed(tmp_path, damage):
    path = tmp_path / "s"
    save_state({"x": np.zeros(1000)}, path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DamagedFile):
        load_state(path)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("results.csv", "old")]


@pytest.mark.parametrize("existing", [False, True])
def test_only_its_owner_can_read_a_file_even_while_it_is_written(tmp_path, existing):
    path = tmp_path / "model"
    if existing:
        path.touch(0o644)
    with replacing(path) as draft:
        draft.write_text("client text")
        assert draft.stat().st_mode & 0o777 == 0o600
    assert path.stat().st_mode & 0o777 == 0o600
