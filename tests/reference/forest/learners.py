"""docs/methods/forest.md, "The network" and "The mixer". The reals are binary32 throughout."""

from collections import defaultdict

import numpy as np

from tests.reference.models import reals
from tests.reference.predictors import PREDICTIONS

ONE, HALF = np.float32(1), np.float32(0.5)


def squash(logit):
    return PREDICTIONS[min(max(int(logit * np.float32(64)), -1280), 1280)]


def total(vector):
    while len(vector) > 1:
        vector = vector[: len(vector) // 2] + vector[len(vector) // 2 :]
    return vector[0]


def dot(weights, inputs):
    sums = np.zeros(16, np.float32)
    for products in (weights * inputs).reshape(-1, 16):
        sums = sums + products
    return total(sums)


def limit(logit):
    return min(logit, np.float32(20)) if logit > -20 else np.float32(-20)


def level(logit):
    return int((logit + np.float32(20)) * HALF)


class Network:
    def __init__(self, stored, rates):
        self.rates, end = rates, len(stored) - 4 * (64 * 64 + 256 * 128)
        self.stored = np.frombuffer(stored, np.int8, end).reshape(-1, 64)
        layers = np.frombuffer(stored[end:], "<f4").astype(np.float32)
        self.hidden, self.outputs = layers[: 64 * 64].reshape(64, 64), layers[64 * 64 :].reshape(256, 128)
        self.embeddings, self.errors = {}, defaultdict(np.float32)

    def start_byte(self, hashes):
        self.rows = [each * len(self.stored) >> 32 for each in hashes]
        lower = upper = np.zeros(64, np.float32)
        for row in self.rows:
            lower = lower + self.embeddings.setdefault(row, reals(self.stored[row]) / 32)
        self.active = np.flatnonzero(lower > 0)
        for unit in self.active:
            upper = upper + self.hidden[unit] * lower[unit]
        self.units = np.maximum(np.concatenate([lower, upper]), 0)
        self.gradient, self.surprise = np.zeros(128, np.float32), np.float32(0)

    def opinion(self, node):
        return limit(total(self.outputs[node] * self.units))

    def learn(self, node, blame):
        self.gradient += self.outputs[node] * blame
        self.outputs[node] += self.units * (blame * self.rates["output_rate"])
        self.surprise += abs(blame)

    def end_byte(self):
        rates = self.rates
        if not self.surprise > rates["negligible_to_network"]:
            return
        lower, upper = np.split(np.where(self.units > 0, self.gradient, np.float32(0)), 2)
        for unit in self.active:
            lower[unit] += total(self.hidden[unit] * upper)
            self.hidden[unit] += upper * (self.units[unit] * rates["hidden_rate"])
        squared = total(lower * lower) * rates["embedding_fading"]
        for row in self.rows:
            self.errors[row] += squared
            root = np.int32(0x5F400000 - int((ONE + self.errors[row]).view(np.int32)) // 2).view(np.float32)
            self.embeddings[row] += lower * (rates["embedding_rate"] * root)


class Rows:
    """Rows of weights, each with the sum of its squared errors."""

    def __init__(self, name, width, first, rates):
        self.rate, self.boost, self.fading = rates[f"{name}_rate"], rates[f"{name}_boost"], rates["fading"]
        self.weights = defaultdict(lambda: np.zeros(width, np.float32), enumerate(reals(first) / 4096))
        self.errors = defaultdict(np.float32)

    def learn(self, row, inputs, error):
        self.errors[row] += error * error
        self.weights[row] += inputs * (
            error * (self.rate + self.boost / (ONE + self.errors[row] * self.fading))
        )


class Mixer:
    def __init__(self, model, rates, width, table_bits):
        self.cues = [expert.split()[1] for expert in model["experts"]]
        self.expert_bits = min(max(table_bits - 12, 10), model["expert_bits"])
        self.base = Rows("base", width, model["first_weights"]["base"], rates)
        self.experts = Rows("expert", width, [], rates)
        self.final = Rows("final", 16, model["first_weights"]["final"], rates)

    def predict(self, inputs, hashes, cues):
        """The base's prediction, and the final one."""
        self.inputs, self.seen, self.final_rows = inputs, cues["seen"], (cues["seen"], 17 + cues["node"])
        self.logit = limit(dot(self.base.weights[self.seen], inputs))
        self.expert_inputs = inputs.copy()
        self.expert_inputs[-13] = self.logit * HALF
        cues = {**cues, "none": 0, "base": level(self.logit)}
        self.rows = [
            (each + cues[cue]) * 0x2F0B4A87 % 2**32 >> 32 - self.expert_bits
            for each, cue in zip(hashes, self.cues, strict=True)
        ]
        corrections = [limit(dot(self.experts.weights[row], self.expert_inputs)) for row in self.rows]
        self.opinions = reals([self.logit * np.float32(0.25), *corrections, *[0] * (15 - len(corrections))])
        by_seen, by_node = (self.final.weights[row] for row in self.final_rows)
        return squash(self.logit), squash(self.logit + total((by_seen + by_node) * self.opinions))

    def learn(self, bit, base_error, error):
        for row in self.final_rows:
            self.final.learn(row, self.opinions, error)
        for row, correction in zip(self.rows, self.opinions[1:], strict=False):
            own = np.float32(bit) - squash(self.logit + correction)
            self.experts.learn(row, self.expert_inputs, (error + own) * HALF)
        self.base.learn(self.seen, self.inputs, base_error)
