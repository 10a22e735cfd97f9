"""Undo the filters of a PNG's rows, and filter them again."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_rows
from ctwzip.errors import CorruptError
from ctwzip.kernels import FILTER_ROWS
from ctwzip.layers.base import Hint, Items
from ctwzip.layers.unwrapping.base import PNG_ROWS, Note, Opening, Resumption, Unwrapper
from ctwzip.native import Buffer
from ctwzip.transforms.histogram import collisions

CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
# Where an interlaced image's passes start, and their steps: (left, top, across, down).
PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
LAST_FILTER = 4
MAX_ROW_BYTES = 1 << 18
SHORTEST_JUDGED = 8192
FILTER_COLLISIONS = 1.3  # rows stay filtered if their own filters give so many times more than any single one
NOISE_COLLISIONS = 1.25 / 256


class Header(NamedTuple):
    width: int
    height: int
    depth: int
    colour: int
    is_interlaced: int


class Image(NamedTuple):
    """A picture's rows, or those of one pass if it is interlaced."""

    height: int
    width: int  # in pixels; in bytes where several pixels share one
    channels: int
    sample_bytes: int

    @property
    def step(self) -> int:
        return self.channels * self.sample_bytes


def images_of(header: Header) -> tuple[Image, ...]:
    """Return none if the header is not understood."""
    width, height, depth, colour, is_interlaced = header
    channels = CHANNELS.get(colour, 0)
    if depth not in (1, 2, 4, 8, 16) or not 0 < width * channels * depth <= 8 * MAX_ROW_BYTES:
        return ()
    images = []
    for left, top, across, down in PASSES if is_interlaced else [(0, 0, 1, 1)]:
        columns, rows = len(range(left, width, across)), len(range(top, height, down))
        if columns and rows:
            images.append(Image(rows, -(-columns * min(depth, 8) // 8), channels, max(depth // 8, 1)))
    return tuple(images)


class Rows(Unwrapper):
    """Its state is the images that are left. The first one's height counts the rows in the carry."""

    def open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        image, *others = resumption.state
        width = image.width * image.step
        height = min(image.height, (len(data) - at) // (width + 1))
        end = at + height * (width + 1)
        kinds, pixels = data[at : end : width + 1], Buffer(height * width)
        if max(kinds, default=0) > LAST_FILTER:
            return Opening(at)
        FILTER_ROWS(False, width, image.step, kinds, pixels, data[at:end])
        record = pack_rows([(len(resumption.carry), width, image.step)]) + kinds
        hint = Items(f">u{image.sample_bytes}", (height, image.width, image.channels))
        opening = Opening(end, at, end, bytes(pixels.view), (record, width, image.step), hint=hint)
        if height == image.height or not goes_on:
            return opening._replace(
                following=Resumption(PNG_ROWS, others) if others and height == image.height else None
            )
        above = b"\0" + pixels.view[-width:] if height else b""  # the next rows need the last one, unfiltered
        left = image._replace(height=image.height - max(height - 1, 0))
        following = Resumption(PNG_ROWS, (left, *others), above + data[end:])
        return opening._replace(stop=len(data), is_cut=True, following=following)

    def describe(self, opening: Opening, original: bytes, gain: float, hints: Sequence[Hint]) -> Note | None:
        """A model of pixels cannot see each row's filter.

        Does one filter for all do nearly as well as those?
        """
        (record, width, step), pixels = opening.facts, opening.content
        if len(original) >= SHORTEST_JUDGED:
            uniform = (bytes([kind]) * (len(pixels) // width) for kind in range(LAST_FILTER, -1, -1))
            own = max(collisions(original) / FILTER_COLLISIONS, NOISE_COLLISIONS)
            if all(collisions(_filtered(pixels, width, step, kinds)) <= own for kinds in uniform):
                return None
        return Note(record, 0)

    def restore(self, content: bytes, record: FieldReader) -> tuple[Iterable[bytes], int]:
        carry, width, step, kinds = record.varint(), record.varint(), record.varint(), bytes(record.rest())
        size = width * len(kinds)
        if not 0 < step <= width or not 0 < size <= len(content) or max(kinds) > LAST_FILTER:
            raise CorruptError("a PNG's rows do not fit their pixels")
        return [_filtered(content[-size:], width, step, kinds)], carry


def _filtered(pixels: bytes, width: int, step: int, kinds: bytes) -> bytes:
    rows = Buffer(len(pixels) + len(kinds))
    FILTER_ROWS(True, width, step, kinds, pixels, rows)
    return bytes(rows.view)
