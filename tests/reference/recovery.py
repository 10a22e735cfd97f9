"""docs/recovery.md: marks and sets of recovery records. It checks every byte of them, and mends nothing."""

import zlib

from tests.reference.fields import require

FIRST, LAST = 1, 2
POWERS = [1]
for _ in range(65534):
    POWERS.append(POWERS[-1] << 1 ^ (0x1100B if POWERS[-1] >> 15 else 0))
LOGARITHMS = {power: exponent for exponent, power in enumerate(POWERS)}


def shape(share, size, alone):
    budget = share * (size if alone else max(size, 52 * 2**20)) // 10000
    lane = 512 * min(49152, 8192 * 546 * 10000 // (512 * share))
    shard = 512
    if alone and size <= min(lane, 2**24):
        lanes = 1
        while shard > 2 and shard * max(shard, 34) > 34 * budget and 2 * size <= 49152 * shard:
            shard //= 2
    else:
        lanes = 7 * -(-size // (7 * lane))
    return shard, lanes, min(max(budget // (lanes * (shard + 34)), 1), 8192)


def weighted_sum(vectors, length, y):
    """S(v, y), for vectors of so many bytes."""
    total = [0] * (length // 2)
    for i, vector in enumerate(vectors):
        for place in range(len(total)):
            if symbol := int.from_bytes(vector[2 * place : 2 * place + 2], "little"):
                total[place] ^= POWERS[(LOGARITHMS[symbol] - LOGARITHMS[(65535 - i) ^ y]) % 65535]
    return b"".join(symbol.to_bytes(2, "little") for symbol in total)


def payload(group, shard, lanes, number):
    row, lane = divmod(number, lanes)
    shards = [group[at : at + shard] for at in range(lane * shard, len(group), lanes * shard)]
    checks = [(int.from_bytes(each, "little") % 2_654_435_761).to_bytes(4, "little") for each in shards]
    locator = weighted_sum(checks, 4, 2 * row) + weighted_sum(checks, 4, 2 * row + 1)
    return locator + weighted_sum(shards, shard, row)


class Protection:
    """Follows an archive's marks and sets. `start` is that of the open group, if there is one."""

    def __init__(self, data):
        self.data, self.start = data, None

    def mark(self, record):
        require(self.start is None, "a mark comes before the last set")
        self.start, self.first, self.share = record.position, FIRST, record.body.integer(2)
        require(1 <= self.share <= 10000 and not record.body.left, "a mark is malformed")

    def set(self, record, read_next, magic):
        require(self.start is not None and self.start < record.position, "a set has no group")
        group, flags, kind = self.data[self.start : record.position], record.flags, record.kind
        require(flags & FIRST == self.first and len(group) <= 2**29, "a set's flags or size are wrong")
        shard, lanes, rows = shape(self.share, len(group), flags == FIRST | LAST)
        for number in range(lanes * rows):
            record = read_next() if number else record
            fields = [record.kind, record.flags, *map(record.body.integer, (2, 4, 4, 4))]
            require(
                fields == [kind, flags, self.share, len(group), zlib.crc32(group), number], "a field is wrong"
            )
            mask, masked = record.body.integer(1), record.body.rest()
            require(magic not in masked, "a payload holds the magic")
            require(
                bytes(byte ^ mask for byte in masked) == payload(group, shard, lanes, number),
                "a sum is wrong",
            )
        self.first = 0
        return flags & LAST
