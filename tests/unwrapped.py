"""Take data through the layer of unwrapping alone."""

import itertools
from typing import NamedTuple

from ctwzip.layers.unwrapping.restoring import restore
from ctwzip.layers.unwrapping.scanner import Scanner, Segment
from ctwzip.layers.unwrapping.survey import Survey
from ctwzip.policy import unwrapping

ROOM = 2 << 20


class Outcome(NamedTuple):
    pieces: list  # of Opened

    @property
    def opened(self):
        return [piece for piece in self.pieces if piece.plain]

    @property
    def plain(self):
        return b"".join(piece.plain or piece.original for piece in self.pieces)

    @property
    def streams(self):
        return sum(piece.streams for piece in self.pieces)

    @property
    def left(self):
        """The bytes outside the opened segments."""
        return sum(len(piece.original) for piece in self.pieces if not piece.plain)

    def hinted(self, kind):
        """Each hint with content of a kind, as that and its bytes."""
        return [
            (content, (piece.plain or piece.original)[start:stop])
            for piece in self.pieces
            for start, stop, content in piece.hints
            if isinstance(content, kind)
        ]


def scanned(data, room=ROOM, sizes=None):
    """The segments, if the data is fed in pieces of these sizes."""
    scanner, segments, at, sizes = Scanner(room), [], 0, sizes or itertools.repeat(len(data))
    while at < len(data):
        segments += scanner.feed(memoryview(data)[at : (at := at + next(sizes))])
    segments += scanner.finish()
    assert all(segment.original for segment in segments)
    assert b"".join(segment.original for segment in segments) == data
    return segments


def _opened(segments, room):
    pieces = [unwrapping.open_segment(segment, room) for segment in segments]
    for piece in filter(lambda piece: piece.plain, pieces):
        assert len(piece.original) <= room and len(piece.plain) <= unwrapping.PLAIN_ROOMS * room
        assert restore(piece.plain, len(piece.original)) == piece.original
    return Outcome(pieces)


def through(data, room=ROOM):
    return _opened(scanned(data, room), room)


def cut_at(data, cut, room=1 << 16):
    """As if no segment could pass `cut`. It returns only those with parts."""
    survey, segments, resumption, at = Survey(room), [], None, 0
    for end in (cut, len(data)):
        stop = True
        while stop and at < end:
            parts, stop, resumption = survey.run(data[at:end], resumption, goes_on=end == cut)
            segments += [Segment(data[at : at + stop], parts)] * bool(parts)
            at += stop
    return _opened(segments, room)
