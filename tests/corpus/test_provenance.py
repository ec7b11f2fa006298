"""`origin`, `match` and `date` in tables."""

import datetime
import io
import math

import openpyxl
import pandas as pd
import pytest

from qedash.corpus import Corpus, from_frame, load, public_table, table_bytes, write_table
from qedash.corpus.columns import label_columns
from qedash.corpus.export import SUFFIXES
from qedash.errors import QedashError

NONE = math.nan
LOG = """editor,source,mt,post_edit,seconds,Origin,Match,Date
Ulla,The goat sleeps.,Der Ziege schläft.,Die Ziege schläft.,9,NMT,85%,2024-03-02T09:15:07.250+01:00
Ulla,The cat sleeps.,Die Ziege schläft.,Die Katze schläft.,4,Fuzzy,75%,2024-03-04
Ivo,The kettle sings.,,Der Kessel singt.,21,HT,,
"""


def rows(job=False, columns=None, **values):
    count = len(next(iter(values.values())))
    texts = {"source": [f"Text {i}" for i in range(count)], "mt": "ein Haus", "post_edit": "das Haus"}
    return from_frame(pd.DataFrame(texts | {"seconds": 5} | values), job=job, columns=columns)


def test_each_kind_of_row(write):
    corpus = load(write("log.csv", LOG))
    table = corpus.table
    assert table["origin"].tolist() == ["mt", "tm", "scratch"]
    assert table["match"].tolist() == pytest.approx([NONE, 75, NONE], nan_ok=True)
    assert table["date"].tolist() == [pd.Timestamp("2024-03-02 08:15:07"), pd.Timestamp("2024-03-04"), pd.NaT]
    assert table[["origin", "match", "date"]].dtypes.tolist() == ["str", float, "datetime64[us]"]
    kept = ["editor", "post_edit", "seconds", "mt", "mt_tokens", "edits"]
    assert table.loc[2, kept].tolist() == ["Ivo", "Der Kessel singt.", 21, "", "", ""]
    assert table["hter"].isna().tolist() == [False, False, True]
    assert label_columns(table) == ["hter", "seconds"]
    assert corpus.notes == (
        "Used a translation memory's suggestion in place of MT in 1 row.",
        "Kept 1 row translated from scratch, which no model learns from.",
    )
    pd.testing.assert_frame_equal(
        corpus.pseudonymised().table.drop(columns="editor"), table.drop(columns="editor")
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("job", [False, True])
def test_they_survive_every_output_format(write, tmp_path, suffix, job):
    corpus = load(write("log.csv", LOG), job=job)
    write_table(public_table(corpus), tmp_path / f"out{suffix}")
    again = load(tmp_path / f"out{suffix}", job=job)
    pd.testing.assert_frame_equal(again.table, corpus.table)
    assert again.fingerprint == corpus.fingerprint


def test_the_fingerprint_sees_a_date(write):
    corpus = load(write("log.csv", LOG))
    assert (
        Corpus(corpus.table.assign(date=corpus.table["date"].ffill()), "").fingerprint != corpus.fingerprint
    )


def test_a_date_is_a_date_in_excel(write):
    content = table_bytes(load(write("log.csv", LOG)).table[["date"]], ".xlsx")
    assert openpyxl.load_workbook(io.BytesIO(content)).active["A2"].value == datetime.datetime(
        2024, 3, 2, 8, 15, 7
    )


@pytest.mark.parametrize(
    ("text", "origin", "match"),
    [
        *[(text, "mt", NONE) for text in ("", "Machine Translation", "MT 85%", "DeepL", "No match", "0%")],
        *[(text, "tm", NONE) for text in ("TM", "fuzzy match", "Translation Memory")],
        *[(text, "tm", 100) for text in ("Exact", "100%", "Repetition")],
        *[(text, "tm", 101) for text in ("ICE", "CM", "Context match", "in-context exact")],
        *[(text, "tm", 89.5) for text in ("85-94%", "85% – 94%", "Fuzzy 89,5 %")],
        *[(text, "scratch", NONE) for text in ("HT", "Human translation", "from_scratch")],
    ],
)
def test_spellings_of_an_origin(text, origin, match):
    row = rows(origin=[text, "TM 70%"]).table.loc[0]
    assert (row["origin"], row["match"]) == (origin, pytest.approx(match, nan_ok=True))
    assert (row["mt"] == "") == (origin == "scratch")


@pytest.mark.parametrize(
    "values", [[85, 101, 0], [0.85, 1.01, None], ["0,85", "CM", "MT"], ["85 %", "101%", "no match"]]
)
def test_a_match_makes_a_row_a_memorys(values):
    table = rows(match=values).table
    assert table["origin"].tolist() == ["tm", "tm", "mt"]
    assert table["match"].tolist() == pytest.approx([85, 101, NONE], nan_ok=True)


@pytest.mark.parametrize("job", [False, True])
@pytest.mark.parametrize("name", ["origin", "match"])
@pytest.mark.parametrize(
    "values", [["Spain", "web"], [1, 5], [0, 1], [True, False], [80, 4711], ["human", "human"]]
)
def test_a_column_that_only_has_the_name_is_not_taken(name, values, job):
    table = rows(job, **{name: values}).table
    assert len(table) == 2 and not {"origin", "match"} & set(table)
    assert not job or table[f"{name} (original)"].tolist() == values


def test_an_unknown_origin_among_known_ones_is_named():
    corpus = rows(origin=["MT", "TM", "Ulla's"])
    assert corpus.table["origin"].tolist() == ["mt", "tm", "mt"]
    assert "“Ulla's” in row 3 is no known origin" in corpus.notes[0]
    assert "Ulla" not in " ".join(corpus.pseudonymised().notes)


def test_columns_can_be_mapped_or_switched_off():
    values = {"Art": ["MT", "TM"], "Treffer": [None, 40], "Datum": "31.01.2024"}
    table = rows(columns={"origin": "Art", "match": "Treffer", "date": "Datum"}, **values).table
    assert table.loc[1, ["origin", "match", "date"]].tolist() == ["tm", 40, pd.Timestamp("2024-01-31")]
    assert "origin" not in rows(columns={"origin": ""}, origin=["MT", "TM"]).table


def test_which_rows_without_mt_are_kept():
    corpus = rows(origin=["mt", "no match", "scratch", ""], mt=["roh", "", "", ""], seconds=[5, 6, None, 8])
    assert corpus.table[["origin", "seconds"]].to_numpy().tolist() == [["mt", 5], ["scratch", 6]]
    assert [note.split(" (")[0] for note in corpus.notes[:2]] == [
        "Set aside 1 row: translated from scratch, with no MT to edit",
        "Set aside 1 row: no MT",
    ]
    with pytest.raises(QedashError, match=r"no row to learn from \(translated from scratch"):
        rows(origin=["scratch"], mt=[""])


def test_files_with_and_without_the_columns_mix(write):
    table = load(write("a.csv", "source,mt,hter\nOne,Eins,0.5"), write("b.csv", LOG)).table
    assert table["origin"].tolist() == ["mt", "mt", "tm", "scratch"]
    assert table["date"].dtype == "datetime64[us]"


def test_a_job_keeps_its_own_columns(write):
    own = {"Origin": ["NMT", "Fuzzy", "HT"], "match": ["85%", "75%", ""], "date": ["01/02/2024", "soon", ""]}
    table = rows(True, mt=["a", "b", ""], **own).table
    assert table["origin"].tolist() == ["mt", "tm", "scratch"]
    assert table["skipped"].tolist() == ["", "", "no MT"]
    assert table.loc[1, "match"] == 75
    assert [table[name].tolist() for name in ("Origin", "match (original)", "date")] == list(own.values())


@pytest.mark.parametrize(
    "values",
    [
        ["2024-02-01", "2024-02-13T01:00:00+01:00"],
        ["01/02/2024", "13/02/2024"],
        ["2/1/24", "2/13/24 12:00 AM"],
        ["01.02.2024", "2024/02/13"],
        ["1 Feb 2024", "February 13, 2024"],
        [1706745600, 1707782400],
        [1706745600000, 1707782400000],
        [20240201, 20240213],
        [45323, 45335],
        [datetime.date(2024, 2, 1), datetime.date(2024, 2, 13)],
        pd.to_datetime(["2024-02-01 09:00", "2024-02-13 09:00"]).tz_localize("Asia/Tokyo"),
    ],
)
def test_ways_to_write_a_date(values):
    corpus = rows(date=values)
    assert corpus.table["date"].tolist() == [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-02-13")]
    assert corpus.notes == ()


@pytest.mark.parametrize("values", [["01/02/2024", "03/02/2024"], ["13/02/2024", "02/13/2024"]])
def test_dates_in_doubt_are_left_unused(values):
    corpus = rows(date=values)
    assert "date" not in corpus.table
    assert f"whether “{values[0]}” in row 1 starts with the day or the month, so write" in corpus.notes[0]


def test_what_is_no_date_is_named():
    corpus = rows(date=["2024-02-01", "09:15", "soon", "7"])
    assert corpus.table["date"].notna().tolist() == [True, False, False, False]
    assert "Ignored 3 values in “date”" in corpus.notes[0]


def test_the_rows_from_scratch_of_a_real_study(real_data):
    table = load(real_data / "zouhar2021").table
    assert table["origin"].value_counts()["scratch"] == 99
    assert table["hter"].isna().equals(table["origin"].eq("scratch"))
