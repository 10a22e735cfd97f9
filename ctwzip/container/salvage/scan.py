"""Find the intact records of a damaged archive, in one pass."""

from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.container.frame import MAGIC, peek_frame, shared_with_magic
from ctwzip.container.records import (
    MAX_FIELDS_SIZE,
    Block,
    End,
    Record,
    Recovery,
    Skippable,
    Whole,
    parse_content,
    peek_payload,
    peek_record,
)
from ctwzip.container.source import Source
from ctwzip.errors import CTWError

_WINDOW = 1 << 16


class Found(NamedTuple):
    record: Record
    payload: bytes | None  # None where it is damaged, and for records that have none


class Damage(NamedTuple):
    positions: range
    size: int | None  # of the original bytes, if these still look like one compact stream


def find_records(source: Source) -> Iterator[Found | Damage]:
    """Yield records and the damage between them. No payload holds the magic, so each one found is ours."""
    while source.fill(1):
        start = source.position
        found = _peek(source)
        if not _is_intact(found) and source.mend():
            continue
        if found is None and (found := _peek_with_magic_mended(source)):
            yield Damage(range(start, start + len(MAGIC)), None)
        if found is None:
            yield _skip_damage(source)
            continue
        yield found
        content = found.record.content
        if isinstance(content, Block) and found.payload is None:
            source.drop(content.payload.start)  # bytes may be missing, so the next record may come early
            if source.fill(1) and not source.buffer.startswith(MAGIC):
                yield _skip_damage(source)
        else:
            source.drop(found.record.size)
            if isinstance(content, Whole | End | Recovery):
                source.skip_zeros()


def _is_intact(found: Found | None) -> bool:
    return found is not None and (
        found.payload is not None or not isinstance(found.record.content, Whole | Block)
    )


def _peek(source: Source) -> Found | None:
    try:
        body = peek_frame(source).body
        if _is_interrupted(source, body.start + MAX_FIELDS_SIZE, body.stop):
            return None
        record = peek_record(source)
    except CTWError:
        return None
    if not isinstance(record.content, Whole | Block | Skippable):
        return Found(record, None)
    payload = record.content.payload
    try:
        interrupted = _is_interrupted(source, payload.start, payload.stop)
        return Found(record, None if interrupted else peek_payload(source, payload))
    except CTWError:
        return Found(record, None)


def _peek_with_magic_mended(source: Source) -> Found | None:
    """The checksum still vouches for a record whose magic alone is hurt. A link shares no byte with it."""
    head = source.copy(0, len(MAGIC))
    if len(head) < len(MAGIC) or not 0 < shared_with_magic(head) < len(MAGIC):
        return None
    source.buffer[: len(MAGIC)] = MAGIC
    return _peek(source)


def _is_interrupted(source: Source, start: int, stop: int) -> bool:
    """Whether a magic lies in a span. Reading no further keeps a scan linear, whatever a length claims."""
    for window in range(start, stop, _WINDOW):
        end = min(window + _WINDOW + len(MAGIC) - 1, stop)
        complete = source.fill(end)
        if not complete or source.buffer.find(MAGIC, window, end) >= 0:
            return True
    return False


def _skip_damage(source: Source) -> Damage:
    start = source.position
    length, size = _claim_of_compact_stream(source)
    source.drop(1)
    while (found := source.buffer.find(MAGIC)) < 0:
        source.drop(max(len(source.buffer) - len(MAGIC) + 1, 0))
        if not source.fill(len(MAGIC)):
            found = len(source.buffer)
            break
    source.drop(found)
    return Damage(range(start, source.position), size if source.position - start == length else None)


def _claim_of_compact_stream(source: Source) -> tuple[int, int | None]:
    """The length and the original size that a record states, unchecked."""
    try:
        frame = peek_frame(source)
        source.fill(frame.body.start + MAX_FIELDS_SIZE)
        content = parse_content(source, frame)
    except CTWError:
        return 0, None
    return frame.size, content.coding.size if isinstance(content, Whole) else None
