"""Cut input into blocks, code them in the pool, and lay out the stream. Every way to compress uses it."""

from collections.abc import Callable
from typing import Protocol

from ctwzip.container.records import pack_whole
from ctwzip.container.writer import StreamWriter
from ctwzip.methods import NO_CONTEXT, Context, Progress
from ctwzip.streams.blocks import CodedBlock, encode_block
from ctwzip.streams.options import Plan, Settings
from ctwzip.streams.pool import Cost, Pool
from ctwzip.streams.resources import usable_memory
from ctwzip.streams.splitter import FixedSplitter, Splitter


class Annex(Protocol):
    """Something that is learnt from the input, and kept in a skippable record after the last block."""

    purpose: int

    def watch(self, data: memoryview) -> None:
        """See the next bytes of the input."""

    def payload(self) -> bytes | None:
        """Return what is to be kept, if anything, now that the input has ended."""


class Encoder:
    """Hands the pieces of one stream to `emit`, in order, from the thread that calls it."""

    def __init__(
        self,
        plan: Plan,
        settings: Settings,
        emit: Callable[[bytes], object],
        *,
        context: Context = NO_CONTEXT,
        annex: Annex | None = None,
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
        self._context = context._replace(dictionary=settings.dictionary)  # of the next block
        self._annex = annex
        self._splitter: Splitter = FixedSplitter(plan.block_size)
        self._writer: StreamWriter | None = None  # until a second block begins, the compact form may do

    def write(self, data: memoryview) -> None:
        self._check_usable()
        try:
            if self._annex is not None:
                self._annex.watch(data)
            for block in self._splitter.feed(data):
                self._writer = self._writer or StreamWriter()
                self._submit_block(block)
            self.size += len(data)
            while self._pool.is_ready:
                self._emit_block()
            if self._keeps_complete and data:
                self._end_stream()
        except BaseException:
            self.abandon()
            raise

    def emit_ready(self) -> bool:
        """Emit the blocks that are coded, while input pauses. Return whether more are on their way."""
        self._check_usable()
        try:
            while self._pool and not self._pool.is_working():
                self._emit_block()
        except BaseException:
            self.abandon()
            raise
        return bool(self._pool)

    def finish(self) -> None:
        self._check_usable()
        if not self._keeps_complete:
            self._end_stream()
        self._finished = True

    def keep_complete(self) -> None:
        """End the stream now, and make each later write a stream of its own: `finish` may never come."""
        self._keeps_complete = True
        self._end_stream()
        # A wrapper's destructor may yet write, when imports no longer work: load what that needs.
        usable_memory()
        encode_block(self._plan.recipe, b"a sample worth coding " * 9, self._context, verify=False)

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
            *blocks, last = self._splitter.finish()
            annexed = self._annex and self._annex.payload()
            if blocks or annexed:
                self._writer = self._writer or StreamWriter()
            for block in blocks:
                self._submit_block(block)
            self._submit_block(last, last=True)
            while self._pool:
                self._emit_block()
            if self._writer is not None:
                if self._annex and annexed:
                    self._emit(self._writer.skippable(self._annex.purpose, annexed))
                self._emit(self._writer.end())
            self._writer = self._annex = None
        except BaseException:
            self.abandon()
            raise
        self._pool.close()

    def _submit_block(self, data: bytes, last: bool = False) -> None:
        recipe, size = self._plan.recipe, len(data)
        memory = self._settings.admit_encoding(recipe, size)
        cost = Cost(memory, size, steps=2 * size if self._verify else size, weight=size)
        while not self._pool.has_room(cost):
            self._emit_block()
        arguments = (recipe, data, self._context, self._verify)
        self._context = self._context._replace(offset=self._context.offset + size)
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
