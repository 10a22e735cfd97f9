"""Find stretches of numbers from their bytes alone, by looking at a probe in every window."""

import bisect
import dataclasses
import itertools
from collections.abc import Callable, Iterator

from ctwzip.methods.arrays import forms, records
from ctwzip.methods.arrays.kernels.plan import BIT, FRACTION
from ctwzip.methods.arrays.layout import Stretch
from ctwzip.methods.arrays.records import LONG_PROBE, PROBE, Reading
from ctwzip.native.chunked import Progress

WINDOW = 32768
MIN_WINDOW, MIN_WINDOWS = 8192, 8  # a small block has smaller windows
# Costs are estimates in bits a byte.
WORTH_SHARE = 1.15  # of the general method's cost: numbers that cost more are not worth a trial
SAME_SHARE, SAME_SLACK = 1.08, 0.1  # a reading goes on while it costs no more than this beside the best
QUIET = 0.25  # cheaper windows are silence, which fits any reading
NOISE, EDGE_MARGIN = 8.0, 0.4
MAX_TRIM = 2048
VOTERS = 8


@dataclasses.dataclass
class Run:
    """Windows in a row that one reading fits."""

    reading: Reading
    probes: list[int]
    worth: int  # how many probes look cheaper as numbers


def detect(data: bytes, start: int, end: int, progress: Progress | None) -> Iterator[Stretch]:
    """Yield stretches between `start` and `end`, in order."""
    window = min(max((end - start) // MIN_WINDOWS, MIN_WINDOW), WINDOW)
    runs = [run for run in _runs(data, start, end, window, progress) if 2 * run.worth > len(run.probes)]
    limits = [*(run.probes[0] for run in runs), end][1:]
    for run, limit in zip(runs, limits, strict=True):
        reading = _vote(data, run)
        before = max(start, run.probes[0] - 2 * window)
        threshold = _threshold(data, reading, run.probes)
        first = _edge(data, reading, run.probes[0], before, threshold)
        last = _edge(data, reading, run.probes[-1], min(limit, run.probes[-1] + 2 * window), threshold)
        if (found := Stretch.between(first, last, reading.layout)) and (stretch := _trimmed(data, found)):
            yield stretch
            start = stretch.end


def _runs(data: bytes, start: int, end: int, window: int, progress: Progress | None) -> list[Run]:
    runs: list[Run] = []
    windows = -((start - end) // window) if end - start >= PROBE else 0
    for number in range(windows):
        if progress:
            progress(0)
        at = start + (end - start - PROBE) * (2 * number + 1) // (2 * windows)
        probe = data[at : at + PROBE]
        if records.is_text(probe) or not (lag := records.likeliest_lag(probe)):
            continue
        reading = records.read(data, at, lag)
        cost = reading.cost(data, at)
        if cost < QUIET and not runs:
            continue
        is_worth = cost < WORTH_SHARE * records.general_cost(
            data[at : at + LONG_PROBE], reading.layout.record_size
        )
        last = runs[-1] if runs and at - runs[-1].probes[-1] <= 2 * window + 2 else None
        if last and (_fits(data, last.reading, [at], cost) or _takes_over(data, last, reading)):
            last.probes.append(at)
            last.worth += is_worth or cost < QUIET
        else:
            runs.append(Run(reading, [at], is_worth))
    return runs


def _cost(data: bytes, reading: Reading, probes: list[int]) -> float:
    return sum(reading.cost(data, at) for at in probes) / len(probes)


def _fits(data: bytes, reading: Reading, probes: list[int], best: float) -> bool:
    return _cost(data, reading, probes) <= SAME_SHARE * best + SAME_SLACK


def _spread(probes: list[int]) -> list[int]:
    return probes[:: -(-len(probes) // VOTERS)]


def _takes_over(data: bytes, run: Run, reading: Reading) -> bool:
    """A run that began where readings were hard to tell apart changes to one that fits all of it."""
    probes = _spread(run.probes)
    if fits := _fits(data, reading, probes, _cost(data, run.reading, probes)):
        run.reading = reading
    return fits


def _vote(data: bytes, run: Run) -> Reading:
    """Return the probes' reading that is cheapest over all of them."""
    probes = _spread(run.probes)
    readings = [
        run.reading,
        *(records.read(data, at, records.likeliest_lag(data[at : at + PROBE])) for at in probes),
    ]
    readings = list(dict.fromkeys(readings))
    costs = [_cost(data, reading, probes) for reading in readings]
    close = [
        reading
        for reading, cost in zip(readings, costs, strict=True)
        if records.LONGER_SHARE * cost <= min(costs)
    ]
    return min(close, key=lambda reading: reading.layout.record_size)


def _threshold(data: bytes, reading: Reading, probes: list[int]) -> float:
    """Return a cost for a record between that of the dearest probe's and that of noise."""
    starts = map(reading.first_record, _spread(probes))
    usual = max(
        sum(costs) / len(costs) for costs in (reading.record_costs(data[at : at + PROBE]) for at in starts)
    )
    bits = BIT * reading.layout.record_size
    return max((usual + NOISE * bits) / 2, usual + EDGE_MARGIN * bits)


def _edge(data: bytes, reading: Reading, probe: int, limit: int, threshold: float) -> int:
    """Return the place between a probe and `limit` up to which records cost least, beside the threshold."""
    size, inside = reading.layout.record_size, reading.first_record(probe)
    if limit > probe:
        costs, step = reading.record_costs(data[inside:limit]), size
    else:  # a record's cost is that of the step to it from the one before, which is the one in question
        costs, step = reading.record_costs(data[reading.first_record(limit) : inside + size])[:0:-1], -size
    gains = [
        0.0,
        *itertools.accumulate(threshold - cost if cost else 0 for cost in costs),
    ]  # padding is no evidence
    return inside + (len(costs) - gains[::-1].index(max(gains))) * step


def _trimmed(data: bytes, stretch: Stretch) -> Stretch | None:
    """A few foreign bytes at an edge would hide the grid on which the values lie: leave them out."""
    size = stretch.layout.record_size
    records = min(MAX_TRIM // size, stretch.size // size // 4)

    def grids(start: int, count: int) -> list[tuple[int, int]]:
        fitted = forms.fit(data[start : start + count * size], stretch.layout)
        return [(form.kind == FRACTION, form.step) for form in fitted]

    def trim(fits: Callable[[int], bool]) -> int:
        return 0 if fits(0) else bisect.bisect_left(range(records), True, key=fits) * size

    head, tail = (
        grids(stretch.start + records * size, records),
        grids(stretch.end - 2 * records * size, records),
    )
    if head != tail or all(grid == (False, 1) for grid in head):
        return stretch
    before = trim(lambda count: grids(stretch.start + count * size, 2 * records - count) == head)
    after = trim(lambda count: grids(stretch.end - 2 * records * size, 2 * records - count) == tail)
    return Stretch.between(stretch.start + before, stretch.end - after, stretch.layout)
