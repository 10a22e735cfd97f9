"""Lay out what a block's neighbours and the earlier planes say about it."""

import numpy as np

from ctwzip.layers.jpeg.kernels.layout import ZIGZAG
from ctwzip.layers.jpeg.kernels.model import layout
from ctwzip.layers.jpeg.kernels.model.layout import SIDE_LANES, Job
from ctwzip.layers.jpeg.kernels.model.structs import Single, magnitude
from ctwzip.layers.jpeg.kernels.structs import block_at
from ctwzip.native.jit import Struct, kernel
from ctwzip.native.memory import item
from ctwzip.native.simd import Floats, join, load, most, store, to_floats, with_lane, zeros

ROW_MAJOR = np.array(ZIGZAG)
PROJECTED = 15  # coefficients; finer waves are mostly lost when a plane shrinks
FLOOR = 2**-10  # keeps averages away from denormal numbers, which are slow


@kernel
def trace_at(job: Job, number: int, column: int, row: int) -> Struct:
    return job.traces[np.uint64(block_at(job.planes[number], column, row) >> 6)]


@kernel
def project(job: Job, number: int, source: int, column: int, row: int) -> Floats:
    """Return the coefficients that another plane would have here, if it were sampled as this one is."""
    plane, other, like = job.planes[number], job.planes[source], zeros(64)
    if other.across == plane.across and other.down == plane.down:
        return load(trace_at(job, source, column, row).values, 0, like)
    across, down = other.across // plane.across, other.down // plane.down
    sheet, rise = to_floats(like), Single(0)
    for y in range(0 if other.across % plane.across or other.down % plane.down else down):
        for x in range(across):
            trace, shares = trace_at(job, source, column * across + x, row * down + y), job.model.projections
            by_column, by_row = 8 * across * (across - 1) + 16 * x, 8 * down * (down - 1) + 16 * y + 8
            for k in range(min(trace.reach + 1, PROJECTED)):
                at, value = item(ROW_MAJOR, k), trace.values[np.uint64(k)] + (Single(0) if k else trace.level)
                sheet = sheet + (
                    load(shares, by_column + (at & 7), like) * load(shares, by_row + (at >> 3), like) * value
                )
            rise += trace.values[0]
    return with_lane(sheet, 0, rise)


@kernel
def lay_out(job: Job, number: int, column: int, row: int) -> tuple[Floats, Floats]:
    """Fill the sheets. Return the DC that the neighbours' edges suggest, and how they lie around it."""
    sheets, like = job.workspace[0].sheets, zeros(64)
    above, left = trace_at(job, number, column, row - 1), trace_at(job, number, column - 1, row)
    above_right = trace_at(job, number, column + 1, row - 1)
    store(sheets, layout.OWN, to_floats(like))
    store(sheets, layout.ABOVE, load(above.values, 0, like))
    store(sheets, layout.LEFT, load(left.values, 0, like))
    store(sheets, layout.ABOVE_LEFT, load(trace_at(job, number, column - 1, row - 1).values, 0, like))
    store(sheets, layout.ABOVE_RIGHT, load(above_right.values, 0, like))
    usual = (load(above.usual, 0, like) + load(left.usual, 0, like)) * 0.4
    store(sheets, layout.USUAL, usual + load(above_right.usual, 0, like) * 0.2 + FLOOR)
    numbers, steps = load(job.workspace[0].numbers, 0, like), load(job.steps, number, like)
    store(sheets, layout.REACH_ABOVE, to_floats(most(above.reach + 1 - numbers, 0)) * steps)
    store(sheets, layout.REACH_LEFT, to_floats(most(left.reach + 1 - numbers, 0)) * steps)
    for sheet, source in ((layout.FIRST_PLANE, 0), (layout.LAST_PLANE, max(number - 1, 1))):
        store(
            sheets, sheet, project(job, number, source, column, row) if source < number else to_floats(like)
        )
    half = zeros(SIDE_LANES)
    upper = load(above.edges, 0, half) if row else load(left.edges, 1, half)
    edges = join(upper, load(left.edges, 1, half) if column else upper)
    store(sheets, 2 * layout.EDGES, edges)
    level = (sheets[64 * layout.EDGES] + sheets[64 * layout.EDGES + SIDE_LANES]) * Single(0.5)
    return level, edges - load(job.model.edges, 0, edges) * level


@kernel
def leave_values(job: Job, trace: Struct) -> None:
    sheets, like = job.workspace[0].sheets, zeros(64)
    values, usual = load(sheets, layout.OWN, like), load(sheets, layout.USUAL, like)
    store(trace.values, 0, values)
    store(trace.usual, 0, usual + (magnitude(values) - usual) * job.model.rates[0].usual)
