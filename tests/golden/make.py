"""Add the golden archives that are missing: `python -m tests.golden.make`. It never changes one."""

import hashlib
import json
from unittest import mock

import ctwzip
from ctwzip import methods
from ctwzip.container.frame import MAGIC, pack_frame
from ctwzip.policy.levels import LEVELS, WITHOUT_SORTING
from tests import copies, forests, inputs, numeric, sorted_blocks
from tests.archives import assemble, coded_blocks, flip, noise, reframe, split, text
from tests.golden import deflate_cases
from tests.golden.check import DICTIONARY, FOLDER, MANIFEST
from tests.tars import indexed, varied_tar

FAMILIES = {"fast": 1, "default": 6, "strong": 9}
SKIPPABLE_TAG = 0x2C


def packed(data, **options):
    return data, ctwzip.compress(data, **options)


def good_archives():
    """Yield (name, (content, archive))."""
    with mock.patch.dict(LEVELS, WITHOUT_SORTING | forests.WITHOUT_FOREST):  # the levels as they then were
        yield from first_archives()
    yield from forest_archives()
    yield from word_archives()
    yield from copies.archives()
    for kind, make in numeric.KINDS.items():
        yield f"arrays-{kind}", packed(make())
    for strength in (1, 2, 3):
        for kind, make in sorted_blocks.KINDS.items():
            yield f"sorting-{strength}-{kind}", packed(make(), level=strength, block_size=1 << 21)


def forest_archives():
    whole = {"block_size": 1 << 20, "memory": 1 << 28}  # so that the block reaches the method as it is
    yield "lines-reads", packed(forests.reads(400), level=6, **whole)
    for family, level in {"best": 9, "extreme": 10}.items():
        yield f"{family}-small", packed(forests.SOURCE + text(200), level=level, **whole)
        yield f"{family}-mixture", packed(forests.mixture(60_000), level=level, **whole)
        yield f"{family}-wide", packed(inputs.cyrillic(30_000) + inputs.program(30_000), level=level, **whole)
        yield f"{family}-markup", packed(inputs.markup(10_000), level=level, **whole)
        yield f"{family}-pieces", packed(text(5000) + noise(8192) + bytes(9000), level=level, **whole)
        sample = DICTIONARY.read_bytes()
        yield f"{family}-dictionary", packed(text(600, 7), level=level, dictionary=sample, **whole)


def word_archives():
    whole = {"block_size": 1 << 21, "memory": 1 << 28}
    yield "words-small", packed(inputs.english(500), **whole)
    yield "words-pieces", packed(inputs.english(20_000) + bytes(9000) + inputs.english(3000), **whole)
    yield "words-dictionary", packed(inputs.english(70_000), dictionary=DICTIONARY.read_bytes(), **whole)
    yield "words-prose", packed(inputs.repetitive_english(1_600_000), **whole)
    for family, level in {"best": 9, "extreme": 10}.items():
        yield f"{family}-english", packed(inputs.english(20_000), level=level, **whole)


def first_archives():
    yield "empty", packed(b"")
    yield "stored", packed(noise(300))
    yield "hidden-payload", packed(noise(100) + MAGIC + noise(100, 1) + MAGIC)
    for level in range(1, 10):
        yield f"level-{level}", packed(text(1500, level), level=level)
    for depth in (0, 1, 24, 48, 64):
        yield f"textbook-{depth}", packed(text(700, depth), model="textbook", depth=depth)
    swing = b"\x55" * 400 + b"\x0f" * 3000 + b"\x33" * 6000 + bytes(5000)
    yield "textbook-exponents", packed(swing, model="textbook", depth=1)
    sample = {"dictionary": DICTIONARY.read_bytes()}
    yield "dictionary-textbook", packed(text(2600)[2000:], model="textbook", **sample)

    for family, level in FAMILIES.items():
        for kind, make in inputs.KINDS.items():
            yield f"{family}-{kind}", packed(make(24_000), level=level)
        yield f"dictionary-{family}", packed(text(2600)[2000:], level=level, **sample)
        yield f"{family}-saturated", packed(inputs.coin(40_000, 6), level=level)
        yield f"{family}-long-matches", packed(inputs.edited(60_000, 3000), level=level)
        yield f"{family}-pieces", packed(noise(4096) + text(900) + bytes(70_000) + noise(4096), level=level)
        method = LEVELS[level].recipe.method
        smallest = methods.memory_needed(methods.Recipe(method, 16), 30_000)
        yield (
            f"{family}-full-table",
            packed(inputs.program(30_000), level=level, block_size=30_000, memory=smallest),
        )
    yield "fast-strands", packed(inputs.coin((1 << 20) + (1 << 18) + 3, 6), level=1)

    yield "blocks", packed(text(1000) + noise(500) + MAGIC + noise(496, 1) + bytes(700), block_size=500)
    yield "index", packed(text(2000), block_size=100)
    first, second = packed(text(900), level=1), packed(text(900, 1), block_size=400)
    yield "concatenated", (first[0] + second[0], first[1] + bytes(7) + second[1] + bytes(512))
    start, *rest = split(second[1])
    yield "skippable", (second[0], with_skippable(start, rest))
    yield "members", (varied_tar(), indexed(varied_tar(), level=1))
    yield from deflate_cases.archives().items()


