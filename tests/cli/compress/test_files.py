"""Which files are taken, what is written, and what is never touched."""

import os
import stat
import threading

import pytest

import ctwzip
from tests import tars
from tests.archives import noise
from tests.systems import posix


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def start_on_a_fifo(run, *arguments):
    """The command waits for its input, with its output begun, until the returned file is closed."""
    os.mkfifo(run.folder / "fifo")
    process = run.start(*arguments, "fifo")
    feed = (run.folder / "fifo").open("wb")
    run.temporary_file()
    return process, feed


def test_rm_removes_the_input_in_both_directions(run, book, data):
    run.out("--rm", "book")
    assert set(run.contents()) == {"book.ctw"}
    run.out("decompress", "--rm", "book.ctw")
    assert run.contents() == {"book": data}


def test_rm_verifies_then_syncs_then_removes(run, book):
    spy = """
import os, sys
from ctwzip.cli import main
from ctwzip.pipeline import block_encoder
def watch(module, name):
    real = getattr(module, name)
    setattr(module, name, lambda *arguments: print(name, os.path.exists("book.ctw")) or real(*arguments))
watch(block_encoder, "decode_with"), watch(os, "fsync")
sys.addaudithook(lambda event, arguments: event == "os.remove" and arguments[0] == "book" and print("remove"))
main()
"""
    run.argv = (run.argv[0], "-c", spy)
    steps = run.out("--rm", "book").decode().splitlines()
    assert steps[0] == "decode_with False"
    of_the_folder = ["fsync True"] if os.name == "posix" else []
    assert steps[steps.index("fsync False") :] == ["fsync False", *of_the_folder, "remove"]


def test_rm_keeps_the_input_without_an_output_file_or_with_k(run, book):
    _, [warning] = run("--rm", "-c", "book")
    assert "book: not removed" in warning
    run.out("--rm", "-k", "book")
    assert book.exists()


def test_rm_keeps_an_input_that_changed_meanwhile(run, book, data):
    spy = """
from ctwzip.cli import main
from ctwzip.policy import methods
def encode(*arguments, real=methods.encode):
    with open("book", "ab") as file:
        file.write(b"news")
    return real(*arguments)
methods.encode = encode
main()
"""
    run.argv = (run.argv[0], "-c", spy)
    _, [line] = run("--rm", "book", status=1)
    assert "book: not removed: it changed" in line
    assert book.read_bytes() == data + b"news"


def test_rm_keeps_the_dictionary(run, book):
    _, [line] = run("--rm", "-D", "book", "book", status=1)
    assert "it is the dictionary" in line
    assert book.exists()


def test_an_existing_output_is_refused_before_any_work(run, packed):
    process = run.start("-o", "packed.ctw")  # its input never ends
    assert process.wait(120) == 1
    assert process.stderr.read().splitlines() == [b"ctwzip: packed.ctw: already exists; -f replaces it"]


def test_force_replaces_an_output_only_on_success(run, book, packed, archive, data):
    packed.write_bytes(archive[:-1])
    assert "truncated" in run.error("-df", "packed.ctw", "-o", "book")
    run.out("-f", "book", "-o", "packed.ctw")
    assert ctwzip.decompress(packed.read_bytes()) == data


@posix
def test_force_replaces_a_link_and_not_its_target(run, book, packed, archive, tmp_path):
    (tmp_path / "book.ctw").symlink_to("packed.ctw")
    run.out("-f", "book")
    assert not (tmp_path / "book.ctw").is_symlink()
    assert packed.read_bytes() == archive


@posix
def test_a_dangling_link_counts_as_an_output(run, book, tmp_path):
    (tmp_path / "book.ctw").symlink_to("nowhere")
    assert "already exists" in run.error("book")


@posix
def test_an_output_that_appears_meanwhile_is_not_replaced(run, tmp_path):
    process, feed = start_on_a_fifo(run, "-o", "out")
    (tmp_path / "out").write_bytes(b"theirs")
    feed.close()
    assert process.wait(120) == 1
    assert run.contents() == {"fifo": None, "out": b"theirs"}


@posix
@pytest.mark.parametrize("output", ["book", "./book", "hard", "soft"])
def test_the_output_is_never_the_input(run, book, tmp_path, output):
    (tmp_path / "hard").hardlink_to(book)
    (tmp_path / "soft").symlink_to("book")
    assert "same file" in run.error("compress", "-f", "book", "-o", output)


def test_nor_by_redirection_nor_is_it_the_dictionary(run, book, packed):
    with book.open("ab") as appending, book.open("rb") as reading:
        assert "same file" in run.error("-c", "book", stdout=appending)
        assert "same file" in run.error("-fo", "book", stdin=reading)
    assert "same file" in run.error("-df", "-D", "book", "packed.ctw", "-o", "book")


