"""Loading a corpus through the cache."""

from collections.abc import Mapping
from pathlib import Path

from qedash.corpus import Corpus, load
from qedash.corpus.files import files_on_disk
from qedash.hashing import content_hash
from qedash.progress import Progress, silent
from qedash.study.cache import cached


def open_corpus(
    *data: str | Path,
    tokenized: bool = False,
    columns: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Corpus:
    """Read files, folders, archives and public sets. With none, give the simulated corpus."""

    def read() -> Corpus:
        if data:
            return load(*data, tokenized=tokenized, columns=columns, progress=progress)
        from qedash.corpus.simulate import simulate

        return simulate()

    paths = [Path(item).expanduser() for item in data]
    if not all(path.exists() for path in paths):
        return read()  # a public set, whose terms and checksums the loader handles, or a mistake
    contents = [(str(path.resolve()), _contents(path)) for path in paths]
    key = content_hash("corpus", contents, tokenized, dict(columns or {}))
    return Corpus.from_state(cached(key, lambda: read().state(), progress))


def _contents(path: Path) -> list[tuple[str, Path]]:
    """Names count as well as bytes, because they can give the language, the editor or the split."""
    return [(str(file.relative_to(path.parent)), file) for file in files_on_disk(path)]
