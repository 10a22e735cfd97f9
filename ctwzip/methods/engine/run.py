"""Code a residue with the engine's kernel."""

import contextlib

from ctwzip.coding.loss import log_loss
from ctwzip.dictionary import Dictionary, remembered
from ctwzip.kernels import ENGINES
from ctwzip.methods.engine import state as states
from ctwzip.methods.engine.kernels.layout import State, Tape
from ctwzip.methods.engine.model import Model
from ctwzip.methods.engine.profile import Profile
from ctwzip.methods.shared import tree
from ctwzip.methods.shared.run import Primed, Run
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress, run_in_chunks, silenced

CHUNK = 32768


class EngineRun(Run):
    def __init__(
        self,
        model: Model,
        profile: Profile,
        table_bits: int,
        dictionary: Dictionary | None = None,
        progress: Progress | None = None,
    ) -> None:
        super().__init__(table_bits, dictionary, progress)
        self.model, self.profile = model, profile

    def code(self, decoding: bool, size: int, source: Buffer, code: Buffer) -> tuple[Buffer, int, float]:
        sample = self.dictionary.data if self.dictionary else b""
        past = Buffer.holding(sample, room=size + 1)
        tape = Tape(
            decoding, len(sample), self.profile.substreams, self.profile.record_length, source, past, code
        )
        with self._state() as state:
            length = self.advance(tape, state, self.progress)
            return past.part(len(sample), size), length, log_loss(state.checkpoint)

    def advance(self, tape: Tape, state: State, progress: Progress | None) -> int:
        """Code the whole of `tape`, and return the length of its code."""
        kernel, size = ENGINES[self.model.shape], len(tape.past) - 1 - tape.start
        decisions = tree.tables(self.profile.tree or self.model.tree, self.model.order)

        def step(start: int, end: int) -> int:
            finish = end == size and not tape.decoding
            return kernel(end - start, finish, tape, self.model.constants, decisions, state)

        return run_in_chunks(step, size, CHUNK, progress)

    def _state(self) -> contextlib.AbstractContextManager[State]:
        if self.remembering is None:
            return contextlib.nullcontext(self._first_state())
        key = (self.model, self.profile.record_length, self.profile.tree, self.table_bits)
        return remembered(self.remembering, key, lambda: Primed(self._first_state())).copy()

    def _first_state(self) -> State:
        state = states.fresh(self.model, self.table_bits)
        if self.dictionary:
            sample = self.dictionary.data
            tape = Tape(False, 0, 1, self.profile.record_length, sample, Buffer(len(sample) + 1), Buffer(0))
            self.advance(tape, state, silenced(self.progress))
            states.forget_place(state)
        return state
