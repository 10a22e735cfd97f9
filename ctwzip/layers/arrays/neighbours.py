"""Which earlier items predict an item. Each is given by its distance back, counted in items."""

import itertools

from ctwzip.layers.arrays.kernels.plan import FIRST_DIFFERENCE, TERMS

MAX_ROWS_UP = 5
# Records to the left and rows up, the nearest first: west, north, north-west, north-east, and so on.
AROUND = sorted(
    ((left, up) for up in range(MAX_ROWS_UP) for left in range(-4, 5) if up or left > 0),
    key=lambda place: (place[0] ** 2 + place[1] ** 2, place[1], -place[0]),
)
DIFFERENCES = TERMS - FIRST_DIFFERENCE
LATER_FIELD_TERMS = 3  # a field that is not yet known in this record tells less

Pair = tuple[int, int]


class Neighbours:
    def __init__(self, fields: int, row: int, plane: int) -> None:
        self.fields, self.row, self.plane = fields, row * fields, plane * row * fields
        lags = [left + up * row for left, up in AROUND] if row else range(1, TERMS + 1)
        self.around = [lag * fields for lag in lags]

    def differences(self, field: int) -> list[Pair]:
        """The pairs of items whose differences are the regression's terms, the most telling first."""
        turns = itertools.zip_longest(*(self._in_grid(field) if self.row else self._in_series()))
        pairs = [pair for turn in turns for pair in turn if pair]
        return [(1, 1)] * FIRST_DIFFERENCE + pairs[:DIFFERENCES]

    def _in_series(self) -> list[list[Pair]]:
        others = [distance for distance in range(1, TERMS) if distance % self.fields]
        return [[(distance, distance + self.fields) for distance in kin] for kin in (self.around, others)]

    def _in_grid(self, field: int) -> list[list[Pair]]:
        west, *beyond = self.around
        groups = [[(distance, west) for distance in beyond]]
        for back in range(1, min(self.fields, 3)):
            if back <= field:
                groups.append([(back + distance, back) for distance in self.around])
            else:
                groups.append([(back - west + distance, back) for distance in beyond[:LATER_FIELD_TERMS]])
        if self.plane:
            both_ways = [sign * distance for distance in self.around[:4] for sign in (1, -1)]
            groups.append([(self.plane + distance, self.plane) for distance in both_ways])
        return groups

    @property
    def partner(self) -> int:
        """The item that is most alike, other than along the row."""
        return 1 if self.fields > 1 else self.plane or self.around[1]

    def guesses(self) -> list[tuple[int, int, int]]:
        """Each guess is the first item plus the second minus the third. Regression replaces three."""
        west, north, north_west, north_east = self.around[:4]
        slope = (west, north, north_west) if self.row else (west, west, north)
        if self.partner == north:
            along = (west, north_east, north) if self.row else (north_east, west, west)
        else:
            along = (west, self.partner, self.partner + west)
        across = (north, self.partner, self.partner + north)
        return [*[(west, west, west)] * 4, (north, west, west), slope, along, across]

    def near(self) -> list[int]:
        """The items whose codes are contexts."""
        west, north, _, north_east = self.around[:4]
        second = 2 if self.fields > 1 else north_east
        beside = [self.partner + west, self.partner + north]
        return [*self.around[:4], self.partner, second, *beside, *self.around[4:10], *beside]
