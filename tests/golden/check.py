"""Check every golden archive on this machine: `python -m tests.golden.check`. It needs only ctwzip."""

import hashlib
import json
import platform
from pathlib import Path

import ctwzip
from ctwzip import methods
from tests.archives import coded_blocks

FOLDER = Path(__file__).with_name("archives")
MANIFEST = Path(__file__).with_name("manifest.json")
DICTIONARY = FOLDER / "dictionary.bin"


def manifest():
    return json.loads(MANIFEST.read_text())


def names(prefix=""):
    return [name for name in manifest() if name.startswith(prefix) and name.endswith(".ctw")]


def check(name):
    archive, facts = (FOLDER / name).read_bytes(), manifest()[name]
    assert hashlib.sha256(archive).hexdigest() == facts["sha256"], f"{name} has been edited"
    dictionary = ctwzip.Dictionary(DICTIONARY.read_bytes())
    refusal = {"good": (), "bad": ctwzip.CorruptError, "unsupported": ctwzip.UnsupportedError}[
        name.split("-")[0]
    ]
    try:
        data = ctwzip.decompress(archive, dictionary=dictionary)
    except refusal:
        return
    assert hashlib.sha256(data).hexdigest() == facts.get("content_sha256"), f"{name} gave the wrong bytes"

    # A method must also go on writing the same bits.
    for coding, payload in coded_blocks(archive):
        block, data = data[: coding.size], data[coding.size :]
        recipe = methods.Recipe(coding.method, coding.parameter)
        encoded = methods.encode(recipe, block, dictionary if coding.dictionary else None)
        assert encoded[:2] == (recipe, payload), f"{name} would now be written differently"


def main():
    for name in names():
        check(name)
    print(f"{len(names())} golden archives hold on {platform.machine()}, Python {platform.python_version()}")


if __name__ == "__main__":
    main()
