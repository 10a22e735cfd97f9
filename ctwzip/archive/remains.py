"""What can still be decoded once a decoder has met damage. A temporary file holds it."""

import bisect
import tempfile

from ctwzip.container.salvage.placement import Placer
from ctwzip.container.salvage.scan import find_records
from ctwzip.errors import CorruptError
from ctwzip.files.errors import errors_naming
from ctwzip.pipeline.decoder import NO_END, Decoder
from ctwzip.pipeline.gleaner import Gleaner
from ctwzip.runtime.settings import Settings


class LostError(CorruptError):
    """Bytes were asked for that damage has taken."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__("lost to damage in the archive")
        self.filename = name


class Remains:
    """A seekable file of the original's bytes, at which a read fails unless all its bytes are vouched for."""

    def __init__(self) -> None:
        self.runs: list[range] = []  # of the offsets that it has. No read passes from one to the next
        self.placer: Placer = Placer(lambda note: None, lambda: max(NO_END // 2 - self.placer.size, 0))
        self._places: list[int] = []  # of the runs in the file
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._position = 0

    def gather(self, decoder: Decoder, settings: Settings, max_output: int | None) -> None:
        """Go on from where the decoder failed, to the archive's end."""
        reader = decoder.reader
        self.placer.resume(reader)
        gleaner = Gleaner(settings, self._put, lambda note: None, decoder.progress, max_output)
        gleaner.window, gleaner.claimed = decoder.window, reader.offset
        blocks = self.placer.place(find_records(reader.source))
        gleaner.decode(reader.source, (block for block in blocks if not block.is_doubted))

    def close(self) -> None:
        self._file.close()

    def run_from(self, offset: int) -> range:
        """The offsets from this one on that are here without a break; or else the next that are."""
        number = bisect.bisect_right(self.runs, offset, key=lambda run: run.stop)
        run = self.runs[number] if number < len(self.runs) else range(NO_END, NO_END)
        return range(max(offset, run.start), run.stop)

    def seek(self, offset: int, /) -> int:
        self._position = offset
        return offset

    def tell(self) -> int:
        return self._position

    def read(self, size: int, /) -> bytes:
        start, run = self._position, self.run_from(self._position)
        if not size:
            return b""
        if run.start != start or len(run) < size:
            raise LostError
        number = bisect.bisect_right(self.runs, start, key=lambda run: run.stop)
        self._file.seek(self._places[number] + start - self.runs[number].start)
        self._position += size
        return self._file.read(size)

    def _put(self, offset: int, data: bytes) -> None:
        stop = self.runs[-1].stop if self.runs else 0
        if offset < stop or not data:
            return
        if self.runs and offset == stop and offset not in self.placer.seams:
            self.runs[-1] = range(self.runs[-1].start, offset + len(data))
        else:
            self.runs.append(range(offset, offset + len(data)))
            self._places.append(self._file.tell())
        with errors_naming(tempfile.gettempdir()):
            self._file.write(data)
