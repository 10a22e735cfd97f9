"""The passages whose models read word codes, in both directions."""

from collections.abc import Sequence

from ctwzip.errors import CorruptError
from ctwzip.methods.forest import model
from ctwzip.methods.forest.schedule import Passage
from ctwzip.native import Buffer
from ctwzip.transforms import words


def _parts(passages: Sequence[Passage], data: Buffer) -> list[tuple[bool, Buffer]]:
    """Return for each passage whether its model reads codes, and its bytes."""
    parts, start = [], 0
    for name, length, *_ in passages:
        parts.append((model.load(name).reads_codes, data.part(start, length or len(data) - start)))
        start += length
    return parts


def shorten(passages: Sequence[Passage], residue: Buffer) -> tuple[tuple[Passage, ...], Buffer]:
    """Return what the models read, and the passages with their lengths in it."""
    if not model.any_reads_codes(passage.model for passage in passages):
        return tuple(passages), residue
    # Bytes, since a block may have more passages than a process may have mappings.
    parts = [
        bytes((words.standard().shorten(part) if reads_codes else part).view)
        for reads_codes, part in _parts(passages, residue)
    ]
    resized = (
        each._replace(length=each.length and len(part)) for each, part in zip(passages, parts, strict=True)
    )
    return tuple(resized), Buffer.holding(*parts)


def restore(passages: Sequence[Passage], coded: Buffer, size: int) -> Buffer:
    residue, done = Buffer(size), 0
    for reads_codes, part in _parts(passages, coded):
        if reads_codes:
            done += words.standard().restore(part, residue.part(done, size - done))
        elif (done := done + len(part)) <= size:
            residue.view[done - len(part) : done] = part.view
        else:
            break
    if done != size:
        raise CorruptError("a block's word codes stand for the wrong number of bytes")
    return residue
