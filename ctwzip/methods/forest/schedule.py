"""How a block's residue is modelled, and how the head of its payload says so."""

from collections.abc import Sequence
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.methods.forest import model
from ctwzip.methods.shared import tree
from ctwzip.methods.shared.models import LONGEST_RECORD

FILTERS_CALLS, HAS_PIECES, FLAG_BITS = 1, 2, 2
MODEL_MASK, PERIOD_SHIFT, HAS_RECORDS, HAS_TREE = 7, 3, 64, 128
MAX_PASSAGES = 1 << 15


class Passage(NamedTuple):
    """A part of the residue with one model."""

    model: str
    length: int  # of what the model reads; 0 for the last, which takes the rest
    record_length: int = 0  # in bytes; 0 for lines
    period: int = 1  # lines in a record
    tree: bytes = b""  # the model's own, if empty; the same in all of a model's passages


class Schedule(NamedTuple):
    passages: tuple[Passage, ...]
    filters_calls: bool = False
    coded_size: int = 0  # of all the passages together, if any is in word codes


def write(schedule: Schedule, family: Sequence[str], has_pieces: bool) -> bytes:
    flags = FILTERS_CALLS * schedule.filters_calls | HAS_PIECES * has_pieces
    head, used = bytearray(pack_varint(len(schedule.passages) - 1 << FLAG_BITS | flags)), set()
    for name, length, record_length, period, written in schedule.passages:
        written = b"" if name in used else written
        used.add(name)
        flags = HAS_RECORDS * bool(record_length) | HAS_TREE * bool(written)
        head.append(family.index(name) | period - 1 << PERIOD_SHIFT | flags)
        head += b"".join(pack_varint(number) for number in (length, record_length) if number) + written
    return bytes(head) + (pack_varint(schedule.coded_size) if schedule.coded_size else b"")


def read(fields: FieldReader, family: Sequence[str]) -> tuple[Schedule, bool]:
    """Return the schedule, and whether pieces follow it."""
    last, block_flags = divmod(fields.varint(), 1 << FLAG_BITS)
    if last >= MAX_PASSAGES:
        raise CorruptError("a block has too many passages")
    passages, trees = [], dict[str, bytes]()
    for number in range(last + 1):
        flags = fields.take(1)[0]
        if flags & MODEL_MASK >= len(family):
            raise CorruptError("a block names a model that its method lacks")
        name, length = family[flags & MODEL_MASK], fields.varint() if number < last else 0
        record_length = fields.varint() if flags & HAS_RECORDS else 0
        if record_length > LONGEST_RECORD or (number < last and not length):
            raise CorruptError("a passage of a block is empty, or its records are too long")
        if flags & HAS_TREE and (name in trees or model.load(name).network_path):
            raise CorruptError("a block gives a decision tree to a model that has one")
        written = trees.setdefault(name, tree.cut_out(fields) if flags & HAS_TREE else b"")
        passages.append(Passage(name, length, record_length, (flags >> PERIOD_SHIFT & 7) + 1, written))
    coded_size = 0
    if model.any_reads_codes(trees) and not (coded_size := fields.varint()):
        raise CorruptError("a block has no word codes for its model")
    return Schedule(tuple(passages), bool(block_flags & FILTERS_CALLS), coded_size), bool(
        block_flags & HAS_PIECES
    )
