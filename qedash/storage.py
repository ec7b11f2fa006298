"""Files that are written whole or not at all, and nested state stored without pickles."""

import io
import json
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import platformdirs

from qedash.errors import QedashError

State = dict[str, Any]
"""Nested dicts (string keys) and lists of JSON values, non-object NumPy arrays and DataFrames."""

OWNER_ONLY = 0o600

INDEX = "state.json"
_MEMBER = "__member__"


class DamagedFile(Exception):
    """The file is not one that `save_state` wrote, or it has changed since."""


class NotWritten(QedashError, OSError):
    """The system refused a write. The file that was to be replaced is as it was."""


def cache_folder(name: str) -> Path:
    """One of the folders for what can be rebuilt. It holds client text, so only its owner may enter it."""
    root = Path(os.environ.get("QEDASH_CACHE") or platformdirs.user_cache_dir("qedash"))
    folder = root / name
    try:
        root.mkdir(0o700, parents=True, exist_ok=True)  # one that exists may be the user's own, and is left
        folder.mkdir(0o700, exist_ok=True)
        folder.chmod(0o700)
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise QedashError(
            f"{folder} cannot hold a private cache ({error.strerror}), so set QEDASH_CACHE to another folder."
        ) from None
    except OSError:
        pass  # a full disk: results are computed without being kept
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` once the block has finished.

    All that qedash writes holds client text or people's figures, so only its owner may read the file.
    """
    draft = path.with_name(f".{path.stem}.{uuid.uuid4().hex[:8]}.part{path.suffix}")
    try:
        draft.touch(OWNER_ONLY)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise NotWritten(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)


def save_state(state: State, path: Path, *, compress: bool = False) -> None:
    """Write a zip of one JSON index, `.npy` arrays and Parquet tables."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", method, compresslevel=1) as archive:

        def store(value: object) -> object:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray | pd.DataFrame):
                raise TypeError(f"Cannot store a {type(value).__name__}.")
            name = f"{len(archive.namelist())}.{'npy' if isinstance(value, np.ndarray) else 'parquet'}"
            with archive.open(name, "w", force_zip64=True) as member:
                if isinstance(value, np.ndarray):
                    np.save(member, value, allow_pickle=False)
                else:
                    member.write(value.to_parquet())
            return {_MEMBER: name}

        archive.writestr(INDEX, json.dumps(state, default=store))


def load_state(path: Path, without: str = "") -> State:
    """Read what `save_state` wrote, `without` one entry. The zip's checksums expose any damage."""
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)

            def fetch(node: State) -> object:
                if _MEMBER not in node:
                    return node
                content = io.BytesIO(archive.read(node[_MEMBER]))
                if node[_MEMBER].endswith(".npy"):
                    return np.load(content, allow_pickle=False)
                return pd.read_parquet(content)

            index = json.loads(archive.read(INDEX))
            index.pop(without, None)
            return json.loads(json.dumps(index), object_hook=fetch)
        except MemoryError:
            raise
        except Exception as error:  # zipfile, zlib, NumPy and Arrow each raise their own kinds
            raise DamagedFile(path) from error
