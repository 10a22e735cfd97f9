"""The skeleton of a payload: a head, then the pieces that were taken out, then the code of the residue."""

from collections.abc import Callable
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader
from ctwzip.methods.base import Encoded, Recipe
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms import repeats, x86


class Code(NamedTuple):
    data: bytes | memoryview
    log_loss: float  # bits


def write(
    recipe: Recipe, head: Callable[[bool], bytes], division: repeats.Division, code: Code | None
) -> Encoded | None:
    """`head` is told whether there are pieces. Return None unless the payload is shorter than the block."""
    pieces = division.written(modelled=code is not None)
    data, loss = code or (b"", 0.0)
    payload = b"".join((head(bool(pieces)), pieces, data))
    return Encoded(recipe, payload, loss + 8 * len(pieces)) if len(payload) < division.size else None


def read(
    fields: FieldReader,
    size: int,
    has_pieces: bool,
    filters_calls: bool,
    decode_residue: Callable[[int], Buffer],
    progress: Progress | None,
) -> bytes:
    """Decode what follows the head.

    `decode_residue` gets the residue's size, when `fields` is at its code.
    """
    first_piece = FieldReader(fields.payload, fields.position)
    modelled = repeats.residue_size(fields, size) if has_pieces else size
    if progress:
        progress(size - modelled)
    residue = decode_residue(modelled) if modelled else Buffer(0)
    if filters_calls:
        x86.to_offsets(residue)
    return repeats.assemble(first_piece, size, residue.view) if has_pieces else bytes(residue.view)
