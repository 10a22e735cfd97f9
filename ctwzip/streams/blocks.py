"""The work on one block, as pure functions that any executor can run."""

import zlib
from typing import NamedTuple

from ctwzip import methods
from ctwzip.container.frame import damaged
from ctwzip.container.records import Coding
from ctwzip.errors import CorruptError, CTWError, DictionaryError
from ctwzip.methods import Context, Dictionary, Progress, Recipe
from ctwzip.streams.options import Settings


class CodedBlock(NamedTuple):
    coding: Coding
    payload: bytes
    log_loss: float  # bits


def encode_block(
    recipe: Recipe, data: bytes, context: Context, verify: bool, progress: Progress | None = None
) -> CodedBlock:
    used, payload, log_loss = methods.encode(recipe, data, context, progress)
    if verify and methods.decode(used, payload, len(data), context, progress) != data:
        raise CTWError("verification failed: a block does not decode to its input")
    name = None if context.dictionary is None else context.dictionary.id
    return CodedBlock(Coding(*used, len(data), zlib.crc32(data), name), payload, log_loss)


def decode_block(
    coding: Coding,
    payload: bytes,
    dictionary: Dictionary | None,
    position: int,
    progress: Progress | None = None,
) -> bytes:
    """Return the block's checked bytes. Errors name `position`, its place in the archive."""
    primer = None if coding.dictionary is None else dictionary
    try:
        data = methods.decode(recipe_of(coding), payload, coding.size, Context(primer), progress)
    except CorruptError as error:
        raise damaged(position, str(error)) from None
    if zlib.crc32(data) != coding.checksum:
        raise damaged(position, "a block's decoded bytes fail their checksum")
    return data


def recipe_of(coding: Coding) -> Recipe:
    return Recipe(coding.method, coding.parameter)


def admit_block(coding: Coding, settings: Settings) -> int:
    """Return the memory that decoding needs, or say why the block cannot be decoded."""
    methods.check(recipe_of(coding))
    if coding.dictionary is not None:
        name = coding.dictionary.hex()
        if settings.dictionary is None:
            raise DictionaryError(f"a dictionary is needed: the one whose SHA-256 begins with {name}")
        if settings.dictionary.id != coding.dictionary:
            given = settings.dictionary.id.hex()
            raise DictionaryError(f"wrong dictionary: its SHA-256 must begin with {name}, not {given}")
    return settings.admit(recipe_of(coding), coding.size, coding.dictionary is not None)
