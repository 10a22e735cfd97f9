"""Which method codes a block.

A level names the strongest, and a cheaper one takes over where it does as well.
"""

from collections.abc import Iterator

from ctwzip import methods
from ctwzip.dictionary import Dictionary
from ctwzip.methods import (
    BEST,
    DEFAULT,
    EXTREME,
    FAST,
    LINES,
    SORTING,
    STRONG,
    TEXTBOOK,
    WORDS,
    Encoded,
    Recipe,
)
from ctwzip.methods.engine.method import METHODS as ENGINES
from ctwzip.methods.engine.model import BINARY, DIGITS
from ctwzip.methods.forest import model
from ctwzip.methods.forest.method import METHODS as FORESTS
from ctwzip.methods.forest.schedule import Passage
from ctwzip.methods.shared.run import TABLE_BITS, table_bits_for
from ctwzip.methods.stored import as_stored
from ctwzip.methods.textbook.method import Textbook
from ctwzip.native.chunked import Progress
from ctwzip.policy import engine, forest, kinds, sorting
from ctwzip.transforms import words

# Where a level names the first of these, a block is offered to each in turn.
LADDERS = {
    EXTREME: (EXTREME, STRONG),
    BEST: (BEST, STRONG),
    LINES: (LINES, WORDS, DEFAULT),
    WORDS: (WORDS, DEFAULT),
}
# Of the next method's size in a trial. The model for lines is the slower by far, so it must gain more.
BEST_PERCENT, LINES_PERCENT = 99, 94
LONGEST_LINES_TRIAL = 1 << 17
LUCK = 16  # bytes: so small a gain in a trial says nothing
ENGLISH_PERCENT = 25  # of a text, that word codes save

LANES = {
    FAST: 6,
    DEFAULT: 8,
    WORDS: 16,
    STRONG: 32,
    LINES: 16,
    BEST: 32,
    EXTREME: 64,
}  # at most, for each byte
SMALLEST_WORTHWHILE_BITS = 25  # of a forest's table; below that, the engine makes better use of the memory


def encode(
    recipe: Recipe, data: bytes, dictionary: Dictionary | None = None, progress: Progress | None = None
) -> Encoded:
    """The payload is never longer than `data`."""
    for method in LADDERS.get(recipe.method, [recipe.method]) if data else ():
        if encoded := _offer(method, recipe.parameter, data, dictionary, progress):
            return encoded
    return as_stored(data)


def _offer(
    method: int, parameter: int, data: bytes, dictionary: Dictionary | None, progress: Progress | None
) -> Encoded | None:
    """Return None if the method is not worth its time on this data."""
    if method == SORTING:
        return sorting.encode(parameter, data, progress)
    if method in ENGINES:
        return engine.encode(ENGINES[method], parameter, data, dictionary, progress)
    if method == WORDS and (codes := engine.in_codes(data, dictionary)):
        return engine.encode_codes(parameter, len(data), codes, dictionary, progress)
    if method == LINES and len(data) > engine.LARGEST_RECORD and kinds.is_line_structured(data):
        return forest.encode(FORESTS[LINES], parameter, data, dictionary, progress, _lines_win)
    if method == BEST:
        return forest.encode(FORESTS[BEST], parameter, data, dictionary, progress, _best_wins)
    if method == EXTREME:
        return forest.encode(FORESTS[EXTREME], parameter, data, dictionary, progress)
    return Textbook().encode(parameter, data, dictionary, progress) if method == TEXTBOOK else None


def _wins(passage: Passage, rival: int, part: bytes, percent: int, luck: int = 0) -> bool:
    def length_of(data: bytes) -> int:
        return len(encode(Recipe(rival, forest.TRIAL_TABLE_BITS), data).payload)

    return 100 * (forest.trial(passage, part) + luck) < percent * forest.later_half(length_of, part)


def _lines_win(passage: Passage, data: bytes) -> bool:
    # A trial is too short to show what records of several lines, such as reads, gain from a whole block.
    percent = 100 if passage.period > 1 else LINES_PERCENT
    return _wins(passage, WORDS, forest.trial_part(data, LONGEST_LINES_TRIAL), percent)


def _best_wins(passage: Passage, data: bytes) -> bool:
    """A network always gains on what it was trained for. On digits, its gain does not outlast a trial."""
    is_short = len(data) < forest.SHORTEST_TRIED
    if model.load(passage.model).network_path and not passage.record_length:
        if passage.model.endswith(BINARY):
            return True
        counts = kinds.histogram_without_padding(data)
        if kinds.kind_of_text(counts) == DIGITS:
            return False
        if is_short or 100 * words.standard().saving(data) >= ENGLISH_PERCENT * sum(counts):
            return True
    return not is_short and _wins(passage, STRONG, forest.trial_part(data), BEST_PERCENT, LUCK)


def memory_needed(recipe: Recipe, size: int, primer_size: int) -> int:
    """Bound the memory of whichever method the block will get. A small block gets a small table."""

    def fitted(method: int) -> Recipe:
        if method not in LANES:
            return recipe
        return Recipe(method, table_bits_for(LANES[method], size + 2 * primer_size, recipe.parameter))

    ladder = LADDERS.get(recipe.method, [recipe.method])
    return max(methods.memory_needed(fitted(method), size, primer_size) for method in ladder)


def frugal(recipe: Recipe) -> Iterator[Recipe]:
    """Yield the recipe, and then those that stand in for it as memory gets shorter."""
    method, most = recipe
    yield recipe
    if method in LADDERS:
        yield from (Recipe(method, bits) for bits in range(most - 1, SMALLEST_WORTHWHILE_BITS - 1, -1))
        method = LADDERS[method][-1]
    elif method == SORTING:
        method, most = FAST, TABLE_BITS[-1]
    if method in ENGINES:
        yield from (Recipe(method, bits) for bits in range(most, TABLE_BITS[0] - 1, -1))
