"""pack, list --members and unpack, as commands."""

import json
import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest

import ctwzip
from tests.archives import noise, text
from tests.tars import (
    MTIME,
    entry,
    hardlink,
    index_of,
    indexed,
    mode_of,
    names,
    plant,
    snapshot,
    symlink,
    tar_of,
)

needs_tar = pytest.mark.skipif(not shutil.which("tar"), reason="no tar here")
MANUAL = Path(ctwzip.__file__).parents[1] / "docs/folders.md"
TWO = tar_of(entry("a", text(600)), entry("b", text(700, 1)))


def without_privileges(run, *capabilities):
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root may do everything, and there is no setpriv to give that up")
        run.argv = ("setpriv", "--bounding-set=" + ",".join(f"-{each}" for each in capabilities), *run.argv)


def test_the_h_with_which_tar_follows_links_does_not_pass_for_success(run, tmp_path):
    plant(tmp_path / "tree")
    for line in (["-h", "tree"], ["-vh", "-o", "a.ctw", "tree"]):
        assert "-h" in run.error("pack", *line, status=2)
    assert run.out("pack", "-h") == run.out("pack", "--help")
    assert run.out("pack", "tree", "--help").startswith(b"Usage:")


@needs_tar
def test_ctwzip_and_tar_unpack_what_either_packed(run, tmp_path):
    plant(tmp_path / "in/tree")
    run.shell("""set -e; umask 022; mkdir b d
        ctwzip pack -1 -C in tree; tar -I 'ctwzip -1' -cf piped.ctw -C in tree
        ctwzip unpack tree.tar.ctw -C a; tar -I ctwzip -xf tree.tar.ctw -C b
        ctwzip unpack piped.ctw -C c; cd d; ctwzip pack -1c -C ../in tree | ctwzip unpack -""")
    for folder in "abcd":
        assert snapshot(tmp_path / folder) == snapshot(tmp_path / "in")


def test_a_tar_gets_its_index_from_a_file_and_from_a_pipe(run, tmp_path):
    (tmp_path / "a.tar").write_bytes(TWO)
    assert run.out("-1c", "a.tar") == run.out("-1", input=TWO) == indexed(TWO) != ctwzip.compress(TWO, 1)


def test_other_data_imports_only_the_watcher(run, book):
    _, lines = run("-1c", "book", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in lines}
    assert {name for name in imported if "archive." in name or name == "tarfile"} == {
        "ctwzip.archive.watcher"
    }


def test_the_listing_is_escaped_and_the_same_without_an_index(run, tmp_path):
    data = tar_of(
        entry("a\n\x1b[2J\udcff", b"abc", mode=0o4750),
        symlink("b", "\a"),
        hardlink("é", "c"),
        entry("never", mtime=1 << 50),
    )
    (tmp_path / "new.ctw").write_bytes(indexed(data))
    (tmp_path / "old.ctw").write_bytes(ctwzip.compress(data, 1))
    expected = (
        "-rwsr-x---            3 2023-11-14 22:13  a\\n\\x1b[2J\\xff\n"
        "lrw-r--r--            0 2023-11-14 22:13  b -> \\x07\n"
        "hrw-r--r--            0 2023-11-14 22:13  é link to c\n"
        "-rw-r--r--            0 ????-??-?? ??:??  never\n"
    )
    assert run.out("list", "--members", "new.ctw", env={"TZ": "UTC"}).decode() == expected
    both = run.out("-l", "--members", "old.ctw", "-", input=indexed(data), env={"TZ": "UTC"})
    assert both.decode() == f"old.ctw:\n{expected}\n(stdin):\n{expected}"


def test_json_stays_valid_past_an_archive_that_fails(run, tmp_path, packed):
    (tmp_path / "a.ctw").write_bytes(indexed(tar_of(entry('"\udcff\n', b"abc"))))
    output, [line] = run("list", "--members", "--json", "a.ctw", "packed.ctw", "a.ctw", status=1)
    assert "packed.ctw: it holds no tar" in line
    member = {"name": '"\udcff\n', "kind": "file", "size": 3, "mode": 0o644, "mtime": MTIME, "target": ""}
    assert json.loads(output) == [{"archive": "a.ctw", **member, "offset": 0}] * 2
    assert json.loads(run("list", "--members", "--json", "packed.ctw", status=1)[0]) == []


