"""The plain decoder of the arrays layer agrees with the kernel."""

import pytest

from ctwzip.methods import NO_CONTEXT, arrays
from tests import numeric
from tests.reference import arrays as reference


@pytest.mark.parametrize("kind", numeric.KINDS)
def test_the_reference_undoes_the_layer(kind):
    data = numeric.KINDS[kind]()
    split = arrays.split(data, NO_CONTEXT, len)
    assert len(split.rest) < len(data) // 4
    assert reference.join(split.side, split.rest, len(data)) == data
