"""A block's way through the forest: take out the easy pieces, give each stretch its model, and code them."""

from typing import NamedTuple

from ctwzip.coding.varint import FieldReader
from ctwzip.dictionary import Dictionary, remembered
from ctwzip.errors import CorruptError
from ctwzip.methods.base import Context, Encoded, Method, Recipe
from ctwzip.methods.engine import Engine
from ctwzip.methods.engine.method import COPIES_OF_A_BLOCK, LARGEST_RECORD
from ctwzip.methods.engine.run import LARGEST_KEPT_TABLE_BITS
from ctwzip.methods.engine.state import TABLE_BITS
from ctwzip.methods.engine.survey import classify
from ctwzip.methods.forest import model, plan, state, survey, wording
from ctwzip.methods.forest.plan import Plan, Stretch
from ctwzip.methods.forest.run import Run
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms import repeats, words, x86
from ctwzip.transforms.meter import Meter

COPIES_IN_CODES = 3  # of a block or a dictionary
SMALLEST_WORTHWHILE_BITS = 25  # of the table
LARGEST_KEPT_SAMPLE = 1 << 18  # up to this size, a dictionary's records get a table that can be kept primed


class Forest(NamedTuple):
    method: int
    family: str  # of models
    shortest_copy: int  # a shorter repeat costs less when modelled
    stand_in: Engine  # it takes less memory, and the blocks for which the family has no better model

    @property
    def parameters(self) -> range:
        return TABLE_BITS

    @property
    def _names(self) -> tuple[str, ...]:
        return model.FAMILIES[self.family]

    @property
    def rival(self) -> Method:
        """What codes a block that the family leaves."""
        return self.stand_in

    def describe(self, parameter: int) -> str:
        return self.stand_in._replace(family=self.family).describe(parameter)

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        weights = [sum(map(sum, state.weight_sizes(model.load(name), parameter))) for name in self._names]
        shared = sum(state.memory_sizes(parameter))
        is_kept = dictionary_size and parameter <= LARGEST_KEPT_TABLE_BITS
        kept = shared + sum(sorted(weights)[-2:]) if is_kept else 0
        own = shared + sum(weights) + kept + COPIES_OF_A_BLOCK * size + 2 * dictionary_size
        if model.any_reads_codes(self._names):
            own += words.MEMORY + COPIES_IN_CODES * words.MAX_GROWTH * (size + dictionary_size)
        return max(own, self.rival.memory_needed(parameter, size, dictionary_size))

    def fits(self, memory: int, size: int, dictionary_size: int) -> bool:
        """If not, the stand-in makes better use of the memory."""
        return (
            self.memory_needed(self.fitted(SMALLEST_WORTHWHILE_BITS, size), size, dictionary_size) <= memory
        )

    def fitted(self, parameter: int, size: int) -> int:
        groups = max(model.load(name).shape.groups for name in self._names)
        return min(state.table_bits_for(groups, size), parameter)

    def choices(self, parameter: int) -> range:
        return TABLE_BITS[::-1]

    def is_better(self, stretch: Stretch, data: bytes) -> bool:
        """Is data of one kind worth the family's time, rather than the stand-in's?"""
        return True

    def choose(self, residue: bytes, progress: Progress | None) -> list[Stretch]:
        """Return the stretches, or none if the stand-in should take the block."""
        stretches = survey.divide(self.family, residue, progress)
        return stretches if len(stretches) > 1 or self.is_better(stretches[0], residue) else []

    def _choose_for_records(self, sample: bytes) -> list[Stretch]:
        stretch = survey.choose(self.family, sample)
        return [stretch._replace(length=0)] if self.is_better(stretch, sample) else []

    def encode(
        self, parameter: int, data: bytes, context: Context, progress: Progress | None
    ) -> Encoded | None:
        dictionary = context.dictionary
        sample = dictionary.data if dictionary else b""
        is_record = bool(sample) and len(data) <= LARGEST_RECORD
        division = repeats.Division(data, self.shortest_copy, classify(data).record_length)
        residue = division.residue()
        if dictionary and is_record:
            stretches = remembered(dictionary, self.family, lambda: self._choose_for_records(sample))
        else:
            stretches = self.choose(bytes(residue.view), progress) if len(residue) else []
        if not (stretches and len(residue)):
            return self.rival.encode(parameter, data, context, progress)
        if is_record and len(sample) <= LARGEST_KEPT_SAMPLE:
            parameter = min(parameter, LARGEST_KEPT_TABLE_BITS)
        chosen = Plan(tuple(stretches)) if is_record else survey.fit(stretches, residue, sample)
        return self.encode_plan(chosen, division, residue, parameter, dictionary, progress)

    def encode_plan(
        self,
        chosen: Plan,
        division: repeats.Division,
        residue: Buffer,
        parameter: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> Encoded | None:
        size = sum(span.length for span in division.spans())
        if progress:
            progress(size - len(residue))
        stretches, source = wording.shorten(chosen.stretches, residue)
        groups = max(model.load(stretch.model).shape.groups for stretch in stretches)
        bits = min(
            state.table_bits_for(groups, len(dictionary.data if dictionary else b"") + len(source)), parameter
        )
        chosen = Plan(stretches, chosen.filters_calls, 0 if source is residue else len(source))
        coded = Run(stretches, bits, dictionary, Meter(progress, len(residue), len(source)).advance).encode(
            source
        )
        if coded is None:
            plain = next(name for name in self._names if not model.load(name).reads_codes)
            chosen, bits = Plan((Stretch(plain, 0),)), TABLE_BITS[0]
        code, loss = coded or (b"", 0.0)
        written = division.written(modelled=coded is not None)
        payload = b"".join((plan.write(chosen, self._names, has_pieces=bool(written)), written, code))
        return (
            Encoded(Recipe(self.method, bits), payload, loss + 8 * len(written))
            if len(payload) < size
            else None
        )

    def decode(
        self, parameter: int, payload: bytes, size: int, context: Context, progress: Progress | None
    ) -> bytes:
        fields = FieldReader(payload)
        chosen, has_pieces = plan.read(fields, self._names)
        first_piece = FieldReader(payload, fields.position)
        modelled = repeats.residue_size(fields, size) if has_pieces else size
        read = chosen.coded_size or modelled
        if read > words.MAX_GROWTH * modelled or sum(each.length for each in chosen.stretches) >= max(
            read, 1
        ):
            raise CorruptError("a block's stretches pass its end")
        if progress:
            progress(size - modelled)
        residue = Buffer(0)
        if modelled:
            run = Run(
                chosen.stretches, parameter, context.dictionary, Meter(progress, modelled, read).advance
            )
            residue = run.decode(memoryview(payload)[fields.position :], read)
        if chosen.coded_size:
            residue = wording.restore(chosen.stretches, residue, modelled)
        if chosen.filters_calls:
            x86.to_offsets(residue)
        return repeats.assemble(first_piece, size, residue.view) if has_pieces else bytes(residue.view)