def test_unpack_reports_each_refusal_escaped_and_goes_on(run, tmp_path):
    (tmp_path / "a.ctw").write_bytes(indexed(tar_of(entry("../\x1b"), entry("b\n", b"x"), entry("c"))))
    _, lines = run("unpack", "-v", "a.ctw", "../*", "b*", "d", status=1)
    assert lines == [
        "ctwzip: ../\\x1b: not unpacked: its name holds '..'",
        "b\\n",
        "ctwzip: d: not found in the archive",
    ]
    assert run.error("unpack", "a.ctw", "b*") == "b\\n: already exists; -f replaces it"
    run.out("unpack", "-f", "a.ctw", "b*")


def test_pack_reports_a_file_that_fails_and_keeps_the_rest(run, book):
    _, lines = run("pack", "-1v", "-o", "a.ctw", "book", "missing", status=1)
    assert lines[:2] == ["ctwzip: missing: No such file or directory", "book"]
    assert lines[2].startswith("a.ctw: 10240 -> ")
    assert run.out("list", "--members", "a.ctw").endswith(b"  book\n")


def test_test_finds_an_index_that_disagrees(run, tmp_path):
    (tmp_path / "good.ctw").write_bytes(indexed(TWO))
    (tmp_path / "bad.ctw").write_bytes(indexed(TWO, index_of(tar_of(entry("a", text(600))))))
    assert run.error("test", "good.ctw", "bad.ctw").startswith("bad.ctw: the index of members disagrees")


def test_the_dictionary_serves_all_three(run, tmp_path, book, data):
    (tmp_path / "sample").write_bytes(data[:2000])
    run.out("pack", "-D", "sample", "book")
    assert "dictionary" in run.error("unpack", "book.tar.ctw", "-C", "out")
    piped = (tmp_path / "book.tar.ctw").read_bytes()
    assert run.out("list", "--members", "-D", "sample", input=piped).endswith(b"  book\n")
    run.out("unpack", "-D", "sample", "book.tar.ctw", "-C", "out")
    assert (tmp_path / "out/book").read_bytes() == data


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("pack", 2, "Missing argument"),
        ("pack book packed.ctw", 2, "-o must name"),
        ("pack -c -o x book", 2, "-o and -c"),
        ("pack -o packed.ctw book", 1, "already exists"),
        ("pack -f -o book book", 1, "same file"),
        ("unpack book -C out", 1, "book: not a ctwzip"),
        ("unpack packed.ctw -C out", 1, "holds no tar"),
        ("unpack . packed.ctw", 1, "-C names"),
        ("unpack --max-output 10 packed.ctw", 1, "larger than its limit"),
        ("pack book -C .", 2, "-C holds for the paths that follow"),
        ("pack --exclude build/ book", 2, "no name ends in a slash"),
        ("pack --exclude .* -o a .", 2, "exclude every path"),
        ("pack -o a -X missing book", 1, "missing: No such file"),
        ("pack -o a -X - --files-from -", 2, "only once"),
        ("unpack packed.ctw -C a -C b", 2, "give -C once"),
        ("unpack packed.ctw a -C b c", 2, "not between"),
        ("unpack packed.ctw --strip-components -1", 2, "strip-components"),
        ("--members book", 2, "--members needs -l"),
    ],
)
def test_what_cannot_be_done_is_one_line_and_changes_nothing(run, book, packed, arguments, status, cause):
    assert cause in run.error(*arguments.split(), status=status)


