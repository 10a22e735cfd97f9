"""What reaches a method beside its bytes, and what a stream keeps beside its blocks."""

import array
import io
import zlib

import numpy as np
import pytest

import ctwzip
from ctwzip.api.items import items_of
from ctwzip.api.options import resolve_encoding
from ctwzip.container.records import Skippable
from ctwzip.layers.base import Items
from ctwzip.pipeline.draft import Draft
from ctwzip.pipeline.encoder import Encoder
from tests.archives import CountingExecutor, content, split, text


@pytest.mark.parametrize("item_type", ["<i2", ">u4", "<f8", "|i1", "|u1"])
@pytest.mark.parametrize("wrap", [np.asarray, memoryview])
def test_an_array_gives_its_item_type_and_shape(item_type, wrap):
    assert items_of(wrap(np.zeros((3, 4), item_type))) == Items(item_type, (3, 4))


@pytest.mark.parametrize("data", [b"abc", bytearray(3), array.array("B", b"abc"), np.zeros(3, "u1")])
def test_plain_bytes_give_none(data):
    assert items_of(data) is None


def test_each_block_is_told_its_place_in_the_array():
    seen = []

    class Watching(CountingExecutor):
        def submit(self, function, /, *arguments):
            seen.extend(draft.hints[0].content for draft in arguments if isinstance(draft, Draft))
            return super().submit(function, *arguments)

    ctwzip.compress(np.zeros((5, 25), "<i2"), level=1, block_size=100, executor=Watching())
    assert seen == [Items("<i2", (5, 25), offset) for offset in (0, 100, 200)]


class Checksum:
    purpose, value = 99, 0

    def watch(self, data):
        self.value = zlib.crc32(data, self.value)

    def payload(self):
        return b"%d" % self.value


@pytest.mark.parametrize("block_size", [None, 50])
def test_an_annex_is_kept_in_a_skippable_record(block_size):
    data, output = text(700), io.BytesIO()
    encoder = Encoder(*resolve_encoding({"block_size": block_size}), output.write, annex=Checksum())
    encoder.write(memoryview(data[:300]))
    encoder.write(memoryview(data[300:]))
    encoder.finish()
    kept = next(record for record in split(output.getvalue()) if isinstance(content(record), Skippable))
    assert content(kept).purpose == 99
    assert kept[:-4].endswith(b"%d" % zlib.crc32(data))
    assert ctwzip.decompress(output.getvalue()) == data
