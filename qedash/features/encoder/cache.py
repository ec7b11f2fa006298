"""The vectors of texts that have been encoded, kept on disk."""

import hashlib
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from qedash.hashing import content_hash
from qedash.storage import OWNER_ONLY, cache_folder

TEXTS_KEPT = 200_000  # about 3 GB with the default model


class VectorCache:
    """Vectors by the hash of their text. Any failure of the file only costs time."""

    def __init__(self, identity: str) -> None:
        # Encoding takes hours, so only a change to this package, which holds all of it, discards the vectors.
        code = sorted(Path(__file__).parent.rglob("*.py"))
        self.path = cache_folder("encoder") / f"{content_hash(identity, *code)}.sqlite"

    def read(self, texts: set[str]) -> dict[str, bytes]:
        try:
            with closing(self._connect()) as database:
                query = "SELECT vectors FROM texts WHERE key = ?"
                rows = {text: database.execute(query, [_key(text)]).fetchone() for text in texts}
        except sqlite3.OperationalError, OSError:  # locked, or the disk is full
            return {}
        except sqlite3.DatabaseError:  # damaged
            self.path.unlink(missing_ok=True)
            return {}
        return {text: row[0] for text, row in rows.items() if row}

    def write(self, vectors: dict[str, bytes]) -> None:
        with suppress(sqlite3.DatabaseError, OSError), closing(self._connect()) as database, database:
            rows = [(_key(text), blob) for text, blob in vectors.items()]
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)
            database.execute(
                "DELETE FROM texts WHERE rowid <= (SELECT max(rowid) FROM texts) - ?", [TEXTS_KEPT]
            )

    def _connect(self) -> sqlite3.Connection:
        self.path.touch(OWNER_ONLY)  # the cache also drops the files that were touched longest ago
        database = sqlite3.connect(self.path)
        database.execute("CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, vectors BLOB)")
        return database


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
