"""What only Windows forbids or disguises. The tests without a mark must pass elsewhere too."""

import os
import stat
import subprocess
import sys

import ctwzip
from tests.systems import windows


def test_pipes_carry_every_byte_in_both_directions(run):
    data = b"\r\n\n\x1a\0\xff" * 99
    assert run.out("-d", input=run.out("-1", input=data)) == data


def test_python_reads_an_archive_from_a_pipe_without_seeking(run, archive, data):
    script = "import ctwzip, sys; f = ctwzip.open(sys.stdin.buffer); print(f.seekable(), len(f.read()))"
    run.argv = (sys.executable, "-c", script)
    assert run.out(input=archive).split() == [b"False", b"%d" % len(data)]


def test_read_only_files_are_removed_and_replaced(run, book, data, tmp_path):
    (tmp_path / "book.ctw").write_bytes(b"old")
    for name in ("book", "book.ctw"):
        (tmp_path / name).chmod(stat.S_IREAD)
    os.utime(book, (1e9, 1e9))
    run.out("-1f", "--rm", "book")
    run.out("-d", "--rm", "book.ctw")
    assert run.contents() == {"book": data}
    assert (book.stat().st_mode & stat.S_IWRITE, book.stat().st_mtime) == (0, 1e9)


def test_a_name_outside_the_code_page(run, data, tmp_path):
    (tmp_path / "книга本").write_bytes(data)
    run.out("-1", "--rm", "книга本")
    assert run.contents() == {"книга本.ctw": ctwzip.compress(data, 1)}


@windows
def test_nul_is_no_terminal(run, book):
    assert run("-1c", "book", stdout=subprocess.DEVNULL) == (None, [])
    assert "empty" in run.error("-d", stdin=subprocess.DEVNULL)


@windows
def test_a_closed_pipe_ends_the_work_in_silence(run, book):
    reading, writing = os.pipe()
    os.close(reading)
    assert run("-1c", "book", stdout=writing, status=1) == (None, [])
    os.close(writing)


@windows
def test_ctrl_c_removes_the_unfinished_output(run):
    """The command raises the signal itself: sending one takes a console, which the tests may lack."""
    script = """
import glob, signal, threading, time
from ctwzip.cli import main
def interrupt():
    while not glob.glob(".ctwzip-*"):
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=interrupt).start()
main()
"""
    run.argv = (sys.executable, "-c", script)
    process = run.start("-d", "-o", "out")
    assert (process.wait(120), process.stderr.read(), run.contents()) == (0xC000013A, b"", {})


@windows
def test_the_machines_memory_is_known():
    from ctwzip.runtime.resources import _physical_memory

    assert 1 << 28 < _physical_memory() < 1 << 46
