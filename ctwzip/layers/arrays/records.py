"""Guess the fields of records from a probe: a few kilobytes of them.

Costs are estimates in whole units of 1 / BIT bits, so that their sums are the same on every platform.
"""

import array
import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.kernels import BYTE_GAPS, BYTE_PRICE, FIELD_PRICES
from ctwzip.layers.arrays.kernels.plan import BIT, BYTE_GAP, FLOAT, INTEGER, MAX_BYTE_GAP, Form
from ctwzip.layers.arrays.layout import MAX_FIELDS, Item, Layout
from ctwzip.native import Buffer

MAX_RECORD, MAX_ITEM = 128, 8
SHORT_PROBE, PROBE, LONG_PROBE = 1024, 2048, 8192
MIN_PROBE_RECORDS = 48
# In the order in which they win ties.
ITEMS = [
    Item(kind, size, big_endian)
    for size in (8, 4, 3, 2)
    for kind in ((FLOAT, INTEGER) if size >= 4 else (INTEGER,))
    for big_endian in (False, True)
] + [Item(INTEGER, 1)]
NOT_CONTROLS = bytes([*b"\0\t\n\f\r\x1b", *range(32, 256)])
# A lag stands out if its bytes are nearer than this share of the median lag's, or of the farthest possible.
LAG_SHARE, CLOSE_SHARE = 0.96, 0.6
LONGER_SHARE = 0.97  # of a shorter record's cost: a longer record must gain so much
FIELD_COST, FLOAT_BONUS = (
    BIT // 4,
    BIT,
)  # for each record; they decide between readings that are about as good
UNIFORM_SLACK = 1.03  # fields of one type may cost so much more than the best mixture
FOLLOWERS = 8192


class Reading(NamedTuple):
    """Records that start `phase` bytes after each multiple of their size."""

    layout: Layout
    phase: int

    def first_record(self, position: int) -> int:
        return position + (self.phase - position) % self.layout.record_size

    def cost(self, data: bytes, start: int) -> int:
        """Estimate the cost of a byte, in a probe at `start`."""
        return sum(self.field_costs(data, start)) // self.layout.record_size

    def field_costs(self, data: bytes, start: int) -> list[int]:
        return _prices(data, self.first_record(start), self.layout.record_size, _forms(self.layout))

    def record_costs(self, records: bytes) -> list[int]:
        """Estimate what each record costs after the one before."""
        count, size = len(records) // self.layout.record_size, self.layout.record_size
        each = Buffer(8 * count)
        FIELD_PRICES(records, size, count, _forms(self.layout), Buffer(8 * len(self.layout.items)), each)
        return each.view.cast("q").tolist()


def _packed(fields: list[tuple[int, Item]]) -> bytes:
    forms = (Form(start, item.size, item.big_endian, item.kind) for start, item in fields)
    return array.array("q", itertools.chain(*forms)).tobytes()


@functools.lru_cache(maxsize=16)
def _forms(layout: Layout) -> bytes:
    return _packed(list(zip(layout.starts, layout.items, strict=True)))


@functools.cache
def _all_forms(record_size: int) -> bytes:
    return _packed(list(itertools.product(range(record_size), _items_within(record_size))))


def _items_within(record_size: int) -> list[Item]:
    return [item for item in ITEMS if item.size <= record_size]


