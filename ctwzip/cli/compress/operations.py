"""What each action does with the bytes of one open input."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ctwzip.archive.watcher import PURPOSE, TarWatcher
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import Request
from ctwzip.container.frame import MAGIC, shared_with_magic
from ctwzip.container.source import Source
from ctwzip.container.waiting import while_starved
from ctwzip.errors import CorruptError, CTWError
from ctwzip.files.channel import Channel
from ctwzip.files.outputs import NewFile
from ctwzip.pipeline.decoder import NO_END, too_much_output
from ctwzip.pipeline.summary import Summary, summarise
from ctwzip.recovery.source import MendingSource
from ctwzip.runtime.settings import Settings

if TYPE_CHECKING:
    from ctwzip.policy.plan import Plan

_READ_SIZE = 1 << 20


def compress(
    chunks: Iterable[bytes],
    target: Channel,
    request: Request,
    plan: Plan,
    settings: Settings,
    feedback: Feedback,
    pipe: Channel | None = None,
) -> str:
    """Write one stream, and return the line for -v. While `pipe` has no next chunk, coded blocks go out."""
    from ctwzip.pipeline.encoder import Encoder

    verify = request.verify or request.removes
    encoder = Encoder(
        plan, settings, target.write, annex=TarWatcher(), verify=verify, progress=feedback.progress
    )
    try:
        for chunk in chunks:
            encoder.write(memoryview(chunk))
            if pipe is not None:
                while_starved(pipe, encoder.emit_ready)
        encoder.finish()
    except BaseException:
        encoder.abandon()
        raise
    size, written = encoder.size, target.transferred
    rate = f", {8 * written / size:.3f} bits/byte" if size else ""
    plural = "" if encoder.streams == 1 else "s"
    opened = f", {encoder.streams} deflate stream{plural} opened" if encoder.streams else ""
    added = encoder.protector.added
    recovery = f", recovery {added}" if added else ""
    return (
        f"{size} -> {written} bytes{rate} (log loss {encoder.log_loss / 8:.1f} bytes, "
        f"coded {encoder.payload_size}, container {written - encoder.payload_size - added}{recovery}){opened}"
    )


def _is_plain(source: Source) -> bool:
    """An archive with one byte of its magic hurt is still an archive."""
    source.fill(len(MAGIC))
    return shared_with_magic(source.buffer) < len(MAGIC) - 1 and not (source.seekable and source.mend())


class Operation:
    """Afterwards, `report` is the line for -v."""

    def __init__(self, request: Request, settings: Settings, source: Channel) -> None:
        self.report = ""
        self._request = request
        self._settings = settings
        self._source = source
        total = source.status.st_size if source.seekable() and request.span is None else None
        self.feedback = Feedback(request, settings, source.name, total)

    def close(self) -> None:
        self.feedback.close()

    def _open(self) -> Source:
        return MendingSource(self._source, self.feedback.mender)

    def compress(self, plan: Plan, target: Channel) -> None:
        chunks = iter(lambda: self._source.read(_READ_SIZE), b"")
        pipe = None if self._source.is_regular else self._source
        self.report = compress(chunks, target, self._request, plan, self._settings, self.feedback, pipe)

    def decompress(self, target: Channel, or_copy: bool) -> None:
        """With `or_copy`, an input that is no archive passes through, as with `gzip -dcf`."""
        span = range(NO_END) if self._request.span is None else self._request.span
        source = self._open()
        if or_copy and self._request.span is None and _is_plain(source):
            blocks = self._unchanged(source)
        else:
            blocks = self.feedback.decoder(source).read(span.start, span.stop, self._request.max_output)
        for block in blocks:
            target.write(block)
            del block  # or it would stay in memory while the next is decoded
        self.report = f"{source.position} -> {target.transferred} bytes"
        if self._request.span is not None:
            self.report = f"{target.transferred} bytes from offset {span.start}"

    def _unchanged(self, source: Source) -> Iterator[bytes]:
        limit = self._request.max_output
        while source.fill(1):
            chunk = bytes(source.buffer)
            source.drop(len(chunk))
            if limit is not None and source.position > limit:
                raise too_much_output(limit)
            yield chunk

    def salvage(self, target: Channel) -> bool:
        """Return whether the archive was intact."""
        from ctwzip.cli.compress.notes import Notes
        from ctwzip.pipeline.salvage import Output, salvage

        notes = Notes(lambda line: self.feedback.say(f"{self._source.name}: {line}"), self._request.verbose)
        output = Output(target.write, target.overwrite if isinstance(target, NewFile) else None)
        progress, limit = self.feedback.progress, self._request.max_output
        salvage(self._open(), self._settings, output, notes.add, progress=progress, max_output=limit)
        notes.finish(lost := output.lost)
        self.report = f"{target.transferred - sum(map(len, lost))} bytes recovered"
        return not (notes.count or lost or self.feedback.mender.extent)

    def test(self) -> None:
        source = self._open()
        try:
            with self.feedback.missing_records():
                self._test(source)
        except CorruptError as error:
            if source.seekable and not self._request.quick:
                source.jump(0)
                self._name_lost_members(error)
            raise
        if extent := self.feedback.mender.extent:
            raise CorruptError(f"damaged, but 'ctwzip repair' can mend it ({extent})")
        self.report = "OK"

    def _test(self, source: Source) -> None:
        limit = self._request.max_output
        if limit is not None and source.seekable:  # the member reader below knows of no limit
            self._check_size(summarise(source))
            source.jump(0)
        if self._request.quick:
            self._check_size(summarise(source, check_payloads=True, progress=self.feedback.progress))
        elif source.seekable and self._has_member_index(source):
            collections.deque(
                self.feedback.members(self._source).scan(), maxlen=0
            )  # holds the index against the tar
        else:
            collections.deque(self.feedback.decoder(source).read(max_output=limit), maxlen=0)

    def _name_lost_members(self, damage: CorruptError) -> None:
        """If it is a tar. The second pass spares an intact archive the cost of being read as one."""
        from ctwzip.archive.headers import TarError
        from ctwzip.archive.member import plain_name
        from ctwzip.archive.remains import LostError

        if isinstance(damage, TarError):
            return
        lost: set[str] = set()
        with contextlib.suppress(CTWError):
            for member, load in self.feedback.members(self._source).scan_past_damage(
                self._request.max_output
            ):
                try:
                    if member.kind == "hardlink" and plain_name(member.target) in lost:
                        raise LostError
                    collections.deque(load()[1], maxlen=0)
                    lost.discard(plain_name(member.name))
                except LostError as error:
                    lost.add(plain_name(member.name))
                    self.feedback.say(f"{self._source.name}: {member.name}: {error}")

    def _check_size(self, summary: Summary) -> None:
        if self._request.max_output is not None and summary.original_size > self._request.max_output:
            raise too_much_output(self._request.max_output)

    def _has_member_index(self, source: Source) -> bool:
        from ctwzip.container.annex import find_annexes

        found = find_annexes(source, PURPOSE) is not None
        source.jump(0)
        return found

    def summarise(self) -> Summary:
        return summarise(self._open())
