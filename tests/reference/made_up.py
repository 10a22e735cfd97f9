"""Payloads that no encoder wrote. Any code decodes to something, so only the head needs care."""

from itertools import groupby

from tests.reference.engine import FAMILIES
from tests.reference.models import load_model
from tests.reference.payload import CALL_FILTER, KINDS, OWN_TREE, PIECES, RECORD_LENGTH


def varints(*values):
    result = bytearray()
    for value in values:
        while value > 127:
            result.append(value & 127 | 128)
            value >>= 7
        result.append(value)
    return bytes(result)


def random_shape(rng, leaves):
    if leaves == 1:
        return [0]
    left = rng.randrange(1, leaves)
    return [1, *random_shape(rng, left), *random_shape(rng, leaves - left)]


def comb(leaves):
    """The deepest shape."""
    return [1, 0] * (leaves - 1) + [0]


def tree(method, flags, alphabet, shape):
    order = bytes.fromhex(load_model(FAMILIES[method], KINDS[flags & 7])["order"])
    counts = [len(list(run)) for _, run in groupby(byte in alphabet for byte in order)]
    if order[0] in alphabet:
        counts.insert(0, 0)
    packed = sum(bit << i for i, bit in enumerate(shape))
    return varints(*counts) + packed.to_bytes((len(shape) + 7) // 8, "little")


def head(rng, method, flags, alphabet):
    """For a block of at least 40 bytes. With a tree of its own, the residue holds only the alphabet."""
    fields = bytes([flags])
    if flags & RECORD_LENGTH:
        fields += varints(rng.choice([1, 2, 3, 7, 16, 200]))
    if flags & OWN_TREE:
        if flags & CALL_FILTER:
            alphabet = {*alphabet, 0xE8, 0x00, 0xFF}
        fields += tree(method, flags, alphabet, random_shape(rng, len(set(alphabet))))
    if flags & PIECES:
        raw, overlapping_copy, far_copy = varints(3, 2 * 4) + rng.randbytes(4), (0, 19, 2), (5, 11, 21)
        fields += varints(3) + raw + varints(*overlapping_copy, *far_copy)
    return fields