def _prices(data: bytes, start: int, record_size: int, forms: bytes) -> list[int]:
    """Estimate each form's cost for one record. A form may reach into the next record."""
    probe = data[start : start + max(SHORT_PROBE, MIN_PROBE_RECORDS * record_size)]
    records, costs = (len(probe) - MAX_ITEM) // record_size, Buffer(len(forms) // len(Form._fields))
    if records > 1:
        FIELD_PRICES(probe, record_size, records, forms, costs, b"")
    return [cost // max(records - 1, 1) for cost in costs.view.cast("q")]


def is_text(probe: bytes) -> bool:
    """Text has few control bytes, and far more spaces and line ends. A bright picture has neither."""
    controls = len(probe.translate(None, NOT_CONTROLS))
    return (
        50 * controls < len(probe)
        and probe.count(b" ") + probe.count(b"\n") > 2 * controls + len(probe) // 256
    )


def likeliest_lag(probe: bytes) -> int:
    """Return the distance at which bytes are most alike, or 0 if they are unlike at any."""
    buffer = Buffer(4 * (min(MAX_RECORD, len(probe) // 16) + 1))
    BYTE_GAPS(probe, buffer)
    gaps, best = buffer.view.cast("i").tolist(), 1
    for lag in range(2, len(gaps)):
        if gaps[lag] < LONGER_SHARE * gaps[best]:
            best = lag
    farthest = (BYTE_GAP + MAX_BYTE_GAP) * (len(probe) - len(gaps))
    return best if gaps[best] < max(LAG_SHARE * sorted(gaps)[len(gaps) // 2], CLOSE_SHARE * farthest) else 0


def general_cost(probe: bytes, record_size: int) -> int:
    """Estimate what a byte would cost a model of bytes."""
    return BYTE_PRICE(probe, record_size, Buffer(4 * 256 * record_size), Buffer(8 * FOLLOWERS)) // len(probe)


class Cut(NamedTuple):
    """One way to cut a record into fields, from `phase` on."""

    cost: float
    phase: int
    items: tuple[Item, ...]

    def then(self, item: Item, cost: float) -> "Cut":
        return Cut(self.cost + cost, self.phase, (*self.items, item))

    def rank(self) -> float:
        """Where it makes no odds, records start with the block."""
        return self.cost + FIELD_COST * (self.phase > 0)


Prices = list[dict[Item, int]]  # for each place in a record, the cost of every field that might start there


def read(data: bytes, start: int, lag: int) -> Reading:
    """Return the best reading of the probe at `start`, whose bytes are alike at `lag`."""
    best, least = Reading(Layout((ITEMS[-1],)), 0), math.inf
    for size in (size for size in range(1, lag + 1) if lag % size == 0):
        cut = _best_cut(data, start + -start % size, size)
        cost = (cut.cost + FLOAT_BONUS * sum(item.kind == FLOAT for item in cut.items)) / size
        if cost < LONGER_SHARE * least and len(cut.items) <= MAX_FIELDS:
            best, least = Reading(Layout(cut.items), cut.phase), cost
    return best


def _best_cut(data: bytes, start: int, size: int) -> Cut:
    items, costs = _items_within(size), iter(_prices(data, start, size, _all_forms(size)))
    prices = [
        {item: next(costs) + FIELD_COST - FLOAT_BONUS * (item.kind == FLOAT) for item in items}
        for _ in range(size)
    ]
    uniform = min(_uniform_cuts(prices), key=Cut.rank)
    mixed = min(_mixed_cuts(prices), key=Cut.rank)
    return (
        uniform if uniform.cost <= UNIFORM_SLACK * mixed.cost + FIELD_COST * len(uniform.items) / 2 else mixed
    )


def _uniform_cuts(prices: Prices) -> Iterator[Cut]:
    for item in prices[0]:
        for phase in range(item.size if len(prices) % item.size == 0 else 0):
            costs = [place[item] for place in prices[phase :: item.size]]
            yield Cut(sum(costs), phase, (item,) * len(costs))


def _mixed_cuts(prices: Prices) -> Iterator[Cut]:
    """Yield the cheapest cut from each phase at which a record's first field may start."""
    size, by_size = (
        len(prices),
        [list(alike) for _, alike in itertools.groupby(prices[0], lambda item: item.size)],
    )
    choices = [[min(alike, key=place.__getitem__) for alike in by_size] for place in prices]
    for phase in range(min(size, MAX_ITEM)):
        cuts = [Cut(math.inf if length else 0.0, phase, ()) for length in range(size + MAX_ITEM)]
        for length in range(size):
            place = (phase + length) % size
            for item in choices[place]:
                if cuts[length].cost + prices[place][item] < cuts[length + item.size].cost:
                    cuts[length + item.size] = cuts[length].then(item, prices[place][item])
        yield cuts[size]
