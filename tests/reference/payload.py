"""docs/methods/engine.md, "The payload": its head, its pieces and the call filter."""

from typing import NamedTuple

from tests.reference.decisions import DecisionTree, varint
from tests.reference.fields import Fields, require

KINDS = ("text", "wide", "binary", "numbers", "prose", "digits")
SUBSTREAMS, RECORD_LENGTH, OWN_TREE, CALL_FILTER, PIECES = 8, 16, 32, 64, 128


class Piece(NamedTuple):
    gap: int
    length: int
    distance: int  # 0 unless it is a copy
    raw: bytes


class Payload:
    def __init__(self, model_for, payload, size):
        fields = Fields(payload)
        self.flags = fields.integer(1)
        require(self.flags & 7 < len(KINDS), "there is no such kind")
        self.kind = KINDS[self.flags & 7]
        self.model = model_for(self.kind)
        self.substreams = 4 if self.flags & SUBSTREAMS else 1
        self.record_length = varint(fields) if self.flags & RECORD_LENGTH else 0
        require(self.record_length <= 65535, "the record length is too large")
        tree_fields = fields if self.flags & OWN_TREE else Fields(bytes.fromhex(self.model["tree"]))
        self.tree = DecisionTree(tree_fields, bytes.fromhex(self.model["order"]))
        self.pieces = list(read_pieces(fields, size)) if self.flags & PIECES else []
        self.residue_size = size - sum(piece.length for piece in self.pieces)
        self.code = fields.rest()

    def restore(self, residue):
        """The block, from its decoded residue."""
        return put_back(self.pieces, undo_call_filter(residue) if self.flags & CALL_FILTER else residue)


def put_back(pieces, residue):
    residue, block = Fields(residue), bytearray()
    for piece in pieces:
        block += residue.take(piece.gap) + piece.raw
        for _ in range(piece.length if piece.distance else 0):
            block.append(block[-piece.distance])
    return bytes(block + residue.rest())


def read_pieces(fields, size):
    so_far = 0
    for _ in range(varint(fields)):
        gap = varint(fields)
        length, is_copy = divmod(varint(fields), 2)
        require(length >= 1 and so_far + gap + length <= size, "a piece is empty or passes the block's end")
        if is_copy:
            distance = varint(fields)
            require(1 <= distance <= so_far + gap, "a copy starts outside the block")
            yield Piece(gap, length, distance, b"")
        else:
            yield Piece(gap, length, 0, fields.take(length))
        so_far += gap + length


def undo_call_filter(residue):
    data, i = bytearray(residue), 0
    while i + 5 <= len(data):
        if data[i] != 0xE8:
            i += 1
            continue
        a, b, c, d = data[i + 1 : i + 5]
        if d in (0x00, 0xFF):
            v = ((d << 24) + (a << 16) + (b << 8) + c - (i + 1)) % 2**25
            data[i + 1 : i + 5] = v & 255, v >> 8 & 255, v >> 16 & 255, 255 * (v >> 24)
        i += 5
    return bytes(data)
