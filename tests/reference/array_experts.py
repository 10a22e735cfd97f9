"""docs/layers/arrays.md, "Reals", "Neighbours" and "Experts". Reals are binary64 unless marked as single."""

import itertools
import struct

import numpy as np

FLOAT, FRACTION = 2, 3
TINY = 2.0**-200
single = np.float32


def total(lanes):
    while len(lanes) > 1:
        lanes = lanes[: len(lanes) // 2] + lanes[len(lanes) // 2 :]
    return lanes[0]


def clamp(value, low, high):
    value = value if value > low else low
    return value if value < high else high


def bits_of(real):
    return struct.unpack("<q", struct.pack("<d", real))[0]


def log2(ratios):
    bits = ratios.view(np.int32)
    f = (bits & 2**23 - 1).astype(single) * single(2**-23)
    return np.clip(
        (bits - 127 * 2**23).astype(single) * single(2**-23) + f * (1 - f) * single(0.3466), -16, 16
    )


class Axis:
    """A field's codes as reals."""

    def __init__(self, form):
        self.form, self.is_float, self.origin = form, form.kind == FLOAT, max(form.low, 0)
        mantissa, bias, self.wild = {2: (10, 15, 31), 4: (23, 127, 240)}.get(form.size, (52, 1023, 1223))
        self.shift, self.rebias, self.wild = 52 - mantissa, 1023 - bias << 52, self.wild << mantissa

    def real(self, code):
        if not self.is_float:
            return float(code - self.origin)
        bits = clamp((max(code, -1 - code) << self.shift) + self.rebias, bits_of(TINY), bits_of(1 / TINY))
        return struct.unpack("<d", struct.pack("<q", bits))[0] * (1 if code >= 0 else -1)

    def code(self, real):
        if self.is_float:
            code = max(bits_of(abs(real)) - self.rebias, 0) >> self.shift
            code = -1 - code if real < 0 else code
        else:
            code = int(clamp(real, -(2.0**62), 2.0**62)) + self.origin
        return clamp(code, self.form.low, self.form.high)

    def is_wild(self, code):
        return self.is_float and max(code, -1 - code) >= self.wild

    def below(self, code):
        return self.real(code) - (0 if self.is_float else 0.5)

    def above(self, code):
        return self.real(min(code + 1, 2**63 - 1)) if self.is_float else self.real(code) + 0.5


class Neighbours:
    """Distances back, in items."""

    def __init__(self, fields, row, plane):
        places = [(left, up) for up in range(5) for left in range(-4, 5) if up or left > 0]
        places.sort(key=lambda place: (place[0] ** 2 + place[1] ** 2, place[1], -place[0]))
        a = [fields * lag for lag in ([left + up * row for left, up in places] if row else range(1, 33))]
        self.fields, self.row, self.plane, self.around = fields, row * fields, plane * row * fields, a
        w, n, nw, ne = a[:4]
        p, q = (1, 2) if fields > 1 else (self.plane or n, ne)
        self.near = [w, n, nw, ne, p, q, p + w, p + n, *a[4:10], p + w, p + n]
        along = (w, p, p + w) if p != n else (w, ne, n) if row else (ne, w, w)
        self.guesses = [(w, w, w)] * 4 + [(n, w, w), (w, n, nw) if row else (w, w, n), along, (n, p, p + n)]

    def pairs(self, field):
        a, count = self.around, self.fields
        if not self.row:
            lists = [[(d, d + count) for d in a], [(d, d + count) for d in range(1, 32) if d % count]]
        else:
            lists = [[(d, count) for d in a[1:]]]
            for back in range(1, min(count, 3)):
                lists.append(
                    [(back + d, back) for d in (a if back <= field else [d - count for d in a[1:4]])]
                )
            if self.plane:
                lists.append([(self.plane + sign * d, self.plane) for d in a[:4] for sign in (1, -1)])
        return [pair for turn in itertools.zip_longest(*lists) for pair in turn if pair][:29]


class Regression:
    def __init__(self, size, pace):
        self.size, (self.period, self.fading, self.ridge) = size, pace
        self.moments, self.coefficients = np.zeros((size, size)), np.zeros(size)

    def predict(self, terms):
        return total(terms[: self.size] * self.coefficients)

    def learn(self, terms, weight, count):
        if self.period:
            self.moments += np.outer(terms[: self.size], terms[: self.size] * weight)
            if count % self.period == 0:
                self.solve(self.moments.copy())
                self.moments *= 1 - self.fading

    def solve(self, a):
        for i in range(1, self.size):
            a[i, i] = a[i, i] * (1 + 2**-32) + (self.ridge if i >= 3 else 2.0**-500)
        for i in range(self.size - 1, 0, -1):
            a[i] *= 1 / a[i, i] if a[i, i] > 0 else 0.0
            a[1:i] -= np.outer(a[1:i, i], a[i])
        for i in range(1, self.size):
            rest = a[i, 0]
            for j in range(1, i):
                rest -= a[i, j] * self.coefficients[j]
            self.coefficients[i] = clamp(rest, -65536.0, 65536.0)


class Echo:
    def __init__(self, taps, rate):
        self.weights, self.heard, self.rate = np.zeros(taps, single), np.zeros(taps, single), rate

    def dot(self, lanes):
        return float(total(sum((lanes * self.heard).reshape(-1, 32), np.zeros(32, single))))

    def learn(self, error):
        error = clamp(error, -16.0, 16.0)
        step = self.rate * (error - self.dot(self.weights)) / (self.dot(self.heard) + 16)
        self.weights = self.weights + self.heard * single(step)
        self.heard = np.append(single(error), self.heard)[:-1]


class Experts:
    """One field's. `past` is the model, which holds the stretch's reals and errors, and the surprise."""

    def __init__(self, number, form, constants):
        self.number, self.axis, self.constants = number, Axis(form), constants
        sizes = {"long": 32, "slow": 32, "short": 16, "best": 8}
        self.long, self.slow, self.short, self.best = (
            Regression(size, constants[f"{name}_pace"]) for name, size in sizes.items()
        )
        self.echoes = list(map(Echo, constants["echo_taps"], constants["echo_rates"]))
        self.fast_error, self.slow_error, self.level, self.count = np.zeros(16), np.zeros(16), 0.0, 0

    def guess(self, past, at):
        reals, near, axis = past.reals, past.neighbours, self.axis
        self.west, self.usual = reals[at - near.fields], self.slow_error[1] + TINY
        pairs = [reals[at - a] - reals[at - b] if max(a, b) <= at else 0 for a, b in near.pairs(self.number)]
        self.terms = np.array([0, self.west - self.level, 1, *pairs], float)
        low, high = axis.real(axis.form.low), axis.real(axis.form.high)
        long, short, slow = (
            clamp(self.west + fit.predict(self.terms), low, high)
            for fit in (self.long, self.short, self.slow)
        )
        plain = [
            clamp(reals[at - a] + (reals[at - b] - reals[at - c]), low, high) for a, b, c in near.guesses
        ]
        echoes = [echo.dot(echo.weights) * self.usual for echo in self.echoes]
        self.corrections = np.array([0, *echoes, *(each - long for each in (short, slow, *plain[5:]))])
        best = clamp(long + self.best.predict(self.corrections), low, high)
        self.centres = np.array([best, long, short, *plain[3:]] * 2)

    def forecast(self, past, at):
        self.guess(past, at)
        c, errors, row, step = self.constants, past.errors, past.neighbours.row, past.neighbours.fields
        scales = self.fast_error * c["fast_share"] + self.slow_error * c["slow_share"]
        if at < row:
            scales = scales + self.fast_error * 0.5
        elif row:
            scales = scales + errors[at - row] * c["above_share"]
            scales = scales + (errors[at - row - step] + errors[at - row + step]) * c["corner_share"]
            scales = scales + (errors[at - 2 * row] + errors[at - row + 2 * step]) * c["far_share"]
        if self.number:
            scales = scales * ((past.surprise - 1) * c["field_share"] + 1)
        even = self.axis.code(self.centres[0]) & -2
        self.unit = self.axis.real(even + 1) - self.axis.real(even) + TINY if self.axis.is_float else 1.0
        self.scales = scales + np.multiply(c["floor"], self.unit)
        self.sharpness = 1 / self.scales

    def tails(self, edge):
        z = np.clip((edge - self.centres) * self.sharpness, -4096, 4096).astype(single)
        square, linear = (np.array(self.constants[name], single) for name in ("tail_square", "tail_linear"))
        r = 1 / ((abs(z) * square + linear) * abs(z) + 1)
        tail = (r * r) * (r * r) * single(0.5)
        return np.where(np.signbit(z), 0, 1).astype(single), np.where(np.signbit(z), tail, -tail)

    def logits(self, *edges):
        (s0, t0), (s1, t1), (s2, t2) = map(self.tails, edges)
        noise = abs(t1) * single(2**-16) + single(2**-100)
        upper, lower = np.maximum((s2 - s1) + (t2 - t1), 0), np.maximum((s1 - s0) + (t1 - t0), 0)
        return log2((upper + noise) / (lower + noise))

    def resting_errors(self):
        return np.tile(self.fast_error[:8], 2)

    def learn(self, past, real):
        """Return the item's errors."""
        c = self.constants
        self.count += 1
        self.level += (real - self.level) * max(c["level_rate"], 1 / self.count)
        if self.count == 1:
            return self.resting_errors()
        errors, miss, first = abs(real - self.centres), real - self.centres[1], 1 / (self.count - 1)
        past.surprise = np.minimum(errors * self.sharpness, 4)
        for echo in self.echoes:
            echo.learn(miss / self.usual)
        fast = self.fast_error + (errors - self.fast_error) * np.maximum(c["fast_rate"], first)
        slow = self.slow_error + (errors - self.slow_error) * np.maximum(c["slow_rate"], first)
        self.fast_error = np.minimum(fast, (errors + self.unit) * 4096)
        self.slow_error = np.minimum(slow, (self.fast_error + self.unit) * 256)
        leash = (self.slow_error[3] + self.unit) * 1024
        self.level = clamp(self.level, real - leash, real + leash)

        self.terms[0], self.corrections[0] = real - self.west, miss
        squares, spread = self.terms * self.terms, self.scales[1] + c["outlier_share"] * abs(miss)
        squares[2] = 0
        weight = 1 / (spread * (spread + c["steady_share"] * self.usual) + c["term_share"] * total(squares))
        for fit in (self.long, self.slow, self.short):
            fit.learn(self.terms, weight, self.count)
        self.best.learn(self.corrections, weight, self.count)
        return errors
