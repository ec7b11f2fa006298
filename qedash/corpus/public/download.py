"""Fetching a public set from its publisher, once, with checksums."""

import os
from pathlib import Path, PurePosixPath

from qedash import progress
from qedash.corpus.messages import quoted
from qedash.corpus.public.registry import PUBLIC_SETS, PublicSet
from qedash.errors import QedashError
from qedash.storage import cache_folder

_TIMEOUT_SECONDS = 15


def locate(data: str | Path) -> Path:
    """The path that `data` names. A public set's name counts unless a file or folder has that name."""
    path = Path(data).expanduser()
    if isinstance(data, str) and not path.exists():
        if data.lower() in PUBLIC_SETS:
            return download(data.lower())
        if path.name == data and not path.suffix:
            raise QedashError(f"{quoted(data)} is no file, folder or public set ({', '.join(PUBLIC_SETS)}).")
    return path


def is_downloaded(name: str) -> bool:
    return all(_target(name, path).exists() for path in PUBLIC_SETS[name].checksums())


@progress.reported
def download(name: str) -> Path:
    """The folder with the set's files. Those that are missing or damaged are fetched."""
    import pooch

    pooch.get_logger().setLevel("WARNING")  # the progress reports already say what it would log
    entry = PUBLIC_SETS[name]
    step = f"Downloading {entry.title} ({entry.credit}; {entry.terms})"
    for path, digest in progress.each(entry.checksums().items(), step):
        target = _target(name, path)
        downloader = pooch.HTTPDownloader(
            progressbar=_Bar(step), chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS
        )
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
    """One file's progress, in the shape of the tqdm bar that pooch expects."""

    def __init__(self, step: str) -> None:
        self._step = step
        self.total = self._received = 0

    def update(self, size: int) -> None:
        self._received += size
        progress.report(self._step, self._received / self.total if self.total else 0.0)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        progress.report(self._step, 1.0)
