"""Which method codes a block.

A level names the strongest, and a cheaper one takes over where it does as well.
"""

import functools
from collections.abc import Iterator, Sequence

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
from ctwzip.native.chunked import Progress, silenced
from ctwzip.policy import engine, forest, kinds, levels, sorting
from ctwzip.transforms import words

# Where a level names the first of these, a block is offered to each in turn.
LADDERS = {
    EXTREME: (EXTREME, STRONG),
    BEST: (BEST, STRONG),
    LINES: (LINES, WORDS, DEFAULT),
    WORDS: (WORDS, DEFAULT),
}
# Of the next method's size in a trial. The model for lines is the slower by far, so it must gain more.
BEST_PERCENT, LINES_PERCENT = 99, 95
LONGEST_LINES_TRIAL = 1 << 17
LUCK = 16  # bytes: so small a gain in a trial says nothing
ENGLISH_PERCENT = 25  # of a text, that word codes save
SAMPLE_SHARE, LONGEST_SAMPLE, PIECES = 32, 1 << 17, 8  # on which sorting is tried against the models
# A sample flatters a model. With each doubling of the data, sorting catches up by so many percent.
DRIFT, DRIFT_OF_WORDS = 0.55, 1.3
SLOWDOWN_OF_LINES = 2
MEDIA_PERCENT = 88  # with so little else, no model makes a block much shorter
REDUNDANT_RATIO = 24  # what shrinks so much is coded in the quicker ways too: no sample tells which wins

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
    recipe: Recipe,
    data: bytes,
    dictionary: Dictionary | None = None,
    progress: Progress | None = None,
    level: int = levels.BEST_LEVEL,
) -> Encoded:
    """The payload is never longer than `data`."""
    if not data or recipe.method == methods.STORED:
        return as_stored(data)
    may_sort = dictionary is None and _has_room_to_sort(recipe, len(data))
    if dictionary is not None or len(data) < levels.SHORTEST_HURRIED:
        level = levels.BEST_LEVEL
    if may_sort and passes_over(data, level):
        return sorting.encode(1, data, progress) or as_stored(data)
    if may_sort and level in levels.LEAST_GAINS and _sorting_will_do(data, levels.LEAST_GAINS[level]):
        return sorting.encode(sorting.STRONGEST, data, progress) or as_stored(data)
    ladder = _ladder(recipe.method, data, level)
    offers = (_offer(method, recipe.parameter, data, dictionary, progress, level) for method in ladder)
    encoded = next(filter(None, offers), None) or as_stored(data)
    if REDUNDANT_RATIO * len(encoded.payload) >= len(data):
        return encoded
    rivals = [Recipe(SORTING, sorting.STRONGEST)] * may_sort
    rivals += [Recipe(STRONG, recipe.parameter)] * (
        encoded.recipe.method in (BEST, EXTREME) and not dictionary
    )
    if (recipe.method, encoded.recipe.method) == (BEST, STRONG) and not dictionary:
        rivals += [Recipe(LINES, recipe.parameter)] * kinds.is_line_structured(data)
    others = (encode(rival, data, None, silenced(progress)) for rival in rivals)
    return min([encoded, *others], key=lambda each: len(each.payload))


def _ladder(method: int, data: bytes, level: int) -> Sequence[int]:
    if method == BEST and level == levels.WITHOUT_NETWORKS:
        return (LINES, WORDS, STRONG) if kinds.is_prose(data) else (LINES, STRONG)
    return LADDERS.get(method, [method])


def _offer(
    method: int,
    parameter: int,
    data: bytes,
    dictionary: Dictionary | None,
    progress: Progress | None,
    level: int,
) -> Encoded | None:
    """Return None if the method is not worth its time on this data."""
    if method == SORTING:
        return sorting.encode(parameter, data, progress)
    if method in ENGINES:
        return engine.encode(ENGINES[method], parameter, data, dictionary, progress)
    if method == WORDS and (codes := engine.in_codes(data, dictionary)):
        is_quick = level != levels.WITHOUT_NETWORKS
        return engine.encode_codes(parameter, len(data), codes, dictionary, progress, is_quick)
    if method == LINES and len(data) > engine.LARGEST_RECORD and kinds.is_line_structured(data):
        wins = functools.partial(_lines_win, level)
        return forest.encode(FORESTS[LINES], parameter, data, dictionary, progress, wins)
    if method == BEST:
        wins = functools.partial(_best_wins, level)
        return forest.encode(FORESTS[BEST], parameter, data, dictionary, progress, wins)
    if method == EXTREME:
        return forest.encode(FORESTS[EXTREME], parameter, data, dictionary, progress)
    return Textbook().encode(parameter, data, dictionary, progress) if method == TEXTBOOK else None


def passes_over(data: bytes, level: int) -> bool:
    """Whether a level spends as little time as it can on the data."""
    is_hurried = level in levels.LEAST_GAINS and len(data) >= levels.SHORTEST_HURRIED
    return is_hurried and kinds.percent_of_media(data) >= MEDIA_PERCENT


def _has_room_to_sort(recipe: Recipe, size: int) -> bool:
    need = methods.memory_needed(Recipe(SORTING, sorting.STRONGEST), size, 0)
    return recipe.method in LADDERS and need <= memory_needed(recipe, size, 0)


def _sorting_will_do(data: bytes, least_gain: int) -> bool:
    """Judge by coding pieces from all over the block both ways."""
    sample = kinds.pieces_from_all_over(
        data, PIECES, min(len(data) // SAMPLE_SHARE, LONGEST_SAMPLE) // PIECES
    )
    by_sorting = len(encode(Recipe(SORTING, sorting.STRONGEST), sample).payload)

    def gain(encoded: Encoded | None) -> float:
        drift = DRIFT_OF_WORDS if encoded and encoded.recipe.method == WORDS else DRIFT
        share = len(encoded.payload if encoded else sample) / by_sorting
        return 100 * (1 - share) - drift * (len(data) // len(sample)).bit_length()

    if gain(encode(Recipe(WORDS, forest.TRIAL_TABLE_BITS), sample)) >= least_gain:
        return False
    return not kinds.is_line_structured(data) or (
        gain(forest.encode(FORESTS[LINES], forest.TRIAL_TABLE_BITS, sample, None, None))
        < SLOWDOWN_OF_LINES * least_gain
    )


def _wins(passage: Passage, rival: int, part: bytes, percent: int, luck: int = 0) -> bool:
    def length_of(data: bytes) -> int:
        return len(encode(Recipe(rival, forest.TRIAL_TABLE_BITS), data).payload)

    return 100 * (forest.trial(passage, part) + luck) < percent * forest.later_half(length_of, part)


def _lines_win(level: int, passage: Passage, data: bytes) -> bool:
    part = forest.trial_part(data, LONGEST_LINES_TRIAL)
    # A trial is too short to show what records of several lines, such as reads, gain from a whole block.
    if level == levels.WITHOUT_NETWORKS:
        return passage.period > 1 or _wins(passage, STRONG, part, 100)
    if passage.period > 1:
        return any(
            _wins(passage, WORDS, each, 100) for each in dict.fromkeys((forest.trial_part(data), part))
        )
    return _wins(passage, WORDS, part, LINES_PERCENT - levels.LEAST_GAINS.get(level, 1))


def _best_wins(level: int, passage: Passage, data: bytes) -> bool:
    """A network always gains on what it was trained for. On digits, its gain does not outlast a trial."""
    if level == levels.WITHOUT_BINARY_NETWORK and passage.model.endswith(BINARY):
        return False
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
