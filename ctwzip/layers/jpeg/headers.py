"""What a JPEG file's segments say of its frame and its scans. All that a kernel trusts is checked."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

from ctwzip.errors import CorruptError
from ctwzip.layers.jpeg import markers
from ctwzip.layers.jpeg.kernels.layout import MARGIN, MAX_COMPONENTS, TABLE_BYTES, Header, Plane


class Frame(NamedTuple):
    planes: list[Plane]
    mcus: int  # in a band
    bands: int
    names: bytes  # by which scans call the planes
    steps: list[list[int]]  # of each plane's quantisation
    is_progressive: bool

    @property
    def ring_blocks(self) -> int:
        return sum(plane.depth * plane.pitch for plane in self.planes)

    @property
    def band_blocks(self) -> int:
        return self.mcus * sum(plane.across * plane.down for plane in self.planes)


class Scan(NamedTuple):
    header: Header
    plane_numbers: list[int]
    tables: bytes
    size: int = 0  # of its code, or of as much as is known to be restored
    padding: bytes = b""  # for each interval, the bits that fill its last byte

    def with_fields(self, **fields: int) -> "Scan":
        return self._replace(header=self.header._replace(**fields))

    def bands(self, frame: Frame) -> int:
        plane = frame.planes[self.plane_numbers[0]]
        return -(-self.header.units // (frame.mcus if self.header.planes > 1 else plane.columns * plane.down))


def require(holds: object, fault: str) -> None:
    if not holds:
        raise CorruptError(f"a photograph cannot be restored: {fault}")


class Headers:
    """Follows one file from scan to scan."""

    def __init__(self) -> None:
        self._frame: Frame | None = None
        self._frame_segment: tuple[int, bytes] | None = None
        self._huffman: dict[int, bytes] = {}
        self._steps: dict[int, list[int]] = {}
        self._interval = 0

    def next_scan(self, segments: Iterable[tuple[int, bytes]]) -> tuple[Frame, Scan]:
        """Read the segments that end with a scan's header. The scan gets all its units, and no place."""
        for marker, body in segments:
            if marker in markers.FRAMES:
                require(self._frame_segment is None, "it has two frames")
                self._frame_segment = marker, body
            elif marker == markers.HUFFMAN_TABLES:
                self._read_huffman_tables(body)
            elif marker == markers.QUANTISATION_TABLES:
                self._read_steps(body)
            elif marker == markers.RESTARTS:
                self._interval = int.from_bytes(body[:2])
        require(self._frame_segment, "it has no frame")
        assert self._frame_segment is not None
        self._frame = self._frame or self._read_frame(*self._frame_segment)
        return self._frame, self._read_scan(self._frame, body)

    def _read_huffman_tables(self, body: bytes) -> None:
        at = 0
        while at < len(body):
            counts = body[at + 1 : at + 17]
            room = sum(count << 15 - length for length, count in enumerate(counts))
            start, at = at, at + 17 + sum(counts)
            require(
                at <= len(body) and sum(counts) <= 256 and room <= 1 << 16, "a Huffman table is impossible"
            )
            self._huffman[body[start]] = body[start + 1 : at].ljust(TABLE_BYTES, b"\0")

    def _read_steps(self, body: bytes) -> None:
        at = 0
        while at < len(body):
            form, name = struct.Struct(">64H" if body[at] >> 4 else "64B"), body[at] & 15
            require(at + 1 + form.size <= len(body), "a quantisation table is cut short")
            self._steps[name] = [max(step, 1) for step in form.unpack_from(body, at + 1)]
            at += 1 + form.size

    def _read_frame(self, marker: int, body: bytes) -> Frame:
        require(
            len(body) >= 9 and len(body) == 6 + 3 * body[5] and body[5] <= MAX_COMPONENTS,
            "its frame is malformed",
        )
        height, width = struct.unpack_from(">xHH", body)
        samplings = [divmod(byte, 16) for byte in body[7::3]] if body[5] > 1 else [(1, 1)]
        require(
            height and width and all(1 <= n <= 4 for pair in samplings for n in pair), "its frame has no size"
        )
        widest, tallest = map(max, zip(*samplings, strict=True))
        mcus, planes, start = -(-width // (8 * widest)), [], 0
        for across, down in samplings:
            columns, rows = -(-width * across // (8 * widest)), -(-height * down // (8 * tallest))
            pitch, depth = mcus * across + 2 * MARGIN, 1 << down.bit_length()
            planes.append(Plane(start, pitch, depth, across, down, columns, rows))
            start += depth * pitch
        steps = [self._steps.get(name, [1] * 64) for name in body[8::3]]
        return Frame(
            planes, mcus, -(-height // (8 * tallest)), body[6::3], steps, marker == markers.PROGRESSIVE
        )

    def _read_scan(self, frame: Frame, body: bytes) -> Scan:
        require(len(body) >= 6 and len(body) == 4 + 2 * body[0], "a scan's header is malformed")
        names, selectors = body[1:-3:2], body[2:-3:2]
        first, last, approximation = body[-3:] if frame.is_progressive else (0, 63, 0)
        # Some programs give all planes one name.
        numbers = (
            list(range(len(names))) if names == frame.names else [frame.names.find(name) for name in names]
        )
        require(
            -1 not in numbers and len(set(numbers)) == len(numbers), "a scan names no plane, or one twice"
        )
        is_valid = last == 0 if first == 0 else first <= last <= 63 and len(numbers) == 1
        require(
            not frame.is_progressive or (is_valid and approximation & 15 <= 13),
            "a scan's coefficients are impossible",
        )
        tables = (
            self._huffman.get(name, bytes(TABLE_BYTES))
            for byte in selectors
            for name in (byte >> 4, 16 | byte & 15)
        )
        plane = frame.planes[numbers[0]]
        units = frame.mcus * frame.bands if len(numbers) > 1 else plane.columns * plane.rows
        header = Header(
            len(numbers), first, last, approximation >= 16, approximation & 15, frame.is_progressive,
            self._interval, units,
        )  # fmt: skip
        return Scan(header, numbers, b"".join(tables))
