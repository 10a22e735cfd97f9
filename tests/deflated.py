"""Files that hold deflate streams: from zlib, and from a writer that makes every choice at random."""

import io
import itertools
import random
import struct
import tarfile
import zipfile
import zlib

from tests.archives import text
from tests.reference.deflate_blocks import DISTANCE_EXTRAS, FIXED_LENGTHS, LENGTH_EXTRAS, Bits, spelling
from tests.reference.deflate_heads import RUN_ORDER


def deflate(data, level=6, memory=8, strategy=0, window_bits=-15):
    compressor = zlib.compressobj(level, zlib.DEFLATED, window_bits, memory, strategy)
    return compressor.compress(data) + compressor.flush()


def flushed(data, every, flush=zlib.Z_FULL_FLUSH, level=6, window_bits=31):
    compressor = zlib.compressobj(level, zlib.DEFLATED, window_bits)
    pieces = (data[at : at + every] for at in range(0, len(data), every))
    return (
        b"".join(compressor.compress(piece) + compressor.flush(flush) for piece in pieces)
        + compressor.flush()
    )


def gzip_around(stream, data):
    return b"\x1f\x8b\x08" + bytes(7) + stream + struct.pack("<II", zlib.crc32(data), len(data))


def gzipped(data, level=6):
    return gzip_around(deflate(data, level), data)


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for number, data in enumerate(files):
            archive.writestr(zipfile.ZipInfo(f"file{number}"), data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def tarred(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for number, data in enumerate(files):
            entry = tarfile.TarInfo(f"file{number}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def skewed():
    """Bytes whose Huffman code would be longer than deflate allows."""
    data = bytearray(b"".join(bytes([symbol]) * int(1.7**symbol + 1) for symbol in range(17)))
    random.Random(0).shuffle(data)
    return bytes(data)


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png_head(width, height, depth=8, colour=2, interlaced=False):
    fields = struct.pack(">IIBBxxB", width, height, depth, colour, interlaced)
    return b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", fields)


def animation(frames, chunk=8192):
    """An animated PNG in colour. A frame is its width, its height and its filtered rows."""
    file, numbers = png_head(*frames[0][:2]), itertools.count()
    file += png_chunk(b"acTL", struct.pack(">II", len(frames), 0))
    for is_later, (width, height, rows) in enumerate(frames):
        file += png_chunk(b"fcTL", struct.pack(">5I2H2x", next(numbers), width, height, 0, 0, 1, 10))
        stream = zlib.compress(rows)
        for body in (stream[at : at + chunk] for at in range(0, len(stream), chunk)):
            file += (
                png_chunk(b"fdAT", next(numbers).to_bytes(4) + body) if is_later else png_chunk(b"IDAT", body)
            )
    return file + png_chunk(b"IEND", b"")


def png(width, height, rows, depth=8, colour=2, interlaced=False, chunk=8192, level=6):
    """A PNG file around rows that are filtered already."""
    stream = zlib.compress(rows, level)
    chunks = [png_chunk(b"IDAT", stream[at : at + chunk]) for at in range(0, len(stream), chunk)]
    return png_head(width, height, depth, colour, interlaced) + b"".join(chunks) + png_chunk(b"IEND", b"")


def filtered_rows(row_bytes, height, seed=0, paeth=0.85):
    """Small differences behind filters of every kind. A share of the rows has Paeth's for certain."""
    rng, small = random.Random(seed), bytes([0, 0, 0, 1, 1, 255, 255, 2]) * 32
    kinds = [4 if rng.random() < paeth else rng.randrange(5) for _ in range(height)]
    kinds[1:5] = range(4)
    return b"".join(bytes([kind]) + rng.randbytes(row_bytes).translate(small) for kind in kinds[:height])


class OddWriter:
    """Writes a valid stream that no sensible encoder would."""

    def __init__(self, seed):
        self.rng, self.bits, self.plain = random.Random(seed), Bits(), bytearray()

    def pad(self):
        self.bits.pad(self.rng.choice([0, self.rng.randrange(128)]))

    def stream(self, blocks, tokens):
        """Return the stream and its plain bytes. A block has up to `tokens` tokens."""
        for number in range(blocks):
            kind, count = self.rng.randrange(3), self.rng.choice([0, 1, self.rng.randrange(tokens), tokens])
            self.bits.put((number == blocks - 1) | kind << 1, 3)
            if kind == 0:
                self.stored(count)
            else:
                self.huffman([*(self.token() for _ in range(count)), ((256, 0, 0),)], dynamic=kind == 2)
        self.pad()
        return self.bits.whole_bytes(), bytes(self.plain)

    def stored(self, size):
        body = bytes(self.rng.choices(b"abc\xff", k=size))
        self.pad()
        for byte in struct.pack("<HH", size, size ^ 0xFFFF) + body:
            self.bits.put(byte, 8)
        self.plain += body

    def token(self):
        """Return (symbol, extra value, extra bits) for a literal, or for a length and a distance."""
        rng = self.rng
        if not self.plain or rng.random() < 0.6:
            self.plain.append(rng.choice([97, 98, 99, rng.randrange(256)]))
            return ((self.plain[-1], 0, 0),)
        length = rng.choice([3, 3, 4, 5, 9, rng.randint(3, 258), 258])
        reach = min(len(self.plain), 32768)
        distance = rng.choice([1, reach, rng.randint(1, reach), rng.randint(1, min(reach, 20))])
        for _ in range(length):
            self.plain.append(self.plain[-distance])
        first = (
            (285, 0, 0) if length == 258 and rng.random() < 0.7 else spelling(length - 3, LENGTH_EXTRAS, 257)
        )
        return first, spelling(distance - 1, DISTANCE_EXTRAS, 0)

    def huffman(self, tokens, dynamic):
        lengths = FIXED_LENGTHS
        if dynamic:
            literals = self.tree({token[0][0] for token in tokens}, 286, 15, least=257)
            distances = self.tree({token[1][0] for token in tokens if token[1:]}, 30, 15, least=1, lone=True)
            self.head(*(lengths := (literals, distances)))
        self.bits.put_tokens(tokens, lengths)

    def tree(self, used, size, longest, least, lone=False):
        """A complete code of any shape, with some needless symbols. If `lone`, it may have one or none."""
        rng = self.rng
        symbols = sorted(used | set(rng.sample(range(size), rng.choice([0 if lone else 2, 2, size // 2]))))
        depths = [1, 1]
        while len(depths) < len(symbols):
            depths.sort()
            open_depths = sum(depth < longest for depth in depths)
            depths += [depths.pop(rng.choice([open_depths - 1, rng.randrange(open_depths)])) + 1] * 2
        rng.shuffle(depths)
        lengths = dict(zip(symbols, depths, strict=False))
        return [lengths.get(symbol, 0) for symbol in range(rng.randint(max([least - 1, *symbols]) + 1, size))]

    def head(self, literals, distances):
        lengths, runs, at = literals + distances, [], 0
        while at < len(lengths):
            same = next(
                (n for n, length in enumerate(lengths[at:]) if length != lengths[at]), len(lengths) - at
            )
            repeats, zero = at > 0 and lengths[at - 1] == lengths[at], lengths[at] == 0
            ways = [(lengths[at], 1, 0, True), (16, 3, 2, repeats), (17, 3, 3, zero), (18, 11, 7, zero)]
            symbol, least, bits, _ = self.rng.choice([way for way in ways if way[3] and way[1] <= same])
            most = min(same, least + (1 << bits) - 1)
            count = self.rng.choice([most, self.rng.randint(least, most)])
            runs.append((symbol, count))
            at += count
        code = self.tree({run[0] for run in runs}, 19, 7, least=19)
        given = self.rng.randint(max(4, *(RUN_ORDER.index(s) + 1 for s in range(19) if code[s])), 19)
        self.bits.put_head(literals, distances, runs, [code[symbol] for symbol in RUN_ORDER[:given]])


def odd_gzip(seed, blocks=6, tokens=120):
    return gzip_around(*OddWriter(seed).stream(blocks, tokens))


def inexact_gzip(data):
    """A stream that is worth opening, but needs corrections of every common kind."""
    pieces, step = [], 1500
    for number, at in enumerate(range(0, len(data), step)):
        level, strategy = [(9, 0), (1, 0), (6, zlib.Z_FIXED), (9, 0), (0, 0), (6, zlib.Z_FILTERED)][
            number % 6
        ]
        compressor = zlib.compressobj(level, zlib.DEFLATED, -15, 2, strategy, data[:at] or b"\0")
        pieces += [compressor.compress(data[at : at + step]), compressor.flush(zlib.Z_SYNC_FLUSH)]
    return gzip_around(b"".join(pieces) + deflate(b""), data)


def mixed_file():
    """A zip, a gzip file within another, a zlib stream and a picture."""
    words = [text(2500, seed) for seed in range(5)]
    picture = png(16, 12, filtered_rows(48, 12), chunk=100)
    return zipped(words[:2]) + gzipped(words[2] + gzipped(words[3], 1), 9) + zlib.compress(words[4]) + picture
