"""What has arrived whole is handed out while the pipe stays open."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import ctwzip
from tests.archives import split, text

DATA = text(900)
PATIENCE = 60  # seconds; only a failing test waits so long


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("buffering", [0, -1])
@pytest.mark.parametrize("joined", [False, True])
def test_a_reader_does_not_wait_for_the_next_block(threads, buffering, joined):
    parts = [DATA[start : start + 300] for start in (0, 300, 600)]
    start, *records, end = split(ctwzip.compress(DATA, 1, block_size=300))
    if joined:
        start, records, end = b"", [ctwzip.compress(part, 1) for part in parts], b""
    reading, writing = os.pipe()
    with (
        open(reading, "rb", buffering) as pipe,
        ctwzip.open(pipe, threads=threads) as file,
        ThreadPoolExecutor(1) as reader,
        open(writing, "wb", 0) as feed,
    ):
        feed.write(start)
        for record, part in zip(records, parts, strict=True):
            feed.write(record)
            assert reader.submit(file.read1).result(PATIENCE) == part
        feed.write(end)
        feed.close()
        assert file.read() == b""


def test_a_pause_in_the_input_does_not_keep_blocks_from_running_at_once():
    meeting, (reading, writing) = threading.Barrier(2), os.pipe()
    start, first, second, end = split(ctwzip.compress(DATA, 1, block_size=500))

    class Meeting(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            return super().submit(lambda: (meeting.wait(PATIENCE), function(*arguments))[1])

    with open(reading, "rb") as pipe, open(writing, "wb", 0) as feed, Meeting(2) as executor:
        feed.write(start + first)
        threading.Timer(0.2, lambda: (feed.write(second + end), feed.close())).start()
        assert ctwzip.open(pipe, executor=executor).read() == DATA
