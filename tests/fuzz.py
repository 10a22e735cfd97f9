"""Fuzz the container and every decoder with archives whose checksums have been repaired.

    python -m tests.fuzz --minutes 10

The kernels' buffers end at guard pages, so a stray access kills the process. Each case follows from its
number, and `--first N --cases 1` repeats one.
"""

import argparse
import collections
import contextlib
import faulthandler
import functools
import io
import itertools
import random
import time

import ctwzip
from ctwzip import methods
from ctwzip.api.options import resolve_decoding
from ctwzip.container.frame import MAGIC
from ctwzip.pipeline.salvage import Output, salvage
from ctwzip.pipeline.summary import summarise
from ctwzip.policy.levels import LEVELS
from tests import (
    campaign,
    copies,
    deflated,
    fuzz_members,
    fuzz_photographs,
    fuzz_unwrapping,
    inputs,
    numeric,
    photographs,
    spelt,
)
from tests.archives import assemble, coded_blocks, noise, reframe, source_of, split, text

# The first level of each method, every level that sorts, and some depths of the textbook model.
SUBJECTS = {
    **{
        f"level {number}": {"level": number}
        for number, level in LEVELS.items()
        if level.recipe.method == methods.SORTING or LEVELS[number - 1].recipe.method != level.recipe.method
    },
    **{f"textbook {depth}": {"model": "textbook", "depth": depth} for depth in (0, 13, methods.MAX_DEPTH)},
    "copies between blocks": {"level": 1, "long": 1 << 20},
}
DICTIONARY = ctwzip.Dictionary(deflated.gzipped(text(2500, seed=4)) + text(1500, seed=1))
OPTIONS = {"dictionary": DICTIONARY, "memlimit": 96 << 20, "threads": 1}
INPUTS = [
    text(700),
    text(3000, seed=2) * 3,
    text(9000, seed=3),  # long enough for the strengths of sorting above 1
    bytes(random.Random(0).choices(range(256), [2000] + [1] * 255, k=40_000)),
    bytes(5000),
    inputs.english(600),
    inputs.english(12_000) + bytes(2000),
    bytes(range(24)) * 100,
    text(500) + noise(400) + MAGIC + text(500),
    noise(200) + MAGIC * 2,
    "".join(f"{row:5d},{row * row % 97:3d}\n" for row in range(300)).encode("utf-16"),
    b"".join(b"\xe8" + (row * 5).to_bytes(4, "little") + b"\x48\x89\xc7" for row in range(300)),
    b"".join(copies.versions(noise(1500), 6, 40)),
    *(numeric.KINDS[kind]() for kind in ("pictures", "records", "gaps", "odd items")),
    noise(3000) * 2 + bytes(70000) + text(300),
    deflated.mixed_file(),
    photographs.saved(40, 30, progressive=True),
    spelt.STYLES["mail"](deflated.png(16, 12, deflated.filtered_rows(48, 12)) + text(900)),
    deflated.gzipped(text(700) + text(2500, seed=4)),  # which the dictionary has in a stream
]
HANG_SECONDS = 120


