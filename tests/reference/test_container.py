"""The plain decoder opens the examples in docs/format.md, and judges a changed archive as ctwzip does."""

import re
import zlib
from pathlib import Path

import pytest

import ctwzip
from tests.reference.container import MAGIC, read_record, reveal
from tests.reference.decoder import decompress
from tests.reference.fields import Fields

PAGE = (Path(__file__).parents[2] / "docs" / "format.md").read_text(encoding="utf-8")


def example(label):
    lines = re.findall(rf"^(?:{label}) *((?:[0-9A-F]{{2}} *)+)$", PAGE, re.MULTILINE)
    return bytes.fromhex("".join(lines))


COMPACT, LONG = example("(?=C3D4D7DA)"), example("START|BLOCK|END")
each_form = pytest.mark.parametrize("archive", [COMPACT, LONG], ids=["compact", "long"])


def test_the_examples():
    assert decompress(COMPACT) == decompress(LONG) == b"abc"
    assert reveal(example("hidden")) == example("revealed")


@each_form
def test_every_cut_and_every_changed_byte_is_refused(archive):
    for i in range(len(archive)):
        for bad in archive[:i], archive[:i] + bytes([archive[i] ^ 1]) + archive[i + 1 :]:
            with pytest.raises(ValueError):
                decompress(bad)


@each_form
def test_both_refuse_a_changed_field_under_a_right_checksum(archive):
    for start in (found.start() for found in re.finditer(MAGIC, archive)):
        fields = Fields(archive[start:])
        read_record(fields)
        end = start + fields.position - 4
        for i in range(start + 4, end):
            for mask in 1, 2, 4, 8, 16, 32, 128:
                changed = bytearray(archive)
                changed[i] ^= mask
                changed[end : end + 4] = zlib.crc32(changed[start:end]).to_bytes(4, "little")
                with pytest.raises(ValueError):
                    decompress(bytes(changed))
                with pytest.raises(ctwzip.CTWError):
                    ctwzip.decompress(changed)
