"""All that `pack` is given comes back, by `unpack --trust` and by GNU tar."""

import io
import os
import random
import subprocess
import tarfile
from pathlib import Path

import pytest

import ctwzip
from ctwzip.archive import Archive, pack
from ctwzip.files import holes
from tests.tars import (
    ACCESS_ACL,
    DEFAULT_ACL,
    MTIME,
    acl,
    entry,
    exact_snapshot,
    indexed,
    mode_of,
    needs_gnu_tar,
    packed,
    set_attribute,
    tar_of,
    touch,
)

EVERYTHING = ["--acls", "--xattrs", "--xattrs-include=*"]
NAMES = ["a.c", "b.c", "a.txt", "b", "caf\udce9", "é" * 60, "n" * 99, "new\nline", "=", " "]
TIMES = [0, 1, -1, -1_500_000_000, MTIME * 10**9, 2**33 * 10**9 + 5]
ATTRIBUTES = {"user.plain": b"text", "user.a=b%3D\n": b"\0\xff\n", "user.empty": b""}


def with_holes(path, size, places):
    with open(path, "wb") as file:
        for place in places:
            file.seek(place)
            file.write(b"island")
        file.truncate(size)
    if os.stat(path).st_blocks * 512 >= size:
        pytest.skip("this file system has no holes")


def grow(rng, folder, others, depth=3):
    """A tree with something of every kind. `others` collects what a hard link may point to."""
    folder.mkdir(parents=True)
    for path in (folder / name for name in rng.sample(NAMES, 5)):
        kind = rng.choice(["folder"] * depth + ["file", "file", "holes", "symlink", "fifo", "hardlink"])
        if kind == "folder":
            grow(rng, path, others, depth - 1)
            continue
        if kind == "hardlink" and others:
            os.link(rng.choice(others), path, follow_symlinks=False)
            continue
        if kind == "symlink":
            path.symlink_to(rng.choice(["a.c", "..", "../../../../x", "/usr/bin/python3", "t/" * 80]))
        elif kind == "fifo":
            os.mkfifo(path)
        elif kind == "holes":
            with_holes(path, 300_006, rng.sample([0, 100_000, 300_000], rng.randrange(3)))
        else:
            path.write_bytes(rng.randbytes(rng.choice([0, 1, 512, 700])))
        others.append(path)
        decorate(rng, path, [0o644, 0o600, 0o444, 0o4755, 0o2750, 0o666])
    decorate(rng, folder, [0o755, 0o755, 0o755, 0o700, 0o555, 0o2775, 0o1777, 0o750])


def decorate(rng, path, modes):
    if os.geteuid() == 0:
        os.lchown(path, rng.choice([0, 1, 4321, 3_000_000]), rng.choice([0, 1, 4321]))
    if not path.is_symlink():
        if not path.is_fifo() and rng.random() < 0.3:
            set_attribute(path, *rng.choice(list(ATTRIBUTES.items())))
        if rng.random() < 0.2:
            set_attribute(path, ACCESS_ACL, acl(7, 0, 5, 0, named=5))
        if path.is_dir() and rng.random() < 0.2:
            set_attribute(path, DEFAULT_ACL, acl(7, 5, 7, 5, named=7))
        # Unless it is root, GNU tar 1.34 fails on a read-only file with attributes, in its own archives too.
        path.chmod(rng.choice(modes) | 0o200 * bool(os.geteuid() and os.listxattr(path)))
    os.utime(path, ns=(0, rng.choice([*TIMES, *[rng.randrange(2 * 10**18)] * 9])), follow_symlinks=False)


def by_tar(archive, folder, *options):
    os.mkdir(folder)
    words = ["tar", "-xp", "--warning=no-timestamp", "-C", folder, *options]
    done = subprocess.run(words, input=ctwzip.decompress(archive), capture_output=True)
    assert not (done.returncode or done.stderr), done.stderr
    return exact_snapshot(folder)


@needs_gnu_tar
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(int(os.environ.get("CTWZIP_TAR_SEEDS", 6))))
def test_a_random_tree_comes_back_identical_whichever_packs_and_unpacks(seed):
    grow(random.Random(seed), Path("in/top"), [])
    expected, ours = exact_snapshot("in"), packed("top", root="in")
    Archive(io.BytesIO(ours)).unpack("out", trust=True)
    assert exact_snapshot("out") == expected
    assert by_tar(ours, "by tar", *EVERYTHING) == expected
    theirs = subprocess.check_output(
        ["tar", "-cS", "--format=posix", "--acls", "--xattrs", "-C", "in", "top"]
    )
    Archive(io.BytesIO(indexed(theirs))).unpack("from tar", trust=True)
    unlinked = {name for name, facts in expected.items() if facts["mode"][0] == "p"}  # tar links no FIFOs
    assert without(exact_snapshot("from tar"), unlinked) == without(expected, unlinked)


def without(found, names):
    return {name: facts for name, facts in found.items() if name not in names}


