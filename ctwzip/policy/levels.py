"""What each level means. An archive records the result, never the level, so this table may change."""

from typing import NamedTuple

from ctwzip.methods import BEST, EXTREME, FAST, LINES, SORTING, Recipe

MIB = 1 << 20


class Level(NamedTuple):
    recipe: Recipe
    block_size: int


LEVELS = {
    1: Level(Recipe(SORTING, 1), 16 * MIB),
    2: Level(Recipe(SORTING, 4), 16 * MIB),
    3: Level(Recipe(SORTING, 5), 16 * MIB),
    4: Level(Recipe(LINES, 26), 16 * MIB),
    5: Level(Recipe(LINES, 27), 16 * MIB),
    6: Level(Recipe(LINES, 27), 16 * MIB),
    7: Level(Recipe(BEST, 28), 16 * MIB),
    8: Level(Recipe(BEST, 28), 16 * MIB),
    9: Level(Recipe(BEST, 29), 16 * MIB),
    10: Level(Recipe(EXTREME, 30), 16 * MIB),
}
DEFAULT_LEVEL, BEST_LEVEL, EXTREME_LEVEL = 6, 9, 10
FIRST_THOROUGH_LEVEL = 4  # from here up, deflate streams are opened and arrays get their own model

# The levels that share a method differ in what they give up for speed. They do so in long blocks only.
SHORTEST_HURRIED = MIB
LEAST_GAINS = {4: 20, 5: 10, 6: 1}  # percent: a block is sorted unless a model promises to save so much more
WITHOUT_NETWORKS, WITHOUT_BINARY_NETWORK = 7, 8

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
