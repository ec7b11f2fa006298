"""Any input becomes one validated table of segments."""

from qedash.corpus.corpus import Corpus, public_table
from qedash.corpus.export import table_bytes, write_table
from qedash.corpus.hter import word_diff
from qedash.corpus.loading import from_frame, load
from qedash.corpus.near_copies import source_groups
from qedash.corpus.public.download import download, is_downloaded, locate
from qedash.corpus.public.registry import PUBLIC_SETS
from qedash.corpus.splits import held_out
from qedash.corpus.tables.headers import MAPPABLE, UnknownColumns

__all__ = [
    "MAPPABLE",
    "PUBLIC_SETS",
    "Corpus",
    "UnknownColumns",
    "download",
    "from_frame",
    "held_out",
    "is_downloaded",
    "load",
    "locate",
    "public_table",
    "source_groups",
    "table_bytes",
    "word_diff",
    "write_table",
]
