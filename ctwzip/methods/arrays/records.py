"""Guess the fields of records from a probe: a few kilobytes of them."""

import array
import functools
import itertools
import math
import operator
from typing import NamedTuple

from ctwzip.methods.arrays.kernels.plan import BIT, BYTE_GAP, FLOAT, INTEGER, MAX_BYTE_GAP, Form
from ctwzip.methods.arrays.layout import MAX_FIELDS, Item, Layout
from ctwzip.native import Buffer, Kernel

BYTE_GAPS, BYTE_PRICE, FIELD_PRICES = (
    Kernel("ctwzip.methods.arrays.kernels.survey", factory)
    for factory in ("byte_gaps", "byte_price", "field_prices")
)

MAX_RECORD, MAX_ITEM = 128, 8
PROBE, LONG_PROBE = 2048, 8192
MIN_PROBE_RECORDS = 48
# In the order in which they win ties.
ITEMS = [
    *(Item(FLOAT, size, big_endian) for size in (8, 4) for big_endian in (False, True)),
    *(Item(INTEGER, size, big_endian) for size in (8, 4, 3, 2) for big_endian in (False, True)),
    Item(INTEGER, 1),
]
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

    def cost(self, data: bytes, start: int) -> float:
        """Estimate the bits a byte, in a probe at `start`."""
        return sum(self.field_costs(data, start)) / BIT / self.layout.record_size

    def field_costs(self, data: bytes, start: int) -> list[float]:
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


def _prices(data: bytes, start: int, record_size: int, forms: bytes) -> list[float]:
    """Estimate each form's cost for one record. A form may reach into the next record."""
    probe = data[start : start + max(PROBE, MIN_PROBE_RECORDS * record_size)]
    records, costs = (len(probe) - MAX_ITEM) // record_size, Buffer(len(forms) // len(Form._fields))
    if records > 1:
        FIELD_PRICES(probe, record_size, records, forms, costs, b"")
    return [cost / max(records - 1, 1) for cost in costs.view.cast("q")]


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


def general_cost(probe: bytes, record_size: int) -> float:
    """Estimate the bits a byte that a model of bytes would need."""
    return (
        BYTE_PRICE(probe, record_size, Buffer(4 * 256 * record_size), Buffer(8 * FOLLOWERS))
        / BIT
        / len(probe)
    )


def read(data: bytes, start: int, lag: int) -> Reading:
    """Return the best reading of the probe at `start`, whose bytes are alike at `lag`."""
    best, least = Reading(Layout((ITEMS[-1],)), 0), math.inf
    for size in (size for size in range(1, lag + 1) if lag % size == 0):
        reading, cost = _cheapest_fields(data, start, size)
        if cost < LONGER_SHARE * least and len(reading.layout.items) <= MAX_FIELDS:
            best, least = reading, cost
    return best


def _cheapest_fields(data: bytes, start: int, record_size: int) -> tuple[Reading, float]:
    """Return the cheapest way to cut records into fields, and its cost for a byte."""
    items = _items_within(record_size)
    prices = _prices(data, start + -start % record_size, record_size, _all_forms(record_size))
    costs = {
        (place, item): price + FIELD_COST - FLOAT_BONUS * (item.kind == FLOAT)
        for (place, item), price in zip(itertools.product(range(record_size), items), prices, strict=True)
    }
    phases = range(min(record_size, MAX_ITEM))
    uniform = min(
        (
            (
                sum(costs[(phase + at) % record_size, item] for at in range(0, record_size, item.size)),
                phase,
                (item,) * (record_size // item.size),
            )
            for item in items
            if record_size % item.size == 0
            for phase in range(item.size)
        ),
        key=_by_cost_and_phase,
    )
    choices = [
        [
            min(((costs[place, item], item) for item in alike), key=operator.itemgetter(0))
            for _, alike in itertools.groupby(by_size, lambda item: item.size)
        ]
        for by_size in [sorted(items, key=lambda item: -item.size)]
        for place in range(record_size)
    ]
    mixed = min((_cheapest_path(choices, phase) for phase in phases), key=_by_cost_and_phase)
    cost, phase, fields = (
        uniform if uniform[0] <= UNIFORM_SLACK * mixed[0] + FIELD_COST * len(uniform[2]) / 2 else mixed
    )
    return Reading(Layout(fields), phase), max(
        cost + FLOAT_BONUS * sum(item.kind == FLOAT for item in fields), 0
    ) / record_size


Cut = tuple[float, int, tuple[Item, ...]]  # a cost, a phase and fields


def _by_cost_and_phase(cut: Cut) -> float:
    """Where it makes no odds, records start with the block."""
    return cut[0] + FIELD_COST * (cut[1] > 0)


def _cheapest_path(choices: list[list[tuple[float, Item]]], phase: int) -> Cut:
    """Cover a record with fields from `phase` on, given each place's cheapest field of every size."""
    paths: list[tuple[float, tuple[Item, ...]]] = [(0.0, ()), *[(math.inf, ())] * (len(choices) + MAX_ITEM)]
    for at in range(len(choices)):
        so_far, fields = paths[at]
        for cost, item in choices[(phase + at) % len(choices)]:
            if so_far + cost < paths[at + item.size][0]:
                paths[at + item.size] = so_far + cost, (*fields, item)
    cost, fields = paths[len(choices)]
    return cost, phase, fields
