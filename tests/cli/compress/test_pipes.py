"""Pipes that stay open, and a stderr that fails."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import ctwzip
from tests.archives import noise, split

PATIENCE = 120  # seconds; only a failing test waits so long


def answer(process, sent, size):
    """The next bytes that come out, while the input stays open."""
    process.stdin.write(sent)
    process.stdin.flush()
    reader = ThreadPoolExecutor(1)  # not waited for: the fixture ends the process, and so the read
    return reader.submit(process.stdout.read, size).result(PATIENCE)


@pytest.mark.parametrize("flags", ["-T1", "-T4", "-T4 --salvage"])
def test_a_block_or_a_stream_comes_out_as_soon_as_it_is_in(run, data, archive, flags):
    start, first, *rest = split(archive)
    process = run.start("-d", *flags.split())
    assert answer(process, start + first, 1000) == data[:1000]
    assert answer(process, b"".join(rest), 2000) == data[1000:]
    assert answer(process, ctwzip.compress(b"more"), 4) == b"more"


def test_a_coded_block_comes_out_while_the_input_pauses(run):
    data = noise(2500)
    expected = b"".join(split(ctwzip.compress(data, 1, block_size=1000))[:2])
    assert answer(run.start("-1T4", "--block-size", "1000"), data, len(expected)) == expected


@pytest.mark.parametrize("kind", ["a closed pipe", "a file that cannot be written"])
def test_a_failing_stderr_stops_no_work(run, book, packed, data, tmp_path, kind):
    reading, stderr = os.pipe()
    os.close(reading)
    if "file" in kind:
        os.close(stderr)
        stderr = os.open(packed, os.O_RDONLY)
    (tmp_path / "other").write_bytes(data)
    run("-1v", "book", "other", stderr=stderr)
    run("-1", "missing.txt", "book", "-S", ".again", stderr=stderr, status=1)
    os.close(stderr)
    assert {"book.ctw", "other.ctw", "book.again"} < set(run.contents())


def test_recursion_leaves_unfinished_outputs_alone(run, book, tmp_path):
    (tmp_path / ".ctwzip-folder").mkdir()
    for name in (".ctwzip-0123456789", ".ctwzip-folder/partial"):
        (tmp_path / name).write_bytes(b"half")
    before = set(run.contents())
    run.out("-1r", "--rm", ".")
    assert set(run.contents()) ^ before == {"book", "book.ctw"}
