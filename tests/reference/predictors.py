"""docs/methods/engine.md, "Predicting without a mixer" and "Predicting with a mixer".

`predict` returns a decision's prediction with what `learn` will need; `learn` takes a turn's (decision, bit).
"""

from typing import NamedTuple

import numpy as np

from tests.reference.models import reals
from tests.reference.nodes import WITH_MIXER, WITHOUT_MIXER, Nodes


class Decision(NamedTuple):
    p: np.float32
    cell: int
    nodes: Nodes
    w: np.ndarray
    recalled: np.ndarray | None = None
    inputs: np.ndarray | None = None
    rows: list | None = None


class Predictor:
    def __init__(self, model):
        self.rates = {name: reals(values) for name, values in model["rates"].items()}
        self.has_child = np.array([i + 1 < len(tree) for tree in model["contexts"] for i in range(len(tree))])
        self.lanes = len(self.has_child)
        self.negligible = reals(model["negligible"])

    def read(self, lines, cell):
        """A cell's nodes, and whether each lane has a child whose node is seen."""
        nodes = Nodes([line[cell] for line in lines], self.layout, self.rates)
        return nodes, self.has_child & shifted(nodes.seen, 1)


class WithoutMixer(Predictor):
    layout = WITHOUT_MIXER

    def predict(self, lines, substream):
        nodes, goes_on = self.read(lines, substream.node.cell)
        w = nodes.weigh(nodes.beyond())
        for i in reversed(range(self.lanes)):
            if goes_on[i]:
                w[i] = nodes.weigh(w[i + 1])[i]
        return Decision(w[0], substream.node.cell, nodes, w)

    def learn(self, lines, turn, rounding):
        for (p, cell, nodes, w, *_), bit in turn:
            if abs(np.float32(bit) - p) >= self.negligible[0]:
                for line, word in zip(lines, nodes.learn(bit, w, p, rounding), strict=True):
                    line[cell] = word


class WithMixer(Predictor):
    layout = WITH_MIXER

    def __init__(self, model):
        super().__init__(model)
        mixer = model["mixer"]
        self.counted_lanes = [
            np.array([int(mask, 16) >> i & 1 for i in range(self.lanes)], bool)
            for mask in mixer["counted_lanes"]
        ]
        self.selectors = [(feature, int(mask, 16)) for feature, mask in mixer["selectors"]]
        self.selector_rates = reals(mixer["selector_rates"])
        self.input_rates = reals(mixer["input_rates"]).ravel()
        self.maps = reals(model["first_maps"]) / 65536.0
        self.weights = np.zeros((256 * len(self.selector_rates), 2 * self.lanes), np.float32)
        for row, numbers in model["first_weights"].items():
            self.weights[int(row)] = reals(numbers) / 4096.0
        self.squared_errors = np.zeros(len(self.weights), np.float32)

    def predict(self, lines, substream):
        nodes, goes_on = self.read(lines, substream.node.cell)
        own = nodes.weigh(np.where(goes_on, 0, nodes.beyond()))
        rest = np.where(goes_on, 1 - nodes.weight, 0)
        for step in 1, 2, 4:
            own, rest = own + rest * shifted(own, step), rest * shifted(rest, step)
        recalled = self.maps[np.arange(self.lanes), nodes.history]

        inputs = stretch(np.concatenate([own, recalled]))
        inputs[self.lanes] = 1
        for j, match in enumerate(substream.matches):
            inputs[1 + j] = match.vote()

        rows = self.select(nodes, substream)
        vector = self.weights[rows[0]]
        for row in rows[1:]:
            vector = vector + self.weights[row]
        vector = vector * inputs
        while half := len(vector) // 2:
            vector = vector[:half] + vector[half:]
        p = PREDICTIONS[min(max(int(vector[0] * np.float32(64)), -1280), 1280)]
        return Decision(p, substream.node.cell, nodes, own, recalled, inputs, rows)

    def select(self, nodes, substream):
        a, b = (np.count_nonzero(nodes.seen & lanes) for lanes in self.counted_lanes)
        choices = [a + 9 * b, substream.node.number]
        choices += [match.grade for match in substream.matches]
        choices += [
            (substream.features.get(name) & mask) * 0x2F0B4A87 >> 24 & 255 for name, mask in self.selectors
        ]
        return [256 * k + r for k, r in enumerate(choices)]

    def learn(self, lines, turn, rounding):
        for (p, cell, nodes, w, recalled, inputs, rows), bit in turn:
            error = np.float32(bit) - p
            if abs(error) >= self.negligible[0]:
                for line, word in zip(lines, nodes.learn(bit, w, p, rounding), strict=True):
                    line[cell] = word
                target = 65535 / 65536 if bit else 1 / 65536
                learnt = recalled + (target - recalled) * self.rates["map_rate"]
                self.maps[np.arange(self.lanes), nodes.history] = learnt
            if abs(error) >= self.negligible[1]:
                rate, boost, fading = self.selector_rates.T
                self.squared_errors[rows] += error * error
                steps = error * (rate + boost / (1 + self.squared_errors[rows] * fading))
                self.weights[rows] += (inputs * self.input_rates) * steps[:, None]


def shifted(lanes, step):
    """For each lane i, the value of lane i + step, or 0 past the last."""
    result = np.zeros(len(lanes), lanes.dtype)
    result[:-step] = lanes[step:]
    return result


def stretch(x):
    return (x.view(np.int32) - (1 - x).view(np.int32)).astype(np.float32) * 2.0**-23


def predictions():
    table = {0: np.float32(0.5)}
    odds = h = 1.0054299011128027
    for n in range(1, 1281):
        odds = (odds * h) * h
        table[n], table[-n] = np.float32(odds / (1 + odds)), np.float32(1 / (1 + odds))
    return table


PREDICTIONS = predictions()
