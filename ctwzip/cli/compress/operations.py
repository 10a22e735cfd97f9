"""What each action does with the bytes of one open input."""

import collections
from collections.abc import Iterable

from ctwzip.archive.watcher import PURPOSE, TarWatcher
from ctwzip.cli.compress.feedback import Feedback
from ctwzip.cli.compress.request import Request
from ctwzip.container.source import Source
from ctwzip.files.channel import Channel
from ctwzip.files.outputs import NewFile
from ctwzip.streams.decoder import NO_END
from ctwzip.streams.encoder import Encoder
from ctwzip.streams.options import Plan, Settings
from ctwzip.streams.summary import Summary, summarise

_READ_SIZE = 1 << 20


def compress(
    chunks: Iterable[bytes],
    target: Channel,
    request: Request,
    plan: Plan,
    settings: Settings,
    feedback: Feedback,
) -> str:
    """Write one stream, and return the line for -v."""
    verify = request.verify or request.removes
    feedback.load_kernel(plan.recipe, decoding=False)
    if verify:
        feedback.load_kernel(plan.recipe)
    encoder = Encoder(
        plan, settings, target.write, annex=TarWatcher(), verify=verify, progress=feedback.progress
    )
    try:
        for chunk in chunks:
            encoder.write(memoryview(chunk))
        encoder.finish()
    except BaseException:
        encoder.abandon()
        raise
    size, written = encoder.size, target.transferred
    rate = f", {8 * written / size:.3f} bits/byte" if size else ""
    return (
        f"{size} -> {written} bytes{rate} (log loss {encoder.log_loss / 8:.1f} bytes, "
        f"coded {encoder.payload_size}, container {written - encoder.payload_size})"
    )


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

    def compress(self, plan: Plan, target: Channel) -> None:
        chunks = iter(lambda: self._source.read(_READ_SIZE), b"")
        self.report = compress(chunks, target, self._request, plan, self._settings, self.feedback)

    def decompress(self, target: Channel) -> None:
        span = range(NO_END) if self._request.span is None else self._request.span
        source = Source(self._source)
        for block in self.feedback.decoder(source).read(span.start, span.stop):
            target.write(block)
            del block  # or it would stay in memory while the next is decoded
        self.report = f"{source.position} -> {target.transferred} bytes"
        if self._request.span is not None:
            self.report = f"{target.transferred} bytes from offset {span.start}"

    def salvage(self, target: Channel) -> bool:
        """Return whether the archive was intact."""
        from ctwzip.streams.salvage import Output, salvage

        intact = True

        def note(line: str) -> None:
            nonlocal intact
            intact = False
            self.feedback.say(f"{self._source.name}: {line}")

        output = Output(target.write, target.overwrite if isinstance(target, NewFile) else None)
        source = Source(self._source)
        salvage(
            source,
            self._settings,
            output,
            note,
            progress=self.feedback.progress,
            announce=self.feedback.load_kernel,
        )
        for gap in output.lost:
            note(f"lost bytes {gap.start}:{gap.stop} ({len(gap)} bytes), filled with zeros")
        self.report = f"{target.transferred - sum(map(len, output.lost))} bytes recovered"
        return intact

    def test(self) -> None:
        source = Source(self._source)
        if self._request.quick:
            summarise(source, check_payloads=True, progress=self.feedback.progress)
        elif source.seekable and self._has_member_index(source):
            from ctwzip.archive.reader import MemberReader

            reader = MemberReader(self._source, self._settings, self.feedback.decoder)
            collections.deque(reader.scan(), maxlen=0)  # holds the index against the tar
        else:
            collections.deque(self.feedback.decoder(source).read(), maxlen=0)  # keeps no block
        self.report = "OK"

    def _has_member_index(self, source: Source) -> bool:
        from ctwzip.container.annex import find_annexes

        found = find_annexes(source, PURPOSE) is not None
        source.jump(0)
        return found

    def summarise(self) -> Summary:
        return summarise(Source(self._source))
