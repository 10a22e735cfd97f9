"""`unpack -O`: the contents of members, one after another."""

import functools
import itertools
from collections.abc import Callable

from ctwzip.archive.arguments import Observer
from ctwzip.archive.choice import Choice
from ctwzip.archive.member import plain_name
from ctwzip.archive.reader import MemberReader
from ctwzip.archive.remains import LostError
from ctwzip.archive.scanning import Pieces
from ctwzip.files.errors import Refusal
from ctwzip.pipeline.decoder import too_much_output

_ZEROS_SIZE = 1 << 20


def concatenate(
    reader: MemberReader,
    choice: Choice,
    write: Callable[[bytes], object],
    observer: Observer,
    max_output: int | None,
) -> None:
    """As with tar, only files have content, and it comes once. But a hard link does choose its file's."""
    link_targets = functools.cache(lambda: choice.link_targets(reader.hard_links(max_output)))
    passed: set[str] = set()
    size = 0
    for member, load in reader.visit(choice, max_output):
        name, chosen = plain_name(member.name), choice.includes(member.name)
        if not (chosen or name in link_targets()):
            continue
        if member.kind in ("file", "hardlink"):
            size += member.size
            if max_output is not None and size > max_output:
                raise too_much_output(max_output)
            try:
                _write_with_holes(load()[1], member.size, write)
            except LostError:  # a part may be out, after which nobody could tell the next file's bytes
                raise LostError(member.name) from None
        if member.kind == "hardlink" and plain_name(member.target) not in passed:
            observer.on_error(Refusal(reader.why_no_target(member), member.name))
            continue
        passed.add(name)
        if chosen:
            observer.on_member(member.name)
    choice.report_unmatched(observer.on_error)


def _write_with_holes(pieces: Pieces, size: int, write: Callable[[bytes], object]) -> None:
    position = 0
    for start, data in itertools.chain(pieces, [(size, b"")]):
        for at in range(position, start, _ZEROS_SIZE):
            write(bytes(min(start - at, _ZEROS_SIZE)))
        write(data)
        position = start + len(data)
