import pandas as pd
import pytest

from qedash.corpus import load
from qedash.errors import QedashError

DAY = pd.Timestamp("2024-02-01")
NO_MT = "not the raw MT that they started from, so (export|add|download)"
SAMPLES = {
    # In the first three, the second term is the work from scratch.
    "mxliff/input-file-1-en-cs-T.mxliff": (70 + 22, "en-cs", "UFAL_CP1", 8077.229 + 15669.609),
    "mxliff/input-file-2-en-cs-T.mxliff": (89 + 10, "en-cs", "UFAL_CP2", 4878.92 + 1850.51),
    "mxliff/input-file-3-en-cs-T.mxliff": (93 + 6, "en-cs", "UFAL_CP3", 10864.534 + 1252.303),
    "mxliff/leo_en_et.mxliff": (2, "en-et", "MNET\\ET_TRA_1", None),
    "mxliff/tm2tb_en_es.mxliff": (12, "en-es", "luismond", 78.058),
    "mxliff/revision-1-en-cs-R.mxliff": NO_MT,
    "mqxliff/EXCERPT_pe_unit1.mqxliff": (1, "en-ja", "Ikue", 8.035),
    "mqxliff/document.mqxliff": NO_MT,
    "mqxliff/tm2tb_en_es.mqxliff": NO_MT,
    "pet/antonio.per": (50, "unknown", "student", 5058.093),
    "sdlxliff/piazza.sdlxliff": "has no translations, so export",
    "sdlxliff/russian_sample.sdlxliff": NO_MT,
    "sdlxliff/statuses_it_en.sdlxliff": NO_MT,
    "tmx/tm2tb_en_es.tmx": NO_MT,
    "xliff12/alt-trans-mrk.xliff": NO_MT,
    "xliff12/alt-trans-some-mrk.xliff": NO_MT,
    "xliff2/translation-candidates.xlf": NO_MT,
    "xliff2/withMatches.xlf": (1, "en-fr", "unknown", None),
}


def xliff(body, namespace="", extra=""):
    return (
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {namespace}>'
        f'<file original="C:\\jobs\\manual.docx" source-language="en-US" target-language="de-DE">'
        f"<body>{body}</body></file>{extra}</xliff>"
    )


def phrase(*units):
    body = "".join(
        f"""<trans-unit id="{number}" m:modified-by="5" {marks}><source>Text {number}</source>
        <target>{target}</target><alt-trans origin="machine-trans"><target>{mt}</target></alt-trans>
        <alt-trans origin="memsource-tm"><target>{memory}</target></alt-trans>
        <m:editing-stats><m:editing-time>2500</m:editing-time></m:editing-stats></trans-unit>"""
        for number, (marks, mt, memory, target) in enumerate(units, 1)
    )
    users = '<m:extra><m:users><m:user id="5" username="anna"/></m:users></m:extra>'
    return xliff(body, 'xmlns:m="http://www.memsource.com/mxlf/2.0"', users)


