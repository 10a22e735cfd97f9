"""A model is data: a file in `models/`, turned here into the kernel's constants and first weights."""

import array
import functools
import json
import os
from collections.abc import Iterable
from typing import Any

from ctwzip.methods.forest.kernels import layout
from ctwzip.methods.forest.kernels.layout import GROUP, UNITS, Constants, Rates, Shape
from ctwzip.methods.shared.models import LANE_SALT, WEIGHT_UNIT, logistic, signed
from ctwzip.native import Buffer

FOLDER = os.path.join(os.path.dirname(__file__), "models")
# A payload names a model by its place in a family.
FAMILIES = {
    "lines": ("lines-table",),
    "best": ("best-text", "best-wide", "best-table", "best-binary", "best-prose"),
    "extreme": ("extreme-text", "extreme-wide", "extreme-table", "extreme-binary"),
}
# A network's file ends with these floats. Before them is a signed byte for each weight of its embeddings.
HIDDEN_BYTES, OUTPUT_BYTES = 4 * UNITS * UNITS, 4 * 256 * 2 * UNITS


def _context_rows(trees: list[str], first_salt: int) -> list[int]:
    """Lay trees out in groups of lanes. A tree is its terms from the root down, each `feature:mask`."""
    lanes: list[tuple[int, ...]] = []
    for terms in map(str.split, trees):
        for depth, term in enumerate(terms):
            feature, _, mask = term.partition(":")
            salt, has_child = (first_salt + len(lanes)) * LANE_SALT, -(depth + 1 < len(terms))
            lanes.append(
                (layout.FEATURES.index(feature), int(mask or "ffffffff", 16), salt, depth, has_child, 0)
            )
    lanes += [(0,) * 6] * (-len(lanes) % GROUP)
    groups = (zip(*lanes[at : at + GROUP], strict=True) for at in range(0, len(lanes), GROUP))
    return [signed(number) for rows in groups for row in rows for number in row]


def _count(trees: list[str]) -> int:
    return len(" ".join(trees).split())


class Model:
    """`docs/methods/forest.md` describes the fields of `spec`. The files that it names are in `folder`."""

    def __init__(self, spec: dict[str, Any], folder: str = FOLDER) -> None:
        self.spec, self.order, self.tree = spec, bytes.fromhex(spec["order"]), bytes.fromhex(spec["tree"])
        self.network_path = spec["network"] and os.path.join(folder, spec["network"])
        self.reads_codes = bool(spec.get("word_codes"))
        self.shape = Shape(
            _count(spec["contexts"]) // GROUP,
            _count(spec["embeddings"]),
            len(spec["experts"]),
            len(spec["matches"]),
            int(spec["counted_lanes"], 16),
        )
        self.inputs = GROUP * (layout.INPUTS_PER_LANE * self.shape.groups + 1)
        experts = [expert.split() for expert in spec["experts"]]
        terms = " ".join([*spec["contexts"], *(term for term, _ in experts)]).split()
        features = {term.partition(":")[0] for term in terms}
        self.is_slim = self.shape == layout.SLIM_SHAPE and features <= layout.SLIM_FEATURES
        contexts = _context_rows(spec["contexts"], spec["salt"]) + _context_rows(spec["embeddings"], 1)
        self.constants = Constants(
            shape=Buffer.of("q", self.shape),
            rates=Buffer.of("f", Rates(**spec["rates"])),
            contexts=Buffer.of("i", contexts + _context_rows([term for term, _ in experts] or ["none"], 1)),
            cues=Buffer.of("i", (layout.CUES.index(cue) for _, cue in experts)),
            key_lengths=Buffer.of("i", spec["matches"]),
            logistic=logistic(),
        )

    @functools.cached_property
    def first_weights(self) -> dict[str, bytes]:
        """What some members of the Mixer start with."""
        return {
            name: array.array("f", [number * WEIGHT_UNIT for row in rows for number in row]).tobytes()
            for name, rows in self.spec["first_weights"].items()
        }

    @functools.cached_property
    def embedding_rows(self) -> int:
        if not self.network_path:
            return 0
        return (os.path.getsize(self.network_path) - HIDDEN_BYTES - OUTPUT_BYTES) // UNITS


@functools.cache
def load(name: str) -> Model:
    with open(os.path.join(FOLDER, f"{name}.json"), "rb") as file:
        return Model(json.load(file))


def any_reads_codes(names: Iterable[str]) -> bool:
    return any(load(name).reads_codes for name in names)
