"""Where blocks end."""

from typing import NamedTuple

from ctwzip.coding.varint import MAX_ROWS
from ctwzip.container.records import MAX_BLOCK_SIZE
from ctwzip.policy.plan import Plan

MAX_COPIES = 1 << 20
SPARE_SHARE = 16  # a block that lacks less than this share of the block size is full
# Photographs gain little from one another, so they go in small blocks, which keep all cores busy.
PHOTOGRAPHS_IN_A_BLOCK, PHOTOGRAPHS_PERCENT = 2 << 20, 75


class Tally(NamedTuple):
    """Of a block so far."""

    size: int = 0
    plain_size: int = 0
    segments: int = 0
    photographs: int = 0  # bytes
    is_in_photograph: bool = False  # which the next piece goes on with

    @property
    def bulk(self) -> int:
        return max(self.size, self.plain_size)


def room_left(plan: Plan, tally: Tally, copied: int, copies: int) -> int:
    """Return by how many bytes the block may grow before it is looked at again. With 0, it ends."""
    room = min(plan.block_size + copied, plan.span) - tally.bulk
    is_full = SPARE_SHARE * room <= plan.block_size or copies >= MAX_COPIES or tally.segments == MAX_ROWS
    return 0 if is_full or has_enough_photographs(tally, copied) else room


def has_enough_photographs(tally: Tally, copied: int = 0) -> bool:
    new = tally.photographs - copied
    return new >= PHOTOGRAPHS_IN_A_BLOCK and 100 * new >= PHOTOGRAPHS_PERCENT * (tally.bulk - copied)


def may_grow_to(plan: Plan, tally: Tally, memory: int) -> bool:
    """Whether a block may pass its span, for a segment or a photograph that should not be cut."""
    is_allowed = tally.bulk <= MAX_BLOCK_SIZE and tally.segments <= MAX_ROWS
    need = plan.buffers(tally.size, tally.plain_size, bool(tally.segments), bool(tally.photographs))
    return is_allowed and need <= memory
