"""Every platform writes the same bytes. Once the encoder chooses otherwise: `python -m tests.golden.writing`.

That renews the expected hashes. No input comes from the system's deflater or from libm: those that would are
taken from the golden archives.
"""

import hashlib
import json
from pathlib import Path

import ctwzip
from tests import forests, inputs
from tests.archives import noise, text

EXPECTED = Path(__file__).with_name("written.json")


def golden(*names):
    paths = (Path(__file__).with_name("archives") / f"good-{name}.ctw" for name in names)
    return b"".join(ctwzip.decompress(path.read_bytes()) for path in paths)


def mixture():
    return inputs.english(6000) + inputs.program(6000) + noise(4096) + bytes(3000) + inputs.log(6000)


def numbers():
    kinds = ("timestamps", "stereo", "photo", "screenshot", "gaps", "volume", "records", "doubles", "halves")
    return golden(*(f"arrays-{kind}" for kind in kinds))


# What makes each input, and the options.
CASES = {
    **{f"level {level}": (mixture, {"level": level}) for level in range(1, 11)},
    **{f"level {level}, English": (lambda: inputs.english(40_000), {"level": level}) for level in (3, 6, 9)},
    **{
        f"level {level}, a dictionary": (
            lambda: text(3000, 1),
            {"level": level, "dictionary": text(4000, 1)[900:]},
        )
        for level in (1, 6, 9)
    },
    **{kind: (lambda make=make: make(40_000), {}) for kind, make in inputs.KINDS.items()},
    "reads": (lambda: forests.reads(400), {}),
    "textbook": (lambda: text(3000), {"model": "textbook"}),
    "recovery": (lambda: noise(300_000), {"level": 1, "recovery": 20}),
    "arrays": (numbers, {}),
    "odd items": (lambda: golden("v3-arrays-patched"), {}),
    "copies": (lambda: golden("copies-between"), {"level": 4, "block_size": 4000, "long": 1 << 20}),
    "base64, animation and flushes": (
        lambda: golden("v3-spellings", "v3-nested", "v3-animation", "v3-flushes"),
        {},
    ),
    **{
        f"level {level}, photographs": (
            lambda: golden("v3-jpeg-baseline", "v3-jpeg-progressive"),
            {"level": level},
        )
        for level in (6, 9)
    },
    "deflate and PNG": (
        lambda: golden("deflate", "deflate-corrections", "deflate-cuts", "deflate-profiles"),
        {},
    ),
}


def written(name):
    make, options = CASES[name]
    return hashlib.sha256(ctwzip.compress(make(), **options)).hexdigest()


def check(name):
    expected = json.loads(EXPECTED.read_text())[name]
    assert written(name) == expected, f"{name} is written differently: see tests/golden/writing.py"


if __name__ == "__main__":
    EXPECTED.write_text(json.dumps({name: written(name) for name in CASES}, indent=1) + "\n")