@functools.cache
def sound_archive(subject, sample, blocks, primed):
    data = INPUTS[sample]
    dictionary = DICTIONARY if primed else None
    return ctwzip.compress(
        data, **SUBJECTS[subject], block_size=-(-len(data) // blocks), dictionary=dictionary, threads=1
    )


def mutate_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        # A payload's tables stand at its start, and steer everything after them.
        at = rng.randrange(min(len(data), rng.choice([4, 64, len(data)])) + 1)
        length = rng.choice([1, 1, 4, 50])
        match rng.randrange(7):
            case 0 | 1 if at < len(data):
                data[at] ^= 1 << rng.randrange(8)
            case 2:
                data[at : at + length] = rng.randbytes(length)
            case 3:
                data[at : at + length] = rng.choice([b"\0", b"\xff", b"\x80", b"\x7f"]) * length
            case 4:
                data[at:at] = rng.randbytes(length)
            case 5:
                del data[at : at + rng.choice([length, len(data)])]
            case _:
                data[at:] = rng.choice([bytes, rng.randbytes, b"\xff".__mul__])(len(data) - at)
    return bytes(data)


def mutate_numbers(fields, rng):
    """Change one number of a named tuple."""
    name, value = rng.choice(list(fields._asdict().items()))
    changed = rng.choice([0, 1, max(value - 1, 0), value + 1, rng.randrange(4 * value + 9)])
    return fields._replace(**{name: changed % (8 if name == "layer" else 1 << 32)})


def mutate_block(archive, rng):
    """Spoil what a kernel is given, inside flawless framing."""
    blocks = coded_blocks(archive)
    number = rng.randrange(len(blocks))
    coding, payload = blocks[number]
    for _ in range(rng.choice([1, 1, 2])):
        match rng.randrange(9):
            case 0:
                coding = coding._replace(method=rng.randrange(len(methods.HOMES) + 1))
            case 1:
                coding = coding._replace(parameter=rng.randrange(rng.choice([6, 26, 66, 256])))
            case 2:
                size = rng.choice(
                    [0, 1, coding.size - 1, coding.size + 1, rng.randrange(4 * coding.size + 9)]
                )
                coding = coding._replace(size=max(size, 0))
                payload = payload[: coding.size]
            case 3:
                coding = coding._replace(dictionary=None if coding.dictionary else DICTIONARY.id)
            case 4 if coding.sharing and rng.randrange(2):
                coding = coding._replace(sharing=mutate_numbers(coding.sharing, rng))
            case 4 if coding.steps:
                steps, at = list(coding.steps), rng.randrange(len(coding.steps))
                steps[at : at + 1] = [mutate_numbers(steps[at], rng)] * rng.choice([0, 1, 1, 1, 1, 2])
                coding = coding._replace(steps=tuple(steps))
            case _:
                payload = mutate_bytes(payload, rng)
    blocks[number] = (coding._replace(size=max(coding.size, len(payload))), payload)
    return assemble(blocks)


def mutate_record(archive, rng):
    """Spoil a record's tag or fields, and repair its frame."""
    records = split(archive)
    number = rng.randrange(len(records))
    if rng.randrange(5):
        records[number] = reframe(records[number], edit=lambda body: mutate_bytes(body, rng))
    else:
        records[number] = reframe(records[number], tag=rng.choice([32, 32, 64, 96]) + rng.randrange(24))
    return b"".join(records)


def run_case(subject, number):
    """Return how decompression ended. Anything but the right bytes or a CTWError raises."""
    rng = random.Random(f"{subject} {number}")
    sample = rng.randrange(len(INPUTS))
    data = INPUTS[sample]
    sound = sound_archive(subject, sample, rng.choice([1, 1, 1, 2, 10]), rng.random() < 0.25)
    mutate = rng.choice([mutate_block] * 6 + [mutate_record] * 3 + [mutate_bytes])
    archive = mutate(sound, rng)
    try:
        restored = ctwzip.decompress(archive, **OPTIONS)
        # A header whose fields are all zeros is that of an empty block, with the right checksum.
        assert restored == data or (mutate is mutate_record and restored == b"")
        outcome = "right bytes"
    except ctwzip.CTWError as error:
        outcome = "decoded, then refused" if "decoded bytes" in str(error) else type(error).__name__
    if mutate is not mutate_block:
        try_other_readers(archive, data, rng)
    return outcome


def try_other_readers(archive, data, rng):
    with contextlib.suppress(ctwzip.CTWError):
        summarise(source_of(archive))
    with contextlib.suppress(ctwzip.CTWError):
        assert data.startswith(ctwzip.Decompressor(**OPTIONS).decompress(archive))
    with contextlib.suppress(ctwzip.CTWError), ctwzip.open(io.BytesIO(archive), **OPTIONS) as file:
        start = file.seek(rng.randrange(len(data)))
        assert file.read(1) in (data[start : start + 1], b"")
    with contextlib.suppress(ctwzip.CTWError):
        salvage(source_of(archive), resolve_decoding(OPTIONS), Output(write=len), note=len)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--first", type=int, default=1000, help="the number of the first case")
    parser.add_argument("--cases", type=int, help="stop after so many for each method")
    arguments = parser.parse_args()
    faulthandler.enable()
    deadline = time.monotonic() + 60 * arguments.minutes
    outcomes = {subject: collections.Counter() for subject in SUBJECTS}
    members, streams, pictures, recovery = (collections.Counter() for _ in range(4))
    for number in itertools.islice(itertools.count(arguments.first), arguments.cases):
        if time.monotonic() > deadline:
            break
        print(f"\rcase {number}", end="", flush=True)
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        for subject, counts in outcomes.items():
            counts[run_case(subject, number)] += 1
        members[fuzz_members.run_case(number)] += 1
        streams[fuzz_unwrapping.run_case(number, mutate_bytes)] += 1
        pictures[fuzz_photographs.run_case(number, mutate_bytes)] += 1
        recovery += campaign.run(5, number, 450_000)
    faulthandler.cancel_dump_traceback_later()
    print()
    for subject, counts in (
        outcomes | {"members": members, "unwrapping": streams, "photographs": pictures, "recovery": recovery}
    ).items():
        print(f"{subject}: {counts.total()} cases, {dict(counts.most_common())}")


if __name__ == "__main__":
    main()
