"""docs/layers/jpeg.md, "The model". The reals are arrays or scalars of binary32."""

from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from tests.reference.array_experts import single, total
from tests.reference.array_model import blend
from tests.reference.coder import Decoder
from tests.reference.fields import require
from tests.reference.nodes import Layout, Nodes
from tests.reference.predictors import stretch

FOLDER = Path(__file__).parents[2] / "ctwzip" / "layers" / "jpeg" / "models"
STRENGTHS = [("default", 8, 16, 1, 2**12), ("strong", 32, 32, 28, 2**14)]
# The frequencies (down, across) of each coefficient.
ZIGZAG = [(d, s - d) for s in range(15) for d in range(8)[:: 1 if s % 2 else -1] if 0 <= s - d < 8]
NODE = Layout(14, 10, 0, 8)
NODE_RATES = {
    "pseudo_count": 0.5, "first_pseudo_count": 0.5, "discount": 0.2, "patience": 8.0, "inherit": 0.9,
    "first_weight": 0.4, "keep": 0.998, "share": 0.001, "beyond": 0.9,
}  # fmt: skip
FLOOR = 2.0**-10


def zeros(count):
    return np.zeros(count, single)


EMPTY = SimpleNamespace(values=zeros(64), usual=zeros(64), edges=zeros(32), level=single(0), reach=0)


def half_log(reals):
    return (reals.view(np.int32) - 127 * 2**23).astype(single) * 2.0**-24


def logistic(logits):
    return 1 / ((127 * 2**23 - (np.clip(logits, -15, 15) * 2.0**23).astype(np.int32)).view(single) + 1)


def product(inputs, rows):
    sums = [zeros(rows.shape[1])] * 4
    for number, term in enumerate(rows * inputs[:, None]):
        sums[number % 4] = sums[number % 4] + term
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


def nodes(words):
    return Nodes(np.array(words) % 2**32, NODE, {name: single(rate) for name, rate in NODE_RATES.items()})


class Model:
    def __init__(self, strength, code):
        require(strength < len(STRENGTHS), "a model of photographs is unknown")
        name, t, u, self.in_trees, self.line_count = STRENGTHS[strength]
        shapes = {
            "taps": (128, 2, t), "pooling": (128, t), "edges": (64, 2, 32), "projections": (10, 2, 8, 64),
            "rates": (16,), "hidden": (4, 2 * t, u), "biases": (128, u), "outputs": (4, u, 16),
            "offsets": (256, 16), "mixer": (4, 2, 16), "slopes": (256, t),
        }  # fmt: skip
        with open(FOLDER / f"{name}.network", "rb") as file:
            for table, shape in shapes.items():
                kind = "<i4" if table == "taps" else "<f4"
                setattr(self, table, np.fromfile(file, kind, np.prod(shape)).reshape(shape))
        names = ("hidden", "biases", "outputs", "offsets", "mixer", "slopes", "usual")
        self.rates = SimpleNamespace(**dict(zip(names, self.rates, strict=False)))
        self.decoder, self.lines = Decoder(code), defaultdict(lambda: [0] * 16)

    def decode(self, frame, bands):
        for band in range(bands):
            for number, plane in enumerate(frame.planes):
                for row in range(band * plane.down, (band + 1) * plane.down):
                    for column in range(frame.mcus * plane.across):
                        plane.blocks[column, row] = Block(self, frame.planes, number, column, row).decode()

    def line(self, context):
        number, check = (context >> 32) % self.line_count, context % 2**32 | 1
        line, neighbour = self.lines[number], self.lines[number ^ 1]
        if line[0] not in (check, 0) and (neighbour[0] == check or neighbour[1] % 256 < line[1] % 256):
            line = neighbour
        if line[0] != check:
            line[:] = [check] + [0] * 15
        return line


