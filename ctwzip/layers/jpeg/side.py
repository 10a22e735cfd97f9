"""The layer's tables: where each photograph lies, and how its scans are written."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctwzip.coding.varint import MAX_ROWS, FieldReader, pack_rows, pack_varint
from ctwzip.layers.jpeg.headers import Scan, require
from ctwzip.layers.jpeg.kernels.layout import MAX_PENDING, USUAL_PENDING, USUAL_RUN
from ctwzip.layers.jpeg.picture import MAX_SCANS, Picture


class Script(NamedTuple):
    """What the file's own headers do not say of a scan."""

    start: int  # of its code, in the file
    size: int
    units: int
    longest_run: int
    most_pending: int
    padding: bytes

    @classmethod
    def of(cls, scan: Scan) -> "Script":
        header = scan.header
        return cls(
            header.start, scan.size, header.units, header.longest_run, header.most_pending, scan.padding
        )

    def applied_to(self, scan: Scan) -> Scan:
        require(self.start == scan.header.start and self.size <= scan.size, "a scan is not in its place")
        require(self.units <= scan.header.units, "a scan has too many units")
        return scan._replace(size=self.size, padding=self.padding).with_fields(
            end=self.start + self.size,
            units=self.units,
            longest_run=self.longest_run,
            most_pending=self.most_pending,
        )


class Photograph(NamedTuple):
    pieces: Sequence[range]  # of the block, which end to end are the file
    scripts: Sequence[Script]

    def file(self, block: bytes | memoryview) -> bytes:
        return b"".join(memoryview(block)[piece.start : piece.stop] for piece in self.pieces)

    def stretches(self) -> Iterator[tuple[int, int, int]]:
        """Yield, for each stretch of code, its start in the block, its length, and its start in the file."""
        offset = 0
        for piece in self.pieces:
            for script in self.scripts:
                start, end = max(script.start, offset), min(script.start + script.size, offset + len(piece))
                if start < end:
                    yield piece.start + start - offset, end - start, start
            offset += len(piece)

    def scripted(self, picture: Picture | None) -> Picture:
        require(picture and len(picture.scans) >= len(self.scripts), "its headers lack a scan")
        assert picture is not None
        picture = picture._replace(scans=list(map(Script.applied_to, self.scripts, picture.scans)))
        require(picture.bands <= picture.justified_bands, "it has more blocks than its code could hold")
        return picture


def taken_by(photographs: Sequence[Photograph]) -> list[tuple[int, int]]:
    return [(start, size) for photograph in photographs for start, size, _ in photograph.stretches()]


def write(photographs: Sequence[Photograph]) -> bytes:
    free = 0
    parts = [pack_varint(len(photographs))]
    for pieces, scripts in photographs:
        rows, end = list[Sequence[int]]([(len(pieces), len(scripts))]), 0
        for piece in pieces:
            rows.append((piece.start - free, len(piece)))
            free = piece.stop
        for start, size, units, longest_run, most_pending, padding in scripts:
            rows.append(
                (
                    start - end,
                    size,
                    units,
                    USUAL_RUN - longest_run,
                    most_pending ^ USUAL_PENDING,
                    len(padding),
                )
            )
            end = start + size
        parts += [pack_rows(rows), *(script.padding for script in scripts)]
    return b"".join(parts)


def read(fields: FieldReader, size: int) -> list[Photograph]:
    """Check all that does not depend on the files' headers. `size` is the block's."""
    photographs, free, count = list[Photograph](), 0, fields.varint()
    require(count <= MAX_ROWS, "the block has too many")
    for _ in range(count):
        piece_count, scan_count = fields.varint(), fields.varint()
        require(1 <= scan_count <= MAX_SCANS, "it has no scans, or too many")
        pieces, scripts, end = list[range](), list[Script](), 0
        for gap, length in fields.rows(2, piece_count):
            pieces.append(range(free + gap, free + gap + length))
            free += gap + length
        require(free <= size, "it lies outside its block")
        for gap, length, units, run, pending, padding in fields.rows(6, scan_count):
            script = Script(
                end + gap,
                length,
                units,
                USUAL_RUN - run,
                pending ^ USUAL_PENDING,
                bytes(fields.take(padding)),
            )
            require(
                units and script.longest_run > 0 and script.most_pending <= MAX_PENDING,
                "a scan is impossible",
            )
            scripts.append(script)
            end += gap + length
        require(end <= sum(map(len, pieces)), "a scan lies outside it")
        photographs.append(Photograph(pieces, scripts))
    return photographs
