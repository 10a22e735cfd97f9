"""docs/methods/sorting.md: the payload, and the way from the column back to the block."""

import string

from tests.reference import sorting_links, sorting_runs
from tests.reference.coder import Decoder
from tests.reference.decisions import varint
from tests.reference.fields import Fields, require
from tests.reference.payload import put_back, read_pieces, undo_call_filter

PIECES, CALL_FILTER, REORDERED = 1, 2, 4
LETTERS = "aeiouyhwrlmnsfbpdtgckqjvxz"
ORDER = bytes(
    [
        *(byte for byte in range(32) if byte not in b"\t\n\r"),
        *(
            "\t\r\n ,.;:!?)\"#$%&'(*+-/" + string.digits + "<=>@" + LETTERS.upper() + "[\\]^_`" + LETTERS
        ).encode(),
        *range(123, 256),
    ]
)


def decode(strength, payload, size):
    fields = Fields(payload)
    flags = fields.integer(1)
    require(flags < 8, "an unknown flag is set")
    pieces = list(read_pieces(fields, size)) if flags & PIECES else []
    rows = size - sum(piece.length for piece in pieces)
    residue = read_residue(strength, fields, rows) if rows else b""
    if flags & REORDERED:
        residue = residue.translate(ORDER)
    return put_back(pieces, undo_call_filter(residue) if flags & CALL_FILTER else residue)


def read_residue(strength, fields, rows):
    entries = [varint(fields) for _ in range(min(rows // 32768 + 1, 32))]
    require(max(entries) < rows, "an entry is no row")
    if strength == 1:
        frequent = fields.take(24)
        return unsort(sorting_runs.decode(Decoder(fields.rest()), frequent, rows), entries)
    counts = read_counts(fields)
    require(len(counts) == 256 and sum(counts) == rows, "the counts do not add up")
    return unsort(sorting_links.decode(Decoder(fields.rest()), strength, counts), entries)


def read_counts(fields):
    counts = []
    while len(counts) < 256:
        counts.append(varint(fields))
        if counts[-1] == 0:
            counts += [0] * fields.integer(1)
    return counts


def unsort(column, entries):
    rows = len(column)
    by_byte = sorted(range(rows), key=lambda row: (column[row], row != entries[0], row))
    before = {row: place for place, row in enumerate(by_byte)}
    stretch, backwards = -(-rows // len(entries)) | 1, bytearray()
    for row in entries:
        for _ in range(stretch):
            backwards.append(column[row])
            row = before[row]
    return bytes(backwards[rows - 1 :: -1])
