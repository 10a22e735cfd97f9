"""Damage archives that have recovery records: `python -m tests.campaign [CASES] [SEED]`.

Within the guarantee of docs/recovery.md nothing may be lost. Beyond it, and with forged records, no wrong
byte may come out, and no exception but a CTWError.
"""

import collections
import io
import random
import sys
import warnings

import ctwzip
from ctwzip.container.frame import MAGIC
from ctwzip.container.records import Mark, Recovery
from ctwzip.pipeline.summary import summarise
from ctwzip.recovery.source import Mender, MendingSource
from tests.archives import content, noise, reframe, split, text

SECTOR = 4096


class Pipe:
    def __init__(self, data):
        self.read = io.BytesIO(data).read


def repaired(damaged):
    """The bytes that `ctwzip repair` would write."""
    source = MendingSource(io.BytesIO(damaged), Mender(lambda line: None))
    summarise(source, check_payloads=True)
    source.jump(0)
    source.fill(sys.maxsize)
    return bytes(source.buffer)


def overwritten(rng, archive, places, size):
    """With zeros, ones, noise or another part of the archive."""
    damaged, kind = bytearray(archive), rng.randrange(4)
    for at in places:
        length, other = len(damaged[at : at + size]), rng.randrange(max(len(archive) - size, 1))
        fillings = bytes(length), b"\xff" * length, rng.randbytes(length), archive[other : other + length]
        damaged[at : at + length] = fillings[kind]
    return bytes(damaged)


def place(rng, archive, size):
    """Often at the start, or about the recovery records at the end."""
    last = max(len(archive) - size, 0)
    return rng.choice([0, last, rng.randint(last * 9 // 10, last), *(rng.randint(0, last) for _ in range(3))])


def flip(rng, archive, _):
    damaged = bytearray(archive)
    damaged[place(rng, archive, 1)] ^= 1 << rng.randrange(8)
    return bytes(damaged)


def burst(rng, archive, size):
    return overwritten(rng, archive, [place(rng, archive, size)], size)


def sectors(rng, archive, size):
    places = range(0, len(archive), SECTOR)
    return overwritten(rng, archive, rng.sample(places, min(max(size // SECTOR, 1), len(places))), SECTOR)


def cut(_, archive, size):
    return archive[: max(len(archive) - size, 0)]


def forgery(rng, archive, _):
    """Records that pass their checksums but lie, and a flipped bit so that they are used."""
    records = split(archive)
    ours = [number for number, record in enumerate(records) if isinstance(content(record), Mark | Recovery)]
    at, value = (
        rng.choice([rng.randrange(15), rng.randrange(600)]),
        rng.choice([0, 1, 255, rng.randrange(256)]),
    )

    def edit(body):
        return body[: at % len(body)] + bytes([value]) + body[at % len(body) + 1 :]

    for number in rng.sample(ours, rng.choice([1, rng.randint(1, len(ours)), len(ours)])):
        tag = records[number][len(MAGIC)] ^ rng.choice([0, 0, 0, 1, 2])
        records[number] = rng.choice([reframe(records[number], tag, edit)] * 5 + [b"", 2 * records[number]])
    return flip(rng, b"".join(records), 0)


def sample(rng, largest):
    """An original, its archive, and the size of the damage that is guaranteed to be mended."""
    size = int(largest ** rng.random()) if rng.random() < 0.4 else rng.randint(400_000, largest)
    original, percent = (
        text(min(size, 9000), size) + noise(max(size - 9000, 0), size),
        rng.choice([2, 2, 5, 20]),
    )
    block_size = rng.choice([1 << 23, size // rng.randint(2, 30) + 1])
    archive = ctwzip.compress(original, 1, block_size=block_size, recovery=percent)
    return original, archive, len(archive) * percent // (200 + 2 * percent) if size > 2_000_000 else SECTOR


def read_back(rng, damaged):
    """What a reader hands out before it ends or fails, and whether it ended."""
    pieces = []
    try:
        with ctwzip.open(rng.choice([io.BytesIO, io.BytesIO, Pipe])(damaged), threads=1) as file:
            pieces.extend(iter(file.read1, b""))
    except ctwzip.CTWError:
        return b"".join(pieces), False
    return b"".join(pieces), True


def run(cases, seed=0, largest=30_000_000, cases_per_archive=25):
    """Return how often each kind of damage had each outcome."""
    rng, outcomes = random.Random(seed), collections.Counter()
    for case in range(cases):
        if not case % cases_per_archive:
            original, archive, promised = sample(rng, rng.choice([largest, 450_000, 450_000]))
        harm, size = rng.choice([flip, burst, sectors, cut, forgery]), rng.choice([1, 1, 1, 2, 5]) * promised
        damaged = harm(rng, archive, size)
        is_promised = harm is flip or (harm is not forgery and size == promised and len(archive) >= 400_000)
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            data, ended = read_back(rng, damaged)
        where = f"case {case} of seed {seed}: {harm.__name__} of {size} in {len(archive)}"
        assert data == (original if ended else original[: len(data)]), where
        if is_promised:
            assert ended, where
            assert len(heard) == (damaged != archive), where
            assert repaired(damaged) == archive, where
        outcomes[harm.__name__, "promised" if is_promised else "beyond", "read" if ended else "refused"] += 1
    return outcomes


if __name__ == "__main__":
    for outcome, count in sorted(run(*map(int, sys.argv[1:] or ["3000"])).items()):
        print(*outcome, count)
