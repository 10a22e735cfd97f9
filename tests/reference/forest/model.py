"""docs/methods/forest.md, "A model" and "A decision"."""

import json
from pathlib import Path

import numpy as np

from tests.reference.forest.learners import HALF, Mixer, Network, level, squash
from tests.reference.models import reals
from tests.reference.nodes import WITH_MIXER, Nodes
from tests.reference.predictors import shifted, stretch

FOLDER = Path(__file__).parents[3] / "ctwzip" / "methods" / "forest" / "models"


def load(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def hashes(trees, salt, features):
    for tree in trees:
        total = 0
        for term in tree.split():
            name, mask, *_ = [*term.split(":"), "ffffffff"]
            x = ((features.get(name) & int(mask, 16)) + salt * 0x3779B1 * 977) * 0x2C1B3C6D % 2**32
            total, salt = (total + (x ^ x >> 15) * 0x297A2D39) % 2**32, salt + 1
            yield total


class Model:
    """A model's file, and what it has learnt in this block."""

    def __init__(self, spec, tree, table_bits):
        self.spec, self.tree = spec, tree
        self.rates = {name: np.float32(value) for name, value in spec["rates"].items()}
        terms = [tree.split() for tree in spec["contexts"]]
        self.has_child = np.array([i + 1 < len(tree) for tree in terms for i in range(len(tree))])
        self.mixer = Mixer(spec, self.rates, 3 * len(self.has_child) + 16, table_bits)
        self.trust = reals(spec["first_weights"]["trust"]) / 4096
        self.network = spec["network"] and Network((FOLDER / spec["network"]).read_bytes(), self.rates)

    def start_byte(self, features):
        self.hashes = list(hashes(self.spec["contexts"], self.spec["salt"], features))
        self.expert_hashes = list(hashes([each.split()[0] for each in self.spec["experts"]], 1, features))
        if self.network:
            self.network.start_byte(hashes(self.spec["embeddings"], 1, features))

    def end_byte(self):
        if self.network:
            self.network.end_byte()

    def weigh(self, nodes):
        goes_on = self.has_child & shifted(nodes.seen, 1)
        own = nodes.weigh(np.where(goes_on, 0, nodes.beyond()))
        rest = np.where(goes_on, 1 - nodes.weight, 0)
        for step in (1, 2, 4):
            own, rest = own + rest * shifted(own, step), rest * shifted(rest, step)
        return own

    def decide(self, node, depth, lines, matches, coder, rounding):
        """Decode a bit, and learn from it."""
        rates = self.rates
        nodes = Nodes([line[node.cell] for line in lines], WITH_MIXER, rates)
        w, residual = self.weigh(nodes), reals(np.where(nodes.seen, nodes.history - 32, 0))
        lean = (nodes.estimate - 0.5) * (nodes.visits / (nodes.visits + 2))
        columns = (
            stretch(w) * rates["weighted_scale"],
            lean * rates["lean_scale"],
            residual * rates["residual_scale"],
        )
        opinion = self.network.opinion(node.number) if self.network else np.float32(0)
        last, votes = [1, opinion, (squash(opinion) - HALF) * np.float32(3), 0], 0
        for match, trust in zip(matches, self.trust, strict=True):
            last += [match.vote(), match.vote() // 2 * trust[match.grade]]
            votes = 3 * votes + match.vote() // 2 + 1
        groups = np.stack([column.reshape(-1, 16) for column in columns], axis=1)
        inputs = reals([*groups.ravel(), *last, *[0] * (16 - len(last))])
        seen = sum(int(nodes.seen[i]) for i in range(16) if int(self.spec["counted_lanes"], 16) >> i & 1)
        cues = {"node": node.number, "depth": depth, "seen": seen, "votes": votes, "network": level(opinion)}
        base, p = self.mixer.predict(inputs, self.expert_hashes, cues)

        bit = coder.decode(int(float(p) * 2**32))
        error, base_error = np.float32(bit) - p, np.float32(bit) - base
        if abs(error) >= rates["negligible_to_nodes"]:
            kept = residual * rates["residual_keep"] + base_error * rates["residual_gain"]
            fields = (kept + np.float32(32 + rounding)).astype(np.int64).clip(0, 63).tolist()
            for line, word, field in zip(lines, nodes.learn(bit, w, p, rounding), fields, strict=True):
                line[node.cell] = word & ~(63 << 6) | field << 6
        if abs(error) >= rates["negligible_to_weights"]:
            self.mixer.learn(bit, base_error, error)
            for match, trust in zip(matches, self.trust, strict=True):
                right = np.float32(match.expects() == bit)
                trust[match.grade] += (right - squash(trust[match.grade])) * rates["trust_rate"]
            if self.network:
                own = np.float32(bit) - squash(opinion)
                self.network.learn(node.number, own + (error - own) * rates["teamwork"])
        return bit
