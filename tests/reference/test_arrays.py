"""The plain decoder of the arrays layer agrees with the kernel."""

import hashlib

import pytest

from tests import arrays, numeric
from tests.reference import arrays as reference
from tests.reference.array_model import FOLDER
from tests.reference.container import Step


@pytest.mark.parametrize("kind", numeric.KINDS)
def test_the_reference_undoes_the_layer(kind):
    data = numeric.KINDS[kind]()
    split = arrays.split(data, len)
    assert len(split.rest) < len(data) // 4
    assert reference.join(Step(4, len(data), len(split.rest), split.extent), split.side, split.rest) == data


def test_the_models_are_as_released():
    assert {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in FOLDER.iterdir()} == {
        "series.json": "dbc72be7fc36ef34c3a09df812d0c1ce9378ab14141c032f0571f71103e6d906",
        "grid.json": "4778d15b5c286aa9acd88ba2def39e283da24da2cd018884748ca2082756155d",
    }
