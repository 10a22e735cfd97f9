"""Find the parts of some data, and the parts within those, as far as there is room for their contents."""

from typing import NamedTuple

from ctwzip.layers import UNWRAPPERS, Unwrappers
from ctwzip.layers.unwrapping.base import Opening, Part, Resumption
from ctwzip.layers.unwrapping.marks import MAX_DEPTH

_EARLY_SHARE = 8  # a cut falls before an inner part, unless that begins within this share of the room


class Found(NamedTuple):
    parts: list[Part]
    stop: int  # the data from here on is left for the next survey
    resumption: Resumption | None = None


class Survey:
    """Each depth has `room` for contents.

    `spent` counts also those that came to nothing, so it bounds the time.
    """

    def __init__(self, room: int) -> None:
        self.spent = [0] * MAX_DEPTH
        self._room = room
        self._unwrappers = Unwrappers(2 * room, lambda _: None)

    def first_place(self, data: bytes) -> int:
        """Return where a part may begin, or else the data's length."""
        return min(self._unwrappers[number].find(data, 0) for number in UNWRAPPERS)

    def run(self, data: bytes, resumption: Resumption | None, goes_on: bool) -> Found:
        self.spent = [0] * MAX_DEPTH
        return self._search(data, 0, resumption, goes_on, 0, is_final=False)

    def _search(
        self,
        data: bytes,
        start: int,
        resumption: Resumption | None,
        goes_on: bool,
        depth: int,
        is_final: bool,
    ) -> Found:
        """Stop at the first part that is cut, or before it. If `is_final`, the data is known to fit."""
        parts: list[Part] = []
        at, places = start, dict.fromkeys(UNWRAPPERS, -1)
        while depth < MAX_DEPTH:
            may_stop = resumption is None and not is_final
            if resumption is None:
                places |= {n: self._unwrappers[n].find(data, at) for n, place in places.items() if place < at}
                resumption = Resumption(min(places, key=places.__getitem__))
                if (at := places[resumption.unwrapper]) >= len(data):
                    break
            part = self._follow(data, at, resumption, goes_on, depth, is_final)
            opening = part.opening
            is_late = at > start + self._room // _EARLY_SHARE * bool(depth)
            if opening.is_cut and may_stop and (is_late or (at > start and opening.end <= at)):
                return Found(parts, at)
            if opening.end > opening.start:
                parts.append(part)
            if opening.is_cut and (opening.stop > at or at == len(data)):
                return Found(parts, opening.stop, opening.following)
            resumption = None if opening.is_cut else opening.following
            at = max(opening.stop, at + (resumption is None))
        return Found(parts, len(data))

    def _follow(
        self, data: bytes, at: int, resumption: Resumption, goes_on: bool, depth: int, is_final: bool
    ) -> Part:
        """Open one part. If what is within it stops early, open it again up to there."""
        limit = self._room * (1 + is_final) - self.spent[depth]
        opening = self._open(data, at, resumption, max(limit, 0), goes_on)
        self.spent[depth] += max(len(opening.content) - opening.lead, 0)
        if opening.hint or opening.end <= opening.start:
            return Part(resumption.unwrapper, _resuming(opening, resumption.inner or opening.inner))
        inner, deeper = resumption.inner or opening.inner, self.spent[depth + 1 :]
        found = self._search(opening.content, opening.lead, inner, opening.is_cut, depth + 1, is_final)
        if found.stop < len(opening.content) and not is_final:
            shorter = self._open(data, at, resumption, found.stop - opening.lead, goes_on)
            if shorter.end > shorter.start:
                opening, self.spent[depth + 1 :] = shorter, deeper
                found = self._search(
                    opening.content, opening.lead, inner, opening.is_cut, depth + 1, is_final=True
                )
        inner = found.resumption if found.stop == len(opening.content) else None
        return Part(resumption.unwrapper, _resuming(opening, inner), found.parts)

    def _open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        unwrapper, carried = self._unwrappers[resumption.unwrapper], len(resumption.carry)
        if not carried:
            return unwrapper.open(data, at, resumption, limit, goes_on)
        opening = unwrapper.open(resumption.carry + data[at:], 0, resumption, limit, goes_on)
        stop, start, end = (at + max(place - carried, 0) for place in opening[:3])
        return opening._replace(stop=stop, start=start, end=end)


def _resuming(opening: Opening, inner: Resumption | None) -> Opening:
    if opening.is_cut and opening.following:
        return opening._replace(following=opening.following._replace(inner=inner))
    return opening