def with_skippable(start, rest):
    """Put a record of unknown purpose after START. END states its own position, which moves."""
    extra, (*blocks, end) = pack_frame(SKIPPABLE_TAG, b"\x7fa later release's note"), rest
    position = len(start) + sum(map(len, blocks))
    moved = reframe(end, edit=lambda body: body[:-3] + two_byte_varint(position + len(extra)) + body[-1:])
    return b"".join([start, extra, *blocks, moved])


def two_byte_varint(number):
    assert 128 <= number < 1 << 14
    return bytes([number & 127 | 128, number >> 7])


def refused_archives():
    whole, long = ctwzip.compress(text(900)), ctwzip.compress(text(900), block_size=300)
    (coding, payload), (start, one, two, three, end) = coded_blocks(whole)[0], split(long)
    yield "bad-magic", flip(whole, 0)
    yield "bad-frame-checksum", flip(whole, 40)
    yield "bad-payload-checksum", start + flip(one, len(one) - 5) + two + three + end
    yield "bad-content-checksum", assemble([(coding._replace(checksum=coding.checksum ^ 1), payload)])
    yield "bad-pieces", assemble([(coding, bytes.fromhex("80 01 00 03 01"))])
    yield "bad-word-codes", assemble([(coding._replace(method=methods.WORDS), bytes.fromhex("ff06 00"))])
    yield "bad-tree", assemble([(coding, bytes.fromhex("20 00 02 fe01 07"))])
    for fault, (strength, size, spoilt) in sorted_blocks.impossible().items():
        yield (
            f"bad-sorting-{fault}",
            assemble([(coding._replace(method=5, parameter=strength, size=size), spoilt)]),
        )
    yield from copies.refused_archives()
    yield "bad-truncated", whole[:-1]
    yield "bad-no-end", start + one + two + three
    yield "bad-lost-block", start + one + three + end
    yield "bad-swapped-blocks", start + two + one + three + end
    yield "bad-trailing-garbage", whole + b"\0x"
    # These take the values that later releases are least likely to give a meaning.
    yield "unsupported-version", reframe(whole, tag=0xE0)
    yield "unsupported-kind", reframe(whole, tag=0x3C)
    yield "unsupported-method", assemble([(coding._replace(method=255), payload)])
    yield "unsupported-parameter", assemble([(coding._replace(parameter=255), payload)])


def main():
    manifest = json.loads(MANIFEST.read_text()) if MANIFEST.exists() else {}

    def add(path, content, **facts):
        if not path.exists():
            path.write_bytes(content)
            manifest[path.name] = {"sha256": hashlib.sha256(content).hexdigest(), **facts}
            print("added", path.name)

    FOLDER.mkdir(exist_ok=True)
    add(DICTIONARY, text(2600)[:2000])
    for name, (content, archive) in good_archives():
        add(FOLDER / f"good-{name}.ctw", archive, content_sha256=hashlib.sha256(content).hexdigest())
    for name, archive in refused_archives():
        add(FOLDER / f"{name}.ctw", archive)
    lines = (f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(manifest.items()))
    MANIFEST.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
