"""Word codes as a method: the first engine reads them, with models that were made for them."""

import functools
import json
import os

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError
from ctwzip.methods.base import WORDS, Encoded
from ctwzip.methods.engine.kernels.layout import Shape
from ctwzip.methods.engine.method import Engine
from ctwzip.methods.engine.model import PROSE, TEXT, Model
from ctwzip.native import Buffer
from ctwzip.native.chunked import Meter, Progress
from ctwzip.transforms import words

FOLDER = os.path.join(os.path.dirname(__file__), "models")
KINDS = (TEXT, PROSE)


@functools.cache
def load_model(kind: str) -> Model:
    with open(os.path.join(FOLDER, f"words-{kind}.json"), "rb") as file:
        return Model(json.load(file))


class EngineForCodes(Engine):
    def model_for(self, kind: str) -> Model:
        if kind not in KINDS:
            raise CorruptError("a block names a model that its method lacks")
        return load_model(kind)


ENGINE = EngineForCodes(WORDS, "words", Shape(8, 1, 4))


class Words:
    parameters, describe = ENGINE.parameters, ENGINE.describe

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        engine = ENGINE.memory_needed(parameter, size, words.MAX_GROWTH * dictionary_size)
        return engine + words.MAX_GROWTH * size + dictionary_size + words.MEMORY

    def encode(self, size: int, saving: int, codes: Encoded) -> Encoded | None:
        """`codes` is what ENGINE has made of a block's word codes, which are `saving` shorter than it."""
        payload = pack_varint(saving) + codes.payload
        return codes._replace(payload=payload) if len(payload) < size else None

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> bytes:
        fields = FieldReader(payload)
        if (coded_size := size - fields.varint()) < 1:
            raise CorruptError("a block's word codes save more than it holds")
        meter, primer = Meter(progress, size, coded_size), words.in_word_codes(dictionary)
        coded = ENGINE.decode(parameter, payload[fields.position :], coded_size, primer, meter.advance)
        plain = Buffer(size)
        if words.standard().restore(coded, plain) < size:
            raise CorruptError("a block's word codes stand for too few bytes")
        return bytes(plain.view)


METHODS = {WORDS: Words()}
