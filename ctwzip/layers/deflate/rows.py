"""PNG's rows: undo their filters, present the pixels as a PNM image, and filter them again."""

import struct

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.kernels import FILTER_ROWS
from ctwzip.layers.deflate.parts import Image, Part, Rows, RowsRest
from ctwzip.native import Buffer

IHDR = struct.Struct(">4x4sIIBBxxB")
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
# Where an interlaced image's passes start, and their steps: (left, top, across, down).
PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
LAST_FILTER = 4
MAX_ROW_BYTES = 1 << 18


def images_of(data: bytes, at: int) -> tuple[Image, ...]:
    """Return the images that the IHDR chunk at `at` announces; none if it is not understood."""
    name, width, height, depth, colour, interlaced = IHDR.unpack_from(data, at)
    channels = CHANNELS.get(colour, 0)
    if (
        name != b"IHDR"
        or depth not in (1, 2, 4, 8, 16)
        or not 0 < width * channels * depth <= 8 * MAX_ROW_BYTES
    ):
        return ()
    images = []
    for left, top, across, down in PASSES if interlaced else [(0, 0, 1, 1)]:
        columns, rows = len(range(left, width, across)), len(range(top, height, down))
        if columns and rows:
            images.append(Image(-(-columns * min(depth, 8) // 8), rows, channels, max(depth // 8, 1)))
    return tuple(images)


def _header(image: Image) -> bytes:
    width, height, channels, sample_bytes = image
    top = 256**sample_bytes - 1
    if channels % 2:
        return b"P%d\n%d %d\n%d\n" % (5 if channels == 1 else 6, width, height, top)
    return b"P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nENDHDR\n" % (width, height, channels, top)


def unfilter(data: bytes, start: int, rest: RowsRest) -> tuple[list[Part], RowsRest | None]:
    """Return a part for each image in `data` from `start` on, and how to go on with the one that is cut."""
    parts, carry = [], rest.carry
    for number, image in enumerate(rest.images):
        step = image.channels * image.sample_bytes
        width = image.width * step
        rows = carry + data[start : start + image.height * (width + 1) - len(carry)]
        height = len(rows) // (width + 1)
        size = height * (width + 1)
        kinds, pixels = rows[: size : width + 1], Buffer(height * width)
        if max(kinds, default=0) > LAST_FILTER:
            break
        FILTER_ROWS(False, width, step, kinds, pixels, rows)
        if (end := start + size - len(carry)) > start:
            record = pack_varint(len(carry)) + pack_varint(width) + pack_varint(step) + kinds
            parts.append(
                Part(
                    start,
                    end,
                    Rows(record, width, step, height),
                    _header(image._replace(height=height)) + pixels.view,
                )
            )
        if height < image.height:  # the next rows need the last one, which goes with them unfiltered
            above = b"\0" + pixels.view[-width:] if height else b""
            left = image._replace(height=image.height - max(height - 1, 0))
            return parts, RowsRest((left, *rest.images[number + 1 :]), above + rows[size:])
        start, carry = end, b""
    return parts, None


def refilter(content: bytes, record: FieldReader) -> bytes:
    width, step = record.varint(), record.varint()
    kinds = record.payload[record.position :]
    size = width * len(kinds)
    if not 0 < step <= width or not 0 < size <= len(content) or max(kinds) > LAST_FILTER:
        raise CorruptError("a PNG's rows do not fit their pixels")
    return filtered(content[-size:], width, step, kinds)


def filtered(pixels: bytes, width: int, step: int, kinds: bytes) -> bytes:
    rows = Buffer(len(pixels) + len(kinds))
    FILTER_ROWS(True, width, step, kinds, pixels, rows)
    return bytes(rows.view)
