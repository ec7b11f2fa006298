from pathlib import Path

import pandas as pd
import pytest

from qedash.corpus import load, readers
from qedash.corpus.cat.bilingual import Segment

DOCS = Path(__file__).parents[2] / "docs"
READERS = (*readers.FILE_SETS, *readers.TABLE_FORMATS, *readers.TABLE_LAYOUTS, *readers.XML_FORMATS)


@pytest.mark.parametrize("name", [reader.name for reader in READERS])
def test_the_docs_name_every_reader(name):
    pages = [(DOCS / page).read_text(encoding="utf-8") for page in ("data.md", "cat-tools.md")]
    assert name.lower() in " ".join(pages).lower()


def test_a_declaration_is_all_that_a_table_format_needs(write, monkeypatch):
    def read(file, columns):
        return {file.name: pd.DataFrame([file.lines()], columns=["source", "mt", "post_edit"])}

    monkeypatch.setattr(readers, "TABLE_FORMATS", [readers.TableFormat("Lines", [".lines"], read)])
    assert load(write("log.lines", "a\nb c\nb d")).table["hter"].tolist() == [0.5]


def test_a_declaration_is_all_that_an_xml_format_needs(write, monkeypatch):
    def read(root):
        yield Segment("1", root.get("source"), root.get("final"), suggestion=root.get("mt"))

    monkeypatch.setattr(readers, "XML_FORMATS", [readers.XmlFormat("Log", [".log"], "log", read, "")])
    assert load(write("a.log", '<log source="a" mt="b c" final="b d"/>')).table["hter"].tolist() == [0.5]


def test_line_aligned_files_keep_their_place_among_tables(write, tmp_path):
    for name, text in {
        "a.csv": "source,mt\na,x",
        "b.src": "b",
        "b.mt": "y",
        "c.csv": "source,mt\nc,z",
    }.items():
        write(name, text)
    assert load(tmp_path, job=True).table["source"].tolist() == ["a", "b", "c"]
