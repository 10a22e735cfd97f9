"""Cut input into blocks, code them in the pool, and lay out the stream. Every way to compress uses it."""

import sys
from collections.abc import Callable
from typing import Protocol

from ctwzip import layers
from ctwzip.container.records import MAX_FIELDS_SIZE, pack_whole
from ctwzip.container.steps import ARRAYS, Step
from ctwzip.container.writer import MAX_ENDING_SIZE, StreamWriter
from ctwzip.dictionary import largest_primer
from ctwzip.layers.base import Items
from ctwzip.methods import STORED, Recipe
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.block_encoder import CodedBlock, encode_block
from ctwzip.pipeline.draft import Draft
from ctwzip.pipeline.splitter import Splitter
from ctwzip.policy import methods as choice
from ctwzip.policy.plan import Plan
from ctwzip.policy.unwrapping import Opened
from ctwzip.recovery.protector import Protector
from ctwzip.runtime.pool import Cost, Pool
from ctwzip.runtime.resources import usable_memory
from ctwzip.runtime.settings import Settings

_AS_IT_IS = Recipe(STORED, 0)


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
        items: Items | None = None,
        annex: Annex | None = None,
        verify: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.size = 0  # of the input so far
        self.payload_size = 0
        self.log_loss = 0.0  # bits
        self.streams = 0  # of deflate, that were opened
        self.failed = False
        self._finished = False
        self._keeps_complete = False
        self._plan = plan
        self._settings = settings
        self.protector = Protector(plan.recovery, emit)
        self._emit = self.protector.write
        self._verify = verify
        self._pool: Pool[None, CodedBlock] = Pool(settings, progress)
        self._annex = annex
        self._progress = progress
        self._reported_early = 0  # of the input that no block has taken yet
        self._openings: Pool[None, Opened] = Pool(settings, progress and self._report_opening)
        self._splitter = Splitter(plan, settings.dictionary, self._openings, items)
        self._writer: StreamWriter | None = None  # until a second block begins, the compact form may do

    def write(self, data: memoryview) -> None:
        self._check_usable()
        if sys.is_finalizing():  # a destructor writes, when no kernel can be loaded any more
            self._plan = self._plan._replace(recipe=_AS_IT_IS)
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
        # A destructor may yet write, when imports no longer work: load what storing needs.
        usable_memory()
        choice.memory_needed(_AS_IT_IS, 0, 0)
        self._plan = self._bare_plan()

    def _bare_plan(self) -> Plan:
        return self._plan._replace(
            span=self._plan.block_size, window=0, shortest_copy=0, room=0, models_arrays=False
        )

    def abandon(self) -> None:
        """Stop for good. Input may have been dropped, so the stream must never get its end record."""
        self.failed = True
        self._pool.close()
        self._openings.close()

    def _check_usable(self) -> None:
        if self.failed:
            raise ValueError("the stream cannot go on after an error")
        if self._finished:
            raise ValueError("the compressor has been flushed")

    def _end_stream(self) -> None:
        try:
            annexed = self._annex and self._annex.payload()
            if annexed:
                self._writer = self._writer or StreamWriter()
            blocks = self._splitter.finish()
            last = next(blocks)
            for block in blocks:
                self._writer = self._writer or StreamWriter()
                self._submit_block(last)
                last = block
            self._splitter = Splitter(
                self._bare_plan(), self._settings.dictionary, self._openings
            )  # which lets the window go
            self._submit_block(last, last=True)
            while self._pool:
                self._emit_block()
            if self._writer is not None:
                if self._annex and annexed:
                    self._writer.pass_over(self.protector.make_room(len(annexed) + MAX_FIELDS_SIZE))
                    self._emit(self._writer.skippable(self._annex.purpose, annexed))
                self._writer.pass_over(self.protector.make_room(MAX_ENDING_SIZE))
                self._emit(self._writer.end())
            self.protector.finish()
            self._writer = self._annex = None
        except BaseException:
            self.abandon()
            raise
        self._pool.close()
        self._openings.close()

    def _report_opening(self, size: int) -> None:
        self._reported_early += size
        if self._progress:
            self._progress(size)

    def _submit_block(self, draft: Draft, last: bool = False) -> None:
        size, plan, dictionary = len(draft.original), self._plan, self._settings.dictionary
        early = min(self._reported_early, size)
        self._reported_early -= early
        new_size = len(draft.plain) - (sum(draft.copying.copies.lengths) if draft.copying else 0)
        steps = len(draft.plain) + new_size * self._verify
        cost = Cost(
            min(_likely_memory(plan, draft, new_size, largest_primer(dictionary)), draft.memory),
            len(draft.plain),
            steps,
            size - early,
        )
        if draft.sharing is not None:
            self._pool.reserved = min(draft.sharing.offset, draft.sharing.window)
        while not self._pool.has_room(cost):
            self._emit_block()
        draft = draft if self._verify else draft._replace(sources=())
        self._pool.submit(None, cost, encode_block, plan, draft, dictionary, self._verify, alone=last)
        if self._pool.is_full:
            self._emit_block()

    def _emit_block(self) -> None:
        coding, payload, log_loss, streams = self._pool.pop()
        self.streams += streams
        self.payload_size += len(payload)
        self.log_loss += log_loss
        if self._writer is None:
            self._emit(pack_whole(coding, payload))
        else:
            self._writer.pass_over(self.protector.make_room(len(payload) + 2 * MAX_FIELDS_SIZE))
            for piece in self._writer.block(coding, payload):
                self._emit(piece)


def _likely_memory(plan: Plan, draft: Draft, new_size: int, primer_size: int) -> int:
    """Which method and layers a block will get is not yet known, so this counts the most demanding."""
    method = choice.memory_needed(plan.recipe, new_size, primer_size)
    inner = layers.memory_needed([Step(ARRAYS, new_size, new_size, 0)] * plan.models_arrays, method)
    held = len(draft.original) * bool(draft.segments) + len(draft.plain) * bool(draft.copying)
    return held + max(inner, new_size * 2 + 2 * len(draft.plain) * bool(draft.copying))
