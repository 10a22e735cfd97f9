"""Both decoders agree on payloads that no encoder wrote, which reach what it does only on large inputs.

The decoded bytes depend on every bit of every probability, so one rounding out of place soon shows.
"""

import random

import pytest

import ctwzip
from ctwzip import methods
from tests import archives
from tests.reference import made_up, samples
from tests.reference.decoder import decode
from tests.reference.engine import FAMILIES
from tests.reference.made_up import comb, tree, varints
from tests.reference.payload import CALL_FILTER, OWN_TREE, PIECES, RECORD_LENGTH, SUBSTREAMS

each_family = pytest.mark.parametrize("method", FAMILIES)
EVERY_KIND_OF_BYTE = b"aAz1 \n([)]\"'.,|\t\r-\x00\x80"


def varied(data):
    return len(set(data[len(data) // 2 :])) > 2


def agree(method, parameter, head, size, wanted=varied, dictionary=b""):
    """Compare the decoders on the first random code that gives wanted bytes, since many fall into a rut."""
    recipe = methods.Recipe(method, parameter)
    primed = ctwzip.Dictionary(dictionary) if dictionary else None
    for seed in range(2000):
        payload = head + random.Random(seed).randbytes(2 * size)
        data = archives.decode(recipe, payload, size, primed)
        if wanted(data):
            assert decode(method, parameter, payload, size, dictionary) == data
            return
    pytest.fail("no code gave the wanted bytes")


@each_family
@pytest.mark.parametrize("kind_and_substreams", [*range(6), *range(SUBSTREAMS, SUBSTREAMS + 6)])
def test_flags(method, kind_and_substreams):
    # Each family meets every valid value of the low four bits, with varied high ones.
    flags = kind_and_substreams | (7 * kind_and_substreams + 5 * method) % 16 << 4
    rng = random.Random(flags)
    agree(method, 16, made_up.head(rng, method, flags, EVERY_KIND_OF_BYTE), rng.randrange(120, 160))


@each_family
@pytest.mark.parametrize("substreams", [0, SUBSTREAMS])
def test_a_small_alphabet_makes_many_matches(method, substreams):
    head = bytes([OWN_TREE | substreams]) + tree(method, 0, b"ab\n", comb(3))
    agree(method, 16, head, 1200, lambda data: all(data.count(byte) > 100 for byte in b"ab\n"))


@each_family
def test_the_call_filter(method):
    head = bytes([OWN_TREE | CALL_FILTER]) + tree(method, 0, b"\x00\x01\xe8\xff", comb(4))
    agree(method, 16, head, 300, lambda data: all(data.count(byte) > 20 for byte in b"\x00\x01\xe8\xff"))


@each_family
@pytest.mark.parametrize("run", [b"a" * 200 + b"b", b"b" * 200 + b"a"], ids=["zeros", "ones"])
def test_a_long_run_saturates_the_nodes_and_ends(method, run):
    head = bytes([OWN_TREE]) + tree(method, 0, b"ab", comb(2))
    agree(method, 16, head, 600, lambda data: run in data[:500])


@each_family
def test_substreams_after_a_dictionary(method):
    agree(method, 17, bytes([RECORD_LENGTH | SUBSTREAMS]) + varints(5), 100, dictionary=samples.text(60) * 2)


@each_family
def test_the_deepest_tree(method):
    head = bytes([OWN_TREE | 2]) + tree(method, 2, range(33), comb(33))
    agree(method, 16, head + bytes(5), 40, lambda data: 32 in data)  # a code of zeros begins with ones


@each_family
@pytest.mark.parametrize("size", [0, 1, 3])
def test_fewer_bytes_than_substreams(method, size):
    agree(method, 16, bytes([SUBSTREAMS]), size, lambda data: len(data) == size)


@pytest.mark.parametrize("table_bits", [17, 21, 26])
def test_table_sizes(table_bits):
    agree(3, table_bits, b"\x02", 100)


@pytest.mark.parametrize("depth", [0, 1, 2, 13, 48, 53, 54, 63, 64])
def test_textbook(depth):
    agree(1, depth, b"", 200, dictionary=samples.text(30))


ODD_HEADS = {
    "a record length of 0": bytes([RECORD_LENGTH, 0]),
    "the largest record length": bytes([RECORD_LENGTH]) + varints(65535),
    "a padded varint": bytes([RECORD_LENGTH]) + b"\x83\x80\x80\x80\x00",
    "ones that fill up a tree": bytes([OWN_TREE]) + tree(3, 0, b"ab", [*comb(2), 1, 1]),
    "no pieces": bytes([PIECES, 0]),
    "no residue": bytes([PIECES]) + varints(2, 0, 2 * 1) + b"a" + varints(0, 2 * 29 + 1, 1),
}


@pytest.mark.parametrize("case", ODD_HEADS)
def test_odd_heads_are_valid(case):
    agree(3, 16, ODD_HEADS[case], 30, lambda data: len(data) == 30)


BAD_PAYLOADS = {
    "no such kind": [bytes([kind]) for kind in (6, 7)],
    "a field passes the end": [b"", bytes([RECORD_LENGTH, 128]), bytes([PIECES, 1, 0, 2 * 5, 0])],
    "record length is too large": [bytes([RECORD_LENGTH]) + varints(n) for n in (65536, 2**32 + 1)],
    "varint is too long": [bytes([RECORD_LENGTH]) + b"\x81\x80\x80\x80\x80\x00"],
    "counts of the tree": [bytes([OWN_TREE]) + varints(*counts, 1) for counts in ([255, 2], [9, 0, 245, 2])],
    "fewer than two bytes": [bytes([OWN_TREE]) + varints(255, 1, 0)],
    "number of inner nodes": [bytes([OWN_TREE]) + varints(254, 2, 0b011)],
    "ends early": [bytes([OWN_TREE]) + varints(254, 2, 0b010)],
    "too deep": [bytes([OWN_TREE]) + tree(3, 0, range(34), comb(34))],
    "piece is empty or passes": [bytes([PIECES]) + varints(1, 1, 2 * length + 1, 1) for length in (0, 30)],
    "copy starts outside": [bytes([PIECES]) + varints(1, 2, 2 * 5 + 1, distance) for distance in (0, 3)],
}


@pytest.mark.parametrize("fault", BAD_PAYLOADS)
def test_bad_heads_are_corrupt(fault):
    for payload in BAD_PAYLOADS[fault]:
        with pytest.raises(ValueError, match=fault):
            decode(3, 16, payload, 30)
        with pytest.raises(ctwzip.CorruptError):
            archives.decode(methods.Recipe(3, 16), payload, 30)
