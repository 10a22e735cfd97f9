"""A group is a stretch of an archive that one set of recovery records protects. This gives their shape."""

import functools
from typing import NamedTuple

WHOLE_SHARE = 10_000  # a share is in hundredths of a percent
MAX_GROUP_SIZE = 1 << 29
LOCATOR_SIZE = 8  # of a recovery record's payload; a shard is the rest

_SECTOR = 512  # the largest shard, so that a disk's lost sector costs one
_OVERHEAD = 34  # of a record, beside its shard
_SHORT_SHARD = 128  # below it, a record's length takes one byte less
_LANES = 7  # a prime, so that damage at regular distances seldom falls into one lane
# Of the field's 65,536 points, a row of data takes one, and a row of records two.
_MAX_DATA_ROWS, _MAX_ROWS = 49_152, 8_192
_MAX_SINGLE_ROWS = 32_768
_LEAST_PAID = 52 << 20  # one group of several gets the records of so many bytes, however short it is


class Shape(NamedTuple):
    """Shard or record number `n` lies in lane `n % lanes` and row `n // lanes`. Each lane is one codeword."""

    shard: int  # bytes
    lanes: int
    rows: int  # of records

    @property
    def records(self) -> int:
        return self.lanes * self.rows

    @property
    def payload_size(self) -> int:
        return LOCATOR_SIZE + self.shard

    @property
    def record_size(self) -> int:
        return _OVERHEAD + self.shard - (self.shard < _SHORT_SHARD)

    @property
    def set_size(self) -> int:
        return self.records * self.record_size

    def longest_burst(self, rows: int) -> int:
        """The bytes in a row that so many rows of records mend, wherever they begin."""
        return max((rows * self.lanes - 1) * self.shard, 0) or min(rows, 1)


class Group(NamedTuple):
    share: int
    size: int
    checksum: int = 0
    is_first: bool = True
    is_last: bool = True

    @property
    @functools.lru_cache(8)  # noqa: B019  # each record of a set asks for it
    def shape(self) -> Shape:
        is_alone = self.is_first and self.is_last
        budget = self.share * max(self.size, 0 if is_alone else _LEAST_PAID) // WHOLE_SHARE
        shard, lanes = _SECTOR, 1
        if is_alone and self.size <= largest_single_lane(self.share):
            # Small shards waste the budget on overhead, and large ones on the intact bytes beside damage.
            while shard > 2 and shard * max(shard, _OVERHEAD) > _OVERHEAD * budget:
                if 2 * self.size > shard * _MAX_DATA_ROWS:
                    break
                shard //= 2
        else:
            lanes = capacity(self.share, self.size) // _lane_size(self.share)
        return Shape(shard, lanes, min(max(budget // (lanes * (shard + _OVERHEAD)), 1), _MAX_ROWS))


def _lane_size(share: int) -> int:
    return _SECTOR * min(_MAX_DATA_ROWS, _MAX_ROWS * (_SECTOR + _OVERHEAD) * WHOLE_SHARE // (_SECTOR * share))


def largest_single_lane(share: int) -> int:
    return min(_lane_size(share), _SECTOR * _MAX_SINGLE_ROWS)


def capacity(share: int, size: int) -> int:
    """How far a group of several lanes can grow from this size before it would need more of them."""
    return size + -size % (_LANES * _lane_size(share))
