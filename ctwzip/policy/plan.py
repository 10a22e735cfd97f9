"""Turn a level and the user's options into a plan that stays within the limit on memory."""

from collections.abc import Callable
from typing import NamedTuple

from ctwzip import layers, methods
from ctwzip.container.records import MAX_BLOCK_SIZE
from ctwzip.container.steps import ARRAYS, COPIES, PHOTOGRAPHS, ROOM_UNIT, UNWRAPPING, Step
from ctwzip.dictionary import Dictionary, largest_primer
from ctwzip.errors import LimitError
from ctwzip.layers.copies.dictionary import MAX_INFLATED
from ctwzip.layers.copies.layer import Copying
from ctwzip.methods import Recipe
from ctwzip.methods.shared.run import TABLE_BITS
from ctwzip.policy import levels
from ctwzip.policy import methods as choice
from ctwzip.policy.unwrapping import PLAIN_ROOMS
from ctwzip.runtime.settings import DEFAULT_MEMLIMIT, DEFAULT_WINDOW, Settings, admit
from ctwzip.sizes import format_need

SPAN_IN_BLOCKS = 4  # a block's plain bytes, however few are new, are at most so many times the block size
ROOMS = (
    1 << 15,
    1 << 18,
    1 << 21,
)  # for a segment: the least under a limit, the least otherwise, and the most
LIKELY_RING = 1 << 13  # the extent of a photograph that is 10,000 pixels wide
SLOWDOWN_OF_BEST = 3
SMALLEST_BLOCK = 1 << 16  # that a limit leads to
# Shares of a limit on memory: for a block's size, for restoring a segment, for all that cannot be given up
# once a block has been cut, for the window, and for the dictionary's streams.
BLOCK_SHARE, SEGMENT_SHARE, FIXED_SHARE, WINDOW_SHARE, STREAMS_SHARE = 16, 4, 2, 8, 4


class Wishes(NamedTuple):
    """The options for compressing, checked. None is the default."""

    level: int = levels.DEFAULT_LEVEL
    textbook_depth: int | None = None
    block_size: int | None = None
    memory: int | None = None
    window: int | None = None
    independent: bool | None = None
    recompress: bool | None = None
    recovery: int = 0


