"""What an archive holds, found without decoding."""

from typing import NamedTuple

from ctwzip import methods
from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.methods import Progress, Recipe
from ctwzip.pipeline.block.memory import memory_needed, reach_of, recipe_of


class Summary(NamedTuple):
    compressed_size: int
    original_size: int
    streams: int
    blocks: int
    methods: list[str]
    memory_needed: (
        int  # by the most demanding block and those it copies from, apart from what a dictionary adds
    )
    dictionaries: list[str]


def summarise(source: Source, *, check_payloads: bool = False, progress: Progress | None = None) -> Summary:
    """Check the framing from end to end. Unless payloads are checked too, a seekable file's stay unread."""
    reader = Reader(source)
    recipes: dict[Recipe, None] = {}
    dictionaries: dict[str, None] = {}
    blocks = memory = 0
    while (header := reader.header()) is not None:
        coding, recipe = header.coding, recipe_of(header.coding)
        methods.check(recipe)
        if check_payloads:
            reader.payload(header)
        reader.skip(header)
        blocks += 1
        recipes[recipe] = None
        memory = max(memory, memory_needed(recipe, coding.size, coding.layers) + reach_of(coding))
        if coding.dictionary is not None:
            dictionaries[coding.dictionary.hex()] = None
        if progress is not None:
            progress(header.record.size)
    names = list(dict.fromkeys(map(methods.describe, recipes)))
    return Summary(source.position, reader.offset, reader.streams, blocks, names, memory, list(dictionaries))
