"""docs/methods/forest.md, "The payload" and "Coding a stretch"."""

import itertools
from collections import defaultdict
from typing import NamedTuple

from tests.reference.coder import Decoder, Known
from tests.reference.decisions import DecisionTree, Inner, varint
from tests.reference.engine import Engine
from tests.reference.fields import Fields, require
from tests.reference.forest.features import Features
from tests.reference.forest.model import Model, load
from tests.reference.matches import Match
from tests.reference.payload import CALL_FILTER, Payload, read_pieces
from tests.reference.predictors import WithMixer
from tests.reference.words import from_codes, to_codes

FAMILIES = {
    6: ["lines-table"],
    7: ["best-text", "best-wide", "best-table", "best-binary", "best-prose"],
    8: ["extreme-text", "extreme-wide", "extreme-table", "extreme-binary"],
}


class Stretch(NamedTuple):
    model: Model
    length: int | None
    record_length: int
    period: int


def decode(method, table_bits, payload, size, dictionary):
    head = Head(FAMILIES[method], table_bits, payload, size)
    parts = Forest(table_bits).decode(head.stretches, dictionary, head.code)
    residue = b"".join(from_codes(part) if is_coded(stretch) else part for stretch, part in parts)
    require(len(residue) == head.residue_size, "the codes stand for the wrong number of bytes")
    return head.restore(residue)


def is_coded(stretch):
    return stretch.model.spec.get("word_codes", False)


class Head(Payload):
    def __init__(self, family, table_bits, payload, size):
        fields = Fields(payload)
        more, flags = divmod(varint(fields), 4)
        require(more < 2**15, "there are too many stretches")
        *others, last = read_stretches(fields, more, family, table_bits)
        self.flags = CALL_FILTER * (flags & 1)
        total = varint(fields) if any(map(is_coded, [*others, last])) else None
        self.pieces = list(read_pieces(fields, size)) if flags & 2 else []
        self.residue_size = size - sum(piece.length for piece in self.pieces)
        require(total is None or 1 <= total <= 2 * self.residue_size, "the total is out of range")
        rest = (total or self.residue_size) - sum(stretch.length for stretch in others)
        require(rest >= 1 or not others, "the stretches pass the residue's end")
        self.stretches, self.code = [*others, last._replace(length=rest)], fields.rest()


def read_stretches(fields, more, family, table_bits):
    models = {}
    for left in range(more, -1, -1):
        flags = fields.integer(1)
        require(flags & 7 < len(family), "there is no such model")
        name = family[flags & 7]
        length = varint(fields) if left else None
        record_length = varint(fields) if flags & 64 else 0
        require(length != 0 and record_length <= 65535, "a stretch is empty, or its records are too long")
        spec = load(name)
        require(not (flags & 128 and (name in models or spec["network"])), "the model has a tree")
        if name not in models:
            written = fields if flags & 128 else Fields(bytes.fromhex(spec["tree"]))
            models[name] = Model(spec, DecisionTree(written, bytes.fromhex(spec["order"])), table_bits)
        yield Stretch(models[name], length, record_length, (flags >> 3 & 7) + 1)


class Forest(Engine):
    """What the models share. The arrays are sparse, so a large table costs nothing."""

    predictor = WithMixer  # for the layout of its nodes

    def __init__(self, table_bits):
        self.table_bits, self.table = table_bits, defaultdict(lambda: [0] * 16)
        self.positions, self.followers, self.features = {}, defaultdict(int), Features()
        self.matches, self.position = [Match(None, self) for _ in range(4)], 0

    def decode(self, stretches, dictionary, code):
        """Yield each stretch with its bytes."""
        size, primers = sum(stretch.length for stretch in stretches), {}
        for stretch in stretches if size else []:
            primers.setdefault(
                is_coded(stretch), (stretch, to_codes(dictionary) if is_coded(stretch) else dictionary)
            )
        self.past = bytearray(sum(len(primer) for _, primer in primers.values()) + size + 2)
        decisions = itertools.count(1)
        for first, primer in primers.values():
            paths = first.model.tree.paths
            require(set(primer) <= set(paths), "the tree lacks a byte of the dictionary")
            known = Known(bit for byte in primer for bit in paths[byte])
            self.run(first._replace(length=len(primer)), known, decisions)
        coder, decisions = Decoder(code), itertools.count(1)
        for stretch in stretches:
            self.run(stretch, coder, decisions)
            yield stretch, bytes(self.past[self.position - stretch.length : self.position])

    def run(self, stretch, coder, decisions):
        model, length, self.record_length, self.period = stretch
        self.tree, self.features.column = model.tree, 0
        matches = self.matches[: len(model.spec["matches"])]
        for match, key_length in zip(matches, model.spec["matches"], strict=True):
            match.key_length = key_length
        for _ in range(length):
            for match in matches:
                match.start_byte(self.position)
            model.start_byte(self.features)
            node, depth = self.tree.root, 0
            while isinstance(node, Inner):
                if node.cell == 1:
                    lines = [self.find_slots(each, node.slot) for each in model.hashes]
                bit = model.decide(
                    node, depth, lines, matches, coder, next(decisions) * 40503 % 65536 / 65536
                )
                for match in matches:
                    match.see(bit)
                node, depth = node.children[bit], depth + 1
            model.end_byte()
            self.past[self.position] = node
            self.position += 1
            self.features.update(node, self.position, matches, self)
