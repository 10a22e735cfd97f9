"""Find where base64 may begin: a run of its characters, with letters of both cases beyond hexadecimal's."""

import string

import numpy as np

from ctwzip.layers.base64.kernels.layout import SHORTEST
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, kernel

RUN, SHORTEST_LINE = 56, 16
OTHER, SPACER, MEMBER, CAPITAL, SMALL = range(5)
KINDS = np.zeros(256, np.uint8)
KINDS[list(b" \t\f\v\"',&#;")] = SPACER  # they may stand between lines
KINDS[list((string.hexdigits + "+/-_\\\r\n").encode())] = MEMBER
KINDS[ord("G") : ord("Z") + 1], KINDS[ord("g") : ord("z") + 1] = CAPITAL, SMALL


@kernel
def goes_on(data: Array, start: int) -> bool:
    """Dismiss hashes and long names here, where it is cheap: enough must follow, in lines of one length."""
    lines = length = second = 0
    for place in range(start, min(start + SHORTEST, len(data))):
        kind = KINDS[data[np.uint64(place)]]
        if kind == OTHER:
            return False
        if kind == SPACER and length >= SHORTEST_LINE:
            lines, second = lines + 1, length if lines == 1 else second
            if lines == 3 and length != second:
                return False
        length = 0 if kind == SPACER else length + 1
    return True


@kernel
def find_run(data: Array, at: int) -> int:
    """Each run is read from its end, so that most data is passed in strides of nearly RUN."""
    while at + RUN <= len(data):
        place = at + RUN
        while place > at and KINDS[data[np.uint64(place - 1)]] > SPACER:
            place -= 1
        if place == at:
            capital = small = -1  # the latest
            is_dismissed = False
            while place < len(data) and KINDS[data[np.uint64(place)]] > SPACER:
                kind = KINDS[data[np.uint64(place)]]
                capital, small = place if kind == CAPITAL else capital, place if kind == SMALL else small
                place += 1
                if not is_dismissed and min(capital, small) >= max(place - RUN, at):
                    if goes_on(data, max(place - RUN, at)):
                        return max(place - RUN, at)
                    is_dismissed = True
        at = place
    return len(data)


def finder() -> Entry:
    return Entry(find_run, (BYTES, NUMBER))