@needs_gnu_tar
def test_acls_pass_as_text_both_ways():
    touch("in/top/file")
    set_attribute("in/top/file", ACCESS_ACL, acl(6, 0, 4, 0, named=4).replace(b"\x39\x30", b"\0\0"))  # root's
    set_attribute("in/top", DEFAULT_ACL, acl(7, 5, 7, 0, named=7))
    assert by_tar(packed("top", root="in"), "by tar", "--acls") == exact_snapshot("in")
    theirs = subprocess.check_output(["tar", "-c", "--acls", "-C", "in", "top"])
    assert b"user:root:r--" in theirs
    Archive(io.BytesIO(indexed(theirs))).unpack("out", trust=True)
    assert exact_snapshot("out") == exact_snapshot("in")


def test_a_read_only_file_gets_its_attributes():
    touch("in/file")
    set_attribute("in/file", "user.note", b"kept")
    set_attribute("in/file", ACCESS_ACL, acl(4, 0, 4, 0, named=4))
    Archive(io.BytesIO(packed("file", root="in"))).unpack("out", trust=True)
    assert exact_snapshot("out") == exact_snapshot("in")


def test_trust_lets_nothing_inherit_an_acl():
    touch("in/top/file")
    os.mkdir("out")
    set_attribute("out", DEFAULT_ACL, acl(7, 5, 7, 5, named=7))
    Archive(io.BytesIO(packed("top", root="in"))).unpack("out", trust=True)
    assert exact_snapshot("out") == exact_snapshot("in")


def test_without_trust_attributes_are_named_and_an_acl_lets_in_nobody_new():
    touch("shared", "denied")
    set_attribute("shared", ACCESS_ACL, acl(6, 0, 4, 0, named=4))
    set_attribute("denied", ACCESS_ACL, acl(6, 4, 4, 4, named=0))
    assert (mode_of("shared"), mode_of("denied")) == (0o640, 0o644)
    with pytest.warns(
        match="denied and 1 more: extended attributes or ACLs are not restored without --trust"
    ):
        Archive(io.BytesIO(packed(["shared", "denied"]))).unpack("out")
    assert (mode_of("out/shared"), mode_of("out/denied"), os.listxattr("out/shared")) == (0o600, 0o600, [])


@pytest.mark.parametrize("text", ["user::rw-,user:no such:r--,mask::r--", "nonsense", "user:99999999999:r--"])
def test_an_acl_that_makes_no_sense_leaves_the_file_private(text):
    archive = indexed(
        tar_of(entry("a", uid=os.getuid(), gid=os.getgid(), pax_headers={"SCHILY.acl.access": text}))
    )
    with pytest.warns(match="a: the system did not allow restoring the extended attributes"):
        Archive(io.BytesIO(archive)).unpack("out", trust=True)
    assert mode_of("out/a") == 0o600


def test_the_top_of_the_tree_comes_back_into_an_empty_folder_but_leaves_a_used_one_alone():
    touch("in/file", "used/other")
    os.chmod("in", 0o750)
    os.utime("in", ns=(0, 5))
    os.mkdir("empty")
    with pytest.warns(match="used: it keeps its mode"):
        for folder in ("new", "empty", "used"):
            Archive(io.BytesIO(packed(".", root="in"))).unpack(folder, trust=True)
    assert [(mode_of(each), os.stat(each).st_mtime_ns) for each in ("new", "empty")] == [(0o750, 5)] * 2
    assert mode_of("used") == 0o755


def test_a_hundred_gigabytes_of_holes_take_no_room():
    size = 100 * 10**9
    with_holes("disk", size, [5, size // 2])
    pack("a.ctw", "disk", level=1)
    with Archive("a.ctw") as archive:
        assert archive.member("disk").size == size
        archive.unpack("out", "disk")
    with open("out/disk", "rb") as file:
        assert (file.seek(size // 2), file.read(7), file.seek(0, io.SEEK_END)) == (
            size // 2,
            b"island\0",
            size,
        )
    assert os.stat("out/disk").st_blocks < 1000 > os.stat("a.ctw").st_size


def test_too_many_holes_for_a_reader_lose_the_shortest(monkeypatch):
    monkeypatch.setattr(holes, "MAX_EXTENTS", 3)
    with_holes("file", 1 << 24, [place << 16 for place in (0, 2, 4, 100, 102, 200)])
    archive = packed("file")
    with tarfile.open(fileobj=io.BytesIO(ctwzip.decompress(archive))) as tar:
        assert [start >> 16 for start, _ in tar.next().sparse] == [0, 100, 200, 256]
    assert Archive(io.BytesIO(archive)).read("file") == Path("file").read_bytes()


def test_a_devices_number_comes_back():
    try:
        os.mknod("device", 0o020600, number := os.makedev(4000, 70_000))  # no driver has it
    except PermissionError:
        pytest.skip("only root makes devices")
    Archive(io.BytesIO(packed("device"))).unpack("out", trust=True)
    assert (os.lstat("out/device").st_mode, os.lstat("out/device").st_rdev) == (0o020600, number)
