"""Files that hold deflate streams: from zlib, and from a writer that makes every choice at random."""

import io
import random
import struct
import tarfile
import zipfile
import zlib

LENGTH_EXTRAS = [0] * 8 + [bits for bits in range(1, 6) for _ in range(4)]
DISTANCE_EXTRAS = [0, 0] + [bits for bits in range(14) for _ in range(2)]
RUN_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]
FIXED_LENGTHS = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8, [5] * 32


def deflate(data, level=6, memory=8, strategy=0, window_bits=-15):
    compressor = zlib.compressobj(level, zlib.DEFLATED, window_bits, memory, strategy)
    return compressor.compress(data) + compressor.flush()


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


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png(width, height, rows, depth=8, colour=2, interlaced=False, chunk=8192, level=6):
    """A PNG file around rows that are filtered already."""
    stream = zlib.compress(rows, level)
    chunks = [png_chunk(b"IHDR", struct.pack(">IIBBxxB", width, height, depth, colour, interlaced))]
    chunks += [png_chunk(b"IDAT", stream[at : at + chunk]) for at in range(0, len(stream), chunk)]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks) + png_chunk(b"IEND", b"")


def filtered_rows(row_bytes, height, seed=0):
    """Small differences, behind filters of every kind."""
    rng = random.Random(seed)
    small = bytes([0, 0, 0, 1, 1, 255, 255, 2]) * 32
    return b"".join(
        bytes([rng.randrange(5)]) + rng.randbytes(row_bytes).translate(small) for _ in range(height)
    )


class OddWriter:
    """Writes a valid stream that no sensible encoder would."""

    def __init__(self, seed):
        self.rng, self.bits, self.plain = random.Random(seed), [], bytearray()

    def put(self, value, count):
        self.bits += [value >> place & 1 for place in range(count)]

    def pad(self):
        self.put(self.rng.choice([0, self.rng.randrange(128)]), -len(self.bits) % 8)

    def stream(self, blocks, tokens):
        """Return the stream and its plain bytes. A block has up to `tokens` tokens."""
        for number in range(blocks):
            kind, count = self.rng.randrange(3), self.rng.choice([0, 1, self.rng.randrange(tokens), tokens])
            self.put((number == blocks - 1) | kind << 1, 3)
            if kind == 0:
                self.stored(count)
            else:
                self.huffman([*(self.token() for _ in range(count)), ((256, 0, 0),)], dynamic=kind == 2)
        self.pad()
        value = int("".join(map(str, reversed(self.bits))), 2)
        return value.to_bytes(len(self.bits) // 8, "little"), bytes(self.plain)

    def stored(self, size):
        body = bytes(self.rng.choices(b"abc\xff", k=size))
        self.pad()
        for byte in struct.pack("<HH", size, size ^ 0xFFFF) + body:
            self.put(byte, 8)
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
        first = (285, 0, 0) if length == 258 and rng.random() < 0.7 else spell(length - 3, LENGTH_EXTRAS, 257)
        return first, spell(distance - 1, DISTANCE_EXTRAS, 0)

    def huffman(self, tokens, dynamic):
        lengths = FIXED_LENGTHS
        if dynamic:
            literals = self.tree({token[0][0] for token in tokens}, 286, 15, least=257)
            distances = self.tree({token[1][0] for token in tokens if token[1:]}, 30, 15, least=1, lone=True)
            self.head(*(lengths := (literals, distances)))
        codes = [canonical(part) for part in lengths]
        for token in tokens:
            for code, (symbol, value, bits) in zip(codes, token, strict=False):
                self.bits += code[symbol]
                self.put(value, bits)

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
            runs.append((symbol, count - least, bits))
            at += count
        code = self.tree({run[0] for run in runs}, 19, 7, least=19)
        given = self.rng.randint(max(4, *(RUN_ORDER.index(s) + 1 for s in range(19) if code[s])), 19)
        self.put(len(literals) - 257 | (len(distances) - 1) << 5 | (given - 4) << 10, 14)
        for symbol in RUN_ORDER[:given]:
            self.put(code[symbol], 3)
        codes = canonical(code)
        for symbol, value, bits in runs:
            self.bits += codes[symbol]
            self.put(value, bits)


def spell(value, extras, symbol):
    for bits in extras:
        if value < 1 << bits:
            return symbol, value, bits
        value, symbol = value - (1 << bits), symbol + 1
    raise ValueError(value)


def canonical(lengths):
    codes, code, before = {}, 0, 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        code <<= length - before
        codes[symbol], code, before = [int(bit) for bit in f"{code:0{length}b}"], code + 1, length
    return codes


def odd_gzip(seed, blocks=6, tokens=120):
    return gzip_around(*OddWriter(seed).stream(blocks, tokens))
