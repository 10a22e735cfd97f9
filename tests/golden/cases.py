"""The golden archives of format 3, as `make` first writes them.

Each function yields (name, content, archive), and goes in GOOD. Keep the contents small: the reference
decoder, in plain Python, opens every one.
"""

import base64
import zlib

import ctwzip
from ctwzip.coding.varint import pack_rows, pack_varint
from ctwzip.container.records import Coding, pack_mark
from ctwzip.container.steps import ARRAYS, COPIES, PHOTOGRAPHS, UNWRAPPING, Step
from ctwzip.container.writer import StreamWriter
from ctwzip.layers.jpeg.layer import Album, Photographs
from ctwzip.layers.jpeg.picture import parse
from ctwzip.layers.jpeg.proving import restorable
from ctwzip.layers.unwrapping import marks
from ctwzip.recovery.protector import Protector
from tests import copies, numeric, photographs, sorted_blocks, spelt
from tests.archives import assemble, coded_blocks, noise, text
from tests.deflated import animation, filtered_rows, flushed, gzipped, png
from tests.golden.check import dictionary_of
from tests.photographs import code_size, steps_of
from tests.unwrapped import cut_at, through


def of_copies():
    for name, (content, archive) in copies.archives():
        yield name, content, archive
    sample = dictionary_of("good-v3-deflated-dictionary.ctw")
    old = zlib.decompress(sample, 31)
    streams, inner = [(10, len(old)), (len(sample) + 2010, 3000)], len(sample) + len(old)
    content = old[:900] + b"an edit" + text(3000, 8)[500:] + sample[-40:] + old[:40]
    taken = [(0, 900, 1, len(sample)), (907, 2500, 1, inner + 500), (3407, 80, 1, len(sample) - 40)]
    block = copies.forged(content, b"an edit", taken, streams=streams, sample=sample)
    yield "deflated-dictionary", content, assemble([block])


def deflated_dictionary():
    return gzipped(text(2000, 7) + gzipped(text(3000, 8)))


def stored(pieces):
    """A block of these opened and ordinary pieces, whose plain bytes are stored."""
    rows, gap = [], 0
    for piece in pieces:
        rows += [(gap, len(piece.original), len(piece.plain))] if piece.plain else []
        gap = 0 if piece.plain else gap + len(piece.original)
    content = b"".join(piece.original for piece in pieces)
    plain, side = b"".join(piece.plain or piece.original for piece in pieces), pack_rows(rows)
    steps = (Step(UNWRAPPING, len(content), len(plain), 1),)
    coding = Coding(0, 0, len(content), zlib.crc32(content), None, steps)
    return content, assemble([(coding, bytes([len(side)]) + side + plain)])


