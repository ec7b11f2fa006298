"""Loading a corpus through the cache."""

from collections.abc import Mapping
from pathlib import Path

from qedash import progress
from qedash.cache import cached
from qedash.corpus import Corpus, load
from qedash.corpus.files import files_on_disk
from qedash.hashing import content_hash


@progress.reported
def open_corpus(
    *data: str | Path,
    tokenized: bool = False,
    columns: Mapping[str, str] | None = None,
) -> Corpus:
    """What `load` gives for `data`, `tokenized` and `columns`, but kept in the cache.

    With no `data`, it is the simulated corpus.
    """

    def read() -> Corpus:
        if data:
            return load(*data, tokenized=tokenized, columns=columns)
        from qedash.corpus.simulate import simulate

        return simulate()

    paths = [Path(item).expanduser() for item in data]
    if not all(path.exists() for path in paths):
        return read()  # a public set, whose terms and checksums the loader handles, or a mistake
    contents = [(str(path.resolve()), _contents(path)) for path in paths]
    key = content_hash("corpus", contents, tokenized, dict(columns or {}))
    return Corpus.from_state(cached(key, lambda: read().state()))


def _contents(path: Path) -> list[tuple[str, Path]]:
    """Names count as well as bytes, because they can give the language, the editor or the split."""
    return [(str(file.relative_to(path.parent)), file) for file in files_on_disk(path)]
