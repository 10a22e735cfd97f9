"""Inputs for tests, and ways to take archives apart and forge them."""

import io
import random
from concurrent.futures import Executor, Future

from ctwzip import methods
from ctwzip.api.options import resolve_decoding
from ctwzip.container.frame import pack_frame, peek_frame
from ctwzip.container.records import Block, Whole, pack_whole, peek_payload, peek_record
from ctwzip.container.source import Source
from ctwzip.container.writer import StreamWriter
from ctwzip.pipeline.salvage import Output, salvage


def text(size, seed=0):
    """Lines of made-up words, which every method can shrink."""
    rng = random.Random(seed)
    words = [bytes(rng.choices(b"etaoinshrdlu", k=rng.randint(1, 7))) + b" " for _ in range(40)] + [b"\n"] * 4
    return b"".join(rng.choices(words, k=size // 2 + 8))[:size].ljust(size)


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def decode(recipe, payload, size, dictionary=None, progress=None):
    """Run a method alone."""
    return methods.method_of(recipe).decode(recipe.parameter, payload, size, dictionary, progress)


def source_of(archive):
    return Source(io.BytesIO(archive))


def split(archive):
    """The records of an archive as bytes, each block with its payload."""
    source, records = source_of(archive), []
    while source.fill(1):
        if archive[source.position] == 0:  # padding
            source.skip(1)
            continue
        size = peek_record(source).size
        records.append(archive[source.position : source.position + size])
        source.skip(size)
    return records


def content(record):
    return peek_record(source_of(record)).content


def coded_blocks(archive):
    """The coding and the payload of each block."""
    blocks = [(content(record), record) for record in split(archive)]
    return [
        (block.coding, peek_payload(source_of(record), block.payload))
        for block, record in blocks
        if isinstance(block, Block | Whole)
    ]


def layers_of(archive):
    """The ids of each block's layers."""
    return [[step.layer for step in coding.steps] for coding, _ in coded_blocks(archive)]


def assemble(blocks):
    """A stream of these codings and payloads, with flawless framing."""
    if len(blocks) == 1:
        return pack_whole(*blocks[0])
    writer = StreamWriter()
    return b"".join([*(piece for block in blocks for piece in writer.block(*block)), writer.end()])


def reframe(record, tag=None, edit=bytes):
    """Change a record's tag or body, and repair its length and checksum."""
    frame = peek_frame(source_of(record))
    return pack_frame(frame.tag if tag is None else tag, edit(record[frame.body])) + record[frame.size :]


def flip(data, position, mask=1):
    changed = bytearray(data)
    changed[position] ^= mask
    return bytes(changed)


def salvaged(archive, *, seekable=False, **options):
    """What salvage writes, the ranges that it calls lost, and its notes."""
    written, notes = bytearray(), []

    def overwrite(offset, data):
        written[offset : offset + len(data)] = data

    output = Output(written.extend, overwrite if seekable else None)
    salvage(Source(Pipe(archive)), resolve_decoding({"threads": 1, **options}), output, notes.append)
    return bytes(written), output.lost, notes


class Pipe(io.RawIOBase):
    """A file that cannot seek, and gives a few bytes at a time."""

    def __init__(self, data, most=1000):
        self._data, self._most = io.BytesIO(data), most

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._data.readinto(memoryview(buffer)[: self._most])


class CountingExecutor(Executor):
    """Runs each task when its result is asked for, and counts them."""

    def __init__(self):
        self.submitted = self.in_flight = self.most_in_flight = 0

    def submit(self, function, /, *arguments):
        self.submitted += 1
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        executor = self

        class Deferred(Future):
            def result(self, timeout=None):
                executor.in_flight -= 1
                return function(*arguments)

        return Deferred()
