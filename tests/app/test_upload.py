import gc

import pytest

from qedash import limits
from qedash.app.components.upload import Upload


class Browser:
    """Speaks the upload protocol, and keeps the server's last answer."""

    def __init__(self, upload):
        self.upload = upload
        upload._send_msg = lambda answer: setattr(self, "refusal", answer["refusal"])

    def send(self, *messages):
        for message in messages:
            self.upload._handle_msg(message)
            if self.refusal:
                return

    def send_file(self, name, *chunks, announced=None):
        size = sum(map(len, chunks)) if announced is None else announced
        self.send({"begin": size}, {"file": name}, *({"chunk": chunk} for chunk in chunks), {"end": True})


@pytest.fixture
def tab():
    return Browser(Upload())


def test_chunks_become_one_file_that_only_the_server_can_read(tab):
    tab.send_file("log.csv", b"source,", b"mt")
    (path,) = tab.upload.paths
    assert (path.name, path.read_bytes()) == ("log.csv", b"source,mt")
    assert path.parent.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("announced", [11, 1])
def test_the_server_enforces_the_limit_whatever_size_is_announced(tab, monkeypatch, announced):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 10)
    tab.send_file("first.csv", b"0123456789")
    (first,) = tab.upload.paths
    tab.send_file("big.csv", b"012345", b"67890", announced=announced)
    assert "limited to" in tab.refusal
    assert tab.upload.paths == [first]
    assert list(first.parents[1].rglob("*.csv")) == [first]


@pytest.mark.parametrize("name", ["../log.csv", "folder/log.csv", "C:\\Users\\ana\\log.csv"])
def test_a_file_name_cannot_choose_a_folder(tab, name):
    tab.send_file(name, b"x")
    (path,) = tab.upload.paths
    assert path.name == "log.csv"
    assert path.parents[1].name.startswith("qedash-upload-")


def test_files_go_with_the_next_upload_and_with_the_control():
    tab = Browser(Upload())
    tab.send_file("first.csv", b"1")
    (first,) = tab.upload.paths
    tab.send_file("second.csv", b"2")
    (second,) = tab.upload.paths
    assert not first.exists()
    assert second.exists()
    del tab
    gc.collect()
    assert not second.exists()


def test_an_upload_in_use_outlasts_later_ones_until_another_is_kept(tab):
    uploads = []
    for name in ("good.xlsx", "scan.pdf", "empty.csv"):
        tab.send_file(name, b"1")
        uploads += tab.upload.paths
        tab.upload.keep(uploads[:1])
    assert [path.exists() for path in uploads] == [True, False, True]
    tab.upload.keep(uploads[2:])
    assert [path.exists() for path in uploads] == [False, False, True]
