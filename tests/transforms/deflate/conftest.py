"""Take data through the deflate layer alone."""

from typing import NamedTuple

import pytest

from ctwzip.layers import deflate
from ctwzip.layers.deflate import opening


class Outcome(NamedTuple):
    plain: bytes
    streams: int
    left: int  # bytes outside the opened segments
    segments: list


def _through(data, limit=8 << 20):
    scanner, plain, streams, left = deflate.Scanner(limit), [], 0, 0
    segments = [*scanner.feed(data), *scanner.finish()]
    assert b"".join(segment.original for segment in segments) == data
    for segment in segments:
        assert segment.original
        if opened := segment.has_streams and deflate.open_segment(segment, limit):
            assert max(len(segment.original), len(opened.plain)) <= limit
            assert deflate.restore(opened.plain, len(segment.original)) == segment.original
        plain.append(opened.plain if opened else segment.original)
        streams, left = streams + (opened.streams if opened else 0), left + (not opened) * len(plain[-1])
    return Outcome(b"".join(plain), streams, left, segments)


@pytest.fixture
def through():
    return _through


@pytest.fixture
def at_any_cost(monkeypatch):
    """Open streams even where that does not pay."""
    monkeypatch.setattr(opening, "PART_COST", -(1 << 30))