class Block:
    def __init__(self, model, planes, number, column, row):
        self.model, self.number, self.steps = model, number, np.array(planes[number].steps, single)
        above, left, above_left, above_right = (
            planes[number].blocks.get((column + x, row + y), EMPTY)
            for x, y in ((0, -1), (-1, 0), (-1, -1), (1, -1))
        )
        usual = (above.usual + left.usual) * 0.4 + above_right.usual * 0.2 + FLOOR
        reaches = [np.maximum(each.reach + 1 - np.arange(64), 0).astype(single) for each in (above, left)]
        others = [
            self.projected(planes[number], planes[source], column, row) if source < number else zeros(64)
            for source in (0, max(number - 1, 1))
        ]
        neighbours = [each.values for each in (above, left, above_left, above_right)]
        self.sheets = np.array([zeros(64), *neighbours, usual, *others, *(reaches * self.steps), zeros(64)])
        upper = above.edges[:16] if row else left.edges[16:]
        gaps = np.concatenate([upper, left.edges[16:] if column else upper])
        self.level = (gaps[0] + gaps[16]) * single(0.5)
        self.gaps, self.edges = gaps - model.edges[0, 0] * self.level, zeros(32)
        self.history = blend(256 * min(above.reach, 7), min(left.reach, 7))
        self.reach, self.coefficients = 0, [0] * 64

    def projected(self, plane, other, column, row):
        if (other.across, other.down) == (plane.across, plane.down):
            return other.blocks[column, row].values
        sheet, rise, across, down = (
            zeros(64),
            single(0),
            other.across // plane.across,
            other.down // plane.down,
        )
        for y in range(0 if other.across % plane.across or other.down % plane.down else down):
            for x in range(across):
                block = other.blocks[column * across + x, row * down + y]
                by_column = self.model.projections[across * (across - 1) // 2 + x, 0]
                by_row = self.model.projections[down * (down - 1) // 2 + y, 1]
                for k, (v, u) in enumerate(ZIGZAG[: min(block.reach + 1, 15)]):
                    sheet = sheet + by_column[u] * by_row[v] * (
                        block.values[k] + (single(0) if k else block.level)
                    )
                rise = rise + block.values[0]
        sheet[0] = rise
        return sheet

    def decode(self):
        self.decode_coefficients()
        self.values, usual = self.sheets[0], self.sheets[5]
        self.usual = usual + (abs(self.values) - usual) * self.model.rates.usual
        return self

    def decode_coefficients(self):
        for diagonal in range(15):
            self.sheets[10, :32] = self.gaps
            for forecast in [Forecast(self, k) for k in range(64) if sum(ZIGZAG[k]) == diagonal]:
                ends = forecast.k == self.reach + 1 and forecast.ask(1)
                if not ends:
                    self.take(forecast, forecast.decode())
                forecast.learn()
                if ends:
                    return

    def take(self, forecast, coded):
        k, model = forecast.k, self.model
        self.coefficients[k] = coefficient = min(max(forecast.centre + coded * forecast.side, -2047), 2047)
        value = single(coefficient) * self.steps[k]
        self.sheets[0, k] = rise = value if k else value - self.level
        self.gaps, self.edges = self.gaps - model.edges[k, 0] * rise, self.edges + model.edges[k, 1] * value
        miss = np.clip((rise - forecast.mean) * forecast.precision, single(-1), single(1))
        model.slopes[forecast.place, :-1] += forecast.relative[:-1] * (miss * model.rates.slopes)
        if k and coefficient:
            self.history, self.reach = blend(self.history if self.reach else k * 2**16, coefficient), k
        else:
            self.history = blend(self.history, coded)


class Forecast:
    def __init__(self, block, k):
        self.model = model = block.model
        self.k, self.place, self.answers, step = k, 64 * block.number + k, {}, block.steps[k]
        self.row, self.kind = 64 * (block.number > 0) + k, 2 * (block.number > 0) + (k == 0)
        magnitudes, signed = block.sheets.ravel()[model.taps[self.row]]
        magnitudes = abs(magnitudes)
        self.mean = mean = total(model.slopes[self.place] * signed)
        self.precision = single(1) / (total(magnitudes * model.pooling[self.row]) + single(0.4) * step)
        scale, self.centre = single(1) / step, 0
        if k == 0:
            guess = (mean + block.level) * scale
            self.centre = int(guess + single(2047.5)) - 2047 if abs(guess) < 2047 else 0
            mean = mean + block.level - single(self.centre) * step
        self.side, signed[-1], magnitudes[-1] = -1 if mean < 0 else 1, mean, abs(mean)
        self.relative = np.clip(signed * self.precision, -4, 4)
        self.inputs = np.concatenate(
            [half_log(magnitudes * scale + 0.25), self.relative * (0.75 * self.side)]
        )
        self.units = np.clip(product(self.inputs, model.hidden[self.kind]) + model.biases[self.row], 0, 16)
        logits = product(self.units, model.outputs[self.kind]) + model.offsets[self.place]
        if k < model.in_trees:
            spread = int(min(single(4) / (self.precision * step), 4095)).bit_length()
            contexts = (
                blend(16 * self.place, spread),
                blend(block.history, 256 * self.place + 128 * (self.side < 0)),
            )
            self.lines = [model.line(context) for context in contexts]
            _, child, weighted = self.weigh()
            self.opinions, weights = (
                (stretch(weighted) - logits, stretch(child.beyond())),
                model.mixer[self.kind],
            )
            logits = logits + (self.opinions[0] * weights[0] + self.opinions[1] * weights[1])
        self.chances = logistic(logits)

    def weigh(self):
        root, child = map(nodes, self.lines)
        return root, child, np.where(root.seen, root.weigh(child.beyond()), 0.5)

    def ask(self, question):
        bit = self.model.decoder.decode(int(self.chances[question] * single(2**32)) if question else 2**31)
        if question:
            self.answers[question] = bit
        return bit

    def decode(self):
        if not self.ask(2):
            return 0
        sign, length, number = self.ask(3), 0, 1
        while length < 12 and self.ask([4 + sign, 6 + sign, 8, 9, 10, 11, *[0] * 6][length]):
            length += 1
        for place in range(length):
            number = 2 * number + self.ask([11 + min(length, 3), 15, *[0] * 10][place])
        return -number if sign else number

    def learn(self):
        model, rates, kind, asked = self.model, self.model.rates, self.kind, sorted(self.answers)
        answers, errors = zeros(16), zeros(16)
        answers[asked] = [self.answers[question] for question in asked]
        errors[asked] = (answers - self.chances)[asked]
        if self.k < model.in_trees:
            root, child, weighted = self.weigh()
            rounding = single((model.decoder.size - 1) * 40503 % 2**16 / 2**16)
            with np.errstate(all="ignore"):  # in the lanes that were not asked
                learnt = [each.learn(answers, weighted, self.chances, rounding) for each in (root, child)]
            for depth, line in enumerate(self.lines):
                for question in asked:
                    line[question] = learnt[depth][question]
                model.mixer[kind, depth] += errors * self.opinions[depth] * rates.mixer
        if rates.hidden:
            blame = zeros(len(self.units))
            for question in asked:
                blame = blame + model.outputs[kind, :, question] * errors[question]
            blame = np.where((self.units > 0) & (self.units < 16), blame, 0)
            model.biases[self.row] += blame * rates.biases
            model.hidden[kind] += (blame * rates.hidden) * self.inputs[:, None]
        model.outputs[kind] += (errors * rates.outputs) * self.units[:, None]
        model.offsets[self.place] += errors * rates.offsets
