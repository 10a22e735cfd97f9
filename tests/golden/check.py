"""Check the golden archives, and the bytes that are written, on this machine: `python -m tests.golden.check`.

It needs only ctwzip.
"""

import hashlib
import json
import platform
from pathlib import Path

import ctwzip
from ctwzip import CorruptError, TruncatedError, UnsupportedError
from tests.golden import writing

FOLDER = Path(__file__).with_name("archives")
MANIFEST = Path(__file__).with_name("manifest.json")
DICTIONARY = FOLDER / "dictionary.bin"
DEFLATED_DICTIONARY = FOLDER / "deflated-dictionary.bin"

# The error that each refused archive must give, and words of its message.
REFUSALS = {
    "bad-content-checksum": (CorruptError, "decoded bytes fail their checksum"),
    "bad-copy-forwards": (CorruptError, "a copy points forwards"),
    "bad-copy-of-copy": (CorruptError, "outside the own bytes of its source"),
    "bad-copy-outside-window": (CorruptError, "a copy points outside its window"),
    "bad-frame-checksum": (CorruptError, "a record fails its checksum"),
    "bad-lost-block": (CorruptError, "offset 158: a block is lost, repeated or out of order"),
    "bad-magic": (CorruptError, "magic is wrong"),
    "bad-no-end": (TruncatedError, "offset 460: the input ends inside a stream"),
    "bad-payload-checksum": (CorruptError, "payload fails its checksum"),
    "bad-pieces": (CorruptError, "a piece of a block lies outside it"),
    "bad-sorting-counts": (CorruptError, "counts of bytes do not add up"),
    "bad-sorting-entry": (CorruptError, "starts at a row that it does not have"),
    "bad-sorting-flags": (CorruptError, "flags that mean nothing"),
    "bad-sorting-long-run": (CorruptError, "a run that does not fit"),
    "bad-sorting-spent-byte": (CorruptError, "a run that does not fit"),
    "bad-swapped-blocks": (CorruptError, "offset 14: a block is lost, repeated or out of order"),
    "bad-trailing-garbage": (CorruptError, "neither a stream nor padding"),
    "bad-tree": (CorruptError, "decision tree is malformed"),
    "bad-truncated": (TruncatedError, "offset 254: the input ends inside a stream"),
    "bad-v3-extent": (CorruptError, "layers are not as its header says"),
    "bad-v3-no-recovery": (TruncatedError, "more than its recovery records can mend"),
    "bad-v3-order": (CorruptError, "layers are out of order"),
    "bad-word-codes": (CorruptError, "word codes are malformed"),
    "unsupported-kind": (UnsupportedError, "record type 0x3c"),
    "unsupported-layer": (UnsupportedError, "layers of the block"),
    "unsupported-method": (UnsupportedError, "method 255"),
    "unsupported-parameter": (UnsupportedError, "parameter 255"),
    "unsupported-v3-layer": (UnsupportedError, "layer 255"),
    "unsupported-v3-unwrapper": (UnsupportedError, "unwrapper 255"),
    "unsupported-version": (UnsupportedError, "format version 7"),
}


def manifest():
    return json.loads(MANIFEST.read_text())


def names(prefix=""):
    return [name for name in manifest() if name.startswith(prefix) and name.endswith(".ctw")]


def dictionary_of(name):
    return (DEFLATED_DICTIONARY if "deflated-dictionary" in name else DICTIONARY).read_bytes()


def check_refusal(archive, kind, words):
    refusal = None
    try:
        ctwzip.decompress(archive)
    except ctwzip.CTWError as error:
        refusal = error
    assert type(refusal) is kind and words in str(refusal), (
        f"wanted {kind.__name__}({words}), got {refusal!r}"
    )


def check(name):
    archive, facts = (FOLDER / name).read_bytes(), manifest()[name]
    assert hashlib.sha256(archive).hexdigest() == facts["sha256"], f"{name} has been edited"
    dictionary = ctwzip.Dictionary(dictionary_of(name))
    if not name.startswith("good-"):
        check_refusal(archive, *REFUSALS[name.removesuffix(".ctw")])
        return
    data = ctwzip.decompress(archive, dictionary=dictionary)
    assert hashlib.sha256(data).hexdigest() == facts.get("content_sha256"), f"{name} gave the wrong bytes"


def main():
    for name in names():
        check(name)
    for name in writing.CASES:
        writing.check(name)
    place = f"{platform.machine()}, Python {platform.python_version()}"
    print(
        f"{len(names())} golden archives hold, and {len(writing.CASES)} are written as expected, on {place}"
    )


if __name__ == "__main__":
    main()
