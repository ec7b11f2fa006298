import gzip
import io
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from qedash import limits
from qedash.corpus import Corpus, from_frame, load
from qedash.errors import Cancelled, QedashError
from qedash.storage import load_state, save_state

EXAMPLES = Path(__file__).parents[2] / "assets" / "examples"
LOG = """editor,source,mt,post_edit
Anna,One,Ein,Eins
anna ,Two,Zwei,Zwei
Anna,Three,Drei,Drei
Ben,Four,Fier,Vier
"""
WMT = {
    "en-de.smt/train.smt.src": "a house .\nit's\u2028here\n",
    "en-de.smt/train.smt.mt": "ein Hauss .\nhier\n",
    "en-de.smt/train.smt.pe": "ein Haus .\nhier\n",
    "en-de.smt/train.smt.add-labels": "12\t1\t 2" + "\t 0" * 8 + "\tPE1\n3" + "\t0" * 10 + "\tPe1\n",
    "en-de.smt/dev.smt.src": "a dog\r\n",
    "en-de.smt/dev.smt.mt": "ein Hund\r\n",
    "en-de.smt/dev.smt.hter": "0.5\r\n\r\n",
}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def wmt(write):
    paths = [write(name, text) for name, text in WMT.items()]
    return paths[0].parent


def test_a_wmt_folder(wmt):
    table = load(wmt).table
    assert table["split"].tolist() == ["test", "train", "train"]
    assert table["hter"].tolist() == pytest.approx([0.5, 1 / 3, 0])
    assert table["edits"].tolist() == ["", "KSK", "K"]
    assert table["editor"].tolist() == ["unknown", "PE1", "PE1"]
    assert table.loc[1, ["language", "system", "seconds", "keystrokes"]].tolist() == ["en-de", "smt", 12, 3]
    assert table.loc[2, "source_tokens"] == "it's here"


def test_counts_of_keys_may_have_thousands_marks(wmt, write):
    write("en-de.smt/dev.smt.add-labels", "1.250\t1.200" + "\t0" * 9 + "\tPE1\n")
    assert load(wmt).table.loc[0, ["seconds", "keystrokes"]].tolist() == [1.25, 1200]


def test_archives_read_as_their_folder_and_repeats_count_once(wmt, write, tmp_path):
    with tarfile.open(tmp_path / "data.tar.gz", "w:gz") as archive:
        archive.add(wmt, wmt.name)
    nested = write(
        "all.zip", zipped({"data.tar.gz": (tmp_path / "data.tar.gz").read_bytes(), "__MACOSX/x.csv": "?"})
    )
    assert load(nested).fingerprint == load(wmt).fingerprint
    twice = load(wmt, nested, wmt)
    assert twice.fingerprint == load(wmt).fingerprint
    assert any("count once" in note for note in twice.notes)


def test_overlapping_exports_count_once(write):
    corpus = load(
        write("march.csv", LOG), write("april.csv", LOG + "Ben,Five,Fünf,Fünf\nBen,Five,Fünf,Fünf\n")
    )
    assert corpus.table["source"].tolist() == ["One", "Two", "Three", "Four", "Five", "Five"]
    assert "Set aside 4 rows: also in an earlier file (first at row 2 of “april.csv”)." in corpus.notes


def test_files_that_are_not_line_aligned(wmt, write):
    write("en-de.smt/train.smt.pe", "ein Haus .\n")
    with pytest.raises(QedashError, match=r"train.smt.pe” has 1 line but .*train.smt.src” has 2"):
        load(wmt)


def test_a_mixed_load_keeps_each_files_own_split_editors_and_tokens(wmt, write):
    other = write("other.csv", "source,mt,score,feature_x\nit's here,hier,4,0.5\n")
    corpus = load(wmt, other)
    last = corpus.table.iloc[-1]
    assert last[["language", "editor", "split", "system", "edits"]].tolist() == [
        "unknown",
        "unknown",
        "",
        "",
        "",
    ]
    assert (last["source_tokens"], last["score"]) == ("it 's here", 4)
    assert corpus.table["hter"].isna().tolist() == [False, False, False, True]
    assert "Left out 1 feature column that only some files have." in corpus.notes


