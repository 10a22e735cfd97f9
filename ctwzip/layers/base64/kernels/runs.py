"""Find where base64 may begin: a run of its characters, with letters of both cases beyond hexadecimal's."""

import string

import numpy as np

from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, kernel

RUN = 56
OTHER, MEMBER, CAPITAL, SMALL = range(4)
KINDS = np.zeros(256, np.uint8)
KINDS[list((string.hexdigits + "+/-_\\\r\n").encode())] = MEMBER
KINDS[ord("G") : ord("Z") + 1], KINDS[ord("g") : ord("z") + 1] = CAPITAL, SMALL


@kernel
def find_run(data: Array, at: int) -> int:
    """Each run is read from its end, so that most data is passed in strides of nearly RUN."""
    while at + RUN <= len(data):
        place = at + RUN
        while place > at and KINDS[data[np.uint64(place - 1)]] != OTHER:
            place -= 1
        if place == at:
            capital = small = -1  # the latest
            while place < len(data) and KINDS[data[np.uint64(place)]] != OTHER:
                kind = KINDS[data[np.uint64(place)]]
                capital, small = place if kind == CAPITAL else capital, place if kind == SMALL else small
                place += 1
                if min(capital, small) >= max(place - RUN, at):
                    return max(place - RUN, at)
        at = place
    return len(data)


def finder() -> Entry:
    return Entry(find_run, (BYTES, NUMBER))
