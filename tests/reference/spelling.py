"""docs/layers/base64.md."""

import string

from tests.reference.fields import require

ALPHABET = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()


def digits(group, size, base):
    """A group of up to `size` bytes gives one digit more than it has bytes."""
    number = int.from_bytes(group.ljust(size, b"\0"), "big")
    return [number // base**place % base for place in range(size, -1, -1)][: len(group) + 1]


def groups(content, size):
    return (content[at : at + size] for at in range(0, len(content), size))


def base64(content, record):
    return laid_out(
        [ALPHABET[digit] for group in groups(content, 3) for digit in digits(group, 3, 64)], record
    )


def ascii85(content, record):
    characters = []
    for group in groups(content, 4):
        characters += b"z" if group == bytes(4) else [33 + digit for digit in digits(group, 4, 85)]
    return laid_out(characters, record)


def laid_out(characters, record):
    first, width = record.short(), record.short()
    separator, plus, slash = (record.take(record.short()) for _ in range(3))
    require(separator or not width, "lines have no separator")
    result = bytearray()
    for number, character in enumerate(characters):
        if width and number >= first and (number - first) % width == 0:
            result += separator
        result += {ord("+"): plus, ord("/"): slash}.get(character, bytes([character]))
    return bytes(result)
