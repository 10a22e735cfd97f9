"""What each level means. An archive records the result, never the level, so this table may change."""

from typing import NamedTuple

from ctwzip.methods import BEST, EXTREME, FAST, LINES, SORTING, Recipe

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

# The shortest copy of bytes that the model has seen, below that level and from it. Less is cheaper modelled.
SHORTEST_COPIES = (128, 384)

# Sorting cannot learn a dictionary. With one, these levels stand in.
WITHOUT_SORTING = {
    1: Level(Recipe(FAST, 24), 2 * MIB),
    2: Level(Recipe(FAST, 25), 4 * MIB),
    3: Level(Recipe(FAST, 26), 6 * MIB),
}

TEXTBOOK_BLOCK_SIZE = MIB
TEXTBOOK_DEPTH = 48
