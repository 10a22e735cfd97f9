"""Turn a block into word codes, and give those to the first engine with a model made for them."""

import functools
import json
import os
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.dictionary import remembered
from ctwzip.errors import CorruptError
from ctwzip.methods.base import WORDS, Context, Encoded
from ctwzip.methods.engine import Engine
from ctwzip.methods.engine.method import LARGEST_RECORD
from ctwzip.methods.engine.model import PROSE, TEXT, Model
from ctwzip.methods.engine.profile import Profile
from ctwzip.methods.engine.survey import histogram, is_text, kind_of_text
from ctwzip.methods.padding import histogram_without_padding
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms import words
from ctwzip.transforms.meter import Meter

FOLDER = os.path.join(os.path.dirname(__file__), "models")
KINDS = (TEXT, PROSE)
SAVED_PERCENT = 20  # of the text; with fewer known words, the engine's models for letters do as well
# The model for prose has half the lanes. It is for long running text, where that costs least and saves most.
SHORTEST_PROSE, PROSE_PERCENT = 1 << 19, 40  # bytes, and the share of them that belong to codes


@functools.cache
def load_model(kind: str) -> Model:
    with open(os.path.join(FOLDER, f"words-{kind}.json"), "rb") as file:
        return Model(json.load(file))


class EngineForCodes(Engine):
    def model_for(self, kind: str) -> Model:
        if kind not in KINDS:
            raise CorruptError("a block names a model that its method lacks")
        return load_model(kind)

    def classify(self, data: bytes) -> Profile:
        is_long = len(data) >= SHORTEST_PROSE
        return Profile(
            PROSE if is_long and 100 * sum(histogram(data)[128:]) > PROSE_PERCENT * len(data) else TEXT
        )


ENGINE = EngineForCodes(WORDS, "default", shortest_copy=384, uses_substreams=False)


def in_codes(data: bytes) -> bytes | None:
    """Return the codes, unless the data is no text or has too few known words."""
    counts = histogram_without_padding(data)
    if not (sum(counts) and is_text(counts) and kind_of_text(counts) in KINDS):
        return None
    coded = words.standard().shorten(data)
    return bytes(coded.view) if 100 * (len(data) - len(coded)) >= SAVED_PERCENT * sum(counts) else None


class Words(NamedTuple):
    stand_in: Engine  # for blocks that are not English

    @property
    def parameters(self) -> range:
        return ENGINE.parameters

    def describe(self, parameter: int) -> str:
        return ENGINE._replace(family="words").describe(parameter)

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        coded_dictionary = words.MAX_GROWTH * dictionary_size
        engine = ENGINE.memory_needed(parameter, size, coded_dictionary)
        return engine + words.MAX_GROWTH * size + dictionary_size + words.MEMORY

    def fitted(self, parameter: int, size: int) -> int:
        return ENGINE.fitted(parameter, words.MAX_GROWTH * size)

    def choices(self, parameter: int) -> range:
        return ENGINE.choices(parameter)

    def encode(
        self, parameter: int, data: bytes, context: Context, progress: Progress | None
    ) -> Encoded | None:
        dictionary = context.dictionary
        if dictionary and dictionary.data and len(data) <= LARGEST_RECORD:
            # Records go the way of their dictionary, so that it primes one model.
            is_english = remembered(dictionary, "is English", lambda: bool(in_codes(dictionary.data)))
            coded = bytes(words.standard().shorten(data).view) if is_english else None
        else:
            coded = in_codes(data)
        if coded is None or len(coded) > len(data):
            return self.stand_in.encode(parameter, data, context, progress)
        meter, head = Meter(progress, len(data), len(coded)), pack_varint(len(data) - len(coded))
        encoded = ENGINE.encode(parameter, coded, Context(words.in_word_codes(dictionary)), meter.advance)
        if encoded is None or len(head) + len(encoded.payload) >= len(data):
            return None
        return encoded._replace(payload=head + encoded.payload)

    def decode(
        self, parameter: int, payload: bytes, size: int, context: Context, progress: Progress | None
    ) -> bytes:
        fields = FieldReader(payload)
        if (coded_size := size - fields.varint()) < 1:
            raise CorruptError("a block's word codes save more than it holds")
        meter, primer = Meter(progress, size, coded_size), Context(words.in_word_codes(context.dictionary))
        coded = ENGINE.decode(parameter, payload[fields.position :], coded_size, primer, meter.advance)
        plain = Buffer(size)
        if words.standard().restore(coded, plain) < size:
            raise CorruptError("a block's word codes stand for too few bytes")
        return bytes(plain.view)
