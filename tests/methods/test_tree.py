import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctwzip.coding.varint import FieldReader
from ctwzip.methods.shared import tree
from ctwzip.modelling.layout import ROOT

ORDER = bytes(range(256))
COUNTS = st.dictionaries(st.integers(0, 255), st.integers(0, 27).map(lambda bits: 1 << bits), max_size=256)


@given(COUNTS, st.sampled_from([0, 10]))
def test_every_counted_byte_is_reached_by_its_path(counted, alignment):
    written = tree.design([counted.get(byte, 0) for byte in ORDER], ORDER, alignment)
    assert tree.cut_out(FieldReader(written + b"more")) == written
    tables = tree.tables(written, ORDER)
    children, paths = tables.children.view.cast("i"), tables.paths.view.cast("q")
    for byte in counted:
        node = ROOT
        for depth in range(tree.depths(written, ORDER)[byte]):
            node = children[2 * node + (paths[byte] >> depth & 1)]
        assert node == byte


def test_equal_counts_give_the_plain_bits_in_17_slots():
    written = tree.design([1] * 256, ORDER, 0)
    assert set(tree.depths(written, ORDER).values()) == {8}
    assert max(tree.tables(written, ORDER).slots.view.cast("i")) == 16


@pytest.mark.parametrize("alignment", [0, 10])
def test_the_most_skewed_counts_stay_within_the_deepest_tree(alignment):
    counts = [max((1 << 27) >> byte, 1) for byte in ORDER]
    assert max(tree.depths(tree.design(counts, ORDER, alignment), ORDER).values()) <= tree.DEEPEST
