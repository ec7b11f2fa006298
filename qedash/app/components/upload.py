"""A drop zone whose files stream to a private folder, with the size limit enforced by the server."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, ClassVar

import param

from qedash import limits
from qedash.app.components.base import Component, script
from qedash.errors import QedashError


class Upload(Component):
    """`paths` holds the latest complete upload. Its files go with the next one, unless they are kept."""

    label = param.String(default="Drop files here, or click to choose")
    paths = param.List(item_type=Path)

    _esm = script("upload")
    _rename: ClassVar = {"paths": None}  # the browser neither sees nor sets them

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._root: Path | None = None
        self._folder: Path | None = None
        self._arriving: list[Path] = []
        self._size = 0
        self._kept: Sequence[str | Path] = ()

    def keep(self, paths: Sequence[str | Path]) -> None:
        """Hold on to an upload that is in use, in place of the last such one: the next may be unreadable."""
        self._kept = paths
        self._delete_unused()

    def close(self) -> None:
        """Delete the files now. Otherwise they go when this control is collected, or at exit."""
        if self._root:
            shutil.rmtree(self._root, ignore_errors=True)
            self._root = None

    def _handle_msg(self, data: dict[str, Any]) -> None:
        refusal = ""
        try:
            self._receive(data)
        except (QedashError, OSError) as error:
            self._discard()
            refusal = (
                f"The upload could not be saved: {error.strerror}."
                if isinstance(error, OSError)
                else str(error)
            )
        self._send_msg({"refusal": refusal})

    def _receive(self, message: dict[str, Any]) -> None:
        if "begin" in message:
            self._discard()
            _check(message["begin"])  # a quick refusal; the bytes that really arrive are counted below
            self._folder = Path(tempfile.mkdtemp(dir=self._private_root()))
        elif self._folder is None:
            raise QedashError("The upload was interrupted: choose the files again.")
        elif "file" in message:
            path = self._folder / PureWindowsPath(message["file"]).name  # drops folders of either kind
            path.touch(exist_ok=False)
            self._arriving.append(path)
        elif "chunk" in message:
            self._size += len(message["chunk"])
            _check(self._size)
            with self._arriving[-1].open("ab") as file:
                file.write(message["chunk"])
        else:
            paths, self._folder, self._arriving = self._arriving, None, []
            self.paths = paths
            self._delete_unused()

    def _delete_unused(self) -> None:
        used = {self._folder, *(Path(path).parent for path in (*self.paths, *self._kept))}
        for folder in set(self._root.iterdir() if self._root else ()) - used:
            shutil.rmtree(folder, ignore_errors=True)

    def _private_root(self) -> Path:
        if self._root is None:
            self._root = Path(tempfile.mkdtemp(prefix="qedash-upload-"))
            weakref.finalize(self, shutil.rmtree, self._root, ignore_errors=True)
        return self._root

    def _discard(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder, self._arriving, self._size = None, [], 0


def _check(size: int) -> None:
    if size > limits.MAX_UPLOAD_BYTES:
        raise QedashError(
            f"Uploads are limited to {limits.MAX_UPLOAD_BYTES >> 20:,} MB: zip the files, "
            "or name them when you start qedash."
        )
