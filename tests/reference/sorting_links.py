"""docs/methods/sorting.md, "Strengths 2 to 5"."""

import json
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

import numpy as np

from tests.reference.fields import require
from tests.reference.sorting_runs import NOBODY, PANELS, Bytes, Trends, lg, pattern, sum_by_halves

MODELS = Path(__file__).parents[2] / "ctwzip/methods/sorting/models"
STRENGTHS = {  # the networks, their rates R, B and V, and the least P for a guess
    2: ("networks.json", (0, 1 / 128, 1 / 256), None),
    3: ("networks.json", (1 / 128, 1 / 128, 1 / 512), 0),
    4: ("narrow.json", (0, 1 / 128, 1 / 256), None),
    5: ("narrow.json", (1 / 64, 1 / 256, 1 / 1024), 1 / 8),
}


class Network:
    def __init__(self, name, file, rates):
        rows = np.array(json.loads((MODELS / file).read_text())[name], np.float32) / 1024
        self.weights, self.biases, self.votes = rows[:32], rows[32], rows[33]
        self.rates, self.errors, self.pair_errors = rates, 0, defaultdict(int)

    def decode(self, decoder, inputs):
        """The answer and the error."""
        sums = np.zeros((4, len(self.biases)), np.float32)
        sums[0] = self.biases
        for products in (self.weights * inputs[:, None]).reshape(8, 4, -1):
            sums += products
        units = np.maximum((sums[0] + sums[1]) + (sums[2] + sums[3]), 0)
        logit = min(max(sum_by_halves(units * self.votes), -15), 15)
        odds = np.int32(int(logit * 2**23) + 127 * 2**23).view(np.float32)
        chance = odds / (odds + np.float32(1))
        answer = decoder.decode(int(float(chance) * 2**32))
        error = np.float32(answer) - chance
        blame = np.where(units > 0, self.votes * error, np.float32(0))
        self.votes = np.clip(self.votes + units * (error * np.float32(self.rates[2])), -8, 8)
        self.biases = self.biases + blame * self.rates[1]
        self.weights = self.weights + blame * self.rates[0] * inputs[:, None]
        return answer, error


def loud(hint):
    return max(hint - 126, 0)


def faded(hint):
    if hint >= 128:
        return 16 + (hint - 128) // 4
    return (5 * hint + 3) // 8 if hint else 10


def logarithms(counts):
    return [np.float32(pattern(count + 1) - 129 * 2**23) / np.float32(2**25) for count in counts]


