"""JPEG files: as libjpeg writes them, and as other programs may."""

import functools
import io
import random
import struct
from types import SimpleNamespace

import numpy as np
from PIL import Image, ImageFilter

from ctwzip.container.steps import PHOTOGRAPHS
from tests.archives import coded_blocks
from tests.reference import jpeg, jpeg_writing


def scene(width, height, seed=0):
    """Smooth shapes with sharp edges, and some grain."""
    generator = np.random.default_rng(seed)
    coarse = generator.integers(0, 256, (height // 12 + 2, width // 12 + 2, 3), np.uint8)
    smooth = np.array(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))
    pixels = smooth * 0.6 + 60 * (smooth[..., :1] > 140) + generator.normal(20, 5, (height, width, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).filter(ImageFilter.SHARPEN)


def saved(width=160, height=120, seed=0, mode="RGB", form="JPEG", **options):
    file = io.BytesIO()
    scene(width, height, seed).convert(mode).save(file, form, **{"quality": 85, **options})
    return file.getvalue()


def segment(marker, body):
    return struct.pack(">BBH", 255, marker, len(body) + 2) + body


def with_exif(file, content):
    return file[:2] + segment(0xE1, b"Exif\0\0" + content) + file[2:]


# A scan is its planes, its first and last coefficients, and its bit positions.
INTERLEAVED = [((0, 1, 2), 0, 63, 0)]
APART = [((2,), 0, 63, 0), ((0, 1), 0, 63, 0)]
REFINED = [
    ((0, 1, 2), 0, 0, 0x01), ((0,), 1, 9, 0x02), ((0,), 10, 63, 0x02), ((1,), 1, 63, 0), ((0,), 1, 63, 0x21),
    ((2,), 1, 63, 0), ((0,), 1, 63, 0x10), ((0, 1, 2), 0, 0, 0x10),
]  # fmt: skip


def composed(
    samplings, script=INTERLEAVED, size=(75, 53), interval=0, padding=b"", habits=(32767, 937), seed=0
):
    """Made-up coefficients, with any sampling, and with the habits of other programs than libjpeg."""
    dice, marker = random.Random(seed), 0xC2 if script is REFINED else 0xC1
    planes = b"".join(bytes([name, sampling, 0]) for name, sampling in enumerate(samplings))
    head = struct.pack(">BHHB", 8, size[1], size[0], len(samplings)) + planes
    tables = [
        b"\0" + bytes([0, 0, 0, 12, *[0] * 12, *range(12)]),
        b"\x10" + bytes([0] * 7 + [100, 155] + [0] * 7),
    ]
    tables[1] += bytes(sorted(range(255), key=lambda symbol: symbol % 16 + symbol // 16))
    frame = jpeg.Frame(marker, head, {})
    huffman = {table[0]: jpeg.huffman_table(jpeg.Fields(table[1:])) for table in tables}
    for plane in frame.planes:
        for place in np.ndindex(frame.mcus * plane.across, frame.bands * plane.down):
            reach = dice.choice([1, 1, 1, 3, 6, 6, 12])
            values = [round(dice.gauss(0, 20 / (k + 1))) if k < reach else 0 for k in range(64)]
            values[dice.randrange(64)] += dice.choice([0] * 30 + [1, -4, 900])
            plane.blocks[place] = SimpleNamespace(coefficients=values)
    file = (
        b"\xff\xd8" + segment(0xDB, b"\x10" + struct.pack(">64H", *range(3, 323, 5))) + segment(marker, head)
    )
    file += segment(0xC4, b"".join(tables)) + segment(0xDD, interval.to_bytes(2))
    for names, *selection in script:
        body = bytes([len(names), *(byte for name in names for byte in (name, 0)), *selection])
        scan = jpeg.Scan(body, frame, huffman, interval)
        file += segment(0xDA, body) + jpeg_writing.write(scan, scan.width * scan.height, *habits, padding)
    return file + b"\xff\xd9"


def kinds(width, height):
    """What makes each kind of file, which is to be opened whole."""
    by_libjpeg, by_others = functools.partial(saved, width, height), composed
    return {
        "4:2:0": by_libjpeg,
        "4:2:2, with its own tables": lambda: by_libjpeg(subsampling=1, optimize=True),
        "4:4:4, of the best quality": lambda: by_libjpeg(subsampling=0, quality=100),
        "grey": lambda: by_libjpeg(mode="L"),
        "CMYK": lambda: by_libjpeg(mode="CMYK"),
        "restarts": lambda: by_libjpeg(restart_marker_blocks=3),
        "progressive": lambda: by_libjpeg(progressive=True),
        "progressive, grey, with restarts": lambda: by_libjpeg(
            mode="L", progressive=True, restart_marker_rows=1
        ),
        "4:1:1, padded with zeros": lambda: by_others([0x41, 0x11, 0x11], interval=2, padding=b"\0"),
        "thirds, padded at random": lambda: by_others(
            [0x23, 0x12, 0x11], interval=1, padding=b"\x55\0\xff\x0a"
        ),
        "planes apart, the first the smallest": lambda: by_others([0x11, 0x14, 0x21], APART),
        "progressive, with short runs": lambda: by_others([0x22, 0x11, 0x11], REFINED, habits=(2, 2**14)),
        "progressive, with few pending bits": lambda: by_others(
            [0x12, 0x11, 0x11], REFINED, habits=(32767, 2)
        ),
    }


def steps_of(archive):
    return [step for coding, _ in coded_blocks(archive) for step in coding.steps if step.layer == PHOTOGRAPHS]


def code_of(file):
    """The range of each scan's code."""
    ranges = []
    for _, _, start, end in jpeg.scans_of(file[2:]):
        ranges.append(range(start + 2, end + 2))
        if file[end + 2 :].startswith(b"\xff\xd9"):
            return ranges


def code_size(file):
    return sum(map(len, code_of(file)))
