"""What was private stays so: in the archive's own mode, and at every moment of unpacking."""

import io
import os
import subprocess
from pathlib import Path

import pytest

import ctwzip
from ctwzip.archive import Archive, pack
from tests.archives import Pipe, noise
from tests.tars import (
    ACCESS_ACL,
    DEFAULT_ACL,
    acl,
    entry,
    folder,
    hardlink,
    indexed,
    mode_of,
    names,
    needs_gnu_tar,
    packed,
    set_attribute,
    snapshot,
    tar_of,
    touch,
)

# As release 1.1 wrote it, with the folders last.
FOLDERS_LAST = tar_of(
    entry("home/private/diary", b"secret"),
    entry("home/large", noise(50_000)),
    folder("home"),
    folder("home/private", 0o700),
)


@pytest.mark.parametrize(
    ("path", "mode", "expected"),
    [
        ("above/top", 0o755, 0o644),
        ("above/top", 0o700, 0o600),
        ("above/top", 0o711, 0o600),
        ("above/top/inner", 0o744, 0o600),
        ("above/top/inner", 0o750, 0o640),
        ("above/top/inner/file", 0o600, 0o600),
        ("above/top/inner/file", 0o640, 0o640),
        ("above/top/inner/file", 0o604, 0o600),
        ("above/top/excluded", 0o600, 0o644),
        ("above", 0o711, 0o644),
        ("above", 0o700, 0o600),
    ],
)
def test_the_archive_is_for_those_who_could_read_every_member(path, mode, expected):
    touch("above/top/inner/file", "above/top/excluded")
    os.chmod(path, mode)
    pack("a.ctw", "top", root="above", exclude="excluded", level=1)
    assert mode_of("a.ctw") == expected


def test_another_groups_file_is_not_for_the_archives_group():
    touch("file")
    os.chmod("file", 0o640)
    groups = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.stat("file").st_gid}
    if not groups:
        pytest.skip("this user is in one group only")
    os.chown("file", -1, groups.pop())
    pack("a.ctw", "file", level=1)
    assert mode_of("a.ctw") == 0o600


def test_no_acl_gives_a_right_to_the_archive():
    touch("denied", "ours", "shared/other")
    set_attribute("denied", ACCESS_ACL, acl(6, 4, 4, 4, named=0))
    pack("a.ctw", "denied", level=1)
    os.chmod("ours", 0o640)
    set_attribute("shared", DEFAULT_ACL, acl(7, 5, 7, 5, named=7))
    pack("shared/b.ctw", "ours", level=1)
    assert (mode_of("a.ctw"), mode_of("shared/b.ctw"), os.listxattr("shared/b.ctw")) == (0o600, 0o640, [])


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_folders_with_one_name_the_private_one_counts(order):
    touch("top/a", "here/top/b")
    os.chmod("top", 0o700)
    pack("a.ctw", ["top", "../top"][::order], root="here", level=1)
    assert (mode_of("a.ctw"), Archive("a.ctw").member("top").mode) == (0o600, 0o700)


@needs_gnu_tar
@pytest.mark.parametrize("option", ["-k", "--skip-old-files", "--no-overwrite-dir"])
def test_tar_gives_every_folder_its_mode_though_it_keeps_old_files(option):
    modes = {"t/a": 0o700, "t/a/b": 0o755, "t/a/b/c": 0o750, "t/d": 0o555, "t/e": 0o2775, "t": 0o755}
    touch(*(f"in/{name}/file.{suffix}" for name in modes for suffix in "xy"))
    for name, mode in modes.items():
        os.chmod(f"in/{name}", mode)
    os.mkdir("out")
    subprocess.run(
        ["tar", "-xp", option, "-C", "out"], input=ctwzip.decompress(packed("t", root="in")), check=True
    )
    assert {name: mode_of(f"out/{name}") for name in modes} == modes


@pytest.mark.parametrize("trust", [False, True])
def test_a_folder_whose_member_has_not_come_stays_private_after_a_stop(trust):
    archive = indexed(FOLDERS_LAST, block_size=8192)
    with pytest.raises(ctwzip.TruncatedError):
        Archive(io.BytesIO(archive[:30_000])).unpack("out", trust=trust)
    assert Path("out/home/private/diary").exists()
    assert mode_of("out/home/private") == 0o700


@pytest.mark.parametrize("way", [io.BytesIO, Pipe])
def test_a_folder_that_is_made_for_a_chosen_file_is_as_private_as_it_was(way):
    Archive(way(indexed(FOLDERS_LAST))).unpack("out", "home/private/diary")
    assert [mode_of(each) for each in ("out", "out/home", "out/home/private")] == [0o755, 0o755, 0o700]


def test_the_folder_that_takes_the_place_of_a_stripped_one_is_as_private():
    Archive(io.BytesIO(indexed(FOLDERS_LAST))).unpack("out", strip_components=2)
    assert (mode_of("out"), os.listdir("out")) == (0o700, ["diary"])


@pytest.mark.parametrize("opener", [io.BytesIO, Pipe], ids=["file", "pipe"])
@pytest.mark.parametrize(("chosen", "mode"), [("home/open", 0o755), ("home/shut", 0o700), (None, 0o700)])
def test_a_stripped_folder_counts_only_if_something_is_taken_from_it(opener, chosen, mode):
    tar = tar_of(entry("home/open/a"), folder("home/shut", 0o700), entry("home/shut/b"), folder("home/open"))
    Archive(opener(indexed(tar))).unpack("out", chosen, strip_components=2)
    assert mode_of("out") == mode


def open_to_others(root):
    """The contents of the files that anybody can read."""
    found = snapshot(root)
    return {
        content
        for name, (content, mode, _) in found.items()
        if mode[7] == "r" and all(mode_of(Path(root, parent)) & 1 for parent in Path(name).parents)
    }


@pytest.mark.parametrize("there", [None, "out", "out/home/private"])
@pytest.mark.parametrize("options", [{}, {"force": True}, {"trust": True}])
@pytest.mark.parametrize("patterns", [None, "home/private/link"])
def test_nobody_can_read_a_private_folders_file_midway(there, options, patterns):
    seen = []

    def look(error):
        seen.append(b"secret" in open_to_others("out"))

    if there:
        os.makedirs(there)
    members = [entry("home/private/diary", b"secret"), entry("home/private/link/../x")]
    members += [hardlink("home/private/link", "home/private/diary"), folder("home/private", 0o700)]
    Archive(io.BytesIO(indexed(tar_of(*members)))).unpack("out", patterns, on_error=look, **options)
    assert seen == [False]
    assert Path("out/home/private/link").read_bytes() == b"secret"


@pytest.mark.parametrize("there", [False, True])
def test_a_private_top_makes_the_folder_that_is_unpacked_into_private(there):
    touch("in/file")
    os.chmod("in", 0o700)
    if there:
        os.mkdir("out")
    archive = packed(".", root="in")
    Archive(io.BytesIO(archive)).unpack("out")
    assert (names(archive), mode_of("out")) == (["file", "."], 0o700)
