"""Cut input into blocks, code them in the pool, and lay out the stream. Every way to compress uses it."""

import io
from collections.abc import Callable

from ctwzip.container.records import pack_whole
from ctwzip.container.writer import StreamWriter
from ctwzip.methods import Progress
from ctwzip.streams.blocks import CodedBlock, encode_block
from ctwzip.streams.options import Plan, Settings
from ctwzip.streams.pool import Cost, Pool
from ctwzip.streams.resources import usable_memory


class Encoder:
    """Hands the pieces of one stream to `emit`, in order, from the thread that calls it."""

    def __init__(
        self,
        plan: Plan,
        settings: Settings,
        emit: Callable[[bytes], object],
        *,
        verify: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.size = 0  # of the input so far
        self.payload_size = 0
        self.log_loss = 0.0  # bits
        self.failed = False
        self._finished = False
        self._keeps_complete = False
        self._plan = plan
        self._settings = settings
        self._emit = emit
        self._verify = verify
        self._pool: Pool[None, CodedBlock] = Pool(settings, progress)
        self._block = io.BytesIO()
        self._writer: StreamWriter | None = None  # until a second block begins, the compact form may do

    def write(self, data: memoryview) -> None:
        self._check_usable()
        try:
            while data:
                if self._block.tell() == self._plan.block_size:
                    self._writer = self._writer or StreamWriter()
                    self._submit_block()
                taken = self._block.write(data[: self._plan.block_size - self._block.tell()])
                self.size += taken
                data = data[taken:]
            while self._pool.is_ready:
                self._emit_block()
        except BaseException:
            self.abandon()
            raise
        if self._keeps_complete and self._block.tell():
            self._end_stream()

    def finish(self) -> None:
        self._check_usable()
        self._finished = True
        if not self._keeps_complete:
            self._end_stream()

    def keep_complete(self) -> None:
        """End the stream now, and make each later write a stream of its own: `finish` may never come."""
        self._keeps_complete = True
        self._end_stream()
        # A wrapper's destructor may yet write, when imports no longer work: load what that needs.
        usable_memory()
        encode_block(
            self._plan.recipe, b"a sample worth coding " * 9, self._settings.dictionary, verify=False
        )

    def abandon(self) -> None:
        """Stop for good. Input may have been dropped, so the stream must never get its end record."""
        self.failed = True
        self._pool.close()

    def _check_usable(self) -> None:
        if self.failed:
            raise ValueError("the stream cannot go on after an error")
        if self._finished:
            raise ValueError("the compressor has been flushed")

    def _end_stream(self) -> None:
        try:
            self._submit_block(last=True)
            while self._pool:
                self._emit_block()
            if self._writer is not None:
                self._emit(self._writer.end())
            self._writer = None
        except BaseException:
            self.abandon()
            raise
        self._pool.close()

    def _submit_block(self, last: bool = False) -> None:
        data, self._block = self._block.getvalue(), io.BytesIO()
        recipe, size = self._plan.recipe, len(data)
        memory = self._settings.admit_encoding(recipe, size)
        cost = Cost(memory, size, steps=2 * size if self._verify else size, weight=size)
        while not self._pool.has_room(cost):
            self._emit_block()
        arguments = (recipe, data, self._settings.dictionary, self._verify)
        self._pool.submit(None, cost, encode_block, *arguments, alone=last)
        if self._pool.is_full:
            self._emit_block()

    def _emit_block(self) -> None:
        coding, payload, log_loss = self._pool.pop()
        self.payload_size += len(payload)
        self.log_loss += log_loss
        if self._writer is None:
            self._emit(pack_whole(coding, payload))
        else:
            for piece in self._writer.block(coding, payload):
                self._emit(piece)
