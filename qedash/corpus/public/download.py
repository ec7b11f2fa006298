"""Fetching a public set from its publisher, once, with checksums."""

import os
from pathlib import Path, PurePosixPath

from qedash.corpus.part import quoted
from qedash.corpus.public.registry import PUBLIC_SETS, PublicSet
from qedash.errors import QedashError
from qedash.progress import Progress, silent
from qedash.storage import cache_folder

_TIMEOUT_SECONDS = 15


def locate(data: str | Path, progress: Progress = silent) -> Path:
    """The path that `data` names. A public set's name counts unless a file or folder has that name."""
    path = Path(data).expanduser()
    if isinstance(data, str) and not path.exists():
        if data.lower() in PUBLIC_SETS:
            return download(data.lower(), progress)
        if path.name == data and not path.suffix:
            raise QedashError(f"{quoted(data)} is no file, folder or public set ({', '.join(PUBLIC_SETS)}).")
    return path


def is_downloaded(name: str) -> bool:
    return all(_target(name, path).exists() for path in PUBLIC_SETS[name].checksums())


def download(name: str, progress: Progress = silent) -> Path:
    """The folder with the set's files. Those that are missing or damaged are fetched."""
    import pooch

    pooch.get_logger().setLevel("WARNING")  # `progress` already says what it would log
    entry = PUBLIC_SETS[name]
    checksums = entry.checksums()
    for number, (path, digest) in enumerate(checksums.items()):
        target = _target(name, path)
        bar = _Bar(
            progress, number, len(checksums), f"Downloading {entry.title} ({entry.credit}; {entry.terms})"
        )
        bar.update(0)
        downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
        try:
            pooch.retrieve(_address(entry, path), digest, target.name, target.parent, downloader=downloader)
        except OSError as error:  # which the errors of requests are too
            cause = error.strerror if error.errno else "check the internet connection"
            raise QedashError(
                f"{name} could not be downloaded ({cause}); you can also get its files from "
                f"{entry.homepage} and open their folder."
            ) from None
        except ValueError:
            raise QedashError(
                f"The download of {name} was discarded: {target.name} has the wrong checksum."
            ) from None
    return _target(name, "")


def _target(name: str, path: str) -> Path:
    return cache_folder("downloads") / name / PurePosixPath(path).name


def _address(entry: PublicSet, path: str) -> str:
    """A mirror, for machines without the internet, has a folder of files for each set."""
    if mirror := os.environ.get("QEDASH_MIRROR"):
        return f"{mirror.rstrip('/')}/{entry.name}/{PurePosixPath(path).name}"
    return f"https://raw.githubusercontent.com/{entry.repository}/{entry.commit}/{path}"


class _Bar:
    """One file's share of the progress, in the shape of the tqdm bar that pooch expects."""

    def __init__(self, progress: Progress, number: int, files: int, step: str) -> None:
        self._report = lambda share: progress((number + share) / files, step)
        self.total = self._received = 0

    def update(self, size: int) -> None:
        self._received += size
        self._report(min(self._received / self.total, 1.0) if self.total else 0.0)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        self._report(1.0)
