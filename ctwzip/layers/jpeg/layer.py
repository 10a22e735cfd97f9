"""Take the Huffman code of JPEG files out of a block, and put it back. Their headers stay where they are."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ctwzip.coding.loss import log_loss
from ctwzip.coding.varint import FieldReader
from ctwzip.container.steps import Step
from ctwzip.dictionary import Dictionary
from ctwzip.layers.base import Split, fill_gaps, without
from ctwzip.layers.jpeg import side as sides
from ctwzip.layers.jpeg.headers import require
from ctwzip.layers.jpeg.kernels.layout import SCAN_BYTES
from ctwzip.layers.jpeg.kernels.model.layout import SHAPES, TRACE_BYTES
from ctwzip.layers.jpeg.model import FIXED_BYTES, Run, trained
from ctwzip.layers.jpeg.picture import BLOCK_BYTES, MAX_SCANS, Picture, Ring, Transcoder, parse
from ctwzip.layers.jpeg.side import Photograph, Script
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress


class Album(NamedTuple):
    strength: int
    pictures: Sequence[tuple[Sequence[range], Picture]]  # each with its pieces, and proven to be restorable


class Photographs:
    @staticmethod
    def split(data: bytes, choice: Album, progress: Progress | None) -> Split | None:
        photographs = [
            Photograph(pieces, list(map(Script.of, scans))) for pieces, (_, scans) in choice.pictures
        ]
        code, length = Buffer(sum(picture.code_size for _, picture in choice.pictures)), 0
        run = Run(choice.strength, Buffer.holding(trained(choice.strength)), False, code)
        for photograph, (_, picture) in zip(photographs, choice.pictures, strict=True):
            ring = Ring(picture.frame)
            reader = Transcoder(picture, False, photograph.file(data), ring)
            encode = run.begin(picture.frame, ring)
            for band in _bands(picture, progress):
                reader.code(band)
                length = encode(band, photograph is photographs[-1] and band == picture.bands - 1)
        tables, taken = bytes([choice.strength]) + sides.write(photographs), sides.taken_by(photographs)
        if len(tables) + length >= len(code):
            return None
        extent = max(picture.frame.ring_blocks for _, picture in choice.pictures)
        return Split(
            tables + code.view[:length], without(data, taken), extent, taken, log_loss(run.checkpoint)
        )

    @staticmethod
    def memory(step: Step) -> int:
        """The extent is the most blocks in a picture's ring."""
        fixed = FIXED_BYTES + 2 * MAX_SCANS * SCAN_BYTES
        return fixed + (BLOCK_BYTES + TRACE_BYTES) * step.extent + 3 * step.size

    def __init__(self, step: Step, side: bytes, dictionary: Dictionary | None) -> None:
        fields = FieldReader(side)
        self._strength = fields.take(1)[0]
        require(self._strength < len(SHAPES), "its model is unknown")
        self._photographs = sides.read(fields, step.size)
        self._code, self._taken = bytes(fields.rest()), sides.taken_by(self._photographs)
        self.step = step._replace(rest_size=step.size - sum(size for _, size in self._taken))

    def join(self, rest: bytes, sources: Mapping[int, bytes], progress: Progress | None) -> bytes:
        block = fill_gaps(rest, self._taken, self.step.size)
        run = Run(self._strength, Buffer.holding(trained(self._strength)), True, self._code)
        for photograph in self._photographs:
            self._restore(photograph, block, run, progress)
        return bytes(block.view)

    def _restore(self, photograph: Photograph, block: Buffer, run: Run, progress: Progress | None) -> None:
        # Zeros stand for the code, and hold no marker: so the headers are found as they were.
        picture = photograph.scripted(parse(photograph.file(block.view)))
        require(picture.frame.ring_blocks <= self.step.extent, "it is wider than its block's header says")
        ring, written = Ring(picture.frame), Buffer(picture.scans[-1].header.end)
        decode, writer = run.begin(picture.frame, ring), Transcoder(picture, True, written, ring)
        for band in _bands(picture, progress):
            ring.clear(band)
            decode(band, False)
            writer.code(band)
        for start, size, place in photograph.stretches():
            block.view[start : start + size] = written.view[place : place + size]


def code_of(data: bytes, pieces: Sequence[range], picture: Picture) -> bytes:
    """What opening the picture takes out of the data."""
    stretches = Photograph(pieces, list(map(Script.of, picture.scans))).stretches()
    return b"".join(memoryview(data)[start : start + size] for start, size, _ in stretches)


def _bands(picture: Picture, progress: Progress | None) -> Iterator[int]:
    size, count = picture.code_size, picture.bands
    for band in range(count):
        yield band
        if progress:
            progress(size * (band + 1) // count - size * band // count)
