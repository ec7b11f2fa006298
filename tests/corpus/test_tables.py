import datetime
import gzip
import zipfile

import openpyxl
import pandas as pd
import pytest

from qedash.corpus import UnknownColumns, load, public_table
from qedash.errors import QedashError

CLEAN = """language,editor,source,mt,post_edit,hter,seconds
en-de,007,Open it now,Öffne es nun,Öffne es jetzt,0.35,72.5
en-de,NA,NA,NA,k. A.,1,8
"""
HEADER, FIRST, SECOND = CLEAN.splitlines()


def relabelled(header, first, second):
    return "\n".join(
        f"{line.rsplit(',', 2)[0]},{labels}"
        for line, labels in zip(CLEAN.splitlines(), (header, first, second), strict=True)
    )


MESSY = {
    "semicolons and decimal commas": CLEAN.replace(",", ";")
    .replace("0.35", "0,35")
    .replace("72.5", "72,500"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "titles and blank rows": f"Post-edits, March\n\n{HEADER}\n,,,,,,\n{FIRST}\n\n{SECOND}\n\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "repeated header": f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}",
    "repeated header in capitals": f"{HEADER}\n{FIRST}\n{HEADER.upper()}\n{SECOND}",
    "totals": f"{CLEAN}Total,,,,,8.35,80.5\n,Average:,,,,0.675,40.25\n",
    "other headers": CLEAN.replace(HEADER, "Lang Pair, TRANSLATOR ,Source (EN),MT output,PE,HTER,Time (s)"),
    "target as post-edit": CLEAN.replace("post_edit", "Target"),
    "target as MT": CLEAN.replace(",mt,", ",Target,"),
    "row numbers": f",{HEADER},Segment ID\n0,{FIRST},17\n1,{SECOND},18",
    "percent signs": relabelled("hter,seconds", "35%,72.5", "100 %,8"),
    "full-width percent signs": relabelled("hter,seconds", "35％,72.5", "100％,8"),
    "0 to 100": relabelled("hter,seconds", "35,72.5", "100,8"),
    "clock times": relabelled("hter,time", "0.35,01:12.5", "1,0:00:08"),
    "spelled times": relabelled("hter,time", "0.35,1m 12.5s", "1,8000 ms"),
    "milliseconds by header": relabelled("hter,Time (ms)", '0.35,"72,500"', "1,8000"),
    "milliseconds by size": relabelled("hter,time", "0.35,72500", "1,8000"),
    "locales": CLEAN.replace("en-de,007", "EN_us-DE_de,007").replace("en-de,NA", "en-US>de-DE,NA"),
    "two language columns": CLEAN.replace("language", "Source language,Target language").replace(
        "en-de", "EN_us,German"
    ),
}


@pytest.fixture
def clean(write):
    return load(write("clean.csv", CLEAN)).table


def test_names_that_look_like_numbers_or_gaps_stay_text(clean):
    assert clean["editor"].tolist() == ["007", "NA"]
    assert clean["source"].tolist() == ["Open it now", "NA"]
    assert clean[["hter", "seconds"]].to_numpy().tolist() == [[0.35, 72.5], [1, 8]]


@pytest.mark.parametrize("content", MESSY.values(), ids=MESSY)
def test_a_messy_table_reads_as_the_clean_one(write, clean, content):
    pd.testing.assert_frame_equal(load(write("messy.csv", content)).table, clean)


def test_a_gzipped_table(write, clean):
    pd.testing.assert_frame_equal(load(write("log.csv.gz", gzip.compress(CLEAN.encode()))).table, clean)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("latin-1"), "line 2: the text is not valid UTF-8"),
        (CLEAN.replace("0.35", "much"), "row 2: “much” in “hter” is not a number"),
        (CLEAN.replace("0.35", "-0.1"), "row 2: .* is negative"),
        (relabelled("hter,seconds", "0.35,72", "35,8"), "row 3: .* scale to 1 or to 100"),
        (relabelled("hter,seconds", '0,"1,234"', "1,8"), "row 2: .* decimal mark or a thousands mark"),
        (relabelled("hter,time", "0,500", "1,600"), "“time” would mean about 110 seconds a word"),
        (relabelled("hter,seconds", "0,72500", "1,8000"), "“seconds” would mean about"),
        (relabelled("hter,time", "0,14:32:05", "1,14:33:10"), "“time” would mean about"),
        (relabelled("hter,ms", "0,12.5", "1,8"), "“ms” would mean under 0.01 seconds a word"),
        (relabelled("hter,time", "0,0.00084", "1,0.00009"), "“time” would mean under 0.01 seconds"),
        ("source,mt,hter\na,a,35%\nb,b,2\nc,c,0.1\nd,d,0.2", "row 3: .* scale to 1 or to 100"),
        ("source,mt,score\na,a,35%\nb,b,20", "row 3: “20” in “score” has no % sign"),
        ("source,mt,pe\na,b,c\nMT,source,pe\nd,e,f", "row 3: the headers return in another order"),
        ('source;mt;score\n"Open;Auf;1\nclose";zu;2\nb;c;3', "row 2: a quotation mark is unbalanced"),
        (CLEAN.replace("Open it", "Open, it"), "row 2: there are 8 cells under 7 headers"),
        (CLEAN.replace("007,", ""), "row 2: there are 6 cells under 7 headers"),
        (CLEAN.replace("Open it", '"Open it'), "row 2: a quotation mark is unbalanced"),
        (CLEAN.replace("language", "Source text"), "several columns that could be source"),
        (CLEAN.replace("language", "split"), "row 2: “en-de” in “split” is none of"),
        ("id,source,mt\n1,a,b", "no post-edit and no label"),
        (HEADER, "has no rows"),
        ("\n\n", "is empty"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_with_its_cause(write, content, message):
    with pytest.raises(QedashError, match=rf"^“bad\.csv”.*{message}"):
        load(write("bad.csv", content))


def test_unbalanced_quotes_in_tsv_are_text(write):
    lines = ["source\tmt\tscore", '"Open it\t"Öffne\t1', "then\tdann\t2", 'close it"\tschließe"\t3']
    assert load(write("log.tsv", "\n".join(lines))).table["source"].tolist() == [
        '"Open it',
        "then",
        'close it"',
    ]


def test_cells_that_a_spreadsheet_quoted_in_tsv_are_unquoted(write):
    content = 'source\tmt\tscore\n"Say ""hi"""\t"two\nlines"\t1\nb\tc\t2\n'
    table = load(write("log.tsv", content)).table
    assert table[["source", "mt"]].to_numpy().tolist() == [['Say "hi"', "two\nlines"], ["b", "c"]]


def test_uncapped_hter_is_capped_with_a_note(write):
    corpus = load(write("log.csv", "source,mt,hter\na,a,0.2\nb,b,1.5\nc,c,0.4"))
    assert corpus.table["hter"].tolist() == [0.2, 1, 0.4]
    assert "capped at 1 in 1 row" in corpus.notes[0]


def test_other_numbers_are_kept_and_other_text_is_reported(write):
    corpus = load(write("log.csv", "source,mt,Fluency,words,Client,time\na b,c,4,9,Acme,2024-03-01 10:00"))
    assert corpus.table.loc[0, ["Fluency", "words (original)", "words"]].tolist() == [4, 9, 2]
    assert corpus.notes == ("Columns that were not used: “Client” and “time”.",)


def test_a_total_is_left_out_unless_it_is_a_segment_or_an_editor(write):
    corpus = load(write("features.csv", "editor,feature_a,hter\nSum,1,0.25\nSum,2,0.5\nTotal,3,0.75"))
    assert corpus.table["hter"].tolist() == [0.25, 0.5]
    assert corpus.notes == ("Left out row 4 of “features.csv”, which sums up the others.",)
    assert load(write("log.csv", "source,mt,score\na,b,1\nTotal,Summe,2")).table["score"].tolist() == [1, 2]


def test_percentages_and_truth_values_are_numbers_as_in_a_workbook(write):
    table = load(write("log.csv", "feature_a,feature_b,score,Share\n5%,TRUE,80%,99%\n0,false,7.5%,")).table
    assert table[["feature_a", "feature_b", "score"]].to_numpy().tolist() == [[0.05, 1, 0.8], [0, 0, 0.075]]
    assert table.loc[0, "Share"] == 0.99


def test_text_that_a_spreadsheet_ran_as_a_formula_is_set_aside(write):
    corpus = load(write("log.csv", "source,mt,pe\na,b,b\n- c,- d,#NAME?"))
    assert corpus.table["hter"].tolist() == [0]
    assert "replaced its text by an error such as #NAME? (row 3" in corpus.notes[0]


def test_editors_and_systems_that_only_look_different_are_merged(write):
    rows = ["Anna,DeepL", "Anna,DeepL", "Anna\u200b,deepl", "Ａnna,"]
    table = load(write("log.csv", "\n1,1,".join(["feature_a,score,editor,system", *rows]))).table
    assert table["editor"].tolist() == ["Anna"] * 4
    assert table["system"].tolist() == ["DeepL", "DeepL", "DeepL", ""]


def test_lists_are_refused_as_text_and_ignored_elsewhere(tmp_path):
    path, frame = tmp_path / "log.parquet", pd.DataFrame({"source": ["a b"], "mt": ["c"], "score": [1]})
    frame.assign(tags=[["OK", "BAD"]]).to_parquet(path)
    assert load(path).notes == ("Columns that were not used: “tags”.",)
    frame.assign(source=[["a", "b"]]).to_parquet(path)
    with pytest.raises(QedashError, match="row 1: “source” holds a list"):
        load(path)
    frame.assign(image=[b"\xff"]).to_parquet(path)
    with pytest.raises(QedashError, match="bytes that are not text"):
        load(path)


def test_unknown_headers_come_with_a_preview_and_can_be_mapped(write):
    path = write(
        "log.csv", "Bericht\nText;Maschine;Mensch;Dauer;Quality\nOne;Ein;Eins;2500;good\nTwo;Zwei;Zwei;900;ok"
    )
    with pytest.raises(UnknownColumns, match="no column for the source text or the MT") as caught:
        load(path)
    assert caught.value.preview["Maschine"].tolist() == ["Ein", "Zwei"]
    assert caught.value.recognised == {"score": "Quality"}

    columns = {
        "source": "text",
        "mt": "Maschine",
        "post_edit": "Mensch",
        "milliseconds": "Dauer",
        "score": "",
    }
    assert load(path, columns=columns).table[["hter", "seconds"]].to_numpy().tolist() == [[1, 2.5], [0, 0.9]]
    with pytest.raises(UnknownColumns, match="no column “Wer”"):
        load(path, columns=columns | {"editor": "Wer"})


def test_a_workbook_with_a_title_merged_cells_times_and_several_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    for name in ("March", "April"):
        sheet = book.create_sheet(name)
        sheet.append(["Post-edits"])
        sheet.append(["Editor", "Source", "MT", "Time"])
        sheet.append([7, f"{name} one", "eins", datetime.time(0, 1, 5)])
        sheet.append([None, f"{name} two", "zwei", datetime.timedelta(seconds=9.5)])
        sheet.merge_cells("A3:A4")
    book.save(tmp_path / "log.xlsx")
    corpus = load(tmp_path / "log.xlsx")
    assert public_table(corpus)[["editor", "seconds"]].to_numpy().tolist() == [["7", 65], ["7", 9.5]] * 2
    assert "Ignored 1 sheet" in corpus.notes[-1]


def test_an_opendocument_sheet(tmp_path, clean):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = ("".join(map(cell.format, line.split(","))) for line in CLEAN.splitlines())
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "log.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Log">{body}</table:table>')
    pd.testing.assert_frame_equal(load(tmp_path / "log.ods").table, clean)


def test_minutes_that_a_spreadsheet_took_for_hours_are_refused(write):
    with pytest.raises(QedashError, match="took for hours and minutes"):
        load(write("log.csv", "source,mt,time\na,a,00:12:00\nb,b,00:07:00\nc,c,00:09:00"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "log.jsonl",
            '{"source": "a", "mt": "b", "score": 1}\n\n{"source": ',
            "row 3: this is not valid JSON",
        ),
        ("log.json", '[\n{"source": "a"},\n{"source" "b"}\n]', "line 3: this is not valid JSON"),
        ("log.json", '{"source": {"0": "a"}, "mt": {"0": "b"}, "pe": {"0": "c"}}', "“source” holds a list"),
        ("log.jsonl", '{"source": "a", "mt": "b"}\n{"source": "a", "mt": ["b"]}', "row 2: “mt” holds a list"),
        ("log.jsonl", "5", "row 1: expected an object"),
        ("log.xlsx", "text", "not a workbook"),
        ("log.parquet", "text", "not a Parquet file"),
        ("log.docx", "text", "is not a table"),
    ],
)
def test_damaged_files(write, name, content, message):
    with pytest.raises(QedashError, match=f"{name}.*{message}"):
        load(write(name, content))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_encodings_with_or_without_a_byte_order_mark(write, encoding, mark):
    table = load(write("log.csv", (mark + CLEAN).encode(encoding))).table
    assert table.loc[0, ["language", "mt"]].tolist() == ["en-de", "Öffne es nun"]


def test_a_long_json_list_is_read_whole_and_its_errors_keep_their_line(write):
    record = '{"source": "a", "mt": "b"}'
    start = f"{record}\n\n[" + f"{record},\n" * 3000
    assert len(load(write("job.json", f"{start}{record}] {record}"), job=True).table) == 3003
    with pytest.raises(QedashError, match="line 3003: this is not valid JSON"):
        load(write("job.json", f"{start}oops]"), job=True)
