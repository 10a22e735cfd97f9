"""Block sorting as a method. Its parameter is the model's strength, and it makes no use of a dictionary."""

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError
from ctwzip.methods.base import SORTING, Encoded, Recipe
from ctwzip.methods.shared import payload as payloads
from ctwzip.methods.shared.payload import Code
from ctwzip.methods.sorting import alphabet, column
from ctwzip.methods.sorting.kernels.layout import STATE_BYTES
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms import burrows_wheeler
from ctwzip.transforms.repeats import Division

PIECES, CALLS, REORDERED = 1, 2, 4  # the flags in a payload's first byte
COPIES_OF_A_BLOCK = 8  # itself, its residue, 4 for the suffixes, and 2 for their buckets or for the results


def sort(text: Buffer, flags: int, progress: Progress | None) -> tuple[bytes, Buffer]:
    """Return the entries and the column. `text` may be changed."""
    if flags & REORDERED:
        alphabet.to_places(text)
    sorted_bytes = column.with_margins(len(text))
    return b"".join(map(pack_varint, burrows_wheeler.transform(text, sorted_bytes, progress))), sorted_bytes


class Sorting:
    parameters = range(min(column.STRENGTHS), max(column.STRENGTHS) + 1)

    def describe(self, parameter: int) -> str:
        return f"sorting/{parameter}"

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        return COPIES_OF_A_BLOCK * size + STATE_BYTES

    def encode(
        self, strength: int, division: Division, flags: int, progress: Progress | None
    ) -> Encoded | None:
        """The division's residue has been filtered, if the flags have CALLS."""
        code = None
        if len(division.residue):
            entries, sorted_bytes = sort(division.residue, flags, progress)
            if coded := column.encode(strength, sorted_bytes, progress):
                table, runs, loss = coded
                code = Code(b"".join((entries, table, runs)), loss + 8 * (1 + len(entries) + len(table)))
        flags = flags if code else 0
        return payloads.write(
            Recipe(SORTING, strength), lambda has: bytes([flags | PIECES * has]), division, code
        )

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> bytes:
        fields = FieldReader(payload)
        flags = fields.take(1)[0]
        if flags > PIECES | CALLS | REORDERED:
            raise CorruptError("a sorted block has flags that mean nothing")

        def decode_residue(rows: int) -> Buffer:
            entries = [fields.varint() for _ in range(burrows_wheeler.count_stretches(rows))]
            text = burrows_wheeler.restore(
                column.decode(parameter, fields, rows, progress), entries, progress
            )
            if flags & REORDERED:
                alphabet.from_places(text)
            return text

        return payloads.read(
            fields, size, bool(flags & PIECES), bool(flags & CALLS), decode_residue, progress
        )


METHODS = {SORTING: Sorting()}
