"""docs/layers/png.md."""

import itertools
import zlib

from tests.reference.fields import Fields, require


def word(number):
    return (number % 2**32).to_bytes(4, "big")


def chunks(content, record):
    return split(Fields(content), record.short(), itertools.repeat(b"IDAT"), record)


def frame_chunks(content, record):
    difference, sequences = record.short(), itertools.count(record.short())
    return split(Fields(content), difference, (b"fdAT" + word(number) for number in sequences), record)


def split(content, difference, heads, record):
    result, ran_out = bytearray(), False
    while record.left:
        length, count = record.short(), record.short()
        for head in itertools.islice(heads, count):
            require(not ran_out and length < 2**32 and difference < 2**32, "a chunk does not fit")
            require(len(result) <= 2**28, "the chunks pass any room")
            ran_out = length > content.left
            chunk = head + content.take(min(length, content.left))
            result += word(length + len(head) - 4) + chunk
            result += b"" if ran_out else word(zlib.crc32(chunk) ^ difference)
            difference = 0
    return bytes(result)


def rows(content, record):
    width, step, filters = record.short(), record.short(), record.rest()
    require(0 < step <= width and 0 < width * len(filters) <= len(content), "the rows do not fit")
    require(max(filters) <= 4, "a filter is unknown")
    pixels, above, result = content[-width * len(filters) :], bytes(step + width), bytearray()
    for number, kind in enumerate(filters):
        row = bytes(step) + pixels[number * width :][:width]
        result.append(kind)
        for at in range(width):
            a, b, c = row[at], above[at + step], above[at]
            paeth = min((a, b, c), key=lambda value, estimate=a + b - c: abs(estimate - value))
            result.append((row[at + step] - (0, a, b, (a + b) // 2, paeth)[kind]) % 256)
        above = row
    return bytes(result)
