import csv
import http.server
import socket
import threading

import pytest

from qedash.corpus import PUBLIC_SETS, download, is_downloaded, load
from qedash.corpus.public.download import _address
from qedash.corpus.wmt import published_word_tags
from qedash.errors import Cancelled, QedashError


@pytest.fixture
def mirror(real_data, tmp_path, monkeypatch):
    """Serve the real data on loopback, into an empty cache. Yields the paths requested."""
    requested = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *request):
            super().__init__(*request, directory=real_data)

        def log_request(self, *outcome):
            requested.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("QEDASH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("QEDASH_CACHE", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path)
        yield requested
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "rows", "tasks", "credit"),
    [
        ("wmt18", 68_773, 14, "Specia"),
        ("mlqe-pe", 56_000, 7, "Fomicheva"),
        ("iwslt2019", 5235, 5, "Scarton"),
        ("wmt12", 2254, 1, "Callison-Burch"),
        ("wmt-mqm-ted", 13_754, 12, "Freitag"),
        ("divemt-warmup", 360, 18, "Sarti"),
    ],
)
def test_each_set_opens_by_path_with_its_credit(real_data, name, rows, tasks, credit):
    corpus = load(real_data / name)
    assert (len(corpus.table), corpus.table.groupby(["language", "editor"]).ngroups) == (rows, tasks)
    assert [credit in line for line in corpus.credits] == [True]
    assert not any("Ignored" in note for note in corpus.notes)


def test_the_values_of_each_layout(real_data):
    iwslt = load(real_data / "iwslt2019").table.iloc[0]
    assert iwslt[["editor", "seconds", "keystrokes"]].tolist() == ["ann0", 119.625, 68]

    wmt12 = load(real_data / "wmt12").table
    assert wmt12["split"].value_counts().to_dict() == {"train": 1832, "test": 422}
    assert wmt12.loc[0, ["score", "judge_1", "judge_3", "feature_1001"]].tolist() == [4.5, 5, 4, 13]
    assert wmt12.filter(like="feature_").shape[1] == 17

    mqm = load(real_data / "wmt-mqm-ted").table
    assert mqm["mqm"].head(2).tolist() == [1, 5]
    assert mqm.query("language == 'zh-en'")["mqm"].iloc[0] == 20
    assert not (mqm["source"] + mqm["mt"]).str.contains("</?v>").any()

    divemt = load(real_data / "divemt-warmup")
    assert divemt.table["hter"].between(0, 1).equals(divemt.table["origin"].eq("mt"))
    assert divemt.table["date"].between("2021-12", "2022-02").all()
    assert 0.41379 in divemt.table["hter"].tolist()
    assert any("Kept 162 rows translated from scratch" in note for note in divemt.notes)


def test_word_tags_line_up_with_the_rows(real_data):
    path = real_data / "mlqe-pe" / "ro-en-dev.tar.gz"
    tags, table = published_word_tags(path), load(path).table
    assert tags["mt"].equals(table["mt"])
    assert (tags["bad"].map(len) == table["edits"].str.len()).all()


def test_the_addresses_and_checksums_are_the_publishers(real_data, monkeypatch):
    monkeypatch.delenv("QEDASH_MIRROR", raising=False)
    with (real_data / "downloads.tsv").open() as file:
        published = {
            "https://raw.githubusercontent.com/{github_repository}/{commit}/{path}".format(**row): row[
                "sha256"
            ]
            for row in csv.DictReader(file, delimiter="\t")
        }
    entries = PUBLIC_SETS.values()
    assert {_address(e, path): digest for e in entries for path, digest in e.checksums().items()} == published


@pytest.mark.parametrize(("name", "rows"), [("iwslt2019", 5235), ("wmt12", 2254), ("wmt-mqm-ted", 13_754)])
def test_a_set_is_downloaded_by_name_once(mirror, name, rows):
    assert not is_downloaded(name)
    steps = []
    corpus = load(name, progress=lambda done, step: steps.append(step))
    assert (len(corpus.table), corpus.name, is_downloaded(name)) == (rows, name, True)
    assert PUBLIC_SETS[name].credit in steps[0]
    assert PUBLIC_SETS[name].terms in corpus.credits[0]
    download(name)
    assert len(mirror) == len(PUBLIC_SETS[name].checksums())


def test_a_damaged_file_is_fetched_again(mirror):
    (download("wmt12") / "test_set.tar.gz").write_bytes(b"cut")
    assert len(load("wmt12").table) == 2254
    assert mirror[4:] == ["/wmt12/test_set.tar.gz"]


def test_a_wrong_checksum_or_a_cancel_leaves_nothing(mirror, monkeypatch, tmp_path):
    def cancel(done, step):
        if done > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        download("wmt12", cancel)
    monkeypatch.setattr(type(PUBLIC_SETS["wmt12"]), "checksums", lambda entry: {"test_set.tar.gz": "0" * 64})
    with pytest.raises(QedashError, match="wrong checksum"):
        download("wmt12")
    assert not list((tmp_path / "cache/downloads/wmt12").iterdir())


def test_offline(mirror, monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("QEDASH_MIRROR", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        with pytest.raises(
            QedashError, match=r"mlqe-pe could not be downloaded \(check the internet connection"
        ):
            load("mlqe-pe")


def test_an_unknown_name_lists_the_sets():
    with pytest.raises(QedashError, match=r"“wmt99” is no file, folder or public set \(iwslt2019, mlqe-pe"):
        load("wmt99")
