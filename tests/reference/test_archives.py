"""The plain decoder opens what ctwzip writes, so the pages say all that a decoder needs."""

import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import ctwzip
from ctwzip import methods
from ctwzip.container.records import Coding
from ctwzip.methods import DEFAULT, FAST, STRONG, TEXTBOOK, Recipe
from ctwzip.policy.methods import encode
from tests.archives import assemble
from tests.reference import container, samples, textbook
from tests.reference.decoder import decompress
from tests.reference.engine import Engine, read_payload
from tests.reference.fields import Fields
from tests.reference.payload import CALL_FILTER, OWN_TREE

# In tests/methods, the other methods are held to their pages.
each_family = pytest.mark.parametrize("method", [FAST, DEFAULT, STRONG])


def archive_of(data, method=DEFAULT, parameter=24, dictionary=None, block_size=None):
    """Blocks without layers, so that repeats reach the method."""
    primer, blocks = dictionary and ctwzip.Dictionary(dictionary), []
    for start in range(0, len(data), block_size) if block_size else [0]:
        block = data[start:][:block_size]
        recipe, payload, _ = encode(Recipe(method, parameter), block, primer)
        blocks.append((Coding(*recipe, len(block), zlib.crc32(block), primer and primer.id), payload))
    return assemble(blocks)


def opened(data, *recipe, dictionary=None, **options):
    """The blocks of the data's archive, once the plain decoder has restored it."""
    archive = archive_of(data, *recipe, dictionary=dictionary, **options)
    assert decompress(archive, dictionary) == data
    return list(container.blocks(archive))


def head(data, method):
    (block,) = opened(data, method)
    return read_payload(block.method, block.payload, block.size)


def test_it_needs_neither_ctwzip_nor_numba():
    script = """
import sys
sys.modules.update(ctwzip=None, numba=None, llvmlite=None)  # importing these now fails
from tests.reference.decoder import decompress
sys.stdout.buffer.write(decompress(sys.stdin.buffer.read()))
"""
    data = samples.text(100)
    streams = [archive_of(data, method) for method in (FAST, DEFAULT, TEXTBOOK)]
    archive = b"".join(streams)
    assert [block.method for block in container.blocks(archive)] == [2, 3, 1]
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], input=archive, cwd=root) == 3 * data


@pytest.mark.parametrize("level", range(1, 11))
def test_every_level(level):
    data = samples.text(200, seed=level)
    archive = ctwzip.compress(data, level)
    assert len(archive) < len(data)
    assert decompress(archive) == data


@pytest.mark.parametrize("depth", [0, 1, 48, 64])
def test_textbook(depth):
    (block,) = opened(samples.binary(300) + bytes(100), TEXTBOOK, depth)
    assert (block.method, block.parameter) == (1, depth)


@pytest.fixture
def exponents(monkeypatch):
    """Each (before, after) that a fork's exponent goes through. A new fork's `before` is None."""
    changes, forks, original = set(), set(), textbook.Fork.set

    def spy(fork, r, e):
        original(fork, r, e)
        changes.add((e if fork in forks else None, fork.exponent))
        forks.add(fork)

    monkeypatch.setattr(textbook.Fork, "set", spy)
    return changes


def test_an_exponent_leaves_zero_and_returns(exponents):
    # The last bit first tells the next one, then tells its opposite as often.
    opened(b"\x55" * 100 + bytes(50) + b"\xff" * 50 + b"\x01" * 100, TEXTBOOK, 1)
    assert {(0, -1), (-1, -2), (-2, -1), (-1, 0)} <= exponents


@pytest.mark.parametrize("depth", [48, 64])
def test_a_new_fork_inherits_an_exponent(depth, exponents):
    opened(b"\x01\x03" * 300 + samples.noise(60), TEXTBOOK, depth)
    assert (None, -1) in exponents


