"""What each action does with the bytes of one open input."""

import collections

from ctwzip import methods
from ctwzip.cli.compress.request import Request
from ctwzip.cli.messages import on_terminal
from ctwzip.cli.progress import ProgressBar
from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.files.channel import Channel
from ctwzip.files.outputs import NewFile
from ctwzip.methods import Recipe
from ctwzip.streams.decoder import NO_END, Decoder
from ctwzip.streams.encoder import Encoder
from ctwzip.streams.options import Plan, Settings
from ctwzip.streams.summary import Summary, summarise

_READ_SIZE = 1 << 20


class Operation:
    """Afterwards, `report` is the line for -v."""

    def __init__(self, request: Request, settings: Settings, source: Channel) -> None:
        self.report = ""
        self._request = request
        self._settings = settings
        self._source = source
        self._said_compiling = False
        self._interactive = on_terminal() and not request.quiet
        total = source.status.st_size if source.seekable() and request.span is None else None
        self._bar = ProgressBar(source.name, total)
        self._progress = self._bar.advance if self._interactive else None

    def close(self) -> None:
        self._bar.close()

    def compress(self, plan: Plan, target: Channel) -> None:
        verify = self._request.verify or self._request.removes
        self._load_kernel(plan.recipe, decoding=False)
        if verify:
            self._load_kernel(plan.recipe)
        encoder = Encoder(plan, self._settings, target.write, verify=verify, progress=self._progress)
        try:
            while chunk := self._source.read(_READ_SIZE):
                encoder.write(memoryview(chunk))
            encoder.finish()
        except BaseException:
            encoder.abandon()
            raise
        size, written = encoder.size, target.transferred
        rate = f", {8 * written / size:.3f} bits/byte" if size else ""
        self.report = (
            f"{size} -> {written} bytes{rate} (log loss {encoder.log_loss / 8:.1f} bytes, "
            f"coded {encoder.payload_size}, container {written - encoder.payload_size})"
        )

    def decompress(self, target: Channel) -> None:
        span = range(NO_END) if self._request.span is None else self._request.span
        source = Source(self._source)
        for block in self._decoder(source).read(span.start, span.stop):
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
            self._bar.say(f"{self._source.name}: {line}")

        output = Output(target.write, target.overwrite if isinstance(target, NewFile) else None)
        source = Source(self._source)
        salvage(source, self._settings, output, note, progress=self._progress, announce=self._load_kernel)
        for gap in output.lost:
            note(f"lost bytes {gap.start}:{gap.stop} ({len(gap)} bytes), filled with zeros")
        self.report = f"{target.transferred - sum(map(len, output.lost))} bytes recovered"
        return intact

    def test(self) -> None:
        source = Source(self._source)
        if self._request.quick:
            summarise(source, check_payloads=True, progress=self._progress)
        else:
            collections.deque(self._decoder(source).read(), maxlen=0)  # keeps no block
        self.report = "OK"

    def summarise(self) -> Summary:
        return summarise(Source(self._source))

    def _decoder(self, source: Source) -> Decoder:
        return Decoder(Reader(source), self._settings, progress=self._progress, announce=self._load_kernel)

    def _load_kernel(self, recipe: Recipe, decoding: bool = True) -> None:
        """Kernels load themselves when first used; loading one early lets us explain a slow first run."""
        if self._interactive and self._settings.executor is None:
            methods.prepare(recipe, decoding, on_compile=self._explain_compiling)

    def _explain_compiling(self) -> None:
        if not self._said_compiling:
            self._said_compiling = True
            self._bar.say("compiling the model for this machine; later runs start at once")