def test_a_signal_leaves_no_partial_file(run, tmp_path):
    archive = indexed(tar_of(entry("whole", b"x"), entry("large", noise(400_000))), block_size=10_000)
    # A shell starts its background jobs with this signal ignored.
    process = run.start("unpack", "-T1", "-", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    process.stdin.write(archive[:200_000])
    process.stdin.flush()
    while not (tmp_path / "whole").exists():
        run.temporary_file()
    run.temporary_file()
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    assert os.listdir(tmp_path) == ["whole"]


def test_a_file_that_cannot_be_written_is_left_out(run, tmp_path):
    archive = indexed(tar_of(entry("large", noise(50_000)), entry("small", b"x")))
    ctwzip.decompress(archive)  # compiles, which the limit would hinder

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    _, lines = run(
        "unpack", "-", input=archive, preexec_fn=limit, env={"PYTHONDONTWRITEBYTECODE": "1"}, status=1
    )
    assert lines == ["ctwzip: large: File too large"]
    assert run.contents() == {"small": b"x"}


def test_a_terminal_sees_progress(run, tmp_path, terminal):
    (tmp_path / "large").write_bytes(text(300_000))
    at_once = "from ctwzip.cli import main, progress; progress._DELAY_SECONDS = 0; main()"
    run.argv = (run.argv[0], "-c", at_once)
    for command in (
        "pack -1 --block-size 64K large",
        "unpack large.tar.ctw -C all",
        "unpack -f large.tar.ctw large",
    ):
        run(*command.split(), stderr=terminal.device)
        assert b"B/s" in terminal.read()


def test_the_manuals_examples_run(run, tmp_path, monkeypatch):
    plant(tmp_path / "project")
    (tmp_path / "notes.txt").write_bytes(b"notes")
    manual = MANUAL.read_text("utf-8")
    run.shell("set -e\n" + re.search(r"```sh\n(.*?)```", manual, re.DOTALL)[1])
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    for folder in ("out", "two", "restored"):
        assert (tmp_path / folder / "project/docs/guide.txt").read_bytes() == text(3000, 1)


def test_a_user_without_privileges_hears_of_unreadable_files_and_fills_read_only_folders(run, tmp_path):
    plant(tmp_path / "tree")
    expected = snapshot(tmp_path / "tree")
    (tmp_path / "tree/secret").touch(0)
    without_privileges(run, "dac_override", "dac_read_search")
    assert run("pack", "-1", "tree", status=1)[1] == ["ctwzip: tree/secret: Permission denied"]
    for again in ([], ["-f"], ["-f", "tree/locked/inner/kept"]):
        run.out("unpack", "tree.tar.ctw", "-C", "out", *again, umask=0o022)
    found = snapshot(tmp_path / "out/tree")
    assert found.pop("locked/inner")[1] == expected.pop("locked/inner")[1]  # its time is that of the change
    assert found == expected


def test_what_a_user_may_not_restore_is_told_and_lends_out_no_rights(run, tmp_path):
    capability = {"SCHILY.xattr.trusted.note": "x"}
    members = (entry(name, uid=4321, gid=4321, mode=0o6755, pax_headers=capability) for name in "ab")
    (tmp_path / "a.ctw").write_bytes(indexed(tar_of(*members)))
    without_privileges(run, "chown", "sys_admin")
    assert run("unpack", "--trust", "a.ctw")[1] == [
        "ctwzip: a and 1 more: the system did not allow restoring the owner",
        "ctwzip: a and 1 more: the system did not allow restoring the extended attributes or ACLs",
    ]
    assert mode_of(tmp_path / "a") == 0o755


def test_members_go_to_standard_output(run, tmp_path):
    holes = {"GNU.sparse.size": "4", "GNU.sparse.map": "1,1"}
    members = entry("a", b"one"), symlink("b", "a"), entry("c", b"x", pax_headers=holes), hardlink("d", "a")
    (tmp_path / "a.ctw").write_bytes(archive := indexed(tar_of(*members)))
    assert run.out("unpack", "-O", "a.ctw") == b"one\0x\0\0"
    assert run.out("unpack", "-O", "-", "[cd]", input=archive) == b"one\0x\0\0"
    assert "gone by in the pipe" in run.error("unpack", "-O", "-", "d", input=archive)
    assert "larger than its limit" in run.error("unpack", "-O", "--max-output", "3", "a.ctw", "c")
    assert os.listdir(tmp_path) == ["a.ctw"]


def test_names_come_from_standard_input(run, tmp_path, book):
    (tmp_path / "-odd\nname").touch()
    archive = run.out("pack", "-1c", "--null", "--files-from", "-", input=b"book\0-odd\nname\0")
    assert names(archive) == ["-odd\nname", "book"]
    assert names(run.out("pack", "-1c", "--files-from=-", input=b"\xef\xbb\xbfbook\r\n\r\n")) == ["book"]
    assert "for an option" in run.error("pack", "-c", "--files-from", "-", input=b"-C x\nbook\n", status=2)
    assert "names no file" in run.error("pack", "-c", "--files-from", "-", input=b"", status=2)
