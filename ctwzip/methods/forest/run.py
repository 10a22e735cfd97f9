"""Code a residue with the forest's kernel, a passage at a time."""

import contextlib
from collections.abc import Iterator

from ctwzip.coding.loss import log_loss
from ctwzip.dictionary import Dictionary, remembered
from ctwzip.kernels import CODE_FOREST
from ctwzip.methods.forest import model, state
from ctwzip.methods.forest.kernels.layout import FEATURES, Memory, Mixer, Network, Tape
from ctwzip.methods.forest.model import Model
from ctwzip.methods.forest.schedule import Passage
from ctwzip.methods.forest.state import Weights
from ctwzip.methods.shared import tree
from ctwzip.methods.shared.run import Primed, Run
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress, run_in_chunks, silenced
from ctwzip.transforms.words import in_word_codes

CHUNK = 4096
SPARE_BYTES = 2  # features look this far past the last byte

Learnt = dict[str, Weights]  # by each model


def advance(
    chosen: Model,
    passage: Passage,
    tape: Tape,
    memory: Memory,
    weights: Weights,
    progress: Progress | None = None,
) -> int:
    """Code one passage, and return the code's length so far. The last passage ends the code."""
    features, tape = (
        memory.place.view.cast("i"),
        tape._replace(record_length=passage.record_length, period=passage.period),
    )
    features[FEATURES.index("column")] = 0
    left = len(tape.past) - SPARE_BYTES - features[FEATURES.index("position")]
    decisions = tree.tables(passage.tree or chosen.tree, chosen.order)

    def step(start: int, end: int) -> int:
        finish = end == left and not tape.decoding
        return CODE_FOREST[chosen.is_slim](
            end - start, finish, tape, chosen.constants, decisions, memory, weights
        )

    return run_in_chunks(step, passage.length or left, CHUNK, progress)


def tape_of(source: Buffer | bytes) -> Tape:
    """A tape that only teaches: its code is thrown away."""
    return Tape(False, 0, 0, 1, source, Buffer(len(source) + SPARE_BYTES), Buffer(0))


class ForestRun(Run):
    def __init__(
        self,
        passages: tuple[Passage, ...],
        table_bits: int,
        dictionary: Dictionary | None = None,
        progress: Progress | None = None,
    ) -> None:
        super().__init__(table_bits, dictionary, progress)
        self.passages = passages

    def code(self, decoding: bool, size: int, source: Buffer, code: Buffer) -> tuple[Buffer, int, float]:
        primers = self._primers()
        past = Buffer.holding(*primers.values(), room=size + SPARE_BYTES)
        tape = Tape(decoding, len(past) - size - SPARE_BYTES, 0, 1, source, past, code)
        with self._start(primers) as (memory, weights):
            for passage in self.passages:
                length = self._advance(passage, tape, memory, weights, self.progress)
            return past.part(tape.start, size), length, log_loss(memory.checkpoint)

    def _advance(
        self, passage: Passage, tape: Tape, memory: Memory, weights: Learnt, progress: Progress | None
    ) -> int:
        chosen = model.load(passage.model)
        if passage.model not in weights:
            weights[passage.model] = state.fresh_weights(chosen, self.table_bits)
        return advance(chosen, passage, tape, memory, weights[passage.model], progress)

    def _primers(self) -> dict[Passage, bytes]:
        """Return the dictionary in each form that the models read, under the first passage of that form."""
        firsts: dict[bool, Passage] = {}
        for passage in self.passages:
            firsts.setdefault(model.load(passage.model).reads_codes, passage)
        return {
            first._replace(length=len(form.data)): form.data
            for reads_codes, first in firsts.items()
            if (form := in_word_codes(self.dictionary) if reads_codes else self.dictionary)
        }

    @contextlib.contextmanager
    def _start(self, primers: dict[Passage, bytes]) -> Iterator[tuple[Memory, Learnt]]:
        if self.remembering is None:
            yield self._prime(primers)
            return

        def keep() -> tuple[Primed[Memory], dict[str, tuple[Primed[Mixer], Primed[Network]]]]:
            memory, weights = self._prime(primers)
            return Primed(memory), {
                name: (Primed(mixer), Primed(net)) for name, (mixer, net) in weights.items()
            }

        memory, weights = remembered(self.remembering, (*primers, self.table_bits), keep)
        with contextlib.ExitStack() as copies:
            enter = copies.enter_context
            yield (
                enter(memory.copy()),
                {
                    name: Weights(enter(mixer.copy()), enter(net.copy()))
                    for name, (mixer, net) in weights.items()
                },
            )

    def _prime(self, primers: dict[Passage, bytes]) -> tuple[Memory, Learnt]:
        memory, weights = state.fresh_memory(self.table_bits), Learnt()
        if primers:
            tape = tape_of(b"".join(primers.values()))
            for first in primers:
                self._advance(first, tape, memory, weights, silenced(self.progress))
            memory.checkpoint.view[:] = bytes(len(memory.checkpoint))
        return memory, weights
