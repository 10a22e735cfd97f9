"""Recovery records, `repair` and damage beyond it, as commands."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import ctwzip
from tests.archives import flip, noise, split, text
from tests.golden import check
from tests.tars import ACCESS_ACL, acl, entry, indexed, mode_of, set_attribute, snapshot, tar_of

DOCS = Path(ctwzip.__file__).parents[1] / "docs"
FILES = {name: noise(150_000, ord(name)) for name in "abc"}
TAR = tar_of(*(entry(*each) for each in FILES.items()))


@pytest.fixture(scope="module")
def good():
    return indexed(TAR, block_size=50_000, recovery=2)


@pytest.fixture
def path(tmp_path, good):
    """The archive, with its first sector gone."""
    (tmp_path / "a.ctw").write_bytes(bytes(4096) + good[4096:])
    return tmp_path / "a.ctw"


def script(page, heading):
    """The first shell example under a heading."""
    section = (DOCS / page).read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
    return "set -eo pipefail\n" + re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]


def test_pack_adds_records_and_compress_only_if_asked(run, book):
    for number, command in enumerate(
        ["pack", "pack --recovery 0", "compress", "--recovery 5%", "--recovery .5"]
    ):
        run.out(*command.split(), "-1", "book", "-o", f"{number}.ctw")
    listed = json.loads(run.out("list", "--json", *(f"{number}.ctw" for number in range(5))))
    assert [each["recovery"] for each in listed] == [2, 0, 0, 5, 0.5]
    assert b"recovery 2%" in run.out("list", "0.ctw")
    for share in ("-1", "101", "nan", "%"):
        assert "--recovery" in run.error("--recovery", share, "book", status=2)


def test_readers_give_the_right_data_and_say_so(run, path, tmp_path):
    for command in ("-dcq", "-dcf", "-l", "-l --members", "unpack -C out"):
        output, [line] = run(*command.split(), "a.ctw")
        assert "a.ctw: damaged, and was mended" in line
        assert output == TAR or "d" not in command
    assert snapshot(tmp_path / "out", metadata=False) == FILES
    assert run("-d", input=path.read_bytes())[0] == TAR
    assert run("-dc", "--salvage", "a.ctw", status=1)[0] == TAR


@pytest.mark.parametrize("flags", ["-t", "-t --quick"])
def test_test_fails_and_tells_the_margin(run, path, flags):
    expected = "a.ctw: damaged, but 'ctwzip repair' can mend it (4 KiB rebuilt, a margin of 3.5 KiB is left)"
    assert run.error(*flags.split(), "a.ctw") == expected


def test_repair_restores_every_byte_and_keeps_the_metadata(run, path, good, tmp_path):
    path.chmod(0o440)
    os.utime(path, (1e9, 1e9))
    (tmp_path / "link").symlink_to("a.ctw")
    assert run("repair", "-c", "a.ctw")[0] == good != path.read_bytes()
    assert run("repair", "link")[1][0].startswith("link: repaired")
    assert (path.read_bytes(), mode_of(path), path.stat().st_mtime) == (good, 0o440, 1e9)
    inode = path.stat().st_ino
    assert run.out("-dc", "--salvage", "a.ctw") == TAR
    assert run("repair", "a.ctw")[1] == ["a.ctw: intact"]
    assert (path.stat().st_ino, sorted(run.contents())) == (inode, ["a.ctw", "link"])


@pytest.mark.parametrize(("size", "share"), [(5, 0), (5, 2), (200_000, 2)])
def test_a_first_sector_from_another_archive_is_repaired(run, path, good, size, share):
    other = ctwzip.compress(noise(size), level=1, block_size=50_000, recovery=share)
    path.write_bytes(other[:4096].ljust(4096, b"\0") + good[4096:])
    for command in ("test", "test --quick", "decompress"):
        assert "'ctwzip repair' can mend" in run(*command.split(), "a.ctw", status=1)[1][-1]
    run("repair", "a.ctw")
    assert path.read_bytes() == good


def test_repair_keeps_an_acl(run, path, good):
    path.write_bytes(flip(good, 1000))
    set_attribute(path, ACCESS_ACL, rules := acl(6, 0, 4, 0, 4))
    run("repair", "a.ctw")
    assert (path.read_bytes(), os.getxattr(path, ACCESS_ACL)) == (good, rules)


def test_a_repaired_copy_lets_in_nobody_whom_an_acl_kept_out(run, path, tmp_path):
    set_attribute(path, ACCESS_ACL, acl(6, 0, 4, 0, 4))
    assert mode_of(path) == 0o640
    _, [line] = run("repair", "--recovery", "0.123", "-o", "copy.ctw", "a.ctw")
    assert mode_of(tmp_path / "copy.ctw") == 0o600
    assert line.endswith("it now has 0.13% of recovery records")


@pytest.mark.parametrize("flags", [[], ["--recovery", "5"]], ids=str)
def test_what_cannot_be_repaired_is_not_touched(run, path, good, flags):
    path.write_bytes(good[:20_000] + bytes(20_000) + good[40_000:])
    assert "more than its recovery records can mend" in run.error("repair", *flags, "a.ctw")
    assert "must be a file" in run.error("repair", *flags, "-", input=good)


def test_an_archive_without_records_is_said_to_have_none(run, path):
    path.write_bytes(flip(ctwzip.compress(b"abc"), -5))
    for command in ("test", "repair"):
        assert run.error(command, "a.ctw").endswith("it has no recovery records to mend that")


def test_repair_changes_the_share_without_decoding(run, path, good, tmp_path):
    run.out("repair", "-q", "--recovery", "5%", "a.ctw")
    assert path.read_bytes() == indexed(TAR, block_size=50_000, recovery=5)
    names = ["good-copies-between.ctw", "good-dictionary-default.ctw", "good-members.ctw", "good-blocks.ctw"]
    old = {name: (check.FOLDER / name).read_bytes() for name in names}
    (tmp_path / "old").mkdir()
    for name, archive in old.items():
        (tmp_path / "old" / name).write_bytes(archive)
    run.out("repair", "-qr", "--recovery", "2", "old")
    for archive in (tmp_path / "old").iterdir():
        archive.write_bytes(flip(archive.read_bytes(), 40))
    run.out("repair", "-qr", "--recovery", "0", "old")
    assert snapshot(tmp_path / "old", metadata=False) == old


def test_beyond_repair_unpack_and_test_name_the_lost_file(run, path, good, tmp_path):
    path.write_bytes(good[:220_000] + bytes(20_000) + good[240_000:-1])
    _, (lost, cause) = run("unpack", "a.ctw", "-C", "out", status=1)
    assert lost == f"ctwzip: {os.path.join('out', 'b')}: lost to damage in the archive"
    assert snapshot(tmp_path / "out", metadata=False) == {name: FILES[name] for name in "ac"}
    assert run("test", "a.ctw", status=1)[1] == ["ctwzip: a.ctw: b: lost to damage in the archive", cause]
    output, [line] = run("unpack", "-O", "a.ctw", status=1)
    assert (FILES["a"] + FILES["b"]).startswith(output)
    assert line == "ctwzip: b: lost to damage in the archive"


def test_a_hard_link_is_lost_with_its_file(run, tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    os.link(tmp_path / "b", tmp_path / "d")
    archive = run("pack", "-1", "--block-size", "64K", "--recovery", "0", "-o", "-", *"abcd")[0]
    (tmp_path / "x.ctw").write_bytes(flip(archive, 220_000))
    assert [line.split(": ")[2] for line in run("test", "x.ctw", status=1)[1][:-1]] == ["b", "d"]


def test_salvage_sums_up_many_holes_unless_asked_for_all(run):
    shared = noise(300)
    data = b"".join(shared + noise(200, number + 1) for number in range(400))
    start, first, *rest = split(ctwzip.compress(data, 1, block_size=4096, long=1 << 20))
    damaged = b"".join([start, flip(first, -1), *rest])
    output, summary = run("-d", "--salvage", input=damaged, status=1)
    ranges = [line for line in run("-dv", "--salvage", input=damaged, status=1)[1] if "lost bytes" in line]
    assert len(summary) <= 6 < 300 < len(ranges)
    total = sum(int(re.search(r"\((\d+) bytes", line)[1]) for line in ranges)
    assert f"lost {total} bytes in {len(ranges)} ranges" in summary[-1]
    assert len(output) == len(data)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/data").write_bytes(noise(200_000))
    for name in ("project/notes.txt", "notes.txt"):
        (tmp_path / name).write_bytes(text(3000))
    return tmp_path / "project"


def test_the_first_example_works(run, project):
    run.shell(f"exec 2>&1\n{script('recovery.md', 'Recovery')}")
    assert json.loads(run.out("list", "--json", "notes.txt.ctw"))[0]["recovery"] == 10


def test_the_recipe_for_daily_backups_works(run, project, tmp_path):
    run.shell(
        script("folders.md", "Daily backups").replace("# ... the project changes ...", "date > project/new")
    )
    assert (project / "new").exists()
    assert snapshot(tmp_path / "restored/project") == snapshot(project)
    assert (tmp_path / "monday.tar.ctw").stat().st_size < (tmp_path / "base.tar.ctw").stat().st_size // 50


@pytest.mark.skipif(not shutil.which("age"), reason="no age here")
def test_the_recipe_for_encryption_works_and_outlasts_damage(run, project, tmp_path):
    damage = "dd if=/dev/zero of=project.age.ctw bs=512 seek=9 count=1 conv=notrunc"
    output = run.shell(
        "exec 2>&1\n" + script("folders.md", "Encryption").replace("# ... years pass ...", damage)
    )
    assert b"was mended" in output
    assert snapshot(tmp_path / "restored/project") == snapshot(project)
