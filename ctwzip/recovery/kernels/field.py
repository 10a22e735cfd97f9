"""GF(2^16), in which a sum is an exclusive or. A `field` is its table of powers and that of logarithms."""

from typing import TypeAlias

from numba import types

from ctwzip.native.branchless import pointer
from ctwzip.native.jit import INTS, Array, Entry, kernel
from ctwzip.native.simd import load, store, where, zeros
from ctwzip.recovery.kernels.layout import ORDER, VECTOR_SIZE

Field: TypeAlias = tuple[Array, Array]

SYMBOLS = types.uint16[::1]
FIELD = types.Tuple((SYMBOLS, INTS))
POLYNOMIAL = 0x1100B
WIDTH = VECTOR_SIZE // 2  # symbols


@kernel
def doubled(value: int) -> int:
    return value << 1 ^ POLYNOMIAL & -(value >> 15)


@kernel
def fill_tables(field: Field) -> int:
    """The logarithm of 0 leads past the powers, to zeros, so that a product needs no branch."""
    powers, logarithms = field
    value = 1
    for exponent in range(ORDER):
        powers[exponent] = powers[exponent + ORDER] = value
        logarithms[value] = exponent
        value = doubled(value)
    logarithms[0] = 2 * ORDER
    return 0


@kernel
def product(field: Field, left: int, right: int) -> int:
    logarithms = pointer(field[1])
    return types.int64(pointer(field[0])[logarithms[left] + logarithms[right]])  # type: ignore[no-any-return]


@kernel
def inverse(field: Field, value: int) -> int:
    return types.int64(pointer(field[0])[ORDER - pointer(field[1])[value]])  # type: ignore[no-any-return]


@kernel
def add_multiple(
    field: Field, target: Array, to: int, source: Array, at: int, count: int, factor: int
) -> None:
    """Add `factor` times `count` vectors of the source to as many of the target."""
    multiples, first, like = pointer(field[0]), pointer(field[1])[factor], zeros(WIDTH)
    for step in range(count):
        symbols, total = load(source, at + step, like), load(target, to + step, like)
        for bit in range(16):
            total = where(symbols & 1 << bit, total ^ multiples[first + bit], total)
        store(target, to + step, total)


def tables() -> Entry:
    return Entry(fill_tables, (FIELD,))
