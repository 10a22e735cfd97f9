"""Find the annexes of a seekable archive: skippable records between a stream's last block and its end."""

from ctwzip.container.records import Skippable, peek_payload
from ctwzip.container.seek import record_before, streams_from_the_end
from ctwzip.container.source import Source
from ctwzip.errors import CTWError


def find_annexes(source: Source, purpose: int) -> list[tuple[bytes, range]] | None:
    """Return each stream's payload for that purpose, with the offsets of the stream's original bytes.

    None means that a stream has none, or that damage hides it. Reading from the start reports such damage.
    """
    try:
        return source.mending(lambda: _find_annexes(source, purpose))
    except CTWError:
        return None


def _find_annexes(source: Source, purpose: int) -> list[tuple[bytes, range]] | None:
    found = []
    for position, size, end in streams_from_the_end(source):
        payload = end and _annex_before(source, position + (end.index_position or end.position), purpose)
        if payload is None:
            return None
        found.append((payload, size))
    annexes, offset = [], 0
    for payload, size in reversed(found):
        annexes.append((payload, range(offset, offset + size)))
        offset += size
    return annexes


def _annex_before(source: Source, limit: int, purpose: int) -> bytes | None:
    while True:
        record = record_before(source, limit)
        if not isinstance(record.content, Skippable):
            return None
        if record.content.purpose == purpose:
            return peek_payload(source, record.content.payload)
        limit = record.position
