"""Code a residue with the forest's kernel, a stretch at a time."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.coding.loss import log_loss
from ctwzip.dictionary import Dictionary, is_kept, remembered
from ctwzip.kernels import CODE_FOREST
from ctwzip.methods.engine import tree
from ctwzip.methods.engine.run import LARGEST_KEPT_TABLE_BITS
from ctwzip.methods.engine.state import Primed
from ctwzip.methods.forest import model, state
from ctwzip.methods.forest.kernels.layout import FEATURES, Memory, Mixer, Network, Tape
from ctwzip.methods.forest.model import Model
from ctwzip.methods.forest.plan import Stretch
from ctwzip.methods.forest.state import Weights
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress, run_in_chunks, silenced
from ctwzip.transforms.words import in_word_codes

CHUNK = 4096
SPARE_BYTES = 2  # features look this far past the last byte

Learnt = dict[str, Weights]  # by each model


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
        return CODE_FOREST(end - start, finish, tape, chosen.constants, decisions, memory, weights)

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

    def encode(self, residue: Buffer) -> tuple[memoryview, float] | None:
        """Return the code and its log loss, or None if it is no shorter than the residue."""
        code = Buffer(len(residue))
        _, length, loss = self._code(False, len(residue), residue, code)
        return (code.view[:length], loss) if length < len(residue) else None

    def decode(self, code: memoryview, size: int) -> Buffer:
        past, _, _ = self._code(True, size, Buffer(0), Buffer.holding(code))
        return past.part(len(past) - SPARE_BYTES - size, size)

    def _code(self, decoding: bool, size: int, source: Buffer, code: Buffer) -> tuple[Buffer, int, float]:
        primers = self._primers()
        past = Buffer.holding(*primers.values(), room=size + SPARE_BYTES)
        tape = Tape(decoding, len(past) - size - SPARE_BYTES, 0, 1, source, past, code)
        with self._start(primers) as (memory, weights):
            for stretch in self.stretches:
                length = self._advance(stretch, tape, memory, weights, self.progress)
            return past, length, log_loss(memory.checkpoint)

    def _advance(
        self, stretch: Stretch, tape: Tape, memory: Memory, weights: Learnt, progress: Progress | None
    ) -> int:
        chosen = model.load(stretch.model)
        if stretch.model not in weights:
            weights[stretch.model] = state.fresh_weights(chosen, self.table_bits)
        return advance(chosen, stretch, tape, memory, weights[stretch.model], progress)

    def _primers(self) -> dict[Stretch, bytes]:
        """Return the dictionary in each form that the models read, under the first stretch of that form."""
        firsts: dict[bool, Stretch] = {}
        for stretch in self.stretches:
            firsts.setdefault(model.load(stretch.model).reads_codes, stretch)
        return {
            first._replace(length=len(form.data)): form.data
            for reads_codes, first in firsts.items()
            if (form := in_word_codes(self.dictionary) if reads_codes else self.dictionary)
        }

    @contextlib.contextmanager
    def _start(self, primers: dict[Stretch, bytes]) -> Iterator[tuple[Memory, Learnt]]:
        if self.dictionary is None or (
            self.table_bits > LARGEST_KEPT_TABLE_BITS and not is_kept(self.dictionary)
        ):
            yield self._prime(primers)
            return

        def keep() -> tuple[Primed[Memory], dict[str, tuple[Primed[Mixer], Primed[Network]]]]:
            memory, weights = self._prime(primers)
            return Primed(memory), {
                name: (Primed(mixer), Primed(net)) for name, (mixer, net) in weights.items()
            }

        memory, weights = remembered(self.dictionary, (*primers, self.table_bits), keep)
        with contextlib.ExitStack() as copies:
            enter = copies.enter_context
            yield (
                enter(memory.copy()),
                {
                    name: Weights(enter(mixer.copy()), enter(net.copy()))
                    for name, (mixer, net) in weights.items()
                },
            )

    def _prime(self, primers: dict[Stretch, bytes]) -> tuple[Memory, Learnt]:
        memory, weights = state.fresh_memory(self.table_bits), Learnt()
        if primers:
            tape = tape_of(b"".join(primers.values()))
            for first in primers:
                self._advance(first, tape, memory, weights, silenced(self.progress))
            memory.checkpoint.view[:] = bytes(len(memory.checkpoint))
        return memory, weights
