"""docs/layers/arrays.md, "Items", "Trees" and "Mixing"."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from tests.reference.array_experts import Experts, Neighbours, bits_of, clamp, log2, single, total
from tests.reference.coder import Decoder

FOLDER = Path(__file__).parents[2] / "ctwzip" / "layers" / "arrays" / "models"
IS_DATA, IS_HABIT, IS_INSIDE, IS_ABOVE = range(4)
HAS_CHILD = np.array([lane not in (5, 9, 12, 15) for lane in range(16)])


def blend(seed, *values):
    for value in values:
        mixed = ((seed + value + 1) * 0x9E3779B97F4A7C15 + 2**63) % 2**64 - 2**63
        seed = mixed ^ mixed >> 29
    return seed


def scramble(context, key):
    mixed = (context ^ key) * 0x2F0B4A87 % 2**32
    return (mixed ^ mixed >> 15) * 0x2F0B4A87 % 2**32


def top_bit(number):
    return (number % 2**64 | 1).bit_length() - 1


def exponent(real):
    return (bits_of(real) >> 52) - 1023


def roundest(low, high):
    level = top_bit(low ^ high)
    return level, high >> level << level if level < 63 else 0


def by_tree(value, offset, shape):
    return [value] * 10 + [offset] * 3 + [shape] * 3


def deeper(lanes, depth):
    return np.append(lanes[depth:], np.zeros(depth, lanes.dtype))


def fixed(fraction, unit, margin):
    return np.clip((fraction * single(unit) + single(0.5)).astype(np.int64), margin, unit - margin)


def squash(logit):
    bits = 127 * 2**23 - int(clamp(logit, single(-22), single(22)) * single(2**23))
    f = single(bits % 2**23) * single(2**-23)
    bent = f - f * (single(1) - f) * single(0.3466)
    return single(1) / (single(1) + single(2.0 ** (bits // 2**23 - 127)) * (single(1) + bent))


class Field:
    def __init__(self, number, form, constants):
        self.number, self.form, self.experts = number, form, Experts(number, form, constants)
        self.weights, self.squared_errors = np.zeros((192, 32), single), np.zeros(192, single)
        self.familiarity = 0.0


class Model:
    """What lasts from one stretch of an array to the next."""

    def __init__(self, forms, stretches, code):
        self.constants = json.loads(
            (FOLDER / ("grid.json" if stretches[0][2] else "series.json")).read_text()
        )
        self.singles = {name: np.array(value, single) for name, value in self.constants.items()}
        self.fields = [Field(number, form, self.constants) for number, form in enumerate(forms)]
        bits = sum(end - start for start, end, *_ in stretches).bit_length()
        self.node_count, self.habit_count = 2 ** min(bits + 1, 16), 2 ** min(bits, 18)
        self.nodes, self.habits = defaultdict(lambda: (0, 0, 0, 0)), defaultdict(lambda: (0, 0, 0))
        self.coder, self.surprise = Decoder(code), np.zeros(16)

    def decode(self, count, row, plane):
        """A stretch's codes, with None for a hole."""
        self.neighbours = Neighbours(len(self.fields), row, plane)
        self.codes, self.reals, self.marks = defaultdict(int), defaultdict(float), defaultdict(int)
        self.errors = defaultdict(lambda: np.zeros(16))
        with np.errstate(all="ignore"):
            return [self.item(at, self.fields[at % len(self.fields)]) for at in range(count)]

    def find_contexts(self, at, field):
        w, n, nw, ne, p, q, pw, pn, *far = (self.codes[at - distance] for distance in self.neighbours.near)
        mw, mn, _, mne, mp, *_ = (self.marks[at - distance] for distance in self.neighbours.near)
        if not self.neighbours.row:
            self.reference, steps = w, [[n - w], [n - nw]]
        elif field.number:
            self.reference, steps = w + p - pw, [[n + p - pn - (w + p - pw)], [p - pw]]
        else:
            self.reference, steps = w + n - nw, [[nw - w], [ne - n]]
        trees = [
            [[], [w], [n], [nw, ne, p], [q, *far[:2]], far[2:]],
            [[p], [q], [n, pn], [w, pw]],
            [[], *steps],
            [[], [16 * mw + mp], [16 * mn + mne]],
        ]
        self.west, self.contexts = w, []
        for tree in trees:
            context = blend(0, field.number)
            for values in tree:
                context = blend(context, *values)
                self.contexts.append(context)

    def item(self, at, field):
        form, experts, c = field.form, field.experts, self.constants
        self.find_contexts(at, field)
        place, check = (self.contexts[5] >> 32) % self.habit_count, self.contexts[5] % 2**32
        habit, known, run = self.habits[place]
        run = run if known == check else 0
        field.familiarity += ((run > 0) - field.familiarity) / 1024
        sizes = c["familiar_nodes" if field.familiarity > c["familiar"] else "novel_nodes"]
        self.sizes, has_habit = [min(size, self.node_count) for size in sizes], run >= c["habit"]

        code, is_forecast = None, False
        if form.hole is None or self.ask(field, IS_DATA, form.hole):
            if form.low == form.high:
                code = form.low
            elif has_habit and self.ask(field, IS_HABIT, habit, 4 + top_bit(run)):
                code = habit
            else:
                experts.forecast(self, at)
                code, is_forecast = self.search(field, *self.window(field), int(has_habit)), True
            self.habits[place] = code, check, min(run + 1, 255) if code == habit else 1

        is_blank = code is None or experts.axis.is_wild(code)
        real = self.reals[at - len(self.fields)] if is_blank else experts.axis.real(code)
        if is_forecast:
            z = (real - experts.centres[0]) * experts.sharpness[0]
            size = sum(int(abs(z) > bar) for bar in (0.5, 1.5, 4))
            self.marks[at], self.errors[at] = 5 + (size if z > 0 else -size), experts.learn(self, real)
        else:
            self.marks[at], self.errors[at] = int(code is not None), experts.resting_errors()
        self.codes[at], self.reals[at] = form.low - 1 if code is None else code, real
        return code

    def window(self, field):
        form, experts = field.form, field.experts
        centre, reach = experts.centres[0], experts.scales[0] * self.constants["window"]
        first, last = experts.axis.code(centre - reach), experts.axis.code(centre + reach)
        level = top_bit(last - first) + 1
        if level + 3 > top_bit(form.high - form.low):
            return form.low, form.high
        low, high = max(first >> level << level, form.low), min(last | 2**level - 1, form.high)
        if self.ask(field, IS_INSIDE, blend(low, high)):
            return low, high
        if low == form.low or (high < form.high and self.ask(field, IS_ABOVE, blend(low, high))):
            return high + 1, form.high
        return form.low, low - 1

    def search(self, field, low, high, salt):
        form, experts, is_even = field.form, field.experts, False
        bottom, top, sharpness = experts.axis.below(low), experts.axis.above(high), experts.sharpness[0]
        coarseness = clamp(exponent(experts.scales[0]) + 3, 0, 7)
        while low < high:
            level, middle = roundest(low, high)
            edge, width = experts.axis.below(middle), clamp(exponent((top - bottom) * sharpness) + 6, 0, 13)
            is_plain = form.low < low and high < form.high and not low <= self.west <= high
            is_even = is_even or (form.is_noisy and width <= 4 and is_plain)
            if is_even:
                bit = self.coder.decode(2**31)
            else:
                z = int(clamp((edge - experts.centres[0]) * sharpness * 2 + 16, 0.0, 31.0))
                value, offset = (
                    blend(salt, low, high),
                    blend(salt, low - self.reference, high - self.reference, level),
                )
                shape = blend(width, z + 32 * salt) if width > 4 else blend(level + 14, low >> level + 1 & 3)
                line, cell, floor = value, 0, level - level % 3
                if high - low + 1 == 2 << level:
                    line, cell = blend(salt, floor, low >> floor + 3), middle >> floor & 7
                keys = by_tree(value, offset, shape), by_tree(line, offset, shape), by_tree(cell, 0, 0)
                kind, detail = 4 + width + 14 * salt, 8 * min(level, 5) + coarseness
                bit = self.decide(field, kind, detail, keys, experts.logits(bottom, edge, top))
            low, high, bottom, top = (middle, high, edge, top) if bit else (low, middle - 1, bottom, edge)
        return low

    def ask(self, field, kind, key, detail=None):
        detail = kind if detail is None else detail
        keys = by_tree(blend(key, -kind), kind, blend(kind, detail))
        return self.decide(
            field, kind, 48 + detail, (keys, keys, [0] * 16), np.full(16, self.singles["flag_logit"])
        )

    def decide(self, field, kind, detail, keys, logits):
        c, s = self.constants, self.singles
        checks = [
            scramble(context, key) >> 4 & 255 for context, key in zip(self.contexts, keys[0], strict=True)
        ]
        lanes = enumerate(zip(self.contexts, *keys[1:], self.sizes, strict=True))
        places = [
            (lane, (scramble(context, line) >> 12 ^ cell) % size)
            for lane, (context, line, cell, size) in lanes
        ]
        known, estimate, weight, visits = np.array([self.nodes[place] for place in places]).T
        seen = (known == checks) & (weight > 0)
        estimate = estimate.astype(single) * single(2**-24)
        weight, visits = (seen * weight).astype(single) * single(2**-16), (seen * visits).astype(single) / 16

        goes_on = HAS_CHILD & deeper(seen, 1)
        beyond = np.where(seen, (estimate - 0.5) * s["beyond"], 0) + single(0.5)
        own, rest = (
            weight * estimate + (1 - weight) * np.where(goes_on, 0, beyond),
            np.where(goes_on, 1 - weight, 0),
        )
        for depth in (1, 2, 4):
            own, rest = own + rest * deeper(own, depth), rest * deeper(rest, depth)

        inputs, is_flag = np.append(log2(own / (1 - own)), logits), kind < IS_ABOVE
        depths = 35 + 7 * kind + seen[:6].sum() if is_flag else 5 * seen[:6].sum() + seen[6:10].sum()
        rows = [kind, 64 + depths, 128 + detail]
        weights = sum((field.weights[row] for row in rows), s["flag_weights" if is_flag else "first_weights"])
        prediction = squash(total(weights * inputs))
        bit = self.coder.decode(int(prediction * single(2**32)))
        error = single(bit) - prediction
        if abs(float(error)) < c["negligible"]:
            return bit

        posterior = weight * ((estimate - single(1 - bit)) / (own - single(1 - bit)))
        weight = np.where(seen, posterior * s["keep"] + s["share"], s["first_weight"])
        estimate = np.where(seen, estimate, s["inherit"] * (prediction - single(0.5)) + single(0.5))
        miss = single(bit) - estimate
        visits = visits - np.maximum(visits - s["patience"], 0) * s["discount"] * (miss * miss) + 1
        estimate = estimate + miss / (visits + np.where(seen, s["pseudo_count"], s["first_pseudo_count"]))
        visits = (np.clip(visits, 1, s["max_visits"]) * 16).astype(np.int64)
        nodes = zip(checks, fixed(estimate, 2**24, 16), fixed(weight, 2**16, 1), visits, strict=True)
        self.nodes.update(zip(places, nodes, strict=True))
        for row in rows:
            field.squared_errors[row] += error * error
            rate = c["step"] + c["first_step"] / (1 + float(field.squared_errors[row]) * c["step_fading"])
            field.weights[row] += inputs * s["input_rates"] * single(float(error) * rate)
        return bit