def test_features_without_text_do_not_mix_with_text(write):
    features = write("features.csv", "Feature 1,hter\n3,0.1\n,0.2\n")
    corpus = load(features)
    assert corpus.table.to_dict("records") == [
        {"language": "unknown", "editor": "unknown", "hter": 0.1, "feature_1": 3}
    ]
    with pytest.raises(QedashError, match=r"features\.csv” has no text"):
        load(features, write("log.csv", LOG))


def test_merged_names_and_rows_set_aside_are_explained(write):
    corpus = load(write("log.csv", LOG + "Ben,Five,,Fünf\nBen,Six,Sechs,\nBen,,x,y\n"))
    assert corpus.table["editor"].tolist() == ["Anna", "Anna", "Anna", "Ben"]
    assert corpus.notes == (
        "Set aside 1 row: no MT (row 6 of “log.csv”).",
        "Set aside 1 row: no post-edit and no label (row 7 of “log.csv”).",
        "Set aside 1 row: no source text (row 8 of “log.csv”).",
        "Took 2 spellings as one editor: “Anna” and “anna”.",
    )


def test_a_job_keeps_its_rows_their_order_and_the_users_columns(write):
    first = write(
        "b.csv",
        "id,src,MT,time,words\n007,Two words,Zwei,Monday,x\n008,Empty,,Friday,y\n007,Two words,Zwei,,z\n",
    )
    table = load(first, write("a.csv", "source,target\nLast,Letzte"), job=True).table
    assert table["source"].tolist() == ["Two words", "Empty", "Two words", "Last"]
    assert table["skipped"].tolist() == ["", "no MT", "", ""]
    assert table.loc[0, ["id", "time", "words (original)", "words"]].tolist() == ["007", "Monday", "x", 2]
    assert set(table["language"]) | set(table["editor"]) == {"unknown"}


def test_a_finished_table_as_a_job_keeps_its_labels_as_they_are(write):
    table = load(write("log.csv", "source,mt,post_edit,hter\na,b,c,35%\nd,e,f,\n"), job=True).table
    assert table[["post_edit", "hter"]].to_numpy().tolist() == [["c", "35%"], ["f", ""]]
    assert "edits" not in table


def test_a_corpus_table_reads_back_as_a_frame(wmt):
    corpus = load(wmt)
    assert from_frame(corpus.table).fingerprint == corpus.fingerprint


def test_pseudonyms_leave_no_name_behind(write):
    lines = ["editor,file,system,source,mt,post_edit", "Anna,for Anna.docx,anna's engine,One,Ein,Eins"]
    lines += ["anna,,,Two,Zwo,Zwei", "Anna,,,Three,Drei,Drei", "Ben,Ben.docx,,Four,Fier,Vier", "Ben,,,Five,,"]
    corpus = load(write("anna_log.csv", "\n".join(lines)))
    hidden = corpus.pseudonymised()
    assert hidden.table["editor"].tolist() == ["Editor 1", "Editor 1", "Editor 1", "Editor 2"]
    everything = f"{hidden.name} {hidden.notes} {hidden.table.to_csv()}".lower()
    assert "anna" not in everything
    assert "ben" not in everything
    assert hidden.table["hter"].equals(corpus.table["hter"])


def test_a_corpus_survives_the_cache(wmt, tmp_path):
    corpus = load(wmt)
    save_state(corpus.state(), tmp_path / "entry")
    restored = Corpus.from_state(load_state(tmp_path / "entry"))
    assert (restored.fingerprint, restored.notes) == (corpus.fingerprint, corpus.notes)