@each_family
@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("text", samples.text(400)),
        ("prose", bytes(filter(b"abcdefghijklmnopqrstuvwxyz ".__contains__, samples.text(700)))),
        ("digits", b",".join(b"%d" % (number**3 % 1009) for number in range(120))),
        ("wide", samples.cyrillic(400)),
        ("binary", samples.binary(400)),
        ("numbers", samples.sound(512) * 8),  # long enough to be recognised; the repeats become a copy
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_model(kind, data, method):
    payload = head(data, method)
    assert payload.kind == kind
    assert payload.residue_size >= 400


@each_family
def test_record_length(method):
    data = samples.records(480, 12)
    payload = head(data + data[-12:] * 300, method)  # the repeats become a copy
    assert payload.record_length == 12
    assert payload.residue_size >= 480


@pytest.mark.parametrize("method", [FAST, DEFAULT])
def test_own_decision_tree(method):
    payload = head(samples.skewed(8400), method)
    assert payload.flags & OWN_TREE
    assert set(payload.tree.paths) == set(b"acgt\n")


@each_family
def test_call_filter(method):
    assert head(samples.calls(300), method).flags & CALL_FILTER


@each_family
def test_pieces(method):
    noise = samples.noise(8192)
    pieces = head(noise + samples.text(100) * 50 + noise, method).pieces
    assert any(piece.raw for piece in pieces)
    assert any(piece.distance >= piece.length for piece in pieces)
    assert any(0 < piece.distance < piece.length for piece in pieces)
    assert any(piece.gap for piece in pieces)


@pytest.mark.parametrize(("method", "size"), [(2, 2000), (3, 1500), (4, 400)])
def test_full_table(method, size):
    data = samples.sound(size)
    encoded = encode(methods.Recipe(method, 16), data)
    assert (encoded.recipe.method, encoded.recipe.parameter) == (method, 16)
    payload = read_payload(method, encoded.payload, size)
    engine = Engine(payload, 16)
    assert payload.restore(engine.decode(b"")) == data
    assert sum(line[0] != 0 for line in engine.table.values()) > 0.98 * 2**10


@pytest.mark.parametrize("method", [FAST, DEFAULT, STRONG, TEXTBOOK])
def test_dictionary(method):
    dictionary = samples.text(250, seed=1)
    data = dictionary[100:160] + samples.text(60)
    (block,) = opened(data, method, dictionary=dictionary)
    assert block.method == method
    assert len(block.payload) < len(next(container.blocks(archive_of(data, method))).payload)


@pytest.mark.parametrize(("dictionary", "fault"), [(None, "missing"), (b"other", "wrong")])
def test_even_a_stored_block_needs_its_dictionary(dictionary, fault):
    archive = ctwzip.compress(b"", dictionary=b"sample")
    assert decompress(archive, b"sample") == b""
    with pytest.raises(ValueError, match=fault):
        decompress(archive, dictionary)


@pytest.mark.parametrize("size", [0, 1, 1000])
def test_stored(size):
    (block,) = opened(samples.noise(size))
    assert block.method == 0


def test_many_blocks_and_an_index():
    data = samples.text(300) + samples.noise(330)
    blocks = opened(data, block_size=60)
    assert len(blocks) == 11
    assert {block.method for block in blocks} == {0, 3}
    assert container.MAGIC + bytes([container.SKIPPABLE]) in archive_of(data, block_size=60)


def test_concatenated_streams_with_padding():
    data = samples.text(100)
    compact, long = ctwzip.compress(data, 1), ctwzip.compress(data, 4, block_size=60)
    assert (compact[4], long[4]) == (container.WHOLE, container.START)
    assert (
        decompress(compact + long + bytes(5) + long + ctwzip.compress(b"") + compact + bytes(3)) == 4 * data
    )


@pytest.mark.parametrize(("repeats", "method"), [(1, 0), (2, 3)])
@pytest.mark.parametrize("count", [1, 2])
def test_hidden_payloads(count, repeats, method):
    block = container.MAGIC.join([samples.noise(4092), b"", b"a", b""]) * repeats
    data, options = block * count, {"block_size": len(block)}
    assert [block.method for block in opened(data, **options)] == [method] * count
    archive = Fields(archive_of(data, **options))
    for _ in range(count):  # the long form begins with START
        record = container.read_record(archive)
    assert record.flags & container.HIDDEN
