"""A model is data: a file in `methods/engine/models`, turned here into the kernel's constants."""

import array
import functools
import json
import os
from typing import Any

from ctwzip.methods.engine.kernels import layout
from ctwzip.methods.engine.kernels.layout import Constants, Shape
from ctwzip.methods.shared.models import LANE_SALT, WEIGHT_UNIT, logistic, signed
from ctwzip.modelling.layout import FEATURES, Contexts, Rates
from ctwzip.native import Buffer

FOLDER = os.path.join(os.path.dirname(__file__), "models")
KINDS = ("text", "wide", "binary", "numbers", "prose", "digits")
TEXT, WIDE_TEXT, BINARY, NUMBERS, PROSE, DIGITS = KINDS

PROBABILITY_UNIT = 1 / 65536


def _contexts(trees: list[list[list[str]]], width: int) -> Buffer:
    lanes = [
        (FEATURES.index(feature), int(mask, 16), depth, -(depth + 1 < len(tree)))
        for tree in trees
        for depth, (feature, mask) in enumerate(tree)
    ]
    feature, mask, depth, has_child = zip(*lanes, *[(0, 0, 0, 0)] * (width - len(lanes)), strict=True)
    salt = [(lane + 1) * LANE_SALT for lane in range(width)]
    rows = Contexts(
        feature, mask, salt, depth, has_child, [lane * layout.HISTORY_STATES for lane in range(width)]
    )
    return Buffer.of("i", (signed(number) for row in rows for number in row))


def _selector_keys(mixer: dict[str, Any], matches: int) -> list[int]:
    keys = [int(mask, 16) for mask in mixer["counted_lanes"]] + [0, 0] * (1 + matches)
    for feature, mask in mixer["selectors"]:
        keys += [FEATURES.index(feature), int(mask, 16)]
    return list(map(signed, keys))


class Model:
    """`docs/methods/engine.md` describes the fields of `spec`."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self.spec = spec
        self.order, self.tree = bytes.fromhex(spec["order"]), bytes.fromhex(spec["tree"])
        mixer, key_lengths = spec.get("mixer"), spec.get("matches", [])
        lanes = sum(map(len, spec["contexts"]))
        self.shape = Shape(lanes, len(key_lengths), len(mixer["selector_rates"]) if mixer else 0)
        rows = [spec["rates"].get(name, []) for name in Rates._fields]
        self.constants = Constants(
            contexts=_contexts(spec["contexts"], self.shape.width),
            rates=Buffer.of("f", (x for row in rows for x in row + [0] * (self.shape.width - len(row)))),
            key_lengths=Buffer.of("i", key_lengths),
            selector_keys=Buffer.of("i", _selector_keys(mixer, len(key_lengths)) if mixer else ()),
            selector_rates=Buffer.of(
                "f", (x for row in mixer["selector_rates"] for x in row) if mixer else ()
            ),
            input_rates=Buffer.of("f", (x for row in mixer["input_rates"] for x in row) if mixer else ()),
            negligible=Buffer.of("f", spec["negligible"]),
            logistic=logistic() if mixer else Buffer(0),
        )

    @functools.cached_property
    def first_maps(self) -> bytes:
        rows = self.spec.get("first_maps", [])
        return array.array("f", [number * PROBABILITY_UNIT for row in rows for number in row]).tobytes()

    @functools.cached_property
    def first_weights(self) -> bytes:
        inputs = layout.INPUTS_PER_LANE * self.shape.lanes
        weights = array.array("f", bytes(4 * inputs * layout.ROWS_PER_SELECTOR * self.shape.selectors))
        for row, numbers in self.spec.get("first_weights", {}).items():
            start = int(row) * inputs
            weights[start : start + inputs] = array.array("f", [number * WEIGHT_UNIT for number in numbers])
        return weights.tobytes()


def path_of(family: str, kind: str) -> str:
    return os.path.join(FOLDER, f"{family}-{kind}.json")


@functools.cache
def load(family: str, kind: str) -> Model:
    with open(path_of(family, kind), "rb") as file:
        return Model(json.load(file))
