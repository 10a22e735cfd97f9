"""What the options and the limits on memory make of a level."""

import pytest

import ctwzip
from ctwzip.api.options import resolve_encoding
from ctwzip.methods import DEFAULT, EXTREME, FAST, SORTING, STRONG, Recipe
from ctwzip.policy.levels import DEFAULT_LEVEL, LEVELS, MIB, Level
from ctwzip.policy.methods import memory_needed


@pytest.mark.parametrize("level", LEVELS)
def test_no_level_sorts_with_a_dictionary(level):
    assert resolve_encoding({"level": level, "dictionary": b"sample"})[0].recipe.method != SORTING


@pytest.mark.parametrize(
    ("recipe", "memory", "block_size", "chosen", "chosen_size"),
    [
        (Recipe(SORTING, 1), 1024 * MIB, None, SORTING, 5 * MIB),
        (Recipe(SORTING, 1), 32 * MIB, None, SORTING, 2 * MIB),
        (Recipe(SORTING, 1), 9 * MIB, MIB, SORTING, MIB),
        (Recipe(SORTING, 1), 8 * MIB, MIB, FAST, MIB),
        (Recipe(EXTREME, 30), 4 * MIB, 100_000, STRONG, 100_000),
        (Recipe(EXTREME, 30), 256 * MIB, 100_000, EXTREME, 100_000),
    ],
)
def test_memory_shrinks_the_blocks_or_changes_the_method(
    monkeypatch, recipe, memory, block_size, chosen, chosen_size
):
    monkeypatch.setitem(LEVELS, DEFAULT_LEVEL, Level(recipe, 5 * MIB))
    plan, _ = resolve_encoding({"memory": memory, "block_size": block_size})
    assert (plan.recipe.method, plan.block_size) == (chosen, chosen_size)
    assert memory_needed(plan.recipe, plan.block_size, 0) <= memory


def test_memory_gets_the_largest_table_that_fits(monkeypatch):
    monkeypatch.setitem(LEVELS, DEFAULT_LEVEL, Level(Recipe(DEFAULT, 27), MIB))
    plan, _ = resolve_encoding({"memory": 50 * MIB})
    assert plan.recipe == (DEFAULT, 25)
    assert memory_needed(plan.recipe, MIB, 0) <= 50 * MIB < memory_needed(Recipe(DEFAULT, 26), MIB, 0)
    with pytest.raises(ctwzip.LimitError, match="at least"):
        resolve_encoding({"memory": MIB, "block_size": MIB})
