"""What each level means. An archive records the result, never the level, so this table may change."""

from typing import NamedTuple

from ctwzip.methods import DEFAULT, FAST, STRONG, Recipe

MIB = 1 << 20


class Level(NamedTuple):
    recipe: Recipe
    block_size: int


LEVELS = {
    1: Level(Recipe(FAST, 24), 2 * MIB),
    2: Level(Recipe(FAST, 25), 4 * MIB),
    3: Level(Recipe(FAST, 26), 6 * MIB),
    4: Level(Recipe(DEFAULT, 25), 4 * MIB),
    5: Level(Recipe(DEFAULT, 26), 8 * MIB),
    6: Level(Recipe(DEFAULT, 27), 8 * MIB),
    7: Level(Recipe(STRONG, 27), 8 * MIB),
    8: Level(Recipe(STRONG, 28), 8 * MIB),
    9: Level(Recipe(STRONG, 29), 16 * MIB),
}
DEFAULT_LEVEL = 6

TEXTBOOK_BLOCK_SIZE = MIB
TEXTBOOK_DEPTH = 48
