"""Code a residue with the engine's kernel."""

import contextlib
from typing import NamedTuple

from ctwzip.coding.loss import log_loss
from ctwzip.dictionary import Dictionary, is_kept, remembered
from ctwzip.kernels import ENGINES
from ctwzip.methods.engine import state as states
from ctwzip.methods.engine import tree
from ctwzip.methods.engine.kernels.layout import Shape, State, Tape
from ctwzip.methods.engine.model import Model
from ctwzip.methods.engine.profile import Profile
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress, run_in_chunks, silenced

CHUNK = 32768
LARGEST_KEPT_TABLE_BITS = 26  # unless the caller keeps the dictionary, and so bears its memory


SHAPES = {"fast": Shape(6, 0, 0), "default": Shape(8, 1, 4), "strong": Shape(32, 2, 8)}


class Run(NamedTuple):
    """All that encoder and decoder must agree on."""

    model: Model
    profile: Profile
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
        return past.part(len(past) - 1 - size, size)

    def _code(self, decoding: bool, size: int, source: Buffer, code: Buffer) -> tuple[Buffer, int, float]:
        sample = self.dictionary.data if self.dictionary else b""
        past = Buffer.holding(sample, room=size + 1)
        tape = Tape(
            decoding, len(sample), self.profile.substreams, self.profile.record_length, source, past, code
        )
        with self._state() as state:
            return past, self.advance(tape, state, self.progress), log_loss(state.checkpoint)

    def advance(self, tape: Tape, state: State, progress: Progress | None) -> int:
        """Code the whole of `tape`, and return the length of its code."""
        kernel, size = ENGINES[self.model.shape], len(tape.past) - 1 - tape.start
        decisions = tree.tables(self.profile.tree or self.model.tree, self.model.order)

        def step(start: int, end: int) -> int:
            finish = end == size and not tape.decoding
            return kernel(end - start, finish, tape, self.model.constants, decisions, state)

        return run_in_chunks(step, size, CHUNK, progress)

    def _state(self) -> contextlib.AbstractContextManager[State]:
        if self.dictionary is None or (
            self.table_bits > LARGEST_KEPT_TABLE_BITS and not is_kept(self.dictionary)
        ):
            return contextlib.nullcontext(self._first_state())
        key = (self.model, self.profile.record_length, self.profile.tree, self.table_bits)
        return remembered(self.dictionary, key, lambda: states.Primed(self._first_state())).copy()

    def _first_state(self) -> State:
        state = states.fresh(self.model, self.table_bits)
        if self.dictionary:
            sample = self.dictionary.data
            tape = Tape(False, 0, 1, self.profile.record_length, sample, Buffer(len(sample) + 1), Buffer(0))
            self.advance(tape, state, silenced(self.progress))
            states.forget_place(state)
        return state
