"""Which of the copies that were found are made. A model does better with some repeats left in."""

import math
from collections.abc import Sequence

from ctwzip.layers.arrays import headers
from ctwzip.layers.base import Hint, Items, without
from ctwzip.layers.copies.kernels.layout import DICTIONARY
from ctwzip.layers.copies.listing import CopyList
from ctwzip.policy import kinds, photographs, sorting
from ctwzip.policy.plan import Plan

SHORTEST_SEARCHED = 256  # in less, copies would rarely make up for their header
ALWAYS_COPIED = 4096  # bytes; a method has its own means for a shorter repeat, and knows its records
MAX_PERCENT_OF_BLOCK = 125  # that a method is given for the sake of that
# A photograph that is opened loses about a quarter. Repeats within it are its flat areas, which lose more.
COPIED_PERCENT, SELF_COPIED_PERCENT = 25, 60
WHOLE_PERCENT = 90
SHORTEST_TRIED, TRIAL_SIZE, TRIED_ONE_IN = 1 << 20, 1 << 19, 2048
COPY_COST = 1.5  # bytes in the list, at best


def unwanted(plan: Plan, plain: bytes, hints: Sequence[Hint], most: int, copies: CopyList) -> set[int]:
    """Number the copies that are not to be made. At most `most` are left."""
    dropped = _left_to_models(plan, plain, hints, copies) - _of_photographs(hints, copies)
    dropped |= _in_photographs(hints, copies)
    if len(copies) - len(dropped) > most:
        kept = sorted(set(range(len(copies))) - dropped, key=copies.lengths.__getitem__)
        dropped.update(kept[: len(kept) - most])
    return dropped


def cost_more_than_they_save(plain: bytes, copies: CopyList) -> bool:
    """A log is made of short repeats, which a method may code for less. Sorting a part both ways tells."""
    if len(plain) < SHORTEST_TRIED or TRIED_ONE_IN * len(copies) < len(plain):
        return False
    start = (len(plain) - TRIAL_SIZE) * 3 // 4
    part, numbers = plain[start : start + TRIAL_SIZE], copies.touching(range(start, start + TRIAL_SIZE))
    inside = [(copies.starts[number] - start, copies.lengths[number]) for number in numbers[1:-1]]
    return sorting.length_of(part) < sorting.length_of(without(part, inside)) + COPY_COST * len(inside)


def _of_photographs(hints: Sequence[Hint], copies: CopyList) -> set[int]:
    """Number the copies of nearly a whole one. However short, no model would see it once both are opened."""
    return {
        number
        for (start, stop, _), *_ in photographs.files(hints)
        for number in copies.touching(range(start, stop))
        if 100 * copies.lengths[number] >= WHOLE_PERCENT * (stop - start)
    }


def _in_photographs(hints: Sequence[Hint], copies: CopyList) -> set[int]:
    """A scan with a hole cannot be read.

    So its copies all go, unless they gain more than opening it would.
    """
    dropped: set[int] = set()
    for pieces in photographs.files(hints):
        touching, foreign, own = [], 0, 0
        for start, stop, _ in pieces:
            for number in copies.touching(range(start, stop)):
                covered = min(copies.starts[number] + copies.lengths[number], stop) - max(
                    copies.starts[number], start
                )
                is_own = not copies.sources[number] and copies.places[number] >= pieces[0].start
                foreign, own = foreign + covered * (not is_own), own + covered * is_own
                touching.append(number)
        if 100 * (foreign / COPIED_PERCENT + own / SELF_COPIED_PERCENT) < sum(
            stop - start for start, stop, _ in pieces
        ):
            dropped.update(touching)
    return dropped


def _left_to_models(plan: Plan, plain: bytes, hints: Sequence[Hint], copies: CopyList) -> set[int]:
    lengths = copies.lengths
    candidates = copies.dispensable()
    if cost_more_than_they_save(plain, copies):
        candidates = [number for number, source in enumerate(copies.sources) if source != DICTIONARY]
    short = {number for number in candidates if lengths[number] < ALWAYS_COPIED}
    new_size = len(plain) - sum(lengths) + sum(lengths[number] for number in short)
    if 100 * new_size <= MAX_PERCENT_OF_BLOCK * plan.block_size:
        return short
    arrays = headers.declared_stretches(plain, hints) if plan.models_arrays else ()
    return short.intersection(
        number for array in arrays for number in copies.touching(range(array.start, array.end))
    )


def keep_records_whole(plain: bytes, items: Items | None, copies: CopyList) -> bool:
    """Shorten copies to whole records, so that columns stay aligned. Return whether all of them are."""
    if items is None:
        unit = (kinds.classify(plain)[1] if any(copies.notes) else 0) or 1
    else:
        item_size = int("".join(filter(str.isdigit, items.item_type.partition("[")[0])) or 1)
        unit = item_size * (items.shape[-1] if len(items.shape) > 1 else 1) or 1
        unit = unit if 2 * unit <= ALWAYS_COPIED * item_size else item_size
    lengths = copies.lengths
    for number in copies.dispensable() if unit > 1 else ():
        if lengths[number] > unit:
            lengths[number] -= lengths[number] % unit
    return math.gcd(*lengths) % unit == 0
