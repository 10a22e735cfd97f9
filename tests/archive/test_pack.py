"""Packing: what is kept, in which order, and what is reported."""

import inspect
import io
import os
import shutil
import socket
import sys
import tarfile
from pathlib import Path

import pytest

import ctwzip
from ctwzip.archive import Archive, pack
from ctwzip.archive.arguments import Observer
from ctwzip.archive.packing import Packer
from ctwzip.archive.patterns import Exclusion
from ctwzip.archive.tree import Operand
from ctwzip.files import nofollow
from tests.archives import noise
from tests.tars import names, packed, plant, snapshot, touch


def chunks_of(paths, on_error):
    """The files are found at once, and read as the chunks are taken."""
    return Packer([Operand(path, "", Exclusion([])) for path in paths], Observer(on_error)).chunks()


def test_a_tree_comes_back_whole():
    plant(Path("in/tree"))
    pack("a.tar.ctw", "tree", root="in", level=1)
    with Archive("a.tar.ctw") as archive:
        assert archive.has_index
        archive.unpack("out")
    assert snapshot("out") == snapshot("in")
    assert os.path.samefile("out/tree/src/guide.txt", "out/tree/docs/guide.txt")


def test_the_same_tree_gives_the_same_bytes(monkeypatch):
    plant(Path("one/tree")), plant(Path("two/tree"))
    first = packed("tree", root="one", block_size=4096, threads=1)
    monkeypatch.setattr(os, "listdir", lambda path, real=os.listdir: real(path)[::-1])
    assert packed(["tree/src", "./tree/", "tree/README.md"], root="two", block_size=4096, threads=3) == first


def test_compiled_modules_stay_near_their_sources():
    touch("a/x.py", "a/x.pyc", "b/y.py")
    assert names(packed(["a", "b"]))[:3] == ["a/x.py", "a/x.pyc", "b/y.py"]


def test_like_meets_like_and_folders_come_last():
    touch("v1/a.py", "v1/b.txt", "v1/c.py", "v2/a.py", "v2/b.txt", "v2/c.py")
    assert " ".join(names(packed(["v2", "v1"]))) == "v1/a.py v2/a.py v1/c.py v2/c.py v1/b.txt v2/b.txt v1 v2"


def test_a_folder_that_is_not_open_to_all_heads_what_is_in_it():
    touch("t/a.py", "t/own/b.txt", "t/own/in/c.py", "t/own2/d.py")
    os.chmod("t/own", 0o700)
    expected = "t/a.py t/own2/d.py t/own t/own/in/c.py t/own/b.txt t/own/in t t/own2"
    assert names(packed("t")) == expected.split()


@pytest.mark.parametrize(
    ("pattern", "gone"),
    [
        ("*.pyc", "p/a.pyc p/build/b.pyc"),
        ("build", "p/build p/build/b.pyc p/docs/build p/docs/build/c"),
        ("docs/build", "p/docs/build p/docs/build/c"),
        ("p/build", "p/build p/build/b.pyc"),
        ("./p/build", ""),
        ("uild", ""),
    ],
)
def test_exclude(pattern, gone):
    touch("p/a.pyc", "p/build/b.pyc", "p/docs/build/c", "p/rebuild")
    assert sorted(set(names(packed("p"))) - set(names(packed("p", exclude=pattern)))) == gone.split()


@pytest.mark.parametrize("pattern", ["build/", "", ".*"])
def test_a_pattern_that_excludes_nothing_or_all_is_refused(pattern):
    with pytest.raises(ValueError, match="pattern"):
        packed(".", exclude=pattern)


def test_many_stars_take_no_exponential_time():
    assert not Exclusion(["*a" * 40 + "b"]).excludes("a" * 200)


def test_names_never_lead_out(tmp_path):
    touch("a/file", "b/.hidden")
    assert names(packed("../a/file", root="b")) == ["a/file"]
    assert names(packed(tmp_path / "a/file")) == [str(tmp_path / "a/file").lstrip("/")]
    assert names(packed(".", root="b")) == [".hidden", "."]
    assert names(packed("b/../a/./file")) == ["a/file"]


def test_two_files_cannot_share_a_name():
    touch("file", "inner/file")
    with pytest.raises(ctwzip.CTWError, match="has the same name"):
        packed(["file", "../file"], root="inner")


def test_a_link_gives_way_to_a_path_that_was_named_through_it():
    touch("real/file")
    os.symlink("real", "link")
    errors = []
    assert names(packed(["link", "link/file"], on_error=errors.append)) == ["link/file"]
    assert [error.filename for error in errors] == ["link"]


def test_links_and_fifos_are_stored_unread_and_a_socket_is_reported():
    os.mkdir("top")
    os.mkfifo("top/fifo")
    os.symlink("..", "top/up")
    errors = []
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("top/socket")
        archive = packed(["top", "missing"], on_error=errors.append)
    assert [error.filename for error in errors] == ["top/socket", "missing"]
    with tarfile.open(fileobj=io.BytesIO(ctwzip.decompress(archive))) as tar:
        assert [(each.name, each.type, each.linkname) for each in tar] == [
            ("top", tarfile.DIRTYPE, ""),
            ("top/fifo", tarfile.FIFOTYPE, ""),
            ("top/up", tarfile.SYMTYPE, ".."),
        ]