def trados(targets, editor=None):
    """One paragraph of two sentences, pre-translated or else edited by `editor`."""
    machine = 'origin="nmt" origin-system="Engine"'
    details = f'conf="Draft" {machine}>'
    if editor:
        details = f"""conf="Translated" origin="interactive"><sdl:prev-origin {machine}/>
            <sdl:value key="last_modified_by">{editor}</sdl:value>"""
    source, target = (
        "".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk> ' for mid, text in enumerate(texts, 1))
        for texts in (["Open it.", "Shut it."], targets)
    )
    body = f"""<trans-unit id="a" translate="no"><source><x id="1"/></source></trans-unit>
        <trans-unit id="b"><source>Open it. Shut it.</source><seg-source>{source}</seg-source>
        <target><g id="1">{target}</g></target><sdl:seg-defs>
        <sdl:seg id="1" {details}</sdl:seg><sdl:seg id="2" {details}</sdl:seg></sdl:seg-defs></trans-unit>"""
    return xliff(body, 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"')


def tmx(target, author):
    return f"""<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx version="1.4"><header srclang="EN-US"/><body>
        <tu changeid="{author}"><tuv xml:lang="de">
        <seg><bpt i="1">&lt;b></bpt>{target}<ept i="1">&lt;/b></ept></seg></tuv>
        <tuv xml:lang="en-US"><seg>Open it</seg></tuv></tu></body></tmx>"""


def values(corpus, *columns):
    table = corpus.table[list(columns)]
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(("name", "expected"), SAMPLES.items())
def test_each_real_sample_is_read_or_refused(real_files, name, expected):
    path = real_files / "formats" / name
    if isinstance(expected, str):
        with pytest.raises(QedashError, match=f"^“{path.name}” .*{expected}"):
            load(path)
        return
    rows, language, editor, seconds = expected
    corpus = load(path)
    assert values(corpus, "language", "editor") == [[language, editor]] * rows
    assert (corpus.table["seconds"].sum() if "seconds" in corpus.table else None) == pytest.approx(seconds)


def test_no_real_sample_is_left_out(real_files):
    samples = {
        f"{path.parent.name}/{path.name}" for path in real_files.glob("formats/*/*") if path.suffix != ".txt"
    }
    assert samples == set(SAMPLES)


def test_pet_adds_up_visits_and_takes_the_last_rating(real_files):
    table = load(real_files / "formats/pet/antonio.per").table
    row = table[table["source"].str.contains("common sense wins")].iloc[0]
    assert row[["seconds", "keystrokes", "score", "system"]].tolist() == [76.921, 64, 1, "rbmt-3"]


def test_phrase_counts_and_explains_every_segment(write):
    content = phrase(
        ('m:confirmed="1" m:trans-origin="mt"', "{1&gt;ein Hauss&lt;1}", "Gebäude", "ein {2}Haus"),
        ('m:confirmed="1" m:trans-origin="tm"', "falsch", "ein Hund", "ein Hund"),
        ('m:confirmed="0"', "roh", "", "roh"),
        ('m:confirmed="1" m:locked="true"', "zu", "", "gesperrt"),
        ('m:confirmed="1"', "", "", "selbst"),
        ('m:confirmed="0"', "roh", "", ""),
    )
    corpus = load(write("job.mxliff", content))
    assert values(corpus, "editor", "seconds", "document") == [["anna", 2.5, "manual.docx"]] * 3
    assert values(corpus, "origin", "hter") == [["mt", 0.5], ["tm", 0], ["scratch", None]]
    for said in (
        "memory's suggestion in place of MT in 1",
        "untouched",
        "locked",
        "scratch",
        "not translated",
    ):
        assert sum(said in note for note in corpus.notes) == 1


def test_a_copied_source_is_not_called_a_translation_from_scratch(write):
    copied = "<trans-unit><source>4.2</source><target>4.2</target></trans-unit>"
    edited = '<source>a</source><target>b</target><alt-trans origin="mt"><target>c</target></alt-trans>'
    corpus = load(write("a.xlf", f"<xliff><file>{copied}<trans-unit>{edited}</trans-unit></file></xliff>"))
    assert corpus.notes == ("Set aside 1 row: a copy of the source, with no MT (row 1 of “a.xlf”).",)


def test_a_cat_job_keeps_every_segment(write):
    content = phrase(('m:confirmed="0"', "roh", "", ""), ('m:confirmed="0" m:locked="true"', "", "", "zu"))
    assert values(load(write("job.xlf", content), job=True), "segment", "editor", "mt", "skipped") == [
        ["1", "unknown", "roh", ""],
        ["2", "unknown", "zu", "locked"],
    ]


def test_memoq_takes_the_mt_from_the_history_and_the_translators_time(write):
    body = """<trans-unit id="1" mq:status="Proofread" mq:lastchanginguser="reviewer"><source>Open it</source>
        <target>Öffne<ph id="1">&lt;br/></ph>es</target>
        <mq:minorversions><mq:historical-unit mq:status="MachineTranslated"><target>Öffne ihn</target>
        <mq:commitinfos><mq:commitinfo role="1000" username="old" editingtime="1"/></mq:commitinfos>
        </mq:historical-unit></mq:minorversions>
        <mq:insertedmatch matchtype="0"><target>Auf</target></mq:insertedmatch>
        <mq:commitinfos><mq:commitinfo role="3000" username="reviewer" editingtime="900"/>
        <mq:commitinfo role="1000" username="anna" editingtime="4200"/></mq:commitinfos></trans-unit>"""
    corpus = load(write("job.mqxliff", xliff(body, 'xmlns:mq="MQXliff"')))
    assert values(corpus, "editor", "mt", "post_edit", "seconds") == [["anna", "Öffne ihn", "Öffne es", 4.2]]


def test_trados_files_pair_with_their_pretranslated_copy_in_any_order(write):
    before = write("sent/manual.sdlxliff", trados(["Öffne ihn.", "Zu."]))
    anna = write("a.sdlxliff", trados(["Öffne es.", "Zu."], "anna"))
    ben = write("b.sdlxliff", trados(["Auf.", "Zu damit."], "ben"))
    corpus = load(anna, before, ben)
    assert values(corpus, "editor", "mt", "post_edit", "system") == [
        ["anna", "Öffne ihn.", "Öffne es.", "Engine"],
        ["anna", "Zu.", "Zu.", "Engine"],
        ["ben", "Öffne ihn.", "Auf.", "Engine"],
        ["ben", "Zu.", "Zu damit.", "Engine"],
    ]
    assert "Took the MT from before post-editing in “manual.sdlxliff”." in corpus.notes
    assert values(load(before, job=True), "source", "mt") == [["Open it.", "Öffne ihn."], ["Shut it.", "Zu."]]
    with pytest.raises(QedashError, match=NO_MT):
        load(anna, ben)
    with pytest.raises(QedashError, match="has not been post-edited"):
        load(before)


def test_tracked_changes_in_trados_give_the_mt(write):
    changed = 'Öffne <mrk mtype="x-sdl-deleted">ihn</mrk><mrk mtype="x-sdl-added">es</mrk>.'
    corpus = load(write("manual.sdlxliff", trados([changed, "Changed without tracking."], "anna")))
    assert values(corpus, "mt", "post_edit") == [["Öffne ihn.", "Öffne es."]]


@pytest.mark.parametrize(("name", "author"), [("memory-before.tmx", "manager"), ("old.tmx", "MT!")])
def test_tmx_files_pair_by_name_or_by_author(write, name, author):
    corpus = load(
        write("memory.tmx", tmx("Öffne es", "anna").encode("utf-16")), write(name, tmx("Öffne ihn", author))
    )
    assert values(corpus, "language", "editor", "source", "mt", "hter") == [
        ["en-de", "anna", "Open it", "Öffne ihn", 0.5]
    ]


def test_xliff_1_prefers_mt_and_splits_sentences(write):
    body = """<trans-unit id="1"><source>One. Two.</source>
        <seg-source><mrk mtype="seg" mid="1">One.</mrk><mrk mtype="seg" mid="2">Two.</mrk></seg-source>
        <target state="final">
        <mrk mtype="seg" mid="1">Eins.</mrk><mrk mtype="seg" mid="2">Zwei.</mrk></target>
        <alt-trans mid="2" origin="Our TM"><target>Zwo.</target></alt-trans>
        <alt-trans mid="2" origin="DeepL"><target>Zwai.</target></alt-trans>
        <alt-trans mid="1" origin="Our TM"><target>Ein.</target></alt-trans></trans-unit>
        <group translate="no"><trans-unit id="2"><source>OK</source></trans-unit></group>"""
    corpus = load(write("job.xliff", xliff(body)))
    assert values(corpus, "mt", "post_edit", "system") == [["Ein.", "Eins.", ""], ["Zwai.", "Zwei.", "DeepL"]]
    assert "1 row: locked" in corpus.notes[-2]


def test_xliff_2_gives_each_segment_its_own_match(write):
    content = """<xliff version="2.1" srcLang="en" trgLang="de" xmlns="urn:oasis:names:tc:xliff:document:2.0"
        xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0"><file id="f"><unit id="u"><mtc:matches>
        <mtc:match ref="#m" type="mt"><source>Two</source><target>Zwo</target></mtc:match>
        <mtc:match ref="#/f=f/u=u/s1" type="mt"><source>One</source><target>Ein</target></mtc:match>
        </mtc:matches>
        <segment id="s1"><source>One</source><target><pc id="1">Eins</pc></target></segment>
        <segment><source><mrk id="m">Two</mrk></source><target>Zwei</target></segment>
        </unit></file></xliff>"""
    assert values(load(write("job.xlf", content)), "mt", "post_edit") == [["Ein", "Eins"], ["Zwo", "Zwei"]]


def test_qualitivity_adds_up_the_visits_to_a_segment(write):
    visits = [(1, "mt", "Öffne ihn", "Öffne sie", 3000), (2, "interactive", "Öffne sie", "Öffne es", 1500)]
    records = "".join(
        f"""<Record id="{number}" paragraphId="p" segmentId="1" activeMiliseconds="{time}">
        <translationOrigins><original originType="{origin}" originSystem="Engine"/></translationOrigins>
        <contentText><source>Open it</source><targetOriginal>{before}</targetOriginal>
        <targetUpdated>&lt;cf bold=True>{after}&lt;/cf></targetUpdated></contentText>
        <keyStrokes><ks/><ks/></keyStrokes></Record>"""
        for number, origin, before, after, time in [*visits, visits[1]]
    )
    content = f"""<QualitivityProfessional><Client><Project><Activity>
        <Document sourceLang="en-GB" targetLang="de-DE">{records}</Document>
        </Activity></Project></Client></QualitivityProfessional>"""
    corpus = load(write("activity.xml", content))
    assert values(corpus, "language", "mt", "hter", "seconds", "keystrokes") == [
        ["en-de", "Öffne ihn", 0.5, 4.5, 4]
    ]


def test_matecats_quality_report(write):
    content = (
        "sid,target,segment,translation,ice_locked,status,time_to_edit,suggestion,match_type,last_translation,revision\n"
        '1,it-IT,Open it,"<g id=""1"">Apri</g> lo",0,TRANSLATED,4200,Apri la,MT,,\n'
        "2,it-IT,Shut it,Serra,0,APPROVED,900,Chiudi,85%-94%,Chiudi,Serra\n"
        "3,it-IT,OK,OK,1,APPROVED,0,OK,ICE,,\n"
        "4,it-IT,New,Nuovo,0,NEW,0,Nuovo,MT,,\n"
    )
    corpus = load(write("qr_file__1.csv", content))
    assert values(corpus, "language", "post_edit", "hter", "seconds") == [
        ["it", "Apri lo", 0.5, 4.2],
        ["it", "Chiudi", 0, 0.9],
    ]
    assert len(corpus.notes) == 4


def provenance(*paths, job=False):
    corpus = load(*paths, job=job)
    return values(corpus, *corpus.table.filter(["origin", "match", "date"]))


def test_phrase_gives_a_match_only_to_a_memorys_suggestion(write):
    dates = 'm:created-at="1600000000000" m:modified-at="1706745600250"'
    path = write(
        "job.mxliff",
        phrase(
            (f'm:trans-origin="mt" m:score="0.75" {dates}', "roh", "", "gar"),
            ('m:trans-origin="tm" m:score="1.01"', "roh", "alt", "neu"),
            ('m:trans-origin="mt"', "", "", "its MT is lost"),
        ),
    )
    assert provenance(path) == [["mt", None, DAY], ["tm", 101, None]]
    assert any("1 row: started from a suggestion that the file does not" in note for note in load(path).notes)
    assert provenance(path, job=True) == [["mt", None], ["tm", 101], ["mt", None]]


def test_memoq_dates_the_translators_work(write):
    unit = """<trans-unit mq:lastchangedtimestamp="2025-01-01T00:00:00Z"><source>{}</source><target>b</target>
        {}<mq:commitinfos><mq:commitinfo role="1000" timestamp="2024-02-01T00:00:00Z" editingtime="900"/>
        </mq:commitinfos></trans-unit>"""
    matches = [
        '<mq:insertedmatch matchtype="0" matchrate="88"><target>c</target></mq:insertedmatch>',
        '<mq:insertedmatch matchtype="0" matchrate="70"/>',
        "",
    ]
    body = "".join(unit.format(number, match) for number, match in enumerate(matches))
    path = write("job.mqxliff", xliff(body, 'xmlns:mq="MQXliff"'))
    assert provenance(path) == [["tm", 88, DAY], ["scratch", None, DAY]]


def test_trados_never_takes_the_date_of_a_memorys_entry(write):
    machine, memory = 'origin="nmt" origin-system="Engine"', 'origin="tm" percent="88"'
    before = write("sent.sdlxliff", trados(["a", "b"]).replace(machine, memory))
    dated = '<sdl:value key="modified_on">02/01/2024 00:00:00</sdl:value></sdl:seg>'
    edited = trados(["a", "c"], "anna").replace("</sdl:seg>", dated)
    after = write("done.sdlxliff", edited.replace('origin="interactive"', memory, 1))
    assert provenance(before, after) == [["tm", 88, None], ["tm", 88, DAY]]
    assert provenance(before, job=True) == [["tm", 88]] * 2


def test_xliff_dates_come_from_each_files_own_phases(write):
    file = """<file date="2020-01-01T00:00:00Z"><header><phase-group><phase phase-name="pe" date="{}"/>
        </phase-group></header><body><trans-unit><source>a</source><target phase-name="pe">b</target>
        <alt-trans match-quality="{}"><target>c</target></alt-trans></trans-unit></body></file>"""
    files = file.format("2024-02-01T01:00:00+01:00", "88%") + file.format("", "0.9")
    assert provenance(write("a.xlf", f"<xliff>{files}</xliff>")) == [["tm", 88, DAY], ["tm", 90, None]]


def test_xliff_2_gives_the_similarity(write):
    content = """<xliff version="2.0"><file><unit><matches><match similarity="88.0"><target>c</target></match>
        </matches><segment><source>a</source><target>b</target></segment></unit></file></xliff>"""
    assert provenance(write("a.xlf", content)) == [["tm", 88]]


def test_tmx_dates_the_last_change(write):
    dates = '<tu creationdate="20200101T000000Z" changedate="20240201T000000Z" '
    after = write("memory.tmx", tmx("Öffne es", "anna").replace("<tu ", dates))
    assert provenance(after, write("old.tmx", tmx("Öffne ihn", "MT!"))) == [[DAY]]


def test_pet_keeps_a_translation_from_scratch(write):
    unit = """<unit type="{0}"><S>a</S>{1}<annotations><annotation><{2} producer="Ulla">b</{2}>
        <indicator id="editing">9s,100</indicator></annotation></annotations></unit>"""
    content = f"<job>{unit.format('ht', '', 'HT')}{unit.format('pe', '<MT>c</MT>', 'PE')}</job>"
    corpus = load(write("job.per", content))
    assert values(corpus, "origin", "editor", "seconds") == [["scratch", "Ulla", 9.1], ["mt", "Ulla", 9.1]]


def test_qualitivity_tells_scratch_from_text_typed_earlier(write):
    records = "".join(
        f"""<Record segmentId="{number}" stopped="2024-02-01T00:00:00.120" activeMiliseconds="900">
        <translationOrigins><original originType="{origin}" translationStatus="88%"/></translationOrigins>
        <contentText><source>a</source><targetOriginal>{before}</targetOriginal>
        <targetUpdated>b</targetUpdated></contentText></Record>"""
        for number, (origin, before) in enumerate([("tm", "c"), ("", ""), ("interactive", "c")])
    )
    path = write(
        "a.xml", f"<QualitivityProfessional><Document>{records}</Document></QualitivityProfessional>"
    )
    assert provenance(path) == [["tm", 88, DAY], ["scratch", None, DAY]]


def test_matecat_gives_mt_no_match(write):
    content = (
        "sid,segment,translation,time_to_edit,suggestion,suggestion_match,match_type,version\n"
        "1,a,b,900,c,85,MT,1706745600\n2,d,e,900,f,88,85%-94%,\n3,g,h,900,,,NEW,\n"
    )
    assert provenance(write("qr.csv", content)) == [
        ["mt", None, DAY],
        ["tm", 88, None],
        ["scratch", None, None],
    ]


def test_entities_are_never_expanded(write):
    private = write("private.txt", "not for the table")
    for declaration in (f'SYSTEM "{private.as_uri()}"', '"text"'):
        content = f"<!DOCTYPE xliff [<!ENTITY e {declaration}>]>" + phrase(("", "a", "", "&e;"))
        with pytest.raises(QedashError, match="uses XML entities"):
            load(write("job.mxliff", content))


def test_broken_xml_names_its_line(write):
    with pytest.raises(QedashError, match=r"job\.mxliff”, line 2: this is not valid XML"):
        load(write("job.mxliff", phrase(("", "a", "", "b & c"))))


def test_a_finished_file_is_never_used_up_as_an_earlier_copy(write):
    one, other = (phrase(('m:confirmed="1"', mt, "", "ein Haus")) for mt in ("ein Hauss", "Haus"))
    assert values(load(write("mt.mxliff", one), write("b.mxliff", other)), "mt") == [["ein Hauss"], ["Haus"]]
