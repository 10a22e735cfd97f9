"""How a block's residue is modelled, and how the head of its payload says so."""

from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.methods.engine.kernels.layout import MAX_SUBSTREAMS
from ctwzip.methods.engine.model import KINDS
from ctwzip.methods.shared import tree
from ctwzip.methods.shared.models import LONGEST_RECORD

KIND_BITS, HAS_SUBSTREAMS, HAS_RECORDS, HAS_TREE, FILTERS_CALLS, HAS_PIECES = 7, 8, 16, 32, 64, 128


class Profile(NamedTuple):
    kind: str  # picks the model within the method's family
    record_length: int = 0
    tree: bytes = b""  # the model's own, if empty
    substreams: int = 1  # or MAX_SUBSTREAMS
    filters_calls: bool = False


def write(profile: Profile, has_pieces: bool) -> bytes:
    flags = KINDS.index(profile.kind) | HAS_SUBSTREAMS * (profile.substreams > 1)
    flags |= HAS_RECORDS * bool(profile.record_length) | HAS_TREE * bool(profile.tree)
    flags |= FILTERS_CALLS * profile.filters_calls | HAS_PIECES * has_pieces
    return (
        bytes([flags]) + (pack_varint(profile.record_length) if profile.record_length else b"") + profile.tree
    )


def read(fields: FieldReader) -> tuple[Profile, bool]:
    """Return the profile, and whether pieces follow it."""
    flags = fields.take(1)[0]
    if flags & KIND_BITS >= len(KINDS):
        raise CorruptError("a block names a model that its method lacks")
    record_length = fields.varint() if flags & HAS_RECORDS else 0
    if record_length > LONGEST_RECORD:
        raise CorruptError("a block's records are too long")
    written = tree.cut_out(fields) if flags & HAS_TREE else b""
    substreams = MAX_SUBSTREAMS if flags & HAS_SUBSTREAMS else 1
    profile = Profile(
        KINDS[flags & KIND_BITS], record_length, written, substreams, bool(flags & FILTERS_CALLS)
    )
    return profile, bool(flags & HAS_PIECES)
