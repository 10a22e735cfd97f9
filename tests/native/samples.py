"""Kernels that the compiler must refuse, or must get right."""

import math

from numba import njit

from ctwzip.native.jit import BYTES, NUMBER, Entry, kernel


def calls_libm():
    return Entry(kernel(lambda number: int(math.erf(number))), (NUMBER,))


def takes_a_power():
    return Entry(kernel(lambda number: int(1.7 ** float(number))), (NUMBER,))


def uses_fast_math():
    return Entry(njit(fastmath=True)(lambda number: int(number * 1.1 + 0.3)), (NUMBER,))


def allocates():
    return Entry(njit(lambda number: sum([number] * number)), (NUMBER,))


def fills():
    def fill(data):
        data[:] = 7
        return 0

    return Entry(kernel(fill), (BYTES,))
