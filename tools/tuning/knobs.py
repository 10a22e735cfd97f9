"""The groups of numbers that tuning scales together, and the ranges that the kernel's arithmetic needs."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from tools.tuning.seeds import Spec

LIMITS = {"discount": 1.0, "inherit": 1.0, "first_weight": 0.98, "beyond": 1.0, "map_rate": 0.1, "keep": 0.25}
SMALLEST = 1e-6
DIGITS = 4


class Knob(NamedTuple):
    path: tuple[str | int, ...]  # to a list of numbers in the spec
    places: tuple[int, ...]

    def turn(self, spec: Spec, factor: float) -> Spec:
        spec = {**spec, **copy.deepcopy({key: spec[key] for key in ("rates", "mixer") if key in spec})}
        numbers = spec[str(self.path[0])]
        for step in self.path[1:]:
            numbers = numbers[step]
        name = str(self.path[-1])
        for place in self.places:
            value = 1 - numbers[place] if name == "keep" else numbers[place]  # what matters is what is shared
            value = float(f"{min(max(value * factor, SMALLEST), LIMITS.get(name, 100.0)):.{DIGITS}g}")
            numbers[place] = round(1 - value, 7) if name == "keep" else value
        return spec


def _lane_groups(spec: Spec, fine: bool) -> list[tuple[int, ...]]:
    depths = [depth for tree in spec["contexts"] for depth in range(len(tree))]
    lanes, first = tuple(range(len(depths))), len(spec["contexts"][0])
    if not fine:
        return [lanes]
    if "mixer" not in spec:
        return [(lane,) for lane in lanes]
    roots = tuple(lane for lane in lanes[first:] if depths[lane] == 0)
    below = tuple(lane for lane in lanes[first:] if depths[lane])
    return [group for group in (lanes[:2], lanes[2:4], lanes[4:first], roots, below) if group]


def knobs(spec: Spec, fine: bool) -> Iterator[Knob]:
    """List the knobs: for all lanes at once, or if `fine`, for a few lanes at a time."""
    groups = _lane_groups(spec, fine)
    if "mixer" in spec:
        for kind in (0, 1):
            yield from (Knob(("mixer", "input_rates", kind), group) for group in groups)
        for selector in range(len(spec["mixer"]["selector_rates"])):
            for places in [(0,), (2,)] if fine else [(0, 1)]:
                yield Knob(("mixer", "selector_rates", selector), places)
        if fine:
            yield Knob(("mixer", "input_rates", 0), tuple(range(1, 1 + len(spec["matches"]))))
            yield Knob(("mixer", "input_rates", 1), (0,))
    for name in spec["rates"]:
        yield from (Knob(("rates", name), group) for group in groups)
