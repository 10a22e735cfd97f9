"""docs/layers/deflate.md: predicting tokens."""

import collections
import itertools

from tests.reference.fields import require

GOOD = [0, 4, 4, 4, 4, 8, 8, 8, 32, 32] + [258] * 8
LAZY = [0, 4, 5, 6, 4, 16, 16, 32, 128, 258, 0] + [258] * 7
NICE = [0, 8, 16, 32, 16, 32, 128, 128] + [258] * 10
TRIES = [0, 4, 8, 32, 16, 32, 128, 256, 1024, 4096, 1, 1, 2, 4, 32, 256, 32, 256]

Match = collections.namedtuple("Match", "length distance")


class Matcher:
    def __init__(self, data, style, effort, window, memory):
        require(style <= 5 and effort <= 17 and window >= 9 and 1 <= memory <= 9, "the profile is unknown")
        self.data, self.memory = data, memory
        self.good, self.lazy, self.nice, self.tries = (row[effort] for row in (GOOD, LAZY, NICE, TRIES))
        self.greedy = effort <= 3 or 10 <= effort <= 15
        self.shortest, self.width = [3, 6, 3, 3, 4, 3][style], 4 if style == 4 else 3
        self.reach = [2**window - 262, 2**window - 262, 1, 32768, 32768, 2**window - 262][style]
        self.hashed = range(1 if style in (0, 1, 5) else 0, len(data) - self.width + 1)
        self.passed_over, self.forgets = set(), style == 5
        self.places = collections.defaultdict(list)
        self.ranks = {}
        for position in self.hashed:
            self.ranks[position] = len(self.places[self.hash(position)])
            self.places[self.hash(position)].append(position)

    def hash(self, p):
        h = self.memory + 7
        if self.width == 4:
            return int.from_bytes(self.data[p : p + 4], "little") * 2654435761 % 2**32 >> (32 - h)
        (a, b, c), s = self.data[p : p + 3], (h + 2) // 3
        return (a << 2 * s ^ b << s ^ c) % 2**h

    def note_match(self, p, length):
        if self.greedy and length > self.lazy:
            self.passed_over.update(range(p + 1, p + length))

    def forget_through(self, p):
        self.hashed = range(p + 1, self.hashed.stop)

    def chain(self, p, most):
        if p not in self.hashed:
            return []
        places = self.places[self.hash(p)]
        earlier = (places[rank] for rank in reversed(range(self.ranks[p])))
        near = itertools.takewhile(lambda place: p - place <= 32768 and place in self.hashed, earlier)
        return itertools.islice((p - place for place in near if place not in self.passed_over), most)

    def extent(self, p, distance):
        length, most = 0, min(258, len(self.data) - p)
        while length < most and self.data[p + length] == self.data[p + length - distance]:
            length += 1
        return length

    def find(self, p, best, tries):
        found = None
        for number, distance in enumerate(self.chain(p, tries)):
            if distance > self.reach or (distance == self.reach and number):
                break
            if self.extent(p, distance) > best:
                best = self.extent(p, distance)
                found = Match(best, distance)
                if best >= self.nice:
                    break
        too_far = found and not self.greedy and best == 3 and found.distance > 4096
        return None if best < self.shortest or too_far else found

    def predict(self, p, deferred):
        match = deferred or self.find(p, 2, self.tries)
        if not match or self.greedy or match.length >= self.lazy:
            return match, None
        return match, self.find(
            p + 1, match.length, self.tries // 4 if match.length >= self.good else self.tries
        )