def test_a_tree_deeper_than_pythons_stack():
    paths = ["/".join("d" * depth) for depth in range(1, 301)]
    for path in paths:
        os.mkdir(path)
    packed(paths[-1])  # imports go deep too
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 200)
    try:
        archive = packed("d")
        Archive(io.BytesIO(archive)).unpack("out", paths[-1])
    finally:
        sys.setrecursionlimit(limit)
    assert names(archive) == paths
    assert os.path.isdir(f"out/{paths[-1]}")


def test_another_name_of_the_archive_that_is_replaced_is_packed():
    touch("top/today")
    os.link("top/today", "top/yesterday")
    pack("top/today", "top", force=True, level=1)
    assert names("top/today") == ["top/yesterday", "top"]


def test_the_archive_leaves_itself_out():
    touch("top/file")
    for _ in range(2):
        pack("top/a.tar.ctw", "top", force=True, level=1)
        assert names("top/a.tar.ctw") == ["top/file", "top"]
    with open("top/a.tar.ctw", "wb") as file:
        pack(file, "top", level=1)
    assert names("top/a.tar.ctw") == ["top/file", "top"]


@pytest.mark.parametrize(
    ("paths", "options", "cause"),
    [
        ("file", {}, "old: already exists"),
        (["file", "old"], {"force": True}, "same file as an input"),
        ("missing", {"force": True, "on_error": repr}, "nothing to pack"),
        (["file", "missing"], {"force": True}, "missing"),
    ],
)
def test_a_failure_keeps_the_old_archive(paths, options, cause):
    touch("file", "old")
    with pytest.raises((ctwzip.CTWError, OSError), match=cause):
        pack("old", paths, **options)
    assert snapshot(".", metadata=False) == {"file": b"file", "old": b"old"}


def rewrite(path):
    os.utime(path, (1, 1))


@pytest.mark.parametrize(
    ("change", "cause", "kept"),
    [
        (lambda path: os.truncate(path, 2 << 20), "ends in 1048576 zeros", 2 << 20),
        (lambda path: os.truncate(path, 4 << 20), "may be inconsistent", 3 << 20),
        (rewrite, "may be inconsistent", 3 << 20),
    ],
    ids=["shrinks", "grows", "is rewritten"],
)
def test_a_file_that_changes_is_reported_and_the_tar_stays_valid(change, cause, kept):
    data, errors = noise(3 << 20), []
    Path("big").write_bytes(data)
    touch("small")
    chunks = chunks_of(["big", "small"], errors.append)
    first = next(chunks)
    change("big")
    with tarfile.open(fileobj=io.BytesIO(first + b"".join(chunks))) as tar:
        assert [tar.extractfile(each).read() for each in tar] == [data[:kept].ljust(3 << 20, b"\0"), b"small"]
    [error] = errors
    assert error.filename == "big"
    assert cause in str(error)


def test_a_file_that_vanishes_or_becomes_something_else_is_left_out():
    touch("top/a", "top/b", "top/c", "top/d")
    errors = []
    chunks = chunks_of(["top"], errors.append)
    shutil.rmtree("top")
    touch("top/d")
    os.mkfifo("top/b")
    os.symlink("d", "top/c")
    assert names(ctwzip.compress(b"".join(chunks), 1)) == ["top/d", "top"]
    assert [error.filename for error in errors] == ["top/a", "top/b", "top/c"]


def swap_for_a_link(folder):
    os.rename(folder, "moved")
    os.symlink(os.path.abspath(f"secret/{folder}"), folder)


@pytest.mark.parametrize("opens_folders", [True, False], ids=["by descriptors", "by paths"])
@pytest.mark.parametrize("swapped", ["top", "top/a", "top/a/b"])
@pytest.mark.parametrize("moment", ["finding", "reading"])
def test_a_folder_that_is_swapped_for_a_link_is_not_followed(monkeypatch, opens_folders, swapped, moment):
    monkeypatch.setattr(nofollow, "_OPENS_FOLDERS", opens_folders)
    touch("top/a/b/file", "secret/top/a/b/file", "secret/top/a/b/classified")
    Path("secret/top/a/b/file").write_text("classified")
    errors = []

    def on_error(error):
        errors.append(error)
        if error.filename == "top/a/socket" and moment == "finding":
            swap_for_a_link(swapped)

    with socket.socket(socket.AF_UNIX) as server:
        server.bind("top/a/socket")  # it is met after top/a/b, and before what is in that
        chunks = chunks_of(["top"], on_error)
    if moment == "reading":
        swap_for_a_link(swapped)
    assert b"classified" not in b"".join(chunks)
    assert "replaced by a link" in str(errors[1])
