"""docs/methods/engine.md, "The model": substreams, turns and lines."""

from collections import defaultdict

from tests.reference.coder import Decoder, Known
from tests.reference.decisions import Inner
from tests.reference.features import Features
from tests.reference.fields import require
from tests.reference.matches import Match
from tests.reference.models import load_model
from tests.reference.payload import Payload
from tests.reference.predictors import WithMixer, WithoutMixer

FAMILIES = {2: "fast", 3: "default", 4: "strong"}


def decode(method, table_bits, payload, size, dictionary):
    payload = read_payload(method, payload, size)
    return payload.restore(Engine(payload, table_bits).decode(dictionary))


def read_payload(method, payload, size):
    return Payload(lambda kind: load_model(FAMILIES[method], kind), payload, size)


class Substream:
    def __init__(self, engine, start, stop):
        self.position, self.stop = start, stop
        self.node = engine.tree.root
        self.features = Features()
        self.matches = [Match(length, engine) for length in engine.payload.model.get("matches", [])]


class Engine:
    """What the substreams share. The arrays are sparse, so a large table costs nothing."""

    def __init__(self, payload, table_bits):
        self.payload, self.table_bits = payload, table_bits
        self.tree, self.record_length = payload.tree, payload.record_length
        model = payload.model
        self.contexts = [[(name, int(mask, 16)) for name, mask in tree] for tree in model["contexts"]]
        self.predictor = WithMixer(model) if "mixer" in model else WithoutMixer(model)
        self.table = defaultdict(lambda: [0] * 16)
        self.positions = {}
        self.followers = defaultdict(int)
        self.past = bytearray()

    def decode(self, dictionary):
        """The residue."""
        require(set(dictionary) <= set(self.tree.paths), "the tree lacks a byte of the dictionary")
        self.run(b"", len(dictionary), 1, Known(bit for byte in dictionary for bit in self.tree.paths[byte]))
        return self.run(
            dictionary, self.payload.residue_size, self.payload.substreams, Decoder(self.payload.code)
        )

    def run(self, dictionary, n, count, coder):
        m = len(dictionary)
        self.past = bytearray(dictionary) + bytes(n + 1)
        substreams = [Substream(self, m + n * k // count, m + n * (k + 1) // count) for k in range(count)]
        t = 0
        while any(substream.position < substream.stop for substream in substreams):
            for substream in substreams:
                t += 1
                if substream.position < substream.stop:
                    self.take_turn(substream, coder, rounding=t * 40503 % 65536 / 65536)
        return bytes(self.past[m : m + n])

    def take_turn(self, substream, coder, rounding):
        if substream.node is self.tree.root:
            for match in substream.matches:
                match.start_byte(substream.position)
        slot = substream.node.slot
        lines = [self.find_slots(lane_hash, slot) for lane_hash in self.hashes(substream.features)]
        turn = []
        while isinstance(substream.node, Inner) and substream.node.slot == slot:
            decision = self.predictor.predict(lines, substream)
            bit = coder.decode(int(float(decision.p) * 2**32))
            for match in substream.matches:
                match.see(bit)
            turn.append((decision, bit))
            substream.node = substream.node.children[bit]
        if not isinstance(substream.node, Inner):
            self.past[substream.position] = substream.node
            substream.position += 1
            substream.features.update(substream.node, substream.position, substream.matches, self)
            substream.node = self.tree.root
        self.predictor.learn(lines, turn, rounding)

    def hashes(self, features):
        j = 0
        for tree in self.contexts:
            total = 0
            for name, mask in tree:
                x = ((features.get(name) & mask) + (j + 1) * 0x3779B1 * 977) * 0x2C1B3C6D % 2**32
                total = (total + (x ^ x >> 15) * 0x297A2D39) % 2**32
                j += 1
                yield total

    def find_slots(self, lane_hash, slot):
        number = lane_hash >> 38 - self.table_bits ^ 2 * slot
        check = (lane_hash + 2 * slot) % 2**32 | 1
        line = self.table[number]
        if line[0] not in (check, 0):
            neighbour, visits = self.table[number ^ 1], 2**self.predictor.layout.visits - 1
            if neighbour[0] == check or neighbour[1] & visits < line[1] & visits:
                line = neighbour
        if line[0] != check:
            line[:] = [check] + [0] * 15  # in place: an earlier lane may hold this line
        return line
