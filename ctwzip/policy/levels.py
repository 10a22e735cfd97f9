"""What each level means. An archive records the result, never the level, so this table may change."""

from typing import NamedTuple

from ctwzip.methods import BEST, EXTREME, FAST, LINES, SORTING, Recipe, memory_needed

MIB = 1 << 20


class Level(NamedTuple):
    recipe: Recipe
    block_size: int


LEVELS = {
    1: Level(Recipe(SORTING, 1), 5 * MIB),
    2: Level(Recipe(SORTING, 2), 5 * MIB),
    3: Level(Recipe(SORTING, 3), 5 * MIB),
    4: Level(Recipe(LINES, 25), 4 * MIB),
    5: Level(Recipe(LINES, 26), 8 * MIB),
    6: Level(Recipe(LINES, 27), 8 * MIB),
    7: Level(Recipe(BEST, 27), 8 * MIB),
    8: Level(Recipe(BEST, 28), 8 * MIB),
    9: Level(Recipe(BEST, 29), 16 * MIB),
    10: Level(Recipe(EXTREME, 30), 16 * MIB),
}
DEFAULT_LEVEL, BEST_LEVEL, EXTREME_LEVEL = 6, 9, 10
FIRST_THOROUGH_LEVEL = 4  # from here up, deflate streams are opened and arrays get their own model

WINDOW = 256 * MIB
# The shortest copy of bytes that the model has seen, below that level and from it. Less is cheaper modelled.
SHORTEST_COPIES = (128, 384)

# Sorting can neither learn a dictionary nor trade size for memory within a block. These levels then stand in.
WITHOUT_SORTING = {
    1: Level(Recipe(FAST, 24), 2 * MIB),
    2: Level(Recipe(FAST, 25), 4 * MIB),
    3: Level(Recipe(FAST, 26), 6 * MIB),
}

TEXTBOOK_BLOCK_SIZE = MIB
TEXTBOOK_DEPTH = 48


def choose_level(number: int, has_dictionary: bool, block_size: int | None, memory: int | None) -> Level:
    """Return a level's recipe and its block size. To sort within `memory`, blocks shrink unless given."""
    recipe, usual_size = LEVELS[number]
    if recipe.method != SORTING:
        return LEVELS[number]
    for size in [block_size] if block_size else range(usual_size, 0, -MIB):
        if not has_dictionary and (memory is None or memory_needed(recipe, size) <= memory):
            return Level(recipe, size)
    return WITHOUT_SORTING[number]
