import functools
import hashlib
import http.server
import io
import socket
import tarfile
import threading
from dataclasses import replace

import pytest

from corpus import published
from corpus.errors import CorpusError
from corpus.published import CORPORA, Corpus, Entry

FILES = {"one": b"the first file\n" * 100, "two": bytes(range(256))}


def tarball(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def write(folder, files):
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture
def served(tmp_path):
    """The file that the server hands out."""
    return write(tmp_path / "site", {}) / "tiny.tar.gz"


@pytest.fixture
def tiny(tmp_path, served, monkeypatch):
    """A corpus whose address is a server on loopback, on a machine with no copy of it."""
    monkeypatch.setattr(published, "SHARED", tmp_path / "shared")
    monkeypatch.delenv(published.FOLDER_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        entries = {name: Entry(len(data), hashlib.sha256(data).hexdigest()) for name, data in FILES.items()}
        yield Corpus("tiny", "the tests", f"http://127.0.0.1:{server.server_port}/{served.name}", entries)
        server.shutdown()


def test_a_download_keeps_only_the_listed_files_and_happens_once(tiny, served, tmp_path):
    served.write_bytes(tarball({"../escape": b"x", "extra": b"y", **FILES}))
    paths = tiny.find(downloads=tmp_path / "downloads")
    assert {path.name: path.read_bytes() for path in paths} == FILES
    assert sorted((tmp_path / "downloads").rglob("*")) == [tmp_path / "downloads/tiny", *paths]
    served.unlink()
    assert tiny.find(downloads=tmp_path / "downloads") == paths


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot download .*404.*CTWZIP_CORPUS"),
        (b"<html>Moved</html>", "cannot download"),
        (tarball(FILES)[:150], "cannot download|lacks"),
        (tarball({"one": FILES["one"]}), "lacks two"),
        (tarball({**FILES, "two": bytes(256)}), "two in .* differs"),
        (tarball({**FILES, "two": FILES["two"] + b"more"}), "two in .* differs"),
    ],
    ids=["absent", "foreign", "cut", "incomplete", "altered", "longer"],
)
def test_a_bad_download_is_named_and_leaves_nothing(tiny, served, tmp_path, content, message):
    if content is not None:
        served.write_bytes(content)
    with pytest.raises(CorpusError, match=message):
        tiny.find(downloads=tmp_path / "downloads")
    assert not (tmp_path / "downloads").exists()


def test_a_server_that_is_down_is_named(tiny, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/tiny.tar.gz"
        with pytest.raises(CorpusError, match=f"cannot download {url}"):
            replace(tiny, url=url).find(downloads=tmp_path / "downloads")


def test_the_argument_comes_before_the_variable_and_that_before_shared(tiny, tmp_path, monkeypatch):
    shared = write(tmp_path / "shared/tiny", FILES)
    assert tiny.find()[0].parent == shared
    monkeypatch.setenv(published.FOLDER_VARIABLE, str(write(tmp_path / "variable", FILES)))
    assert tiny.find()[0].parent == tmp_path / "variable"
    assert tiny.find(write(tmp_path / "named", FILES))[0].parent == tmp_path / "named"


def test_a_named_folder_must_hold_the_right_files(tiny, tmp_path):
    with pytest.raises(CorpusError, match="does not hold all of tiny: one, two"):
        tiny.find(write(tmp_path / "partial", {"one": FILES["one"]}))
    with pytest.raises(CorpusError, match="two differs"):
        tiny.find(write(tmp_path / "altered", {**FILES, "two": bytes(256)}))


def test_calgary_is_the_set_that_papers_report():
    files = CORPORA["calgary"].files
    assert (len(files), sum(entry.size for entry in files.values())) == (14, 3_141_622)


@pytest.mark.parametrize("name", CORPORA)
def test_the_manifest_matches_the_real_files(name):
    paths = CORPORA[name].find_in(published.SHARED)
    if paths is None:
        pytest.skip(f"../shared/data does not hold the {name} corpus")
    assert [path.name for path in paths] == list(CORPORA[name].files)
