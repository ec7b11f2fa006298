import io
import re
import zipfile

import pandas as pd
import pytest

from qedash.corpus import from_frame, load
from qedash.corpus.pseudonyms import Pseudonyms
from qedash.errors import QedashError

NAMES = re.compile("jacinta|ruiz|celestina", re.IGNORECASE)
GOOD = "source,mt,post_edit\nOne,Ein,Eins\n"
XLIFF = "<xliff><file><trans-unit><source>a</source><target>b</target></trans-unit></file></xliff>"


def zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def workbook(cells):
    with pd.ExcelWriter(content := io.BytesIO()) as writer:
        for sheet in ("Celestina", "Ruiz"):
            pd.DataFrame(cells).to_excel(writer, sheet_name=sheet, index=False)
    return content.getvalue()


BAD = [
    (".csv", ""),
    (".csv", "source,mt,post_edit\n"),
    (".csv", "source,mt,post_edit\na,b,c,d"),
    (".csv", "source,mt,post_edit\na,,c"),
    (".csv", "source,mt,seconds\na,b,Celestina"),
    (".csv", "source,mt,time (Celestina),Ruiz\na,b,x,y"),
    (".csv", b"source,mt\n\xff\xfe\xfd,b"),
    (".csv", "Celestina,Ruiz\na,b"),
    (".pdf", "%PDF"),
    (".jsonl", "{Celestina"),
    (".jsonl", '{"source": "Celestina \\ud800", "mt": "b"}'),
    (".parquet", "Celestina"),
    (".xlsx", "Celestina"),
    (".xlsx", workbook({"source": ["a"], "mt": ["b"], "hter": [-1]})),
    (".xlf", "<Celestina></Ruiz>"),
    (".xlf", XLIFF),
    (".src", "a"),
    (".zip", "Celestina"),
    (".zip", zipped("Celestina/notes.pdf", "")),
    (".zip", zipped("Celestina/log.csv", "a,b\n1,2")),
]


@pytest.mark.parametrize(
    ("suffix", "content"), BAD, ids=[f"{i}{suffix}" for i, (suffix, _) in enumerate(BAD)]
)
def test_no_error_of_any_reader_keeps_a_name(write, suffix, content):
    with pytest.raises(QedashError, match="Jacinta Ruiz") as refusal:
        load(write(f"Jacinta Ruiz{suffix}", content))
    masked = Pseudonyms().in_error(refusal.value)
    assert not NAMES.search(f"{masked} {getattr(masked, 'preview', '')}")


def test_a_masked_message_keeps_the_row_and_the_headers_that_qedash_knows(write):
    with pytest.raises(QedashError) as refusal:
        load(write("Jacinta Ruiz.csv", "source,mt,PE time\na,b,3\nc,d,Celestina"))
    assert str(Pseudonyms().in_error(refusal.value)).startswith("“…”, row 3: “…” in “PE time”")


def test_no_note_keeps_a_name(write):
    write("Ruiz/Jacinta.csv", "source,mt,post_edit,Celestina says\nOne,Ein,Eins,x\nTwo,,,y")
    write("Ruiz/Celestina.pdf", "")
    write("Ruiz/a Jacinta.csv", GOOD)
    corpus = load(write("Ruiz/b Jacinta.csv", GOOD).parent)
    assert len(corpus.notes) == 4
    assert not NAMES.search(str(corpus.pseudonymised().notes))


def test_columns_and_systems_named_after_people_are_numbered_and_keep_their_values():
    frame = pd.DataFrame(
        {
            "editor": ["Jacinta Ruiz", "Bo"],
            "system": ["Ruiz's engine", "DeepL"],
            "feature_jacinta_guess": [1.0, 2.0],
            "feature_length": [3.0, 4.0],
            "Celestina rating": [5.0, 6.0],
        }
    )
    table = from_frame(frame).pseudonymised().table
    assert table.drop(columns="language").to_dict("list") == {
        "editor": ["Editor 1", "Editor 2"],
        "system": ["System 1", "DeepL"],
        "feature_hidden_1": [1.0, 2.0],
        "feature_length": [3.0, 4.0],
        "Measure 1": [5.0, 6.0],
    }


def test_people_keep_their_numbers_and_newcomers_get_the_next():
    first = Pseudonyms().including(["Zoe", "Editor 1"])
    later = first.including(["Ana", "ZOE "])
    assert [later.of(name) for name in ("zoe", "Editor 1", "Ana")] == ["Editor 1", "Editor 2", "Editor 3"]
    assert "zoe" not in repr(later).lower()
