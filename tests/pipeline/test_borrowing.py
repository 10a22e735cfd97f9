"""Small reads in a block whose sources are not decoded."""

import io

import ctwzip
from ctwzip.pipeline.layered import Layered
from tests.archives import CountingExecutor, noise


def test_reads_between_copies_expand_the_block_twice_and_decode_no_source(monkeypatch):
    source = noise(1 << 16)
    rest = b"".join(noise(500, n + 1) + source[2000 * n :][:1500] for n in range(30))
    archive = ctwzip.compress(source + rest, 1, block_size=len(source), long=1 << 20)
    assert len(archive) < len(source) + len(rest) // 2
    calls, expand = [], Layered.expand
    monkeypatch.setattr(Layered, "expand", lambda *arguments: calls.append(0) or expand(*arguments))
    executor = CountingExecutor()
    with ctwzip.open(io.BytesIO(archive), executor=executor) as file:
        for start in range(50, len(rest), 2000):
            file.seek(len(source) + start)
            assert file.read(400) == rest[start : start + 400]
        assert (len(calls), executor.submitted) == (2, 1)
        file.seek(len(source))
        assert file.read() == rest
