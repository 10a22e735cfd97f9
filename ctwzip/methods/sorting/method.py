"""A block's way through the method: take out noise and long repeats, filter, sort, and code the column."""

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.methods.base import SORTING, Context, Encoded, Recipe
from ctwzip.methods.sorting import alphabet, column, survey
from ctwzip.methods.sorting.kernels.layout import STATE_BYTES
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms import burrows_wheeler, repeats, x86
from ctwzip.transforms.kernels.passes import OVERREAD

PIECES, CALLS, REORDERED = 1, 2, 4  # the flags in a payload's first byte

SHORTEST_COPY = 1024  # a shorter repeat costs less when sorted
SHORTEST_LINKED = 1 << 13  # in a smaller block, the counts of bytes cost more than the links save
COPIES_OF_A_BLOCK = 8  # itself, its residue, 4 for the suffixes, and 2 for their buckets or for the results


class Sorting:
    """Its parameter is the model's strength. It makes no use of a dictionary."""

    parameters = range(min(column.STRENGTHS), max(column.STRENGTHS) + 1)

    def describe(self, parameter: int) -> str:
        return f"sorting/{parameter}"

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        return COPIES_OF_A_BLOCK * size + STATE_BYTES

    def fitted(self, parameter: int, size: int) -> int:
        return parameter

    def choices(self, parameter: int) -> range:
        return range(parameter, parameter + 1)  # all strengths need the same memory

    def encode(
        self, parameter: int, data: bytes, context: Context, progress: Progress | None
    ) -> Encoded | None:
        division, text = divide(data)
        if progress:
            progress(len(data) - len(text))
        strength = parameter if len(text) >= SHORTEST_LINKED else self.parameters[0]
        flags, entries, coded = 0, b"", None
        if len(text):
            flags, entries, text = sort(text, progress)
            coded = column.encode(strength, text, progress)
        if coded is None:
            if division is None:
                return None
            flags, entries = 0, b""
        table, code, loss = coded or (b"", b"", 0.0)
        pieces = division.written(modelled=coded is not None) if division else b""
        parts = bytes([flags | PIECES * bool(pieces)]), pieces, entries, table, code
        size = sum(map(len, parts))
        if size >= len(data):
            return None
        return Encoded(Recipe(SORTING, strength), b"".join(parts), loss + 8 * (size - len(code)))

    def decode(
        self, parameter: int, payload: bytes, size: int, context: Context, progress: Progress | None
    ) -> bytes:
        fields = FieldReader(payload)
        flags = fields.take(1)[0]
        if flags > PIECES | CALLS | REORDERED:
            raise CorruptError("a sorted block has flags that mean nothing")
        first_piece = FieldReader(payload, fields.position)
        rows = repeats.residue_size(fields, size) if flags & PIECES else size
        if progress:
            progress(size - rows)
        text = Buffer(0)
        if rows:
            entries = [fields.varint() for _ in range(burrows_wheeler.count_stretches(rows))]
            text = burrows_wheeler.restore(
                column.decode(parameter, fields, rows, progress), entries, progress
            )
        if flags & REORDERED:
            alphabet.from_places(text)
        if flags & CALLS:
            x86.to_offsets(text)
        return repeats.assemble(first_piece, size, text.view) if flags & PIECES else bytes(text.view)


def divide(data: bytes) -> tuple[repeats.Division | None, Buffer]:
    """Take out noise and long repeats, if there are enough to repay the search. Return the rest, too."""
    division = repeats.Division(data, SHORTEST_COPY, 0) if survey.is_partly_easy(data) else None
    residue = division.residue().view if division else data
    return division, Buffer.holding(residue, room=OVERREAD).part(0, len(residue))


def sort(text: Buffer, progress: Progress | None) -> tuple[int, bytes, Buffer]:
    """Filter `text` in place, and sort it. Return the filters' flags, the entries and the column."""
    sample, flags = survey.count_sample(text), 0
    if survey.may_hold_calls(sample) and x86.has_calls(text):
        x86.to_addresses(text)
        flags |= CALLS
    if survey.is_text(sample):
        alphabet.to_places(text)
        flags |= REORDERED
    sorted_bytes = column.with_margins(len(text))
    entries = burrows_wheeler.transform(text, sorted_bytes, progress)
    return flags, b"".join(map(pack_varint, entries)), sorted_bytes