def test_a_frame_with_typed_columns_is_left_unchanged():
    frame = pd.DataFrame(
        {
            "editor": [7, None],
            "src": ["a", "b"],
            "mt": pd.Categorical(["c", "d"]),
            "time": pd.to_timedelta([2, 3], "s"),
        },
        index=[5, 5],
    )
    copy = frame.copy()
    assert from_frame(frame).table[["editor", "seconds"]].to_numpy().tolist() == [["7", 2], ["unknown", 3]]
    pd.testing.assert_frame_equal(frame, copy)


def test_limits_on_segments_and_editors():
    long = pd.DataFrame({"source": ["a", "w " * (limits.MAX_SEGMENT_WORDS + 1)], "mt": "b", "score": 1})
    with pytest.raises(QedashError, match="row 2: the segment is longer than the limit of 10,000 words"):
        from_frame(long)
    assert from_frame(long, job=True).table["skipped"].str.contains("limit").tolist() == [False, True]
    crowd = pd.DataFrame({"editor": range(limits.MAX_EDITORS + 1), "source": "a", "mt": "b", "score": 1})
    with pytest.raises(QedashError, match="1,001 editors, above the limit"):
        from_frame(crowd)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("big.zip", zipped({"a.csv": "0" * 600_000, "b.csv": "0" * 600_000})),
        ("big.zip", zipped({f"{number}.zip": zipped({"a.csv": "0" * 600_000}) for number in range(2)})),
        ("big.csv.gz", gzip.compress(b"0" * 1_200_000)),
        ("big.xlsx", zipped({"sheet.xml": "0" * 1_200_000})),
    ],
    ids=["zip", "nested", "gzip", "workbook"],
)
def test_the_limit_on_unpacked_size(write, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(QedashError, match="unpacks to more than the limit of 1 MB"):
        load(write(name, content))


def test_an_archive_writes_nothing_to_disk(write, tmp_path):
    path = write("inner/log.zip", zipped({"../log.csv": LOG}))
    assert len(load(path).table) == 4
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.zip", zipped({"log.csv": LOG})[:-30], "cannot be unpacked"),
        ("cut.tar.gz", b"\x1f\x8b", "cannot be unpacked"),
        (
            "deep.zip",
            zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}),
            "too many archives",
        ),
        ("other.zip", zipped({"photo.png": "x"}), "holds no table"),
        ("train.src", "a", r"train\.mt” is missing"),
    ],
    ids=["zip", "tar", "deep", "other", "alone"],
)
def test_inputs_that_cannot_be_read(write, name, content, message):
    with pytest.raises(QedashError, match=message):
        load(write(name, content))


def test_progress_rises_and_can_cancel(wmt):
    shares = []
    load(wmt, progress=lambda done, step: shares.append(done))
    assert shares == pytest.approx(sorted(shares))
    assert 0.5 < shares[-1] <= 1

    def cancel(done, step):
        raise Cancelled

    with pytest.raises(Cancelled):
        load(wmt, progress=cancel)


@pytest.mark.parametrize(
    ("name", "job", "rows"),
    [
        ("post-edits.csv", False, 400),
        ("phrase-export.zip", False, 1200),
        ("job.csv", True, 120),
        ("phrase-job.mxliff", True, 120),
    ],
)
def test_the_examples_load_as_simulated(name, job, rows):
    corpus = load(EXAMPLES / f"simulated-{name}", job=job)
    assert (len(corpus.table), corpus.simulated, set(corpus.table["language"])) == (rows, True, {"en-es"})


def test_a_job_needs_no_heavy_library():
    code = (
        "import sys, qedash.corpus; qedash.corpus.load(sys.argv[1], job=True);"
        "print({'numba', 'lxml', 'pooch', 'scipy', 'babel'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, EXAMPLES / "simulated-job.csv"], capture_output=True, text=True
    )
    assert run.stdout.strip() == "set()"