@posix
def test_the_output_has_a_private_temporary_name_until_it_is_complete(run, tmp_path):
    process, feed = start_on_a_fifo(run, "-o", "out")
    temporary = run.temporary_file()
    assert mode_of(temporary) == 0o600
    process.kill()
    process.wait()
    feed.close()
    assert set(run.contents()) == {"fifo", temporary.name}


@posix
def test_an_output_fifo_is_written_into_and_left_as_it_was(run, book, data, tmp_path):
    fifo, received = tmp_path / "fifo", []
    os.mkfifo(fifo, 0o600)
    reader = threading.Thread(target=lambda: received.append(fifo.read_bytes()), daemon=True)
    reader.start()
    run("-f", "--rm", "book", "-o", "fifo")
    reader.join(120)
    assert ctwzip.decompress(received[0]) == data
    assert (fifo.is_fifo(), mode_of(fifo), book.exists()) == (True, 0o600, True)


def test_an_output_device_is_written_into(run, terminal):
    device = os.ttyname(terminal.device)
    before = os.stat(device).st_mode
    run.out("-do", device, input=ctwzip.compress(b"hello"))
    assert (terminal.read(5), os.stat(device).st_mode) == (b"hello", before)


@posix
def test_a_link_to_standard_output_is_written_through(run, packed, data, tmp_path):
    (tmp_path / "link").symlink_to("log")
    with (tmp_path / "log").open("wb") as log:
        run.out("-df", "packed.ctw", "-o", "link", stdout=log)
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "log").read_bytes()) == (True, data)


@posix
def test_metadata_survives_a_round_trip(run, book):
    if os.geteuid() == 0:
        os.chown(book, 1234, 5678)
    book.chmod(0o451)
    os.utime(book, ns=(1_500_000_000_000_000_001, 1_000_000_000_123_456_789))
    before = book.stat()
    run.out("--rm", "book")
    run.out("-d", "book.ctw")
    fields = ("st_mode", "st_uid", "st_gid", "st_atime_ns", "st_mtime_ns")
    assert [getattr(book.stat(), name) for name in fields] == [getattr(before, name) for name in fields]


@posix
def test_an_output_lets_in_nobody_whom_an_acl_kept_out(run, book, tmp_path):
    tars.set_attribute(book, tars.ACCESS_ACL, tars.acl(6, 0, 4, 0, 4))
    run.out(book.name, "-o", "out")
    assert (mode_of(book), mode_of(tmp_path / "out")) == (0o640, 0o600)


@posix
def test_an_output_inherits_no_acl_that_its_input_lacks(run, book, tmp_path):
    book.chmod(0o640)
    tars.set_attribute(tmp_path, "system.posix_acl_default", tars.acl(7, 5, 5, 0, 5))
    run.out(book.name, "-o", "out")
    assert mode_of(tmp_path / "out") == 0o640
    assert "system.posix_acl_access" not in os.listxattr(tmp_path / "out")


@posix
def test_from_stdin_the_mode_follows_the_umask(run, book, tmp_path):
    book.chmod(0o400)
    with book.open("rb") as file:
        run.out("-o", "out", stdin=file, umask=0o027)
    assert mode_of(tmp_path / "out") == 0o640


def test_archives_meet_a_terminal_only_by_force(run, terminal):
    assert "terminal" in run.error(input=b"x", stdout=terminal.device)
    assert "terminal" in run.error("-d", stdin=terminal.device)
    assert terminal.read() == b""
    run.out("-f", input=b"x", stdout=terminal.device)
    assert terminal.read(5).startswith(ctwzip.compress(b"x")[:5])


@posix
def test_a_symlink_is_skipped_unless_followed_on_purpose(run, book, data, tmp_path):
    (tmp_path / "link").symlink_to("book")
    assert run.error("link").startswith("link: skipped: a symbolic link")
    run.out("-f", "--rm", "link")
    assert run.contents() == {"book": data, "link.ctw": ctwzip.compress(data)}
    (tmp_path / "link").symlink_to("book")
    assert run.out("-c", "link") == ctwzip.compress(data)


def test_a_directory_needs_r_or_tar(run, book, tmp_path):
    (tmp_path / "folder").mkdir()
    line = run.error("folder")
    assert "-r" in line
    assert "tar" in line
    assert run.error("-f", "book", "-o", "folder") == "folder: is a directory"


