"""Find the annexes of a seekable archive: skippable records between a stream's last block and its end."""

from ctwzip.container.records import Skippable, peek_payload, peek_record
from ctwzip.container.seek import jump_to_last_magic, streams_before
from ctwzip.container.source import Source
from ctwzip.errors import CTWError


def find_annexes(source: Source, purpose: int) -> list[tuple[bytes, range]] | None:
    """Return each stream's payload for that purpose, with the offsets of the stream's original bytes.

    None means that a stream has none, or that damage hides it. Reading from the start reports such damage.
    """
    found = []
    try:
        source.jump_to_end()
        for position, size, end in streams_before(source, source.position):
            payload = end and _annex_before(source, position + (end.index_position or end.position), purpose)
            if payload is None:
                return None
            found.append((payload, size))
    except CTWError:
        return None
    annexes, offset = [], 0
    for payload, size in reversed(found):
        annexes.append((payload, range(offset, offset + size)))
        offset += size
    return annexes


def _annex_before(source: Source, limit: int, purpose: int) -> bytes | None:
    while True:
        jump_to_last_magic(source, limit)
        record = peek_record(source)
        if not isinstance(record.content, Skippable) or record.position + record.size != limit:
            return None
        if record.content.purpose == purpose:
            return peek_payload(source, record.content.payload)
        limit = record.position
