"""A JPEG file's scans, on their way between its bytes and its coefficients."""

import contextlib
import ctypes
import itertools
import struct
from typing import NamedTuple

from ctwzip.errors import CorruptError
from ctwzip.kernels import CODE_BAND
from ctwzip.layers.jpeg import markers
from ctwzip.layers.jpeg.headers import Frame, Headers, Scan
from ctwzip.layers.jpeg.kernels.layout import MAX_COMPONENTS, SCAN_BYTES, Header
from ctwzip.native import Buffer

MAX_SCANS = 64
BLOCK_BYTES = 128
BLOCKS_PER_BYTE = 8  # of code, at most: a block's DC takes a bit
_HEAD = struct.Struct(f"{len(Header._fields) + MAX_COMPONENTS}q")


class Picture(NamedTuple):
    frame: Frame
    scans: list[Scan]

    @property
    def bands(self) -> int:
        return max(scan.bands(self.frame) for scan in self.scans)

    @property
    def code_size(self) -> int:
        return sum(scan.size for scan in self.scans)

    @property
    def justified_bands(self) -> int:
        """The most work that its bytes justify, whatever its header claims."""
        return BLOCKS_PER_BYTE * self.code_size // self.frame.band_blocks


def parse(data: bytes) -> Picture | None:
    """Read the headers of a file that starts with its tables, as far as they make sense."""
    headers, scans, at = Headers(), list[Scan](), 0
    with contextlib.suppress(CorruptError):
        while len(scans) < MAX_SCANS and (found := markers.read_to_scan(data, at)) and found[1] < len(data):
            (frame, scan), start = headers.next_scan(found[0]), found[1]
            at = markers.end_of_code(data, start)
            scans.append(scan.with_fields(start=start, end=at)._replace(size=at - start))
    return Picture(frame, scans) if scans else None


class Ring(Buffer):
    """The coefficients of a picture's latest rows of blocks."""

    def __init__(self, frame: Frame) -> None:
        super().__init__(BLOCK_BYTES * frame.ring_blocks)
        self._planes = frame.planes

    def clear(self, band: int) -> None:
        for plane in self._planes:
            for row in range(band * plane.down, (band + 1) * plane.down):
                start = plane.start + row % plane.depth * plane.pitch
                ctypes.memset(self.address + BLOCK_BYTES * start, 0, BLOCK_BYTES * plane.pitch)


class Transcoder:
    """Reads all scans into the ring, or writes them from it, a band at a time."""

    def __init__(self, picture: Picture, is_writing: bool, data: bytes | Buffer, ring: Ring) -> None:
        self._frame, self._is_writing, self._data, self._ring = picture.frame, is_writing, data, ring
        self.padding = Buffer.holding(*(scan.padding for scan in picture.scans))
        self._planes = Buffer.of("q", itertools.chain(*picture.frame.planes))
        self._scans, at = Buffer(SCAN_BYTES * len(picture.scans)), 0
        for number, scan in enumerate(picture.scans):
            header = scan.header._replace(padding_start=at, padding_end=at + len(scan.padding))
            head = _HEAD.pack(*header, *(scan.plane_numbers * MAX_COMPONENTS)[:MAX_COMPONENTS]) + scan.tables
            self._scans.view[SCAN_BYTES * number :][: len(head)], at = head, header.padding_end

    def code(self, band: int) -> None:
        """A scan that fails stops there, and so do all later ones."""
        if not self._is_writing:
            self._ring.clear(band)
        arguments = self._scans, self._planes, self._ring, self._data, self.padding
        CODE_BAND[self._is_writing](band, self._frame.mcus, arguments)

    def headers(self) -> list[Header]:
        starts = range(0, len(self._scans), SCAN_BYTES)
        return [Header(*_HEAD.unpack_from(self._scans.view, start)[:-MAX_COMPONENTS]) for start in starts]
