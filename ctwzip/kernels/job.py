"""What every step of the engine is handed. After inlining, the tuple is gone and its shape is constant."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ctwzip.kernels.jit import Array, kernel
from ctwzip.kernels.lanes import Ints, load
from ctwzip.kernels.layout import Block, Constants, Contexts, Rates, Shape, State, Tree

RATE_COUNT = len(Rates._fields)


class Job(NamedTuple):
    shape: Shape
    like: Ints  # zeros, as wide as the lanes
    block: Block
    constants: Constants
    tree: Tree
    state: State


@kernel
def contexts_of(job: Job) -> Contexts:
    rows, like = job.constants.contexts, job.like
    return Contexts(
        load(rows, 0, like), load(rows, 1, like), load(rows, 2, like),
        load(rows, 3, like), load(rows, 4, like), load(rows, 5, like),
    )  # fmt: skip


def rates_reader(read: Callable[[Array, int, Any], Any]) -> Callable[[Job, Any], Rates]:
    @kernel
    def read_rates(job: Job, lanes: Any) -> Rates:
        rows = job.constants.rates
        return Rates(
            read(rows, 0, lanes), read(rows, 1, lanes), read(rows, 2, lanes), read(rows, 3, lanes),
            read(rows, 4, lanes), read(rows, 5, lanes), read(rows, 6, lanes), read(rows, 7, lanes),
            read(rows, 8, lanes), read(rows, 9, lanes),
        )  # fmt: skip

    return read_rates


@kernel
def load_one(rows: Array, row: int, lane: int) -> Any:
    return rows[row * (len(rows) // RATE_COUNT) + lane]


rates_of_all, rates_of_one = rates_reader(load), rates_reader(load_one)
