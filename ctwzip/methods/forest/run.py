"""Code a residue with the forest's kernel, a stretch at a time."""

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctwzip.coding.loss import log_loss
from ctwzip.methods.dictionary import Dictionary, is_kept, remembered
from ctwzip.methods.engine import tree
from ctwzip.methods.engine.run import LARGEST_KEPT_TABLE_BITS
from ctwzip.methods.engine.state import Primed
from ctwzip.methods.forest import model, state
from ctwzip.methods.forest.kernels.layout import FEATURES, Memory, Mixer, Network, Tape
from ctwzip.methods.forest.model import Model
from ctwzip.methods.forest.plan import Stretch
from ctwzip.methods.forest.state import Weights
from ctwzip.native import Buffer, Kernel
from ctwzip.native.chunked import Progress, run_in_chunks, silenced

LOOP = Kernel("ctwzip.methods.forest.kernels.loop", "loop")

CHUNK = 4096
SPARE_BYTES = 2  # features look this far past the last byte


def advance(
    chosen: Model,
    stretch: Stretch,
    tape: Tape,
    memory: Memory,
    weights: Weights,
    progress: Progress | None = None,
) -> int:
    """Code one stretch, and return the code's length so far. The last stretch ends the code."""
    features, tape = (
        memory.place.view.cast("i"),
        tape._replace(record_length=stretch.record_length, period=stretch.period),
    )
    features[FEATURES.index("column")] = 0
    left = len(tape.past) - SPARE_BYTES - features[FEATURES.index("position")]
    decisions = tree.tables(stretch.tree or chosen.tree, chosen.order)

    def step(start: int, end: int) -> int:
        finish = end == left and not tape.decoding
        return LOOP(end - start, finish, tape, chosen.constants, decisions, memory, weights)

    return run_in_chunks(step, stretch.length or left, CHUNK, progress)


def tape_of(source: Buffer | bytes) -> Tape:
    """A tape that only teaches: its code is thrown away."""
    return Tape(False, 0, 0, 1, source, Buffer(len(source) + SPARE_BYTES), Buffer(0))


class Run(NamedTuple):
    """All that encoder and decoder must agree on."""

    stretches: tuple[Stretch, ...]
    table_bits: int
    dictionary: Dictionary | None = None
    progress: Progress | None = None
    load: Callable[[str], Model] = model.load

    def encode(self, residue: Buffer) -> tuple[memoryview, float] | None:
        """Return the code and its log loss, or None if it is no shorter than the residue."""
        code = Buffer(len(residue))
        _, length, loss = self._code(False, len(residue), residue, code)
        return (code.view[:length], loss) if length < len(residue) else None

    def decode(self, code: memoryview, size: int) -> Buffer:
        past, _, _ = self._code(True, size, Buffer(0), Buffer.holding(code))
        return past.part(len(past) - SPARE_BYTES - size, size)

    def _code(self, decoding: bool, size: int, source: Buffer, code: Buffer) -> tuple[Buffer, int, float]:
        sample = self.dictionary.data if self.dictionary else b""
        tape = Tape(
            decoding, len(sample), 0, 1, source, Buffer.holding(sample, room=size + SPARE_BYTES), code
        )
        with self._start() as (memory, first):
            weights = {self.stretches[0].model: first}
            for stretch in self.stretches:
                chosen = self.load(stretch.model)
                if stretch.model not in weights:
                    weights[stretch.model] = state.fresh_weights(chosen, self.table_bits)
                length = advance(chosen, stretch, tape, memory, weights[stretch.model], self.progress)
            return tape.past, length, log_loss(memory.checkpoint)

    @contextlib.contextmanager
    def _start(self) -> Iterator[tuple[Memory, Weights]]:
        first = self.stretches[0]._replace(length=0)
        if self.dictionary is None or (
            self.table_bits > LARGEST_KEPT_TABLE_BITS and not is_kept(self.dictionary)
        ):
            yield self._prime(first)
            return

        def keep() -> tuple[Primed[Memory], Primed[Mixer], Primed[Network]]:
            memory, weights = self._prime(first)
            return Primed(memory), Primed(weights.mixer), Primed(weights.network)

        kept = remembered(self.dictionary, (first, self.table_bits), keep)
        with kept[0].copy() as memory, kept[1].copy() as mixer, kept[2].copy() as network:
            yield memory, Weights(mixer, network)

    def _prime(self, first: Stretch) -> tuple[Memory, Weights]:
        chosen = self.load(first.model)
        memory, weights = state.fresh_memory(self.table_bits), state.fresh_weights(chosen, self.table_bits)
        if self.dictionary:
            advance(chosen, first, tape_of(self.dictionary.data), memory, weights, silenced(self.progress))
            memory.checkpoint.view[:] = bytes(len(memory.checkpoint))
        return memory, weights
