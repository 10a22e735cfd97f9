"""From the sums of error[i] / (x[i] + y) at some y, find which rows have errors, and what those are."""

from ctwzip.native.branchless import pointer
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, kernel
from ctwzip.recovery.kernels.field import FIELD, SYMBOLS, WIDTH, Field, add_multiple, inverse, product
from ctwzip.recovery.kernels.layout import ORDER

CONVINCING = 8  # values in a row that a fraction foretells. Each does so by chance once in 65,536 times


@kernel
def value_at(field: Field, work: Array, start: int, degree: int, point: int) -> int:
    """No step waits for a table, as it would in Horner's rule."""
    powers, logarithms = pointer(field[0]), pointer(field[1])
    value, exponent, step = 0, 0, logarithms[point]
    for at in range(start, start + (degree + 1 if point else 1)):
        value ^= powers[logarithms[pointer(work)[at]] + exponent]
        exponent += step - ORDER * (exponent + step >= ORDER)
    return value


@kernel
def locate(field: Field, points: Array, sums: Array, work: Array, wrong: Array) -> int:
    """Mark the rows that have errors, and return 1; or 0 if they are more than half as many as the points.

    The sum is a fraction whose poles are those rows' points. It is found by Welch and Berlekamp's rational
    interpolation. `work` is zeros, for two numerators and denominators that fit all points so far. The rank
    of such a pair is twice the denominator's degree, or one more than twice the numerator's if that is more.
    """
    size, cells = len(work) // 4, pointer(work)
    best, other, best_rank, other_rank = 0, 2 * size, 0, 1
    cells[best + size] = cells[other] = 1
    for number in range(len(points)):
        if other_rank - best_rank > 2 * CONVINCING:
            break
        point = points[number]
        miss = _miss(field, work, best, best_rank // 2, point, sums[number])
        other_miss = _miss(field, work, other, other_rank // 2, point, sums[number])
        if miss and (best_rank < other_rank or not other_miss):
            _fit(
                field,
                work,
                best,
                best_rank // 2,
                other,
                product(field, other_miss, inverse(field, miss)),
                point,
            )
            best_rank += 2
        else:
            _fit(
                field,
                work,
                other,
                other_rank // 2,
                best,
                product(field, miss, inverse(field, other_miss)),
                point,
            )
            other_rank += 2
    poles = 0
    for row in range(len(wrong) * (0 < best_rank < other_rank)):
        if not value_at(field, work, best + size, best_rank // 2, ORDER - row):
            wrong[row] = 1
            poles += 1
    return int(poles == best_rank // 2)


@kernel
def _miss(field: Field, work: Array, pair: int, degree: int, point: int, value: int) -> int:
    denominator = value_at(field, work, pair + len(work) // 4, degree, point)
    return value_at(field, work, pair, degree, point) ^ product(field, value, denominator)


@kernel
def _fit(field: Field, work: Array, pivot: int, degree: int, other: int, factor: int, point: int) -> None:
    """Cancel the other pair's miss with a multiple of the pivot, and give the pivot a root at the point."""
    cells = pointer(work)
    for polynomial in range(2):
        start, lower = polynomial * (len(work) // 4), 0
        for at in range(start, start + degree + 2):
            coefficient = cells[pivot + at]
            cells[other + at] ^= product(field, coefficient, factor)
            cells[pivot + at] = lower ^ product(field, coefficient, point)
            lower = coefficient


@kernel
def _weight(field: Field, point: int, own: Array, others: Array) -> int:
    logarithms, exponent = pointer(field[1]), 0
    for number in range(len(own)):
        exponent += logarithms[point ^ others[number]] + 2 * ORDER - logarithms[point ^ own[number]]
    return field[0][exponent % ORDER]  # type: ignore[no-any-return]  # the point's own term adds 0


@kernel
def solve(
    field: Field, rows: Array, points: Array, weights: Array, sums: Array, errors: Array, width: int
) -> int:
    """Fill in the errors of the rows with these points. A Cauchy matrix's inverse is itself, weighted."""
    vectors = width // WIDTH
    for known in range(len(points)):
        weights[known] = _weight(field, points[known], points, rows)
    for row in range(len(rows)):
        weight = _weight(field, rows[row], rows, points)
        for known in range(len(points)):
            factor = product(
                field, product(field, weight, weights[known]), inverse(field, rows[row] ^ points[known])
            )
            add_multiple(field, errors, row * vectors, sums, known * vectors, vectors, factor)
    return 0


def locator() -> Entry:
    return Entry(locate, (FIELD, SYMBOLS, SYMBOLS, SYMBOLS, BYTES))


def solver() -> Entry:
    return Entry(solve, (FIELD, SYMBOLS, SYMBOLS, SYMBOLS, SYMBOLS, SYMBOLS, NUMBER))
