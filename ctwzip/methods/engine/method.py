"""The engine as a method."""

import functools
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader
from ctwzip.dictionary import Dictionary
from ctwzip.methods.base import DEFAULT, FAST, STRONG, Encoded, Recipe
from ctwzip.methods.engine import model, profile, state
from ctwzip.methods.engine.kernels.layout import Shape
from ctwzip.methods.engine.profile import Profile
from ctwzip.methods.engine.run import EngineRun
from ctwzip.methods.shared import payload as payloads
from ctwzip.methods.shared import run
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms.repeats import Division


class Engine(NamedTuple):
    method: int
    family: str  # of models
    shape: Shape  # of the widest

    @property
    def parameters(self) -> range:
        return run.TABLE_BITS

    def model_for(self, kind: str) -> model.Model:
        return model.load(self.family, kind)

    def describe(self, parameter: int) -> str:
        return run.describe(self.family, parameter)

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        states = 2 if dictionary_size and parameter <= run.LARGEST_KEPT_TABLE_BITS else 1
        buffers = run.COPIES_OF_A_BLOCK * size + 2 * dictionary_size
        return states * sum(state.sizes(self.shape, parameter)) + buffers

    def encode(
        self,
        bits: int,
        division: Division,
        chosen: Profile,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> Encoded | None:
        """The division's residue has been filtered, if the profile says so."""
        code = EngineRun(self.model_for(chosen.kind), chosen, bits, dictionary, progress).encode(
            division.residue
        )
        if code is None:
            chosen, bits = Profile(model.TEXT), run.TABLE_BITS[0]
        return payloads.write(
            Recipe(self.method, bits), functools.partial(profile.write, chosen), division, code
        )

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> bytes:
        fields = FieldReader(payload)
        chosen, has_pieces = profile.read(fields)

        def decode_residue(size: int) -> Buffer:
            run = EngineRun(self.model_for(chosen.kind), chosen, parameter, dictionary, progress)
            return run.decode(fields.rest(), size)

        return payloads.read(fields, size, has_pieces, chosen.filters_calls, decode_residue, progress)


METHODS = {
    FAST: Engine(FAST, "fast", Shape(6, 0, 0)),
    DEFAULT: Engine(DEFAULT, "default", Shape(8, 1, 4)),
    STRONG: Engine(STRONG, "strong", Shape(32, 2, 8)),
}
