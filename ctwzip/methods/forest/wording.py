"""The stretches whose models read word codes, in both directions."""

from collections.abc import Sequence

from ctwzip.errors import CorruptError
from ctwzip.methods.forest import model
from ctwzip.methods.forest.plan import Stretch
from ctwzip.native import Buffer
from ctwzip.transforms import words


def _parts(stretches: Sequence[Stretch], data: Buffer) -> list[tuple[bool, Buffer]]:
    """Return for each stretch whether its model reads codes, and its bytes."""
    parts, start = [], 0
    for name, length, *_ in stretches:
        parts.append((model.load(name).reads_codes, data.part(start, length or len(data) - start)))
        start += length
    return parts


def shorten(stretches: Sequence[Stretch], residue: Buffer) -> tuple[tuple[Stretch, ...], Buffer]:
    """Return what the models read, and the stretches with their lengths in it."""
    if not model.any_reads_codes(stretch.model for stretch in stretches):
        return tuple(stretches), residue
    # Bytes, since a block may have more stretches than a process may have mappings.
    parts = [
        bytes((words.standard().shorten(part) if reads_codes else part).view)
        for reads_codes, part in _parts(stretches, residue)
    ]
    resized = (
        each._replace(length=each.length and len(part)) for each, part in zip(stretches, parts, strict=True)
    )
    return tuple(resized), Buffer.holding(*parts)


def restore(stretches: Sequence[Stretch], coded: Buffer, size: int) -> Buffer:
    residue, done = Buffer(size), 0
    for reads_codes, part in _parts(stretches, coded):
        if reads_codes:
            done += words.standard().restore(part, residue.part(done, size - done))
        elif (done := done + len(part)) <= size:
            residue.view[done - len(part) : done] = part.view
        else:
            break
    if done != size:
        raise CorruptError("a block's word codes stand for the wrong number of bytes")
    return residue
