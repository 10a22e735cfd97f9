"""Which photographs are opened, and with which model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ctwzip.coding.varint import MAX_ROWS
from ctwzip.container.steps import PHOTOGRAPHS, Step
from ctwzip.layers.base import Hint, Scans
from ctwzip.native.chunked import Progress
from ctwzip.policy.plan import Plan

if TYPE_CHECKING:
    from ctwzip.layers.jpeg.layer import Album

FIRST_STRONG_LEVEL = 7
LEAST_CODE = 256  # bytes; less would not make up for its tables


def choose(
    plan: Plan, data: bytes, hints: Sequence[Hint], fits: Callable[[Step], bool], progress: Progress | None
) -> "Album | None":
    if not (found := files(hints)):
        return None
    from ctwzip.layers.jpeg import layer, picture, proving, side  # most blocks have no photograph

    chosen = []
    for pieces in ([range(start, stop) for start, stop, _ in file[:MAX_ROWS]] for file in found[:MAX_ROWS]):
        file = side.Photograph(pieces, ()).file(data)
        parsed = picture.parse(file) if len(file) > LEAST_CODE else None
        if parsed and fits(Step(PHOTOGRAPHS, len(data), len(data), parsed.frame.ring_blocks)):
            proven = proving.restorable(parsed, file, progress)
            if proven and proven.code_size >= LEAST_CODE:
                chosen.append((pieces, proven))
    return layer.Album(int(plan.level >= FIRST_STRONG_LEVEL), chosen) if chosen else None


def files(hints: Sequence[Hint]) -> list[list[Hint]]:
    """Gather the pieces of each JPEG file that begins among the hints."""
    found: list[list[Hint]] = []
    is_open = False
    for hint in hints:
        if isinstance(hint.content, Scans):
            if not hint.content.resumes:
                found.append([hint])
            elif is_open:
                found[-1].append(hint)
            is_open = hint.content.goes_on and (is_open or not hint.content.resumes)
    return found
