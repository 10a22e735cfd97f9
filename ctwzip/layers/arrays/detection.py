"""Find stretches of numbers from their bytes alone, by looking at a probe in every window."""

import bisect
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctwzip.layers.arrays import forms, records
from ctwzip.layers.arrays.kernels.plan import BIT, FLOAT, FRACTION
from ctwzip.layers.arrays.layout import Stretch
from ctwzip.layers.arrays.records import LONG_PROBE, PROBE, Reading
from ctwzip.native.chunked import Progress

WINDOW = 32768
MIN_WINDOW, MIN_WINDOWS = 8192, 4  # a small block has smaller windows
MIN_PROBES = 2  # a shorter stretch is seldom worth its trial
VOTERS, GLANCES = 8, 2
MAX_TRIM = 2048
# Costs are estimates for a byte.
WORTH_SHARE = 1.15  # of the general method's cost: numbers that cost more are not worth a trial
SAME_SHARE, SAME_SLACK = 1.08, BIT // 10  # a reading fits while it costs no more than this beside the best
NOISE, EDGE_MARGIN = 8 * BIT, 2 * BIT // 5


class Probe(NamedTuple):
    start: int
    reading: Reading  # the best
    cost: int
    is_worth: bool  # it looks cheaper as numbers


def detect(data: bytes, start: int, end: int, progress: Progress | None) -> Iterator[Stretch]:
    """Yield stretches between `start` and `end`, in order."""
    if end - start < PROBE:
        return
    windows = max(-((start - end) // WINDOW), min((end - start) // MIN_WINDOW, MIN_WINDOWS))
    starts = [start + (end - start - PROBE) * (2 * number + 1) // (2 * windows) for number in range(windows)]
    reach = 2 * ((end - start) // windows + 1)
    runs = _runs(data, _probes(data, starts, progress), reach)
    runs = [
        run
        for run in runs
        if len(run) >= min(MIN_PROBES, windows) and 2 * sum(probe.is_worth for probe in run) > len(run)
    ]
    for run, limit in zip(runs, [*(run[0].start for run in runs), end][1:], strict=True):
        reading = _vote(data, run)
        threshold = _threshold(data, reading, run)
        first = _edge(data, reading, run[0].start, max(start, run[0].start - reach), threshold)
        last = _edge(data, reading, run[-1].start, min(limit, run[-1].start + reach), threshold)
        if (found := Stretch.between(first, last, reading.layout)) and (stretch := _trimmed(data, found)):
            yield stretch
            start = stretch.end


def has_numbers(data: bytes) -> bool:
    """Whether a few probes of a file suggest numbers that are no noise."""
    starts = (
        len(data) * number // (GLANCES + 1) for number in range(1, GLANCES + 1) if len(data) >= 2 * PROBE
    )
    probes = (_probe(data, min(start, len(data) - PROBE), None) for start in starts)
    return any(probe and probe.is_worth and probe.cost < NOISE - EDGE_MARGIN for probe in probes)


def _probes(data: bytes, starts: list[int], progress: Progress | None) -> list[Probe]:
    """Look at every other start, and then beside those that showed numbers."""
    found: dict[int, Probe] = {}
    for number in (*range(0, len(starts), 2), *range(1, len(starts), 2)):
        beside = (found.get(number - 1), found.get(number + 1))
        is_wanted = number % 2 == 0 or any(probe and probe.is_worth for probe in beside)
        if is_wanted and (probe := _probe(data, starts[number], found.get(number - 2 + number % 2))):
            found[number] = probe
        if progress:
            progress(0)
    return [found[number] for number in sorted(found)]


def _probe(data: bytes, start: int, earlier: Probe | None) -> Probe | None:
    sample = data[start : start + PROBE]
    if records.is_text(sample) or not (lag := records.likeliest_lag(sample)):
        return None
    if earlier and earlier.is_worth and abs(earlier.reading.cost(data, start) - earlier.cost) <= SAME_SLACK:
        reading = earlier.reading
    else:
        reading = records.read(data, start, lag)
    cost = reading.cost(data, start)
    general = records.general_cost(data[start : start + LONG_PROBE], reading.layout.record_size)
    are_floats = all(item.kind == FLOAT for item in reading.layout.items)  # hardly anything else looks so
    return Probe(start, reading, cost, are_floats or cost < WORTH_SHARE * general)


def _runs(data: bytes, probes: list[Probe], reach: int) -> list[list[Probe]]:
    """Gather probes in a row that one reading fits."""
    runs: list[list[Probe]] = []
    reading = None
    for probe in probes:
        is_next = reading and probe.start - runs[-1][-1].start <= reach
        if not (reading and is_next and _fits(data, reading, [probe])):
            # A run that began where readings were hard to tell apart changes to one that fits all of it.
            if not (is_next and _fits(data, probe.reading, _spread(runs[-1]))):
                runs.append([])
            reading = probe.reading
        runs[-1].append(probe)
    return runs


def _cost(data: bytes, reading: Reading, probes: list[Probe]) -> int:
    return sum(reading.cost(data, probe.start) for probe in probes)


def _fits(data: bytes, reading: Reading, probes: list[Probe]) -> bool:
    if all(probe.reading == reading for probe in probes):
        return True
    return _cost(data, reading, probes) <= SAME_SHARE * sum(
        probe.cost for probe in probes
    ) + SAME_SLACK * len(probes)


def _spread(run: list[Probe]) -> list[Probe]:
    return run[:: -(-len(run) // VOTERS)]


def _vote(data: bytes, run: list[Probe]) -> Reading:
    """Return the shortest of the probes' readings that are about the cheapest over all of them."""
    voters = _spread(run)
    costs = {
        reading: _cost(data, reading, voters) for reading in dict.fromkeys(probe.reading for probe in voters)
    }
    close = [reading for reading, cost in costs.items() if records.LONGER_SHARE * cost <= min(costs.values())]
    return min(close, key=lambda reading: (reading.layout.record_size, costs[reading]))


def _threshold(data: bytes, reading: Reading, run: list[Probe]) -> int:
    """Return a cost for a record between that of the dearest probe's and that of noise."""
    starts = (reading.first_record(probe.start) for probe in _spread(run))
    samples = (reading.record_costs(data[start : start + PROBE]) for start in starts)
    usual, size = (
        max(sum(costs) // max(len(costs) - costs.count(0), 1) for costs in samples),
        reading.layout.record_size,
    )
    return max((usual + 2 * NOISE * size) // 3, usual + EDGE_MARGIN * size)


def _edge(data: bytes, reading: Reading, probe: int, limit: int, threshold: int) -> int:
    """Return the place between a probe and `limit` up to which records cost least, beside the threshold."""
    size, inside = reading.layout.record_size, reading.first_record(probe)
    if limit > probe:
        costs, step = reading.record_costs(data[inside:limit]), size
    else:  # a record's cost is that of the step to it from the one before, which is the one in question
        costs, step = reading.record_costs(data[reading.first_record(limit) : inside + size])[:0:-1], -size
    gains = [
        0,
        *itertools.accumulate(threshold - cost if cost else 0 for cost in costs),
    ]  # padding is no evidence
    return inside + (len(costs) - gains[::-1].index(max(gains))) * step


def _trimmed(data: bytes, stretch: Stretch) -> Stretch | None:
    """A few foreign bytes at an edge would hide the grid on which the values lie: leave them out."""
    size = stretch.layout.record_size
    records = min(MAX_TRIM // size, stretch.size // size // 4)

    def grids(start: int, count: int) -> list[tuple[bool, int, int]]:
        fitted = forms.fit(data[start : start + count * size], stretch.layout)
        return [(form.kind == FRACTION, form.step, form.hole) for form in fitted]

    def trim(fits: Callable[[int], bool]) -> int:
        return 0 if fits(0) else bisect.bisect_left(range(records), True, key=fits) * size

    last = stretch.end - 2 * records * size
    head, tail = grids(stretch.start + records * size, records), grids(last, records)
    if not any(is_fraction or step > 1 for is_fraction, step, _ in head + tail):
        return stretch
    before = trim(lambda count: grids(stretch.start + count * size, 2 * records - count) == head)
    after = trim(lambda count: grids(last, 2 * records - count) == tail)
    return Stretch.between(stretch.start + before, stretch.end - after, stretch.layout)
