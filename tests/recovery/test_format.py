"""The records are as docs/recovery.md says, and those of the golden archives mend for ever."""

import itertools
import random

import pytest

import ctwzip
from ctwzip.container.groups import MAX_GROUP_SIZE, Group, Shape
from ctwzip.recovery.code import Coder
from tests.archives import flip, noise
from tests.campaign import repaired
from tests.golden import check
from tests.reference import recovery
from tests.reference.decoder import decompress


def test_shapes_are_as_specified():
    rng = random.Random(0)
    sizes = [int(MAX_GROUP_SIZE ** rng.random()) for _ in range(300)]
    sizes += [edge + step for edge in (1 << 24, 52 << 20, 168 << 20) for step in (0, 1)]
    for share, size, alone in itertools.product([1, 200, 1777, 5000, 10_000], sizes, (True, False)):
        assert Group(share, size, is_last=alone).shape == recovery.shape(share, size, alone)


@pytest.mark.parametrize("shape", [Shape(2, 1, 300), Shape(8, 7, 70), Shape(512, 1, 2)], ids=str)
def test_the_transform_gives_the_specified_sums_over_several_stripes(shape):
    data, coder = noise(700 * shape.lanes * shape.shard - 1), Coder(shape)
    for at in range(0, len(data), 999):
        coder.add(data[at : at + 999])
    payloads = coder.payloads(shape.rows)
    for number in {0, 1, shape.records // 2, shape.records - 1}:
        assert payloads[number] == recovery.payload(data, shape.shard, shape.lanes, number)


@pytest.mark.parametrize("name", check.names("good-v3-recovery"))
def test_a_golden_archive_mends_itself(name):
    archive = (check.FOLDER / name).read_bytes()
    for position in range(0, len(archive), len(archive) // 50):
        assert repaired(flip(archive, position)) == archive


def test_the_reference_decoder_holds_the_records_against_their_group():
    one, other = (ctwzip.compress(data, recovery=2) for data in (b"one", b"two"))
    assert decompress(one + bytes(3) + other) == b"onetwo"
    with pytest.raises(ValueError, match="wrong"):
        decompress(one[:-35] + other[-35:])
