"""A small archive cannot cause much work or output."""

import io

import pytest

import ctwzip
from ctwzip.api.options import resolve_decoding
from ctwzip.container.reader import Reader
from ctwzip.container.records import MAX_BLOCK_SIZE, pack_block, pack_start
from ctwzip.container.source import Source
from ctwzip.container.steps import UNWRAPPING, Step
from ctwzip.pipeline.decoder import Decoder
from ctwzip.pipeline.salvage import Output, salvage
from tests.archives import CountingExecutor, Pipe, assemble, coded_blocks, noise, salvaged, text

DATA = text(1000)
ARCHIVE = ctwzip.compress(DATA[:700], 1, block_size=50) + ctwzip.compress(DATA[700:], 1)
CODING, PAYLOAD = coded_blocks(ctwzip.compress(b"x", 1))[0]
MIB = 1 << 20


def stream_of(offsets, coding=CODING):
    return pack_start(7) + b"".join(b"".join(pack_block(7, 0, at, coding, PAYLOAD)) for at in offsets)


def salvaged_size(archive, max_output=None):
    output, notes = Output(len), []
    salvage(
        Source(Pipe(archive)), resolve_decoding({"threads": 1}), output, notes.append, max_output=max_output
    )
    return output.written, any("too many to fill" in note for note in notes)


@pytest.mark.parametrize("limit", [0, 1, 699, 700, 999])
def test_too_much_output_is_refused_before_any_block_runs(limit):
    executor = CountingExecutor()
    with pytest.raises(ctwzip.LimitError, match=f"limit of {limit} B"):
        ctwzip.decompress(ARCHIVE, max_output=limit, executor=executor)
    assert executor.submitted == 0


def test_output_up_to_the_limit_is_allowed():
    assert ctwzip.decompress(ARCHIVE, max_output=len(DATA)) == DATA
    assert ctwzip.decompress(ctwzip.compress(b""), max_output=0) == b""
    with pytest.raises(ValueError, match="max_output"):
        ctwzip.decompress(ARCHIVE, max_output=-1)


def test_a_truncated_bomb_is_refused_as_well():
    executor = CountingExecutor()
    with pytest.raises(ctwzip.LimitError):
        ctwzip.decompress(ARCHIVE[: len(ARCHIVE) // 2], max_output=200, executor=executor)
    assert executor.submitted == 0


def test_a_tiny_block_cannot_hide_its_work_in_a_deflate_stream():
    executor, step = CountingExecutor(), Step(UNWRAPPING, 1, 100 * MIB, 1)
    bomb = assemble([(CODING._replace(steps=(step,)), PAYLOAD)])
    with pytest.raises(ctwzip.LimitError, match="its limit"):
        ctwzip.decompress(bomb, max_output=1000, executor=executor)
    assert executor.submitted == 0
    with pytest.raises(ctwzip.LimitError, match="its limit"):
        salvaged_size(bomb, max_output=1000)


def test_on_a_pipe_no_block_past_the_limit_runs():
    executor = CountingExecutor()
    decoder = Decoder(Reader(Source(Pipe(ARCHIVE))), resolve_decoding({"executor": executor}))
    with pytest.raises(ctwzip.LimitError):
        list(decoder.read(max_output=120))
    assert executor.submitted == 2


@pytest.mark.parametrize(
    "archive",
    [
        stream_of(range(0, 30 * 200 * MIB, 200 * MIB)),
        stream_of([0]) + b"?" * 2000 + stream_of([4000 * MIB])[len(pack_start(7)) :],
        stream_of(
            range(0, 30 * MAX_BLOCK_SIZE, MAX_BLOCK_SIZE), CODING._replace(size=MAX_BLOCK_SIZE, method=99)
        ),
    ],
    ids=["many gaps", "a gap after damage", "blocks that will not decode"],
)
def test_salvage_fills_gaps_only_in_proportion_to_the_archive(archive):
    size, complained = salvaged_size(archive)
    assert size < 260 * MIB and complained


def test_salvage_fills_a_larger_gap_when_asked_and_keeps_that_limit():
    assert salvaged_size(stream_of([0, 500 * MIB]), max_output=501 * MIB) == (500 * MIB + 1, False)
    assert salvaged_size(stream_of([0, 500 * MIB]), max_output=MIB) == (2, True)
    with pytest.raises(ctwzip.LimitError):
        salvaged_size(ARCHIVE, max_output=999)


def test_late_blocks_close_their_gaps_in_any_order():
    data, lost, _ = salvaged(stream_of([0, 5, 9, 7, 2, 7, 1, 4]), seekable=True)
    assert (data, lost) == (b"xxx\0xx\0x\0x", [range(3, 4), range(6, 7), range(8, 9)])


def test_seeks_scan_a_truncated_archive_once():
    class Counted(io.BytesIO):
        reads = 0

        def read(self, size=-1):
            self.reads += 1
            return super().read(size)

    block, count = noise(5000), 300
    raw = Counted(assemble(coded_blocks(ctwzip.compress(block, 1)) * count)[:-9000])
    with ctwzip.open(raw, threads=1) as file:
        numbers = [*range(0, 290, 10), *range(285, 0, -10)]
        for number in numbers:
            file.seek(number * 5000 + 7)
            assert file.read(9) == block[7:16]
    assert raw.reads < count + 4 * len(numbers)
