"""Copy an archive with another share of recovery records, decoding nothing."""

from collections.abc import Callable

from ctwzip.container import index
from ctwzip.container.records import End, Mark, Recovery, Skippable, Start, peek_record
from ctwzip.container.source import Source
from ctwzip.container.writer import MAX_ENDING_SIZE, StreamWriter
from ctwzip.recovery.protector import Protector


def rewrite(source: Source, share: int, emit: Callable[[bytes], object]) -> None:
    """The archive must have been checked. Its indexes and ends are made anew, as they hold positions."""
    protector, writer = Protector(share, emit), StreamWriter()
    while source.fill(1):
        record = peek_record(source)
        content = record.content
        source.fill(record.size)
        if isinstance(content, End):
            writer.pass_over(protector.make_room(MAX_ENDING_SIZE))
            protector.write(writer.end())
        elif not (isinstance(content, Mark | Recovery) or _is_index(content)):
            writer.pass_over(protector.make_room(record.size))
            writer = StreamWriter() if isinstance(content, Start) else writer
            writer.adopt(record)
            protector.write(source.copy(0, record.size))
        source.drop(record.size)
        source.skip_zeros()
    protector.finish()


def _is_index(content: object) -> bool:
    return isinstance(content, Skippable) and content.purpose == index.PURPOSE
