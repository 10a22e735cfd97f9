"""Decode the blocks that were found in a damaged archive, each as far as the blocks before it allow."""

from collections.abc import Callable, Iterable

from ctwzip.container.salvage.placement import Placed
from ctwzip.container.source import Source
from ctwzip.errors import CorruptError, UnsupportedError
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.admission import admit_block, hidden_work, new_size_of
from ctwzip.pipeline.block_decoder import Decoded, Undecoded, decode_block
from ctwzip.pipeline.borrowing import Borrower
from ctwzip.pipeline.decoder import too_much_output
from ctwzip.pipeline.window import Window
from ctwzip.runtime.pool import Cost, Pool
from ctwzip.runtime.settings import Settings


class Gleaner:
    """`put` gets each run of checked bytes after its offset, and `note` hears of what is amiss."""

    def __init__(
        self,
        settings: Settings,
        put: Callable[[int, bytes], None],
        note: Callable[[str], None],
        progress: Progress | None,
        max_output: int | None,
    ) -> None:
        self.window = Window(settings)
        self.claimed = 0  # by the blocks so far, which bounds the work even if none of them decodes
        self._settings, self._put, self._note, self._max_output = settings, put, note, max_output
        self._pool: Pool[tuple[int, Undecoded], Decoded] = Pool(settings, progress)

    def decode(self, source: Source, blocks: Iterable[Placed]) -> None:
        try:
            source.tend = self._put_ready
            for block in blocks:
                try:
                    self._submit(block)
                except UnsupportedError as error:
                    self._note(f"the block at offset {block.record.position} is left out: {error}")
            while self._pool:
                self._put_oldest()
        finally:
            source.tend = None
            self._pool.close()

    def _submit(self, block: Placed) -> None:
        coding, record, settings = block.coding, block.record, self._settings
        self.claimed += coding.size + hidden_work(coding)
        if self._max_output is not None and self.claimed > self._max_output:
            raise too_much_output(self._max_output)
        cost = Cost(admit_block(coding, settings), coding.size, new_size_of(coding), record.size)
        while not self._pool.has_room(cost):
            self._put_oldest()
        undecoded = Undecoded(coding, block.payload, settings.dictionary, record.position, settings.memlimit)
        self._pool.submit((block.offset, undecoded), cost, decode_block, undecoded)

    def _put_ready(self) -> bool:
        while self._pool and not self._pool.is_working():
            self._put_oldest()
        return bool(self._pool)

    def _put_oldest(self) -> None:
        (offset, block), waiting = self._pool.oldest, len(self._pool)
        try:
            runs = self._intact_runs(offset, block, self._pool.pop())
        except CorruptError as error:
            if len(self._pool) == waiting:
                self._pool.discard()
            self._note(str(error))
            return
        self._pool.reserved = self.window.size
        if sum(len(run) for _, run in runs) < block.coding.size:
            self._note(f"the block at offset {block.position} copies from a block that is lost")
        for start, run in runs:
            self._put(start, run)

    def _intact_runs(self, offset: int, block: Undecoded, decoded: Decoded) -> list[tuple[int, bytes]]:
        if decoded.data is None:
            return Borrower(block, offset, decoded.new, self.window, self._settings, lambda _: None).salvage()
        if sharing := block.coding.sharing:
            self.window.keep(offset, sharing, decoded.own, admit_block(block.coding, self._settings))
        return [(offset, decoded.data)]
