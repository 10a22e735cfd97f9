"""Signals, closed pipes, progress, and the first run."""

import os
import re
import signal
import time

import pytest

import ctwzip
from tests.archives import noise, text
from tests.systems import posix

SLOW = ("--model", "textbook", "--depth", "64", "--block-size", "2M", "--memlimit", "8G")


@pytest.fixture
def long_work(tmp_path):
    """One block that takes seconds, with its kernel compiled."""
    ctwzip.compress(text(100), model="textbook")
    (tmp_path / "long").write_bytes(text(2 << 20))
    return (*SLOW, "long")


def watch(terminal, process, pattern):
    """Read the screen until it shows the pattern."""
    shown = b""
    while not re.search(pattern, shown, re.DOTALL):
        assert process.poll() is None, shown
        shown += terminal.read(0.1)
    return shown


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_inside_a_kernel_cleans_up_and_kills(run, long_work, terminal, name):
    number = getattr(signal, name)
    process = run.start(
        *long_work, stderr=terminal.device, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    watch(terminal, process, rb"%")
    process.send_signal(number)
    assert process.wait(120) == -number
    assert set(run.contents()) == {"long"}
    assert b"Traceback" not in terminal.read()


@posix
def test_a_signal_while_waiting_for_input(run):
    process = run.start("-d", "-o", "out")
    run.temporary_file()
    process.terminate()
    assert (process.wait(120), process.stderr.read(), run.contents()) == (-signal.SIGTERM, b"", {})


@posix
def test_an_ignored_signal_stays_ignored(run, data):
    process = run.start("-o", "out", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    run.temporary_file()
    process.send_signal(signal.SIGHUP)
    process.communicate(data)
    assert (process.returncode, run.contents()) == (0, {"out": ctwzip.compress(data)})


@posix
@pytest.mark.parametrize("arguments", ["-c book", "-dc packed.ctw", "-l packed.ctw", "--help"])
def test_a_closed_pipe_is_a_silent_death(run, book, packed, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    assert run(*arguments.split(), stdout=writing, status=-signal.SIGPIPE) == (None, [])
    os.close(writing)


def test_progress_moves_within_a_block_with_rate_and_time_left(run, long_work, terminal):
    process = run.start(*long_work, stderr=terminal.device)
    two_percentages = rb"long: +(\d+)%.*long: +(?!\1%)\d+%[^\r]*<\d\d:\d\d, +[\d.]+[kM]?B/s"
    assert b"100%" not in watch(terminal, process, two_percentages)


@pytest.mark.parametrize(
    ("flags", "on_terminal", "shown"), [("", True, True), ("-q", True, False), ("", False, False)]
)
def test_progress_needs_a_terminal_and_no_q(run, terminal, flags, on_terminal, shown):
    ctwzip.compress(text(100), 1)
    options = {"stderr": terminal.device} if on_terminal else {}
    process = run.start("-1T1", "--block-size", "1K", "-o", "out", *flags.split(), **options)
    run.temporary_file()
    time.sleep(0.6)  # the work is long because its input is slow
    _, errors = process.communicate(noise(5000))
    assert (process.returncode, bool(errors or terminal.read())) == (0, shown)


def test_a_first_run_says_why_it_is_slow(run, terminal, tmp_path, data):
    arguments = ("--model", "textbook")
    cache = {"CTWZIP_CACHE_DIR": str(tmp_path / "cache")}
    run(*arguments, input=data, stderr=terminal.device, env=cache)
    assert terminal.read().count(b"compiling") == 1
    run(*arguments, input=data, stderr=terminal.device, env=cache)
    assert b"compiling" not in terminal.read()


def test_it_works_with_no_home_and_nowhere_to_cache(run, book, data):
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "CTWZIP_CACHE_DIR"), str(book / "not a folder"))
    assert run.out("-c", "--model", "textbook", "book", env=nowhere) == ctwzip.compress(
        data, model="textbook"
    )
