"""The marker segments of a JPEG file (ITU-T T.81, annex B)."""

import re

FRAMES = BASELINE, EXTENDED, PROGRESSIVE = 0xC0, 0xC1, 0xC2
HUFFMAN_TABLES, SCAN, QUANTISATION_TABLES, RESTARTS = 0xC4, 0xDA, 0xDB, 0xDD
TABLES = (*FRAMES, HUFFMAN_TABLES, QUANTISATION_TABLES, RESTARTS)
MAX_SEGMENTS = 64  # before a scan

_KNOWN = {*TABLES, SCAN, *range(0xE0, 0xF0), 0xFE}  # those, and applications' segments and comments
_HEAD = re.compile(rb"\xff{1,255}([^\xff])(..)", re.DOTALL)
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7]")


def read_to_scan(data: bytes, at: int) -> tuple[list[tuple[int, bytes]], int] | None:
    """Return the markers and bodies up to a scan's header, and where its code starts.

    That may be past the end.
    """
    segments: list[tuple[int, bytes]] = []
    while len(segments) < MAX_SEGMENTS:
        if not (head := _HEAD.match(data, at)):
            is_cut = len(data) - at < 4 and data[at : at + 2] != b"\xff\xd9"
            return (segments, len(data) + 1) if is_cut else None
        marker, at = head[1][0], head.start(2) + int.from_bytes(head[2])
        if marker not in _KNOWN or at < head.end():
            return None
        segments.append((marker, data[head.end() : at]))
        if marker == SCAN:
            return segments, at
    return None


def end_of_code(data: bytes, at: int) -> int:
    """Return where the next marker stands, other than a restart; or else the data's length."""
    found = _MARKER.search(data, at)
    return found.start() if found else len(data)
