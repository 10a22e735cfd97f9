"""A block's way through the engine: survey it, take out the easy pieces, filter, and model the rest."""

from typing import NamedTuple

from ctwzip.coding.varint import FieldReader
from ctwzip.dictionary import remembered
from ctwzip.methods.base import Context, Encoded, Recipe
from ctwzip.methods.engine import model, profile, state, survey
from ctwzip.methods.engine.kernels.layout import MAX_SUBSTREAMS, Shape
from ctwzip.methods.engine.profile import Profile
from ctwzip.methods.engine.run import LARGEST_KEPT_TABLE_BITS, SHAPES, Run
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms import repeats, x86

TABLE_BYTES_PER_LANE = 16  # for each byte of input; a larger table gains under 0.1%
LARGEST_RECORD = 1 << 16  # a block up to this size is modelled as its dictionary is, which is primed once
COPIES_OF_A_BLOCK = 5
SHORTEST_IN_SUBSTREAMS = 1 << 20


class Engine(NamedTuple):
    method: int
    family: str  # of models
    shortest_copy: int  # a shorter repeat costs less when modelled
    uses_substreams: bool  # they hide the wait for memory, and cost a few percent in size

    @property
    def shape(self) -> Shape:
        return SHAPES[self.family]

    @property
    def parameters(self) -> range:
        return state.TABLE_BITS

    def model_for(self, kind: str) -> model.Model:
        return model.load(self.family, kind)

    def classify(self, data: bytes) -> Profile:
        return survey.classify(data)

    def describe(self, parameter: int) -> str:
        size = f"{1 << parameter - 20}M" if parameter >= 20 else f"{1 << parameter - 10}K"
        return f"{self.family}/{size}"

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        states = 2 if dictionary_size and parameter <= LARGEST_KEPT_TABLE_BITS else 1
        return (
            states * sum(state.sizes(self.shape, parameter)) + COPIES_OF_A_BLOCK * size + 2 * dictionary_size
        )

    def fitted(self, parameter: int, size: int) -> int:
        wanted = (size * self.shape.lanes * TABLE_BYTES_PER_LANE).bit_length()
        return min(max(wanted, state.TABLE_BITS[0]), parameter)

    def choices(self, parameter: int) -> range:
        return state.TABLE_BITS[::-1]

    def encode(
        self, parameter: int, data: bytes, context: Context, progress: Progress | None
    ) -> Encoded | None:
        dictionary = context.dictionary
        sample = dictionary.data if dictionary else b""
        is_record = bool(sample) and len(data) <= LARGEST_RECORD
        if dictionary and is_record:
            chosen = remembered(dictionary, self.family, lambda: self._profile_of_sample(sample))
        else:
            chosen = self.classify(data)
        division = self.divide(data, chosen)
        residue = division.residue()
        if progress:
            progress(len(data) - len(residue))

        bits = self.fitted(parameter, len(sample) + len(residue))
        coded = None
        if len(residue):
            if not is_record:
                substreams = (
                    MAX_SUBSTREAMS if self.uses_substreams and len(residue) >= SHORTEST_IN_SUBSTREAMS else 1
                )
                chosen = survey.choose_by_trial(self.family, chosen, residue)._replace(substreams=substreams)
                chosen = survey.fit(self.model_for(chosen.kind), chosen, residue, sample)
            coded = Run(self.model_for(chosen.kind), chosen, bits, dictionary, progress).encode(residue)
        if coded is None:
            chosen, bits = Profile(model.TEXT), state.TABLE_BITS[0]
        code, loss = coded or (b"", 0.0)
        written = division.written(modelled=coded is not None)
        head = profile.write(chosen, has_pieces=bool(written))
        if len(head) + len(written) + len(code) >= len(data):
            return None
        return Encoded(Recipe(self.method, bits), b"".join((head, written, code)), loss + 8 * len(written))

    def divide(self, data: bytes, chosen: Profile) -> repeats.Division:
        # The lines of a log have long parts in common, which the model predicts for less than a copy costs.
        shortest = self.shortest_copy * (2 if chosen.kind == model.DIGITS else 1)
        return repeats.Division(data, shortest, chosen.record_length)

    def _profile_of_sample(self, sample: bytes) -> Profile:
        return survey.choose_by_trial(self.family, self.classify(sample), Buffer.holding(sample))

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        context: Context,
        progress: Progress | None,
    ) -> bytes:
        fields = FieldReader(payload)
        chosen, has_pieces = profile.read(fields)
        first_piece = FieldReader(payload, fields.position)
        modelled = repeats.residue_size(fields, size) if has_pieces else size
        if progress:
            progress(size - modelled)
        residue = Buffer(0)
        if modelled:
            run = Run(self.model_for(chosen.kind), chosen, parameter, context.dictionary, progress)
            residue = run.decode(memoryview(payload)[fields.position :], modelled)
        if chosen.filters_calls:
            x86.to_offsets(residue)
        return repeats.assemble(first_piece, size, residue.view) if has_pieces else bytes(residue.view)
