"""What an archive holds, found without decoding."""

from typing import NamedTuple

from ctwzip import methods
from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.methods import Progress, Recipe
from ctwzip.streams.blocks import recipe_of


class Summary(NamedTuple):
    compressed_size: int
    original_size: int
    streams: int
    blocks: int
    methods: list[str]
    memory_needed: int  # by the most demanding block, apart from what a dictionary adds
    dictionaries: list[str]


def summarise(source: Source, *, check_payloads: bool = False, progress: Progress | None = None) -> Summary:
    """Check the framing from end to end. Unless payloads are checked too, a seekable file's stay unread."""
    reader = Reader(source)
    recipes: dict[Recipe, int] = {}  # the largest block of each
    dictionaries: dict[str, None] = {}
    blocks = 0
    while (header := reader.header()) is not None:
        coding, recipe = header.coding, recipe_of(header.coding)
        methods.check(recipe)
        if check_payloads:
            reader.payload(header)
        reader.skip(header)
        blocks += 1
        recipes[recipe] = max(coding.size, recipes.get(recipe, 0))
        if coding.dictionary is not None:
            dictionaries[coding.dictionary.hex()] = None
        if progress is not None:
            progress(header.record.size)
    memory = max((methods.memory_needed(recipe, size) for recipe, size in recipes.items()), default=0)
    names = list(dict.fromkeys(map(methods.describe, recipes)))
    return Summary(source.position, reader.offset, reader.streams, blocks, names, memory, list(dictionaries))
