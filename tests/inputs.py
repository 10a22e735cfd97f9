"""Made-up data of each kind that the engine models in its own way."""

import random
import struct

from tests.archives import text


def log(size, seed=0):
    """Words among numbers and punctuation."""
    rng, words = random.Random(seed), text(300, seed).split()
    lines = (
        b"%05d [%s] ID=%d\n" % (row, rng.choice(words), rng.randrange(99)) for row in range(size // 14 + 1)
    )
    return b"".join(lines)[:size]


def markup(size, seed=0):
    """Text that is neither prose nor mostly digits."""
    return text(size, seed).title().replace(b" ", b"</> ")[:size]


def english(size, seed=0):
    """Real words in a made-up order, with capitals, unknown endings and bytes that are not ASCII."""
    rng = random.Random(seed)
    common = "the of and to in that it was people village evening walking nobody supposed without anything"
    rare = "The London NOTE HTTPServer morningish qzx a I caf\u00e9 1815, \x02 characteristically ends.\n"
    words = 6 * common.split() + rare.split(" ")
    return " ".join(rng.choices(words, k=size // 2 + 1)).encode()[:size]


def repetitive_english(size):
    """A few phrases in any order, so that a long text makes a small archive."""
    phrases = [b" ".join(english(90, seed).split()[1:-1]) + b" " for seed in range(16)]
    return b"".join(random.Random(0).choices(phrases, k=size // 50))[:size]


def readings(size, seed=0):
    """Lines of one width, with a counter and a wandering value."""
    rng, value, lines = random.Random(seed), 5000, bytearray()
    while len(lines) < size:
        value += rng.randint(-2, 2)
        lines += b"%d,%d\n" % (100_000 + len(lines) // 12, value)
    return bytes(lines[:size])


def cyrillic(size, seed=0):
    letters = {ord(latin): 0x430 + number for number, latin in enumerate("etaoinshrdlu")}
    return text(size, seed).decode().translate(letters).encode()[:size]


def utf16(size, seed=0):
    return text(size // 2, seed).decode().encode("utf-16-le")


def program(size, seed=0):
    """Instructions of varied length, among them x86 calls to a few functions."""
    rng, code = random.Random(seed), bytearray()
    instructions = [rng.randbytes(rng.randint(1, 4)) + bytes(rng.randint(0, 1)) for _ in range(60)]
    functions = [rng.randrange(size) for _ in range(8)]
    while len(code) < size:
        code += b"".join(rng.choices(instructions, k=rng.randint(2, 9)))
        code += b"\xe8" + struct.pack("<i", rng.choice(functions) - len(code) - 5)
    return bytes(code[:size])


def samples(size, seed=0):
    """16-bit sound: noise through a resonator."""
    rng, level, slope, sound = random.Random(seed), 0, 0, bytearray()
    while len(sound) < size:
        slope += rng.randint(-20, 20) - level // 64 - slope // 32
        level += slope
        sound += struct.pack("<h", level)
    return bytes(sound[:size])


def table(size, seed=0):
    """Records of 23 bytes, with a counter and some words."""
    rng, words = random.Random(seed), text(300, seed).split()
    rows = (
        struct.pack("<I9sH8s", row, rng.choice(words), 7, rng.choice(words)) for row in range(size // 23 + 1)
    )
    return b"".join(rows)[:size]


def coin(size, one_in, seed=0):
    """The letter a, and now and then b."""
    rng = random.Random(seed)
    return bytes(97 + (rng.randrange(one_in) == 0) for _ in range(size))


def edited(size, period, seed=0):
    """Copies of one passage, with an edit too often for a copy to be worth it: work for the match model."""
    rng, data = random.Random(seed), bytearray((text(period, seed) * (size // period + 1))[:size])
    for start in range(0, size - 200, 200):
        data[start + rng.randrange(200)] = rng.choice(b"0123456789")
    return bytes(data)


KINDS = {
    "prose": text,
    "markup": markup,
    "log": log,
    "readings": readings,
    "cyrillic": cyrillic,
    "utf16": utf16,
    "program": program,
    "samples": samples,
    "table": table,
}
