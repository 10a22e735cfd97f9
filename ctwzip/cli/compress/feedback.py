"""What a terminal sees of the work on one input."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ctwzip.cli.compress.request import Request
from ctwzip.cli.messages import on_terminal
from ctwzip.cli.progress import ProgressBar
from ctwzip.container.reader import Reader
from ctwzip.container.source import Readable, Source
from ctwzip.errors import CorruptError
from ctwzip.native import loader
from ctwzip.pipeline.decoder import Decoder
from ctwzip.recovery.source import Mender
from ctwzip.runtime.settings import Settings

if TYPE_CHECKING:
    from ctwzip.archive.reader import MemberReader


class Feedback:
    """`total` is how many bytes `progress` will hear of, if that is known."""

    def __init__(self, request: Request, settings: Settings, name: str, total: int | None) -> None:
        self._settings = settings
        self._interactive = on_terminal() and not request.quiet
        self._bar = ProgressBar(name, total)
        # Not even -q hides damage. Two commands tell of it once they know whether all can be mended.
        waits = request.action in ("test", "repair")
        self.mender = Mender(lambda line: None if waits else self.say(f"{name}: {line}"), settings.memlimit)
        self.progress = self._bar.advance if self._interactive else None
        loader.announce = self._bar.say if self._interactive else lambda _: None

    def say(self, line: str, prefix: str = "ctwzip: ") -> None:
        self._bar.say(line, prefix)

    def close(self) -> None:
        self._bar.close()

    @contextlib.contextmanager
    def missing_records(self) -> Iterator[None]:
        """Add to an error of damage that nothing can mend it, if the archive has no records."""
        try:
            yield
        except CorruptError as error:
            mending = self.mender.mending
            if mending and not mending.has_records and str(error).startswith(("damaged", "truncated")):
                error.args = (f"{error}; it has no recovery records to mend that",)
            raise

    def members(self, file: Readable) -> "MemberReader":
        from ctwzip.archive.reader import MemberReader

        return MemberReader(file, self._settings, self.mender, self.decoder)

    def decoder(self, source: Source) -> Decoder:
        return Decoder(Reader(source), self._settings, progress=self.progress)
