"""Turn LLVM's object file into an *image*: machine code that runs wherever it is loaded.

A kernel calls nothing and has no variables, so linking is only to lay its sections end to end, and to fill in
the distances between them. That spares each run the loading of LLVM, which takes longer than a small file.
"""

import struct
from typing import NamedTuple

ENTRY = "ctwzip_entry"
_X86_64, _ARM64 = 62, 183
_PROGRAM, _SYMBOLS, _RELOCATIONS = 1, 2, 4  # kinds of section
_LOADED = 2  # a section's flag


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def link(elf: bytes) -> bytes:
    """Return the image, whose last four bytes give its entry. Other CPUs' files are returned as they are."""
    machine, table, count = struct.unpack_from("<18xH20xQ12xH", elf)
    if machine not in (_X86_64, _ARM64):
        return elf
    sections = [_Section(*row) for row in struct.iter_unpack("<IIQQQQIIQQ", elf[table : table + 64 * count])]
    contents = [elf[section.offset : section.offset + section.size] for section in sections]
    image, starts = bytearray(), {}
    for number, section in enumerate(sections):
        if section.kind == _PROGRAM and section.flags & _LOADED:
            image += bytes(-len(image) % max(section.alignment, 1))
            starts[number] = len(image)
            image += contents[number]

    number = next(number for number, section in enumerate(sections) if section.kind == _SYMBOLS)
    names, symbols = contents[sections[number].link], []
    for name, home, value in struct.iter_unpack("<I2xHQ8x", contents[number]):
        symbols.append(
            (names[name : names.index(0, name)].decode(), starts[home] + value if home in starts else None)
        )

    for section, rows in zip(sections, contents, strict=True):
        if section.kind == _RELOCATIONS and section.info in starts:
            for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", rows):
                name, target = symbols[symbol]
                if target is None:
                    raise RuntimeError(f"the kernel needs a symbol from outside: {name}")
                place = starts[section.info] + offset
                (word,) = struct.unpack_from("<I", image, place)
                struct.pack_into("<I", image, place, word | _bits(kind, place, target + addend))
    return bytes(image) + struct.pack("<I", dict(symbols)[ENTRY])


def _bits(kind: int, place: int, target: int) -> int:
    """Return what a relocation adds to the word at `place`. The numbers are those of the two ELF ABIs."""
    match kind:
        case 2 | 4 | 261:  # PC32, PLT32, PREL32
            return target - place & 0xFFFFFFFF
        case 282 | 283:  # JUMP26, CALL26
            return target - place >> 2 & 0x3FFFFFF
        case 275:  # ADR_PREL_PG_HI21: an image is loaded at the start of a page
            pages = (target >> 12) - (place >> 12)
            return (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5
        case 277 | 278 | 284 | 285 | 286 | 299:  # the place within that page, in units of what is read
            return (target & 0xFFF) >> {284: 1, 285: 2, 286: 3, 299: 4}.get(kind, 0) << 10
    raise RuntimeError(f"the kernel needs a relocation of kind {kind}")
