"""The Reed-Solomon code of docs/recovery.md: a group's bytes to its records' payloads, and back."""

import functools
from collections.abc import Mapping

from ctwzip.container.groups import LOCATOR_SIZE, Shape
from ctwzip.kernels import (
    ABSORB_STRIPES,
    CHECK_SHARDS,
    EVALUATE_SUMS,
    FILL_FIELD,
    LOCATE_ERRORS,
    SOLVE_ERRORS,
)
from ctwzip.native import Buffer
from ctwzip.recovery.kernels.layout import ORDER, VECTOR_SIZE

_CHECK_SIZE = LOCATOR_SIZE // 2
_FEWEST_LEVELS = 6  # with shorter stripes, the calls would cost more than the work


@functools.cache
def _field() -> tuple[Buffer, Buffer]:
    field = Buffer(2 * 4 * (ORDER + 1)), Buffer(4 * (ORDER + 1))
    FILL_FIELD(field)
    return field


def _padded(shard: int) -> int:
    return shard + -shard % VECTOR_SIZE


def xor(left: bytes, right: bytes) -> bytes:
    """As long as `left`."""
    return (int.from_bytes(left) ^ int.from_bytes(right[: len(left)])).to_bytes(len(left))


class _Sums:
    """For each lane and each y below `shape.rows`, the sum of its shards, each over its point plus y."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._levels = max((shape.rows - 1).bit_length(), _FEWEST_LEVELS)
        self.stripe = shape.lanes * shape.shard << self._levels
        self._rows, *self._totals = (
            Buffer(_padded(shape.shard) << self._levels) for _ in range(1 + shape.lanes)
        )
        self._scales = Buffer(2 * self._levels)
        self._origin = ORDER

    def add(self, data: bytes | Buffer, start: int, stop: int) -> None:
        """All but the last call must bring whole stripes."""
        shard, lanes, _ = self._shape
        for lane, total in enumerate(self._totals):
            work = self._scales, total, self._rows, self._rows, self._levels, self._origin
            ABSORB_STRIPES(_field(), *work, data, start + lane * shard, stop, lanes * shard, shard)
        self._origin -= (stop - start) // (lanes * shard)

    def finish(self) -> None:
        for total in self._totals:
            EVALUATE_SUMS(_field(), self._scales, total, self._levels)

    def at(self, lane: int, y: int) -> memoryview:
        start = y * _padded(self._shape.shard)
        return self._totals[lane].view[start : start + self._shape.shard]


class Coder:
    """Takes a group's bytes in pieces of any size. Its memory follows the shape's rows."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._sums = _Sums(shape)
        self._stripe, self._filled = Buffer(self._sums.stripe), 0
        self._checks, self._checks_size = Buffer(_CHECK_SIZE * ORDER * shape.lanes), 0  # of each shard
        self._places = Buffer(_CHECK_SIZE * shape.shard // 2)

    def add(self, data: bytes) -> None:
        """Only the ends of a long piece are copied."""
        start, stripe = 0, len(self._stripe)
        while start < len(data):
            if self._filled or len(data) - start < stripe:
                part = memoryview(data)[start : start + stripe - self._filled]
                self._stripe.view[self._filled : self._filled + len(part)] = part
                start, self._filled = start + len(part), (self._filled + len(part)) % stripe
                self._absorb(self._stripe, 0, 0 if self._filled else stripe)
            else:
                stop = len(data) - (len(data) - start) % stripe
                self._absorb(data, start, stop)
                start = stop

    def payloads(self, rows: int) -> list[bytes]:
        """End the group, and return the payloads of its first rows of records."""
        shard, lanes, _ = self._shape
        self.add(bytes(-self._filled % shard))
        self._absorb(self._stripe, 0, self._filled)
        self._sums.finish()
        checks = _Sums(Shape(_CHECK_SIZE, lanes, 2 * rows))
        checks.add(self._checks, 0, self._checks_size)
        checks.finish()
        return [
            b"".join((checks.at(lane, 2 * row), checks.at(lane, 2 * row + 1), self._sums.at(lane, row)))
            for row in range(rows)
            for lane in range(lanes)
        ]

    def _absorb(self, data: bytes | Buffer, start: int, stop: int) -> None:
        if count := (stop - start) // self._shape.shard:
            self._sums.add(data, start, stop)
            checks = self._checks.part(self._checks_size, _CHECK_SIZE * count)
            CHECK_SHARDS(data, start, self._shape.shard // 2, self._places, checks)
            self._checks_size += len(checks)


def errors_of_lane(differences: Mapping[int, bytes], data_rows: int, shard: int) -> dict[int, bytes] | None:
    """Return what was added to each damaged shard, by its row; or None if they are too many.

    `differences` has, for each row whose record is intact, the sum of its payload and of the one that the
    bytes give as they stand. The code is linear, so that is the payload that the errors alone would give.
    """
    points = Buffer.of("H", (2 * row + half for row in differences for half in (0, 1)))
    symbols = memoryview(b"".join(each[:LOCATOR_SIZE] for each in differences.values())).cast("H")
    wrong = Buffer(data_rows)
    for half in (0, 1):  # of the shards' checksums
        work = Buffer(2 * 4 * (2 * len(differences) + 2))
        if not LOCATE_ERRORS(_field(), points, symbols[half::2].tobytes(), work, wrong):
            return None
    rows = [row for row, is_wrong in enumerate(wrong.view) if is_wrong]
    if len(rows) > len(differences):
        return None
    known, width = list(differences)[: len(rows)], _padded(shard)
    sums = Buffer.holding(*(differences[row][LOCATOR_SIZE:].ljust(width, b"\0") for row in known))
    errors, weights = Buffer(len(sums)), Buffer(2 * len(rows))
    row_points = Buffer.of("H", (ORDER - row for row in rows))
    SOLVE_ERRORS(_field(), row_points, Buffer.of("H", known), weights, sums, errors, width // 2)
    return {row: bytes(errors.view[number * width :][:shard]) for number, row in enumerate(rows)}