class Column:
    def __init__(self, decoder, strength, counts):
        *network, self.least_chance = STRENGTHS[strength]
        self.decoder, self.rows, self.trends, self.followers = (
            decoder,
            sum(counts),
            Trends(),
            defaultdict(int),
        )
        self.model = Bytes(sorted(range(256), key=lambda byte: -counts[byte])[:24], PANELS[strength // 2 * 2])
        self.goes_on, self.comes_back = (Network(name, *network) for name in ("goes_on", "comes_back"))
        self.link, self.link_end = [0, *accumulate(counts[:-1]), 0], list(accumulate(counts))
        self.column, self.hints, self.recent = bytearray(), defaultdict(int), [NOBODY] * 3
        self.runs = self.spent = self.answer_cost = self.cost_trend = self.opening_hint = 0
        self.end, self.length, self.gap, self.spent_until = ([0] * 257 for _ in range(4))
        self.byte_cost_trend, self.byte_errors, self.linked_errors = ([0] * 257 for _ in range(3))

    @property
    def row(self):
        return len(self.column)

    @property
    def context(self):
        first, second, _ = self.recent
        return first, second, self.followers[first, second]

    def linked(self, byte, offset=0):
        return self.hints[self.link[byte] + offset] if self.link[byte] < self.row else 0

    def ask(self, network, byte, stride, counts):
        pair, first = tuple(self.recent[:2]), []
        for hint, after in (
            (self.hints[self.row], self.hints[self.row + stride]),
            (self.linked(byte), self.linked(byte, stride)),
        ):
            first += [loud(hint), hint if hint < 128 else 0, 15 if hint else 0, loud(after)]
        levels = [self.trends.byte_quick[byte], self.trends.byte_slow[byte], self.trends.quick]
        levels += [self.cost_trend >> 1, self.byte_errors[byte], self.linked_errors[byte]]
        levels += [network.errors, network.pair_errors[pair]]
        inputs = [*logarithms(first), *(level / 2**14 for level in levels), *logarithms(counts)]
        answer, error = network.decode(self.decoder, np.array(inputs, np.float32))

        whole = int(error * 65536)
        self.byte_errors[byte] += whole - self.byte_errors[byte] >> 3
        network.errors += whole - network.errors >> 4
        network.pair_errors[pair] += whole - network.pair_errors[pair] >> 5
        if network is self.goes_on and loud(self.linked(byte)):
            self.linked_errors[byte] += whole - self.linked_errors[byte] >> 4
        self.answer_cost = -lg(np.float32(1) - abs(error))
        self.spent += self.answer_cost
        return answer

    def ask_if_it_comes_back(self):
        """The answer, or None if the byte is too unlikely to be asked about."""
        previous, byte, third = self.recent
        path, chance = self.model.path(byte), 1.0
        for node, symbol in path:
            masses = node.masses(self.context)
            chance *= masses[symbol] / sum(masses)
        if chance < self.least_chance:
            return None
        opinions = [expert.mass(symbol) for expert in node.experts(self.context)]
        counts = [
            int(chance * 1024), opinions[1] >> 8, opinions[3] >> 8, self.length[byte],
            self.length[previous], self.gap[byte], self.row - self.end[third],
            self.byte_cost_trend[byte] >> 11,
            min(self.spent - self.spent_until[byte] >> 13, 2**20), opinions[0] >> 10,
            self.answer_cost >> 11, self.opening_hint, loud(self.linked(byte, -1)),
            loud(self.linked(previous)), loud(self.linked(third)), 15 * (len(path) - 1),
        ]  # fmt: skip
        return self.ask(self.comes_back, byte, 1, counts)

    def ask_if_it_goes_on(self, known, stride, doubt, byte_cost, cost):
        byte, second, third = self.recent
        counts = [
            known, stride - 1, doubt, self.length[byte], abs(known + stride - 1 - self.length[byte]),
            self.gap[byte], self.row - known - self.end[third], self.trends.slow >> 11,
            byte_cost >> 13, min(cost >> 11, 2**20), self.answer_cost >> 11, self.opening_hint,
            loud(self.linked(byte, -1)), loud(self.linked(second)), loud(self.linked(third)),
            self.length[second],
        ]  # fmt: skip
        return self.ask(self.goes_on, byte, stride, counts)

    def decode_byte(self):
        guess = self.recent[1]
        answer = None if guess == NOBODY or self.least_chance is None else self.ask_if_it_comes_back()
        if answer:
            return guess
        byte, cost = self.model.decode(self.decoder, self.context, NOBODY if answer is None else guess)
        self.spent += cost
        return byte

    def open_run(self):
        """Decode a run's first row, and return what its byte cost."""
        self.runs += 1
        before, end_cost = self.spent, self.answer_cost
        byte = self.decode_byte()
        cost, link = self.spent - before, self.link[byte]
        require(link < self.link_end[byte], "a byte occurs more often than its count")
        self.model.learn(self.context, byte, self.runs)
        self.followers[self.context[:2]] = byte
        self.recent = [byte, self.recent[0], self.recent[2 if byte == self.recent[1] else 1]]
        self.opening_hint = loud(self.hints[self.row])
        if link > self.row:
            self.hints[link] = 128 + min((lg(self.spent - self.spent_until[byte] + 8192) >> 10) - 104, 127)
        self.hints[self.row] = 128 + min(end_cost + cost >> 12, 127)
        self.gap[byte] = self.row - self.end[byte]
        self.byte_cost_trend[byte] += cost - self.byte_cost_trend[byte] >> 2
        self.cost_trend += cost - self.cost_trend >> 2
        self.link[byte] += 1
        self.column.append(byte)
        return cost

    def decode_run(self):
        byte_cost = self.open_run()
        byte, before, known, doubt = self.recent[0], self.spent, 1, 0
        while (room := min(self.link_end[byte] - self.link[byte], self.rows - self.row)) and doubt != 1:
            stride = doubt // 2 if doubt else max(self.quiet_rows(byte, min(known // 8, room, 64)), 1)
            if not self.ask_if_it_goes_on(known, stride, doubt, byte_cost, self.spent - before):
                doubt = stride
                continue
            for _ in range(stride):
                row, link = self.row, self.link[byte]
                hint = faded(self.hints[min(row, link)])
                self.hints[row] = 10
                self.hints[max(row, link)] = hint
                self.link[byte] += 1
                self.column.append(byte)
            known, doubt = known + stride, max(doubt - stride, 0)
        self.trends.follow(byte, known)
        self.end[byte], self.length[byte] = self.row, known
        self.spent_until[byte] = self.spent - self.answer_cost

    def quiet_rows(self, byte, limit):
        noisy = (at for at in range(limit) if max(self.hints[self.row + at], self.linked(byte, at)) >= 128)
        return next(noisy, limit)


def decode(decoder, strength, counts):
    state = Column(decoder, strength, counts)
    while state.row < state.rows:
        state.decode_run()
    return state.column
