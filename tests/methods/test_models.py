"""The kernel checks nothing, so every model must keep to the ranges that make its arithmetic safe."""

import pytest

from ctwzip.methods.engine import model
from ctwzip.methods.engine.kernels import layout
from ctwzip.methods.engine.method import METHODS
from ctwzip.methods.shared import tree


@pytest.mark.parametrize("kind", model.KINDS)
@pytest.mark.parametrize("engine", METHODS.values(), ids=lambda engine: engine.family)
def test_a_model_is_within_the_kernels_limits(engine, kind):
    loaded = model.load(engine.family, kind)
    spec, shape = loaded.spec, loaded.shape
    assert shape == engine.shape
    assert sorted(loaded.order) == sorted(tree.depths(loaded.tree, loaded.order)) == list(range(256))
    assert max(map(len, spec["contexts"])) <= 8
    for name, values in spec["rates"].items():
        assert len(values) == shape.lanes
        assert 0 < min(values) <= max(values) <= (100 if "count" in name or name == "patience" else 1)
    assert len(spec["negligible"]) == (2 if shape.selectors else 1)
    if shape.selectors:
        first, others = (int(mask, 16).bit_count() for mask in spec["mixer"]["counted_lanes"])
        assert first + 9 * others < layout.ROWS_PER_SELECTOR
        assert 2 + shape.matches + len(spec["mixer"]["selectors"]) == shape.selectors <= layout.MAX_SELECTORS
        assert all(1 <= length <= 12 for length in spec["matches"])
        assert all(0 < number < 65536 for row in spec["first_maps"] for number in row)
        assert {len(row) for row in spec["first_weights"].values()} == {2 * shape.lanes}
    else:
        assert {feature for feature, _ in spec["contexts"][0]} <= {"none", "recent", "older", "oldest"}
