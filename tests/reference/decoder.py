"""A plain decoder, written from the pages in docs alone. It shares no code with ctwzip.

format.md is container.py, layers.py and this module; coder.md and textbook.md have a module each;
engine.md is engine.py, with a module for each of its longer sections; forest.md is the folder forest.
Every other module begins with the name of its page.
"""

import functools
import hashlib
import zlib

from tests.reference import container, engine, layers, sorting, textbook, words
from tests.reference.fields import require
from tests.reference.forest import block as forest


def decompress(archive: bytes, dictionary: bytes | None = None) -> bytes:
    """The content of all the streams. A bad or unsupported archive is a ValueError."""
    content, earlier = [], {}
    for block in container.blocks(archive):
        earlier = earlier if block.offset else {}
        content.append(decode_block(block, dictionary, earlier))
    return b"".join(content)


def decode_block(block, dictionary, earlier):
    if block.dictionary_id is None:
        dictionary = b""
    else:
        require(dictionary is not None, "the dictionary is missing")
        require(hashlib.sha256(dictionary).digest()[:4] == block.dictionary_id, "the dictionary is wrong")
    method = functools.partial(decode, block.method, block.parameter)
    data = layers.decode(block, dictionary, earlier, method)
    require(zlib.crc32(data) == block.check, "the block fails its check")
    return data


def decode(method, parameter, payload, size, dictionary=b""):
    if method == 0 and parameter == 0:
        require(size == len(payload), "a stored block has a saving")
        return payload
    if method == 1 and parameter <= 64:
        return textbook.decode(parameter, payload, size, dictionary)
    if method in engine.FAMILIES and 16 <= parameter <= 30:
        return engine.decode(method, parameter, payload, size, dictionary)
    if method == 5 and 1 <= parameter <= 5:
        return sorting.decode(parameter, payload, size)
    if method in forest.FAMILIES and 16 <= parameter <= 30:
        return forest.decode(method, parameter, payload, size, dictionary)
    if method == 9 and 16 <= parameter <= 30:
        return words.decode(parameter, payload, size, dictionary)
    raise ValueError(f"method {method} with parameter {parameter} is unsupported")
