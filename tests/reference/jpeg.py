"""docs/layers/jpeg.md, "The side" and "Headers"."""

import re
from dataclasses import dataclass

from tests.reference import jpeg_writing
from tests.reference.fields import Fields, require
from tests.reference.jpeg_model import Model

KNOWN = {0xC0, 0xC1, 0xC2, 0xC4, 0xDA, 0xDB, 0xDD, *range(0xE0, 0xF0), 0xFE}


def ceiling(dividend, divisor):
    return -(-dividend // divisor)


@dataclass
class Plane:
    name: int
    across: int
    down: int
    steps: list
    columns: int = 0
    rows: int = 0
    blocks: dict = None  # by (column, row)


class Frame:
    def __init__(self, marker, body, steps):
        fields = Fields(body)
        _, height, width, count = (int.from_bytes(fields.take(size)) for size in (1, 2, 2, 1))
        require(height and width and 1 <= count <= 4 and fields.left == 3 * count, "a frame is malformed")
        self.is_progressive, self.planes = marker == 0xC2, []
        for _ in range(count):
            name, sampling, table = fields.take(3)
            across, down = divmod(sampling, 16) if count > 1 else (1, 1)
            require(1 <= across <= 4 and 1 <= down <= 4, "a plane's sampling is impossible")
            self.planes.append(Plane(name, across, down, steps.get(table, [1] * 64), blocks={}))
        widest, tallest = max(each.across for each in self.planes), max(each.down for each in self.planes)
        self.mcus, self.bands = ceiling(width, 8 * widest), ceiling(height, 8 * tallest)
        for plane in self.planes:
            plane.columns = ceiling(width * plane.across, 8 * widest)
            plane.rows = ceiling(height * plane.down, 8 * tallest)


class Scan:
    def __init__(self, body, frame, huffman, interval):
        require(len(body) >= 6 and len(body) == 4 + 2 * body[0], "a scan's header is malformed")
        names, known = list(body[1:-3:2]), [plane.name for plane in frame.planes]
        require(names == known or len(set(names) & set(known)) == len(names), "a scan's planes are wrong")
        self.planes = frame.planes if names == known else [frame.planes[known.index(name)] for name in names]
        self.tables = [(huffman.get(byte >> 4, {}), huffman.get(16 + byte % 16, {})) for byte in body[2:-3:2]]
        self.is_progressive, self.interval = frame.is_progressive, interval
        self.first, self.last, approximation = body[-3:] if frame.is_progressive else (0, 63, 0)
        self.is_refinement, self.shift = approximation >= 16, approximation % 16
        if frame.is_progressive:
            is_of_ac = 0 < self.first <= self.last <= 63 and len(names) == 1
            require((is_of_ac or self.first == self.last == 0) and self.shift <= 13, "a scan is impossible")
        plane = self.planes[0]
        self.width, self.height = (frame.mcus, frame.bands) if len(names) > 1 else (plane.columns, plane.rows)
        self.band_units = self.width * (1 if len(names) > 1 else plane.down)


def huffman_table(fields):
    """By symbol, the code as a string of bits."""
    counts, table, code = fields.take(16), {}, 0
    require(sum(counts) <= 256, "a Huffman table is too long")
    for length, count in enumerate(counts, 1):
        for symbol in fields.take(count):
            require(code < 2**length, "a Huffman table is too full")
            table[symbol], code = f"{code:0{length}b}", code + 1
        code *= 2
    return table


def scans_of(file):
    """Yield the frame, each scan, and where its code lies."""
    at, huffman, steps, interval, frames, frame = 0, {}, {}, 0, [], None
    while True:
        for _ in range(64):
            head = re.compile(rb"\xff{1,255}([^\xff])(..)", re.DOTALL).match(file, at)
            require(head and head[1][0] in KNOWN and int.from_bytes(head[2]) >= 2, "a scan is missing")
            marker, at = head[1][0], head.start(2) + int.from_bytes(head[2])
            fields = Fields(file[head.end() : at])
            if marker == 0xDA:
                break
            while marker == 0xC4 and fields.left:
                name = fields.integer(1)
                huffman[name] = huffman_table(fields)
            while marker == 0xDB and fields.left:
                size, name = divmod(fields.integer(1), 16)
                steps[name] = [max(int.from_bytes(fields.take(2 if size else 1)), 1) for _ in range(64)]
            interval = int.from_bytes(fields.data[:2]) if marker == 0xDD else interval
            frames += [(marker, fields.data)] * (marker <= 0xC2)
        require(marker == 0xDA and at < len(file) and len(frames) == 1, "a scan is missing")
        frame = frame or Frame(*frames[0], steps)
        start, at = at, re.compile(rb"\xff[^\x00\xd0-\xd7]|\Z").search(file, at).start()
        yield frame, Scan(fields.data, frame, huffman, interval), start, at


def read_photographs(fields, size):
    """Yield each one's places in the block, and its rows, with their starts and their padding."""
    free, count = 0, fields.short()
    require(count <= 2**15, "there are too many photographs")
    for _ in range(count):
        pieces, scans, places, rows, end = fields.short(), fields.short(), [], [], 0
        require(1 <= scans <= 64, "a photograph has no scans, or too many")
        for gap, length in fields.table(pieces, 2):
            free += gap + length
            require(free <= size, "a piece lies outside its block")
            places += range(free - length, free)
        for gap, length, units, run, pending, padding in fields.table(scans, 6):
            require(units and run < 32767 and pending ^ 937 <= 2**14, "a scan is impossible")
            rows.append((end + gap, length, units, 32767 - run, pending ^ 937, fields.take(padding)))
            end += gap + length
        require(end <= len(places), "a scan lies outside its file")
        yield places, rows


def join(step, side, rest):
    fields = Fields(side)
    strength = fields.integer(1)
    photographs = list(read_photographs(fields, step.size))
    taken = {
        place
        for places, rows in photographs
        for start, length, *_ in rows
        for place in places[start:][:length]
    }
    require(step.size - len(taken) == len(rest), "the photographs do not leave the rest")
    left, model = iter(rest), Model(strength, fields.rest())
    block = bytearray(0 if place in taken else next(left) for place in range(step.size))
    for places, rows in photographs:
        found, bands = list(zip(rows, scans_of(bytes(block[place] for place in places)), strict=False)), 0
        for (start, length, units, *_), (frame, scan, first, end) in found:  # noqa: B007
            require(start == first and start + length <= end, "a scan is not in its place")
            require(units <= scan.width * scan.height, "a scan has too many units")
            bands = max(bands, ceiling(units, scan.band_units))
        blocks = bands * frame.mcus * sum(plane.across * plane.down for plane in frame.planes)
        require(blocks <= 8 * sum(row[1] for row in rows), "there are too many blocks")
        ring = sum((frame.mcus * plane.across + 2) << plane.down.bit_length() for plane in frame.planes)
        require(ring <= step.extent, "the extent is too small")
        model.decode(frame, bands)
        for (start, length, *script), (_, scan, _, _) in found:
            for place, byte in zip(places[start:][:length], jpeg_writing.write(scan, *script), strict=False):
                block[place] = byte
    return bytes(block)
