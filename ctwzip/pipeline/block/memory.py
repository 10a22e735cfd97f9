"""The memory that a block takes, known from its header."""

from ctwzip import methods
from ctwzip.container.records import HAS_ARRAYS, HAS_SEGMENTS, Coding, Layers
from ctwzip.errors import DictionaryError, LimitError
from ctwzip.layers.copies.kernels.layout import COPY_BYTES
from ctwzip.methods import Recipe
from ctwzip.runtime.settings import Settings

_BUFFERS_FOR_COPIES = 4  # the block, its marks, its own bytes, and the block as it is handed on


def recipe_of(coding: Coding) -> Recipe:
    return Recipe(coding.method, coding.parameter)


def memory_needed(recipe: Recipe, size: int, layers: Layers | None, primer_size: int = 0) -> int:
    """Bound the bytes that one block takes in either direction, apart from the window."""
    if layers is None:
        return methods.memory_needed(recipe, size, primer_size)
    stages = [methods.memory_needed(recipe, layers.new_size, primer_size)]
    if layers.parts & HAS_ARRAYS:
        from ctwzip.layers import arrays

        stages.append(arrays.memory_needed(layers.new_size))
    if layers.parts & HAS_SEGMENTS:
        from ctwzip.layers import deflate

        stages.append(deflate.memory_needed(size, layers.plain_size))
    if layers.copies:
        stages.append(_BUFFERS_FOR_COPIES * layers.plain_size + layers.new_size)
    # The stages run one after another, but the encoder holds the plain bytes and the list throughout.
    return max(stages) + layers.plain_size - layers.new_size + 2 * COPY_BYTES * layers.copies


def admit_encoding(
    recipe: Recipe, size: int, layers: Layers | None, settings: Settings
) -> tuple[Recipe, int]:
    """Return the recipe, or its stand-in if only that is within the limit, and the memory that it needs."""

    def admit(recipe: Recipe) -> tuple[Recipe, int]:
        # A small block will not take all that the recipe allows.
        fitted = methods.fitted(recipe, (layers.new_size if layers else size) + settings.primer_size)
        return recipe, settings.admit(memory_needed(fitted, size, layers, settings.primer_size))

    try:
        return admit(recipe)
    except LimitError:
        return admit(methods.frugal(recipe))


def reach_of(coding: Coding) -> int:
    """The bytes of earlier blocks that must be at hand."""
    return coding.layers.sharing.reach if coding.layers and coding.layers.sharing else 0


def admit_block(coding: Coding, settings: Settings) -> int:
    """Return the memory that decoding needs beside the window, or say why the block cannot be decoded."""
    methods.check(recipe_of(coding))
    if coding.dictionary is not None:
        name = coding.dictionary.hex()
        if settings.dictionary is None:
            raise DictionaryError(f"a dictionary is needed: the one whose SHA-256 begins with {name}")
        if settings.dictionary.id != coding.dictionary:
            given = settings.dictionary.id.hex()
            raise DictionaryError(f"wrong dictionary: its SHA-256 must begin with {name}, not {given}")
    primer_size = 0 if coding.dictionary is None else settings.primer_size
    need = memory_needed(recipe_of(coding), coding.size, coding.layers, primer_size)
    settings.admit(need + reach_of(coding))
    return need
