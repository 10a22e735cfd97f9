"""Which photographs are opened, and with which model."""

import bisect
import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ctwzip.coding.varint import MAX_ROWS
from ctwzip.container.steps import PHOTOGRAPHS, Step
from ctwzip.layers.base import Hint, Scans
from ctwzip.native.chunked import Progress, silenced
from ctwzip.policy import methods, sorting
from ctwzip.policy.plan import Plan
from ctwzip.transforms.repeats import COPY, Division

if TYPE_CHECKING:
    from ctwzip.layers.jpeg.layer import Album

FIRST_STRONG_LEVEL = 7
LEAST_CODE = 256  # bytes; less would not make up for its tables
# Lettering and patterns repeat their code, which a method sees and the model of coefficients does not.
SHORTEST_REPEAT, REPEATED_PERCENT = 24, 5
LONGEST_FLAT_PERIOD = 32  # a flat area repeats its code too, but costs little either way
CLEAR_WIN_PERCENT = 88  # of what sorting makes of the code; then the level's slower method is not tried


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
    album = _without_losers(plan, data, layer.Album(int(plan.level >= FIRST_STRONG_LEVEL), chosen), progress)
    return album if album.pictures else None


def _without_losers(plan: Plan, data: bytes, album: "Album", progress: Progress | None) -> "Album":
    """Code the pictures whose code repeats both ways, and leave them closed if that is shorter."""
    from ctwzip.layers.jpeg import layer

    # There is no memory to spare for one that its block has grown to hold.
    codes = [
        layer.code_of(data, pieces, picture) if picture.code_size <= plan.block_size else b""
        for pieces, picture in album.pictures
    ]
    doubts = _are_repetitive(codes)
    if not any(doubts):
        return album
    doubted = album._replace(pictures=list(itertools.compress(album.pictures, doubts)))
    opened = layer.Photographs.split(data, doubted, silenced(progress))
    code = b"".join(itertools.compress(codes, doubts))
    if opened and (
        100 * len(opened.side) < CLEAR_WIN_PERCENT * sorting.length_of(code)
        or len(opened.side)
        < len(methods.encode(plan.recipe, code, None, silenced(progress), plan.level).payload)
    ):
        return album
    return album._replace(
        pictures=[each for each, doubt in zip(album.pictures, doubts, strict=True) if not doubt]
    )


def _are_repetitive(codes: Sequence[bytes]) -> list[bool]:
    """A repeat counts for the picture that it is in, and for the one that it is from."""
    ends, repeated = list(itertools.accumulate(map(len, codes))), [0] * len(codes)
    for kind, start, length, distance in Division(b"".join(codes), SHORTEST_REPEAT).spans():
        if kind == COPY and distance > LONGEST_FLAT_PERIOD:
            for number in {bisect.bisect(ends, start), bisect.bisect(ends, start - distance)}:
                repeated[number] += length
    return [100 * count > REPEATED_PERCENT * len(code) for count, code in zip(repeated, codes, strict=True)]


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
