"""Find out how much of a JPEG file can be restored from its coefficients, by doing it."""

import bisect

from ctwzip.layers.jpeg.headers import Scan
from ctwzip.layers.jpeg.kernels.layout import Header
from ctwzip.layers.jpeg.picture import Picture, Ring, Transcoder
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress

RESTORED_PERCENT = 97  # of a scan, at least. If less comes out as it was, its later units are left
LOOKAHEAD = 16  # bytes that reading takes beyond what it uses
ATTEMPTS = 4


def restorable(picture: Picture, data: bytes, progress: Progress | None) -> Picture | None:
    """Return as much of the picture as is known to come out as it is in `data`."""
    picture = picture._replace(scans=[_with_room_for_padding(scan) for scan in picture.scans])
    for _ in range(ATTEMPTS):
        picture, is_proven = _attempt(picture, data, progress)
        if not picture.scans:
            break
        if is_proven:
            return picture if picture.bands <= picture.justified_bands else None
    return None


def _with_room_for_padding(scan: Scan) -> Scan:
    intervals = -(-scan.header.units // (scan.header.interval or scan.header.units))
    return scan._replace(padding=b"\xff" * min(intervals, scan.size // 2 + 1))


def _attempt(picture: Picture, data: bytes, progress: Progress | None) -> tuple[Picture, bool]:
    """Read the scans and write them again. Unless they come out as they were, return what to try instead."""
    ring, written = Ring(picture.frame), Buffer(len(data))
    without_habits = [scan.with_fields(longest_run=1, most_pending=0) for scan in picture.scans]
    reader = Transcoder(picture._replace(scans=without_habits), False, data, ring)
    writer = Transcoder(picture, True, written, ring)
    writer.padding = reader.padding
    for band in range(min(picture.bands, picture.justified_bands)):
        reader.code(band)
        writer.code(band)
        if progress:
            progress(0)
    read, scans = reader.headers(), list(picture.scans)
    if unread := [number for number, header in enumerate(read) if header.done < header.units]:
        number = next((number for number in unread if read[number].has_failed), unread[0])
        return _up_to(picture, number, read[number].done), False
    for number, (header, copy) in enumerate(zip(read, writer.headers(), strict=True)):
        size = min(header.position, header.end) - header.start
        same = _common_length(data, header.start, written.view[header.start : copy.position][:size])
        if 100 * (same + LOOKAHEAD) < RESTORED_PERCENT * size:
            observed = _with_habits(picture, read)
            return observed if observed != picture else _up_to(
                picture, number, header.units * same // size
            ), False
        padding = bytes(reader.padding.view[header.padding_start : header.padding_end])
        scans[number] = scans[number]._replace(size=same, padding=_shortest(padding))
    return picture._replace(scans=scans), True


def _with_habits(picture: Picture, read: list[Header]) -> Picture:
    """Write runs of empty blocks as the file's own program did, and not as libjpeg does."""
    scans = [
        scan.with_fields(longest_run=header.longest_run, most_pending=header.most_pending)
        for scan, header in zip(picture.scans, read, strict=True)
    ]
    return picture._replace(scans=scans) if picture.frame.is_progressive else picture


def _up_to(picture: Picture, number: int, units: int) -> Picture:
    """End the picture within a scan. Part of a progressive one would spoil the coefficients of the whole."""
    is_kept = units >= picture.frame.mcus and not picture.frame.is_progressive
    partial = [picture.scans[number].with_fields(units=units)] if is_kept else []
    return picture._replace(scans=picture.scans[:number] + partial)


def _shortest(padding: bytes) -> bytes:
    """The last byte of the list serves all later intervals, and an empty list means ones."""
    shortest = padding.rstrip(padding[-1:]) + padding[-1:]
    return b"" if shortest == b"\xff" else shortest


def _common_length(data: bytes, start: int, copy: memoryview) -> int:
    if data.startswith(copy, start):
        return len(copy)
    return bisect.bisect(range(len(copy)), False, key=lambda at: not data.startswith(copy[: at + 1], start))
