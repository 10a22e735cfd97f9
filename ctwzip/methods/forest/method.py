"""The forest as a method."""

import functools
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader
from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError
from ctwzip.methods.base import BEST, EXTREME, LINES, Encoded, Recipe
from ctwzip.methods.forest import model, schedule, state, wording
from ctwzip.methods.forest.kernels.layout import GROUP
from ctwzip.methods.forest.run import ForestRun
from ctwzip.methods.forest.schedule import Passage, Schedule
from ctwzip.methods.shared import payload as payloads
from ctwzip.methods.shared import run
from ctwzip.native import Buffer
from ctwzip.native.chunked import Meter, Progress
from ctwzip.transforms import words
from ctwzip.transforms.repeats import Division

COPIES_IN_CODES = 3  # of a block or a dictionary


class Forest(NamedTuple):
    method: int
    family: str  # of models

    @property
    def parameters(self) -> range:
        return run.TABLE_BITS

    @property
    def names(self) -> tuple[str, ...]:
        return model.FAMILIES[self.family]

    def describe(self, parameter: int) -> str:
        return run.describe(self.family, parameter)

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        weights = [sum(map(sum, state.weight_sizes(model.load(name), parameter))) for name in self.names]
        shared = sum(state.memory_sizes(parameter))
        is_kept = dictionary_size and parameter <= run.LARGEST_KEPT_TABLE_BITS
        kept = shared + sum(sorted(weights)[-2:]) if is_kept else 0
        need = shared + sum(weights) + kept + run.COPIES_OF_A_BLOCK * size + 2 * dictionary_size
        if model.any_reads_codes(self.names):
            need += words.MEMORY + COPIES_IN_CODES * words.MAX_GROWTH * (size + dictionary_size)
        return need

    def encode(
        self,
        most_bits: int,
        division: Division,
        chosen: Schedule,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> Encoded | None:
        """The division's residue has been filtered, if the schedule says so."""
        residue = division.residue
        passages, source = wording.shorten(chosen.passages, residue)
        lanes = GROUP * max(model.load(passage.model).shape.groups for passage in passages)
        bits = run.table_bits_for(lanes, len(dictionary.data if dictionary else b"") + len(source), most_bits)
        chosen = Schedule(passages, chosen.filters_calls, 0 if source is residue else len(source))
        meter = Meter(progress, len(residue), len(source))
        if (code := ForestRun(passages, bits, dictionary, meter.advance).encode(source)) is None:
            plain = next(name for name in self.names if not model.load(name).reads_codes)
            chosen, bits = Schedule((Passage(plain, 0),)), run.TABLE_BITS[0]
        head = functools.partial(schedule.write, chosen, self.names)
        return payloads.write(Recipe(self.method, bits), head, division, code)

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> bytes:
        fields = FieldReader(payload)
        chosen, has_pieces = schedule.read(fields, self.names)

        def decode_residue(size: int) -> Buffer:
            read = chosen.coded_size or size
            if read > words.MAX_GROWTH * size or sum(each.length for each in chosen.passages) >= read:
                raise CorruptError("a block's passages pass its end")
            meter = Meter(progress, size, read)
            coded = ForestRun(chosen.passages, parameter, dictionary, meter.advance).decode(
                fields.rest(), read
            )
            return wording.restore(chosen.passages, coded, size) if chosen.coded_size else coded

        return payloads.read(fields, size, has_pieces, chosen.filters_calls, decode_residue, progress)


METHODS = {LINES: Forest(LINES, "lines"), BEST: Forest(BEST, "best"), EXTREME: Forest(EXTREME, "extreme")}