class Plan(NamedTuple):
    """With the dictionary, it alone decides the archive's bytes."""

    recipe: Recipe  # the strongest that a block may get
    block_size: int  # in new bytes
    memory: int = DEFAULT_MEMLIMIT  # for a block
    window_counts: bool = False  # towards that
    span: int = 0  # the most plain bytes of a block, unless it would end within a segment or a photograph
    window: int = 0  # the bytes of earlier blocks that can be copied from
    shortest_copy: int = 0  # 0 for no copies
    room: int = 0  # for a segment; 0 if nothing is opened
    most_inflated: int = 0  # of the dictionary's streams
    models_arrays: bool = False
    level: int = levels.DEFAULT_LEVEL
    recovery: int = 0  # the share of recovery records, in hundredths of a percent

    def buffers(self, size: int, plain_size: int, is_opened: bool, has_photographs: bool = False) -> int:
        """Bound what a block with copies needs if it is only stored."""
        extent = -(-(1 + PLAIN_ROOMS) * self.room // ROOM_UNIT)
        steps = [Step(UNWRAPPING, size, plain_size, extent)] * is_opened
        steps += [Step(COPIES, plain_size, plain_size, 1)] * bool(self.shortest_copy)
        steps += [Step(PHOTOGRAPHS, plain_size, plain_size, LIKELY_RING)] * has_photographs
        return layers.memory_needed(steps, 2 * plain_size, is_borrowing=bool(self.window))


def make_plan(wishes: Wishes, settings: Settings) -> Plan:
    limit = settings.memlimit or DEFAULT_MEMLIMIT
    recipe, block_size = _recipe(wishes, settings, min(limit, wishes.memory or limit))
    # Layers would take more than `memory`, and would keep the textbook model from being measured.
    is_bare = wishes.textbook_depth is not None or wishes.memory is not None
    is_thorough = wishes.level >= levels.FIRST_THOROUGH_LEVEL
    is_independent = (
        (is_bare or wishes.block_size is not None) if wishes.independent is None else wishes.independent
    )
    window = wishes.window or (0 if is_independent else DEFAULT_WINDOW)
    opens = (is_thorough and not is_bare) if wishes.recompress is None else wishes.recompress
    plan = Plan(
        recipe, block_size, limit, settings.memlimit is not None, block_size, window,
        shortest_copy=0 if is_bare and not window else levels.SHORTEST_COPIES[is_thorough],
        room=min(max(block_size // 4, ROOMS[1]), ROOMS[2]) * opens,
        most_inflated=min(MAX_INFLATED, limit // STREAMS_SHARE) * opens,
        models_arrays=is_thorough and not is_bare, level=wishes.level, recovery=wishes.recovery,
    )  # fmt: skip
    return _fitted(plan, settings)


def _recipe(wishes: Wishes, settings: Settings, limit: int) -> tuple[Recipe, int]:
    level = (levels.WITHOUT_SORTING if settings.dictionary is not None else {}).get(wishes.level)
    recipe, block_size = level or levels.LEVELS[wishes.level]
    if wishes.textbook_depth is not None:
        recipe, block_size = Recipe(methods.TEXTBOOK, wishes.textbook_depth), levels.TEXTBOOK_BLOCK_SIZE
    block_size = wishes.block_size or min(block_size, max(limit // BLOCK_SHARE, SMALLEST_BLOCK))
    if wishes.memory is not None:  # which may also give it a larger table than the level's
        largest = recipe._replace(parameter=TABLE_BITS[-1]) if recipe.method in choice.LANES else recipe
        for recipe in choice.frugal(largest):
            if (
                need := choice.memory_needed(recipe, block_size, largest_primer(settings.dictionary))
            ) <= wishes.memory:
                break
        else:
            raise LimitError(f"blocks of {block_size} bytes need at least {format_need(need)} of memory")
    return recipe, block_size


def _fitted(plan: Plan, settings: Settings) -> Plan:
    """Give up now what could not be given up later: large segments, long spans, copies, the window."""
    while plan.room and SEGMENT_SHARE * plan.buffers(0, 0, True) > plan.memory:
        plan = plan._replace(room=plan.room // 2 if plan.room > ROOMS[0] else 0)
    spans = [
        min(n * plan.block_size, MAX_BLOCK_SIZE) for n in range(SPAN_IN_BLOCKS if plan.window else 1, 0, -1)
    ]
    for span in spans:
        largest = span + PLAIN_ROOMS * plan.room
        if FIXED_SHARE * plan.buffers(largest, largest, bool(plan.room)) <= plan.memory:
            break
    else:
        if 8 * plan.buffers(largest, largest, bool(plan.room)) > 7 * plan.memory:
            plan = plan._replace(window=0, shortest_copy=0, room=0)
    if plan.window:
        steps = [Step(COPIES, span, plan.block_size, 1), Step(ARRAYS, plan.block_size, plan.block_size, 0)]
        need = layers.memory_needed(
            steps, choice.memory_needed(plan.recipe, plan.block_size, largest_primer(settings.dictionary))
        )
        plan = plan._replace(
            window=min(
                plan.window,
                max(settings.room_for_window(need), plan.memory // WINDOW_SHARE * plan.window_counts),
            )
        )
    return plan._replace(span=span, window=max(plan.window, 0))


def recipe_for(
    plan: Plan,
    size: int,
    plain_size: int,
    copying: Copying | None,
    primer: Dictionary | None,
    dictionary: Dictionary | None,
    fits: Callable[[int], bool],
) -> Recipe:
    """Choose for the `size` bytes that the layers have left. `fits` is asked about a method's memory."""
    recipe, primer_size = plan.recipe, len(primer.data) if primer else 0
    # A patch leaves so little to model that a stronger method takes no longer than the level promises.
    is_patch = copying and copying.excerpt and copying.excerpt.longest_gap
    if is_patch and recipe.method == methods.LINES and SLOWDOWN_OF_BEST * (size + primer_size) <= plain_size:
        recipe = recipe._replace(method=methods.BEST)
    primer_size = max(primer_size, largest_primer(dictionary))
    for candidate in choice.frugal(recipe):
        if fits(choice.memory_needed(candidate, size, primer_size)):
            return candidate
    refuse_if_hopeless(plan, min(size, plan.block_size), primer_size)
    return Recipe(methods.STORED, 0)


def refuse_if_hopeless(plan: Plan, size: int, primer_size: int) -> None:
    """Raise LimitError if the user's own choices leave no memory for any model."""
    *_, least = choice.frugal(plan.recipe)
    admit(choice.memory_needed(least, size, primer_size), plan.memory)