def of_unwrapping():
    frames = [
        (20, 14, filtered_rows(60, 14)),
        (16, 9, filtered_rows(48, 9, 1)),
        (20, 14, filtered_rows(60, 14, 2)),
    ]
    moving, picture = animation(frames, chunk=120), png(16, 12, filtered_rows(48, 12), chunk=100)
    styles = b"".join(spell(noise(450 + n, n) + bytes(9)) for n, spell in enumerate(spelt.STYLES.values()))
    nested = gzipped(text(900) + marks.MARK + base64.encodebytes(gzipped(text(900, 1) + picture)))
    for name, file in {"spellings": styles, "nested": nested, "flushes": flushed(text(6000), 1100)}.items():
        yield name, *stored(through(file).pieces)
    yield "animation", *stored(through(moving).pieces)
    for name, file in {
        "mail": spelt.STYLES["mail"](moving),
        "pdf": spelt.STYLES["pdf"](gzipped(text(6000))),
    }.items():
        yield f"cut-{name}", *stored(cut_at(file, len(file) * 3 // 5).pieces)


def of_photographs():
    kinds = photographs.kinds(35, 27)
    for name, level, chosen in [
        ("baseline", 6, ["4:4:4, of the best quality", "CMYK", "restarts"]),
        (
            "sampling",
            6,
            ["4:1:1, padded with zeros", "thirds, padded at random", "planes apart, the first the smallest"],
        ),
        ("progressive", 6, ["progressive, with short runs", "progressive, with few pending bits"]),
        ("strong", 9, ["progressive", "4:2:2, with its own tables"]),
    ]:
        content = b"".join(kinds[kind]() for kind in chosen)
        archive = ctwzip.compress(content, level)
        assert steps_of(archive)[0].rest_size == len(content) - sum(
            code_size(kinds[kind]()) for kind in chosen
        )
        yield f"jpeg-{name}", content, archive
    cut = photographs.saved(60, 50)[2:-500]
    content, pieces = cut[:900] + b"between" + cut[900:], [range(900), range(907, len(cut) + 7)]
    side, rest, extent, *_ = Photographs.split(
        content, Album(0, [(pieces, restorable(parse(cut), cut, None))]), None
    )
    coding = Coding(
        0, 0, len(content), zlib.crc32(content), None, (Step(PHOTOGRAPHS, len(content), len(rest), extent),)
    )
    yield "jpeg-cut-in-pieces", content, assemble([(coding, pack_varint(len(side)) + side + rest)])


def of_all_layers():
    recording = numeric.wav(numeric.stereo(300))
    content = gzipped(text(150) * 9 + recording) + noise(60) * 90
    archive = ctwzip.compress(content, 4)
    assert [step.layer for step in coded_blocks(archive)[0][0].steps] == [UNWRAPPING, COPIES, ARRAYS]
    yield "layers", content, archive


def of_arrays():
    content = numeric.KINDS["odd items"]()
    yield "arrays-patched", content, ctwzip.compress(content, 4)


def of_recovery():
    yield "recovery-tiny", b"abc", ctwzip.compress(b"abc", recovery=2)
    content = noise(9000)
    yield "recovery-rows", content, ctwzip.compress(content, 1, block_size=1000, recovery=50)
    # Two groups of seven lanes, with a set within a stream; and then a second stream.
    pieces, writer = [], StreamWriter()
    protector = Protector(2, pieces.append)
    for number, block in enumerate(coded_blocks(ctwzip.compress(content, 1, block_size=3000))):
        writer.pass_over(protector._end_group(is_last=False) if number == 2 else 0)
        protector.write(b"".join(writer.block(*block)))
    protector.write(writer.end() + ctwzip.compress(b"abc"))
    protector.finish()
    yield "recovery-groups", content + b"abc", b"".join(pieces)


def of_sorting():
    for level, strength in {2: 4, 3: 5}.items():
        for kind in ("program", "pieces"):
            content = sorted_blocks.KINDS[kind]()
            archive = ctwzip.compress(content, level)
            assert coded_blocks(archive)[0][0].parameter == strength
            yield f"sorting-{strength}-{kind}", content, archive


GOOD = [of_sorting, of_recovery, of_arrays, of_copies, of_unwrapping, of_all_layers, of_photographs]


def refused():
    """Yield (name, archive). Each needs its line in check.REFUSALS."""

    def block(payload, *steps):
        return assemble([(Coding(0, 0, 3, zlib.crc32(b"abc"), None, steps), payload)])

    plain = marks.OPENING + b"abc" + marks.closing(255, b"")
    yield "unsupported-v3-layer", block(b"\0abc", Step(255, 3, 3, 0))
    yield (
        "unsupported-v3-unwrapper",
        block(bytes([3, 0, 3, len(plain)]) + plain, Step(UNWRAPPING, 3, len(plain), 1)),
    )
    yield "bad-v3-no-recovery", pack_mark(200) + ctwzip.compress(b"abc")
    yield "bad-v3-order", block(b"\1\0\1\0abc", Step(COPIES, 3, 3, 0), Step(COPIES, 3, 3, 0))
    yield "bad-v3-extent", block(b"\3\0\3\3abc", Step(UNWRAPPING, 3, 3, 0))
