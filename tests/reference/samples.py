"""Generated inputs, each shaped to make the encoder use one feature."""

import random
import struct

SENTENCE = 'The tree of (all) contexts, "weighs" each [depth] by 1/2; no more. Why? a|b\t{x}\n'


def text(size, seed=0):
    return " ".join(random.Random(seed).choices(SENTENCE.split(" "), k=size)).encode()[:size]


def cyrillic(size):
    table = {c: c - ord("a") + 0x430 for c in range(ord("a"), ord("z") + 1)}
    return text(size).decode().translate(table).encode()[:size]


def binary(size):
    return bytes(random.Random(0).choices(b"\x00\x00\x00\x01\x02\x10\x48\x8b\xff", k=size))


def sound(size):
    """16-bit samples of a random walk."""
    rng, level, samples = random.Random(0), 0, []
    for _ in range(size // 2):
        level += rng.randrange(-40, 41)
        samples.append(level)
    return struct.pack(f"<{len(samples)}h", *samples)


def records(size, length):
    """Records that each differ from the last in two places."""
    rng, rows = random.Random(0), []
    row = bytearray(rng.randbytes(length))
    for _ in range(size // length):
        for place in rng.sample(range(length), 2):
            row[place] = rng.randrange(256)
        rows.append(bytes(row))
    return b"".join(rows)


def skewed(size):
    return bytes(random.Random(0).choices(b"acgt\n", [80, 10, 5, 4, 1], k=size))


def calls(size):
    """x86 calls to a few targets, before and behind."""
    rng, code = random.Random(0), b""
    while len(code) < size:
        code += bytes(rng.choices(b"\x00\x48\x8b", k=rng.randrange(4)))
        code += b"\xe8" + struct.pack("<i", rng.choice([16, size // 2, size]) - len(code) - 5)
    return code


def noise(size):
    return random.Random(0).randbytes(size)