def test_recursion_takes_the_files_that_suit_the_direction(run, tmp_path, archive, data):
    (tmp_path / "a/b").mkdir(parents=True)
    for name, content in (("a/one", b"1"), ("a/b/two", b"2"), ("a/old.ctw", archive)):
        (tmp_path / name).write_bytes(content)
    run.out("-r", "--rm", "a")
    assert set(run.contents()) == {"a", "a/b", "a/one.ctw", "a/b/two.ctw", "a/old.ctw"}
    run.out("-dr", "--rm", "a")
    assert run.contents() == {"a": None, "a/b": None, "a/one": b"1", "a/b/two": b"2", "a/old": data}


@posix
def test_recursion_neither_blocks_on_a_fifo_nor_follows_a_loop(run, book, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "loop").symlink_to(".")
    _, lines = run("-r", ".", status=1)
    assert lines == [f"ctwzip: ./{name}: skipped: not a regular file" for name in ("fifo", "loop")]
    assert (tmp_path / "book.ctw").exists()
    assert run("-r", "loop", status=1)[1] == ["ctwzip: loop: skipped: a symbolic link; -f or -c follows it"]


@posix
def test_an_input_fifo_is_read_to_its_end_and_never_removed(run, data):
    process, feed = start_on_a_fifo(run, "--rm")
    with feed:
        feed.write(data)
    assert process.wait(120) == 0
    assert run.contents() == {"fifo": None, "fifo.ctw": ctwzip.compress(data)}


def test_process_substitution(run, book, data):
    assert run.shell("ctwzip <(cat book) -o a.ctw && ctwzip -dc <(cat a.ctw)") == data


@posix
@pytest.mark.skipif(not os.path.exists("/proc/self/cmdline"), reason="no /proc here")
def test_a_file_that_claims_no_size_is_read_to_its_end(run):
    _, [warning] = run("--rm", "/proc/self/cmdline", "-o", "out")
    assert "not removed" in warning
    assert ctwzip.decompress(run.contents()["out"]).endswith(b"-o\0out\0")


@posix
def test_a_non_blocking_pipe_is_not_taken_for_its_end(run, data):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    process = run.start("-o", "out", stdin=reading)
    run.temporary_file()
    os.write(writing, data)
    os.close(writing)
    os.close(reading)
    assert process.wait(120) == 0
    assert ctwzip.decompress(run.contents()["out"]) == data


def test_suffixes(run, book, packed, archive):
    assert "already ends in .ctw; -f, -o or -c" in run.error("packed.ctw")
    assert "does not end in .ctw; -o or -c" in run.error("-d", "book")
    run.out("-f", "packed.ctw")
    assert ctwzip.decompress(run.contents()["packed.ctw.ctw"]) == archive


@posix
@pytest.mark.parametrize("arguments", ["-1 big", "-d packed.ctw"])
def test_a_file_size_limit_leaves_nothing_behind(run, packed, tmp_path, arguments):
    import resource

    (tmp_path / "big").write_bytes(noise(5000))
    line = run.error(
        *arguments.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    assert line in ("big.ctw: File too large", "packed: File too large")


def test_one_failure_does_not_stop_the_other_files(run, book, packed):
    _, lines = run("missing.txt", "packed.ctw", "book", status=1)
    assert [line.split(": ")[1] for line in lines] == ["missing.txt", "packed.ctw"]
    assert "book.ctw" in run.contents()


@posix
def test_odd_names_work_and_are_shown_escaped(run, tmp_path):
    names = ["-x", "-", "new\nline", os.fsdecode(b"latin\xe9"), "\x1b[31mred", "résumé"]
    for name in names:
        (tmp_path / name).write_bytes(b"content")
    before = run.contents()
    _, lines = run("-v", "--rm", "--", *(name if name != "-" else "./-" for name in names))
    shown = ["-x", "./-", r"new\nline", r"latin\xe9", r"\x1b[31mred", "résumé"]
    assert [line.split(": ")[0] for line in lines] == shown
    archives = [name + ".ctw" for name in names]
    assert rb"\x1b[31mred.ctw" in run.out("-l", "--", *archives)
    run.out("-d", "--rm", "--", *archives)
    assert run.contents() == before


@posix
def test_a_name_too_long_for_the_suffix_fails_and_one_just_short_enough_works(run, tmp_path):
    longest = os.pathconf(tmp_path, "PC_NAME_MAX")
    for length in (longest - 3, longest - 4):
        (tmp_path / ("n" * length)).write_bytes(b"x")
    assert "too long" in run.error("n" * (longest - 3))
    run.out("n" * (longest - 4))


def test_a_missing_output_folder_is_named(run, book):
    assert run.error("book", "-o", "nowhere/out") == "nowhere/out: No such file or directory"
