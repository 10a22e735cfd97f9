"""The stretches that hints, or the headers within a block, declare to be arrays. They may lie."""

import bisect
import math
import re
import struct
from collections.abc import Sequence

from ctwzip.layers.arrays.kernels.plan import FLOAT, SIGNED, UNSIGNED
from ctwzip.layers.arrays.layout import MAX_FIELDS, MIN_STRETCH, Item, Layout, Stretch
from ctwzip.layers.base import Hint, Items

# Each pattern starts with plain bytes and has a bounded length, so a search is quick in any block.
NPY = (
    rb"\x93NUMPY(?:\x01\0..|[\x02\x03]\0....)\{'descr': ('[^']{1,16}'|\[[^\n]{1,4096}?\)\]), "
    rb"'fortran_order': (True|False), 'shape': \(([\d, ]{0,256})\),? ?\} {0,256}\n"
)
NPY_TYPE = rb"'([<>|][a-zA-Z]\d*(?:\[\w+\])?)'(?:, \(([\d, ]+)\))?(?=\)|$)"
WAV = rb"RIFF....WAVE"
GAP = rb"(?:\s|#[^\n]{0,256}\n){1,16}"
PNM = rb"P([56])%b(\d{1,9})%b(\d{1,9})%b(\d{1,5})\s" % (GAP, GAP, GAP)
PAM = rb"P7\n((?:[^\n]{0,256}\n){4,16}?)ENDHDR\n"

WAV_INTEGERS, WAV_FLOATS, WAV_EXTENSIBLE = 1, 3, 0xFFFE
MAX_WAV_CHUNKS = 32


def declared_stretches(data: bytes, hints: Sequence[Hint]) -> list[Stretch]:
    """Return stretches in order, none overlapping. None passes the end of a hint that it starts in."""
    hinted = [stretch for hint in hints if (stretch := _from_hint(hint))]
    if sum(stretch.size for stretch in hinted) + MIN_STRETCH > len(data):
        return hinted
    readers = {NPY: _npy, WAV: _wav, PNM: _pnm, PAM: _pam}
    matches = [
        (match, read) for pattern, read in readers.items() for match in re.finditer(pattern, data, re.DOTALL)
    ]
    edges = sorted({len(data), *(edge for hint in hints for edge in hint[:2])})
    found = (read(match) for match, read in matches)
    clipped = (
        Stretch.between(
            each.start,
            min(each.end, edges[bisect.bisect_right(edges, each.start)]),
            each.layout,
            each.is_recording,
        )
        for each in found
        if each
    )
    stretches: list[Stretch] = []
    for stretch in sorted([*hinted, *filter(None, clipped)], key=lambda stretch: stretch.start):
        if not stretches or stretch.start >= stretches[-1].end:
            stretches.append(stretch)
    return stretches


def _from_hint(hint: Hint) -> Stretch | None:
    if not isinstance(hint.content, Items) or not (items := Item.parse(hint.content.item_type)):
        return None
    layout = Layout.of(items, hint.content.shape)
    is_plain_bytes = layout.record_size == 1 and not layout.row
    return (
        None
        if is_plain_bytes
        else Stretch.between(hint.start + -hint.content.offset % layout.record_size, hint.stop, layout)
    )


def _stretch(data: bytes, start: int, items: list[Item], shape: tuple[int, ...]) -> Stretch | None:
    """The array may go on in the next block."""
    if not 1 <= len(items) <= MAX_FIELDS:
        return None
    size = math.prod(shape) * sum(item.size for item in items)
    return Stretch.between(start, min(start + size, len(data)), Layout.of(items, shape))


def _numbers(text: bytes) -> tuple[int, ...]:
    return tuple(map(int, re.findall(rb"\d+", text)))


def _npy(match: re.Match[bytes]) -> Stretch | None:
    types, fortran_order, shape = match.groups()
    items = []
    for item_type, repeats in re.findall(NPY_TYPE, types):
        count, parsed = math.prod(_numbers(repeats)), Item.parse(item_type.decode())
        if not parsed or count > MAX_FIELDS:
            return None
        items += parsed * count
    return _stretch(
        match.string, match.end(), items, _numbers(shape)[:: -1 if fortran_order == b"True" else 1]
    )


def _wav(match: re.Match[bytes]) -> Stretch | None:
    data, at, items = match.string, match.end(), []
    for _ in range(MAX_WAV_CHUNKS):
        name, size, at = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little"), at + 8
        if name == b"fmt ":
            items = _wav_frame(data[at : at + min(size, 26)])
        elif name == b"data" and items:
            stretch = _stretch(data, at, items, (size // sum(item.size for item in items),))
            return stretch and stretch._replace(is_recording=True)
        at += size + size % 2
    return None


def _wav_frame(chunk: bytes) -> list[Item]:
    encoding, channels, frame_size, extension = struct.unpack("<HH8xH10xH", chunk.ljust(26, b"\0"))
    encoding, size = extension if encoding == WAV_EXTENSIBLE else encoding, frame_size // max(channels, 1)
    item = Item(FLOAT if encoding == WAV_FLOATS else SIGNED if size > 1 else UNSIGNED, size)
    is_known = encoding in (WAV_INTEGERS, WAV_FLOATS) and item.is_valid() and channels <= MAX_FIELDS
    return [item] * channels if is_known else []


def _picture(match: re.Match[bytes], width: int, height: int, depth: int, top: int) -> Stretch | None:
    sample = Item(UNSIGNED, 2, big_endian=True) if top > 255 else Item(UNSIGNED, 1)
    return _stretch(match.string, match.end(), [sample] * min(depth, MAX_FIELDS + 1), (height, width))


def _pnm(match: re.Match[bytes]) -> Stretch | None:
    kind, width, height, top = map(int, match.groups())
    return _picture(match, width, height, 1 if kind == 5 else 3, top)


def _pam(match: re.Match[bytes]) -> Stretch | None:
    values = dict(re.findall(rb"(?m)^([A-Z]+) +(\d{1,9})\s*$", match[1]))
    return _picture(match, *(int(values.get(name, 0)) for name in (b"WIDTH", b"HEIGHT", b"DEPTH", b"MAXVAL")))
