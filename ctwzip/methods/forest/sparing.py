"""The families of the lower levels, which leave a block to the first engine unless they do better."""

from ctwzip.methods.base import NO_CONTEXT, Context, Encoded, Method
from ctwzip.methods.engine.method import LARGEST_RECORD
from ctwzip.methods.engine.model import BINARY, DIGITS, TEXT
from ctwzip.methods.engine.survey import histogram, is_text, kind_of_text
from ctwzip.methods.forest import model, survey
from ctwzip.methods.forest.method import Forest
from ctwzip.methods.forest.plan import Stretch
from ctwzip.methods.padding import histogram_without_padding
from ctwzip.methods.words import Words
from ctwzip.native.chunked import Progress
from ctwzip.transforms import words

# Of the rival's size in a trial. The model for lines is the slower by far, so it must gain more.
BEST_PERCENT, LINES_PERCENT = 99, 94
LONGEST_LINES_TRIAL = 1 << 17
LUCK = 16  # bytes: so small a gain in a trial says nothing
ENGLISH_PERCENT = 25  # of a text, that word codes save


def _wins(forest: Forest, stretch: Stretch, part: bytes, percent: int, luck: int = 0) -> bool:
    def length_of(data: bytes) -> int:
        encoded = forest.rival.encode(survey.TRIAL_TABLE_BITS, data, NO_CONTEXT, None)
        return len(encoded.payload if encoded else data)

    return 100 * (survey.trial(stretch, part) + luck) < percent * survey.later_half(length_of, part)


class Best(Forest):
    def is_better(self, stretch: Stretch, data: bytes) -> bool:
        """A network always gains on what it was trained for. On digits, its gain does not outlast a trial."""
        is_short = len(data) < survey.SHORTEST_TRIED
        if model.load(stretch.model).network_path and not stretch.record_length:
            if stretch.model.endswith(BINARY):
                return True
            counts = histogram_without_padding(data)
            if kind_of_text(counts) == DIGITS:
                return False
            if is_short or 100 * words.standard().saving(data) >= ENGLISH_PERCENT * sum(counts):
                return True
        return not is_short and _wins(self, stretch, survey.trial_part(data), BEST_PERCENT, LUCK)


class Lines(Forest):
    """Line-structured data: tables, logs and sequencing reads."""

    @property
    def rival(self) -> Method:
        return Words(self.stand_in)

    def choose(self, residue: bytes, progress: Progress | None) -> list[Stretch]:
        stretch = Stretch(model.FAMILIES[self.family][0], len(residue), 0, survey.line_period(residue) or 1)
        # A trial is too short to show what records of several lines, such as reads, gain from a whole block.
        percent = 100 if stretch.period > 1 else LINES_PERCENT
        return (
            [stretch]
            if _wins(self, stretch, survey.trial_part(residue, LONGEST_LINES_TRIAL), percent)
            else []
        )

    def encode(
        self, parameter: int, data: bytes, context: Context, progress: Progress | None
    ) -> Encoded | None:
        has_lines = len(data) > LARGEST_RECORD and _is_line_structured(data)
        encode = super().encode if has_lines else self.rival.encode
        return encode(parameter, data, context, progress)


def _is_line_structured(data: bytes) -> bool:
    counts = histogram(data)
    kind = kind_of_text(counts) if is_text(counts) else BINARY
    if kind not in (TEXT, DIGITS):
        return False
    return kind == DIGITS or survey.is_wordless(counts) or survey.line_period(data) > 0
