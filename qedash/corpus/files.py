"""Files, folders and archives as one flat list of files.

Archives are unpacked in memory, so no client text is left on disk and no member's name is ever a path.
"""

import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from qedash import limits, progress
from qedash.corpus.messages import quoted
from qedash.errors import QedashError

MAX_ARCHIVE_FILES = 100_000
MAX_ARCHIVE_DEPTH = 3

ZIP_SUFFIXES = (".zip", ".mqxlz", ".sdlppx", ".sdlrpx")
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
ARCHIVE_SUFFIXES = (*ZIP_SUFFIXES, *TAR_SUFFIXES, ".gz")

# A byte-order mark or, without one, the zero bytes around a first character in ASCII. The first match counts.
_ENCODINGS = {
    rb"\0\0\xfe\xff|\xff\xfe\0\0": "utf-32",
    rb"\xfe\xff|\xff\xfe": "utf-16",
    rb"\xef\xbb\xbf": "utf-8-sig",
    rb"\0\0..": "utf-32-be",
    rb"\0.(..|\z)": "utf-16-be",
    rb".\0\0\0": "utf-32-le",
    rb".\0(..|\z)": "utf-16-le",
    rb"": "utf-8",
}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # archives count as folders
    relative: str  # the path from what the user named
    read: Callable[[], bytes]
    named: bool = False  # by the user, rather than found in a folder or archive

    @property
    def name(self) -> str:
        """For messages."""
        return quoted(self.relative)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def text(self, newline: str = "") -> IO[str]:
        """The content as UTF-8, or as the Unicode encoding that its first bytes show."""
        content = self.read()
        encoding = next(name for start, name in _ENCODINGS.items() if re.match(start, content, re.DOTALL))
        try:
            content.decode(encoding)
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise QedashError(
                f"{self.name}, line {line}: the text is not valid UTF-8, so save the file again as UTF-8."
            ) from None
        return io.TextIOWrapper(io.BytesIO(content), encoding, newline=newline)

    def lines(self) -> list[str]:
        """Only a line feed ends a line: segments may hold other separators."""
        return [line.rstrip("\r\n ") for line in self.text(newline="\n")]


type Siblings = Mapping[str, File]
"""Files that hold the same rows, by their suffix or their role."""


def files_on_disk(path: Path) -> list[Path]:
    """The file itself, or a folder's visible files in a fixed order."""
    if not path.exists():
        raise QedashError(f"There is no file or folder called {quoted(path)}.")
    if not path.is_dir():
        return [path]
    return sorted(
        file for file in path.rglob("*") if file.is_file() and _visible(file.relative_to(path).parts)
    )


def list_files(path: Path) -> list[File]:
    root, unpacker = path.resolve(), _Unpacker()
    found = []
    for file in files_on_disk(path):
        inside = file.relative_to(path)
        name = Path(path.name or root.name, inside).as_posix()
        place = PurePosixPath((root.parent / name).as_posix())
        found += unpacker.expand(File(place, name, _reader(file, name), named=file == path))
    return found


def check_unpacked_size(name: str, size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise QedashError(f"{name} unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES >> 20:,} MB.")


def _reader(path: Path, name: str) -> Callable[[], bytes]:
    def read() -> bytes:
        try:
            return path.read_bytes()
        except OSError as error:
            raise QedashError(f"{quoted(name)} cannot be read: {error.strerror}.") from None

    return read


def _visible(parts: tuple[str, ...]) -> bool:
    """Not the hidden files, resource forks and lock files that systems leave behind."""
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in parts if part != "..")


class _Unpacker:
    """Opens archives, also within archives, and holds their total to the limits."""

    def __init__(self) -> None:
        self._bytes = self._members = 0

    def expand(self, file: File, depth: int = 0) -> list[File]:
        if not file.path.name.lower().endswith(ARCHIVE_SUFFIXES):
            return [file]
        if depth == MAX_ARCHIVE_DEPTH:
            raise QedashError(f"{file.name} lies within too many archives, so unpack it first.")
        try:
            members = sorted(self._unpack(file), key=lambda member: member.path)
        except _DAMAGE:
            raise QedashError(f"{file.name} cannot be unpacked: it is damaged or needs a password.") from None
        return [inner for member in members for inner in self.expand(member, depth + 1)]

    def _unpack(self, file: File) -> Iterator[File]:
        packed = io.BytesIO(file.read())
        if file.suffix in ZIP_SUFFIXES:
            with zipfile.ZipFile(packed) as zipped:
                entries = zipped.infolist()
                self._admit(file, len(entries), sum(entry.file_size for entry in entries))
                for entry in entries:
                    if not entry.is_dir():
                        yield from self._member(file, entry.filename, zipped.open(entry))
        elif file.path.name.lower().endswith(TAR_SUFFIXES):
            with tarfile.open(fileobj=packed) as tarred:
                for member in tarred:
                    self._admit(file, 1, member.size)
                    if member.isfile() and (stream := tarred.extractfile(member)):
                        yield from self._member(file, member.name, stream)
        else:
            with gzip.open(packed) as unzipped:
                while block := unzipped.read(1 << 24):  # gzip does not declare its size, so measure it first
                    self._admit(file, 0, len(block))
                unzipped.seek(0)
                yield File(
                    file.path.with_suffix(""), file.relative, io.BytesIO(unzipped.read()).getvalue, file.named
                )

    def _member(self, archive: File, name: str, stream: IO[bytes]) -> Iterator[File]:
        inside = PurePosixPath(name.replace("\\", "/").lstrip("/"))
        if _visible(inside.parts):
            content = io.BytesIO()
            while block := stream.read(1 << 24):
                progress.report("Unpacking")
                content.write(block)
            yield File(archive.path / inside, f"{archive.relative}/{inside}", content.getvalue)

    def _admit(self, archive: File, members: int, size: int) -> None:
        progress.report("Unpacking")
        self._members += members
        self._bytes += size
        check_unpacked_size(archive.name, self._bytes)
        if self._members > MAX_ARCHIVE_FILES:
            raise QedashError(f"{archive.name} holds more than the limit of {MAX_ARCHIVE_FILES:,} files.")
