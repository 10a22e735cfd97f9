"""What an archive holds, found without decoding."""

from typing import NamedTuple

from ctwzip import methods
from ctwzip.container.reader import Reader
from ctwzip.container.source import Source
from ctwzip.methods import Recipe
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.admission import memory_needed, reach_of, recipe_of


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
    recovery: float  # percent; the least, if archives with recovery records were joined


def summarise(source: Source, *, check_payloads: bool = False, progress: Progress | None = None) -> Summary:
    """Check the framing from end to end. Unless payloads are checked too, a seekable file's stay unread."""
    reader = Reader(source)
    recipes: dict[Recipe, None] = {}
    dictionaries: dict[str, None] = {}
    blocks = memory = 0
    while (header := reader.header()) is not None:
        coding, recipe = header.coding, recipe_of(header.coding)
        memory = max(memory, memory_needed(coding) + reach_of(coding))
        if check_payloads:
            reader.payload(header)
        reader.skip(header)
        blocks += 1
        recipes[recipe] = None
        if coding.dictionary is not None:
            dictionaries[coding.dictionary.hex()] = None
        if progress is not None:
            progress(header.record.size)
    names = list(dict.fromkeys(methods.method_of(recipe).describe(recipe.parameter) for recipe in recipes))
    return Summary(
        source.position,
        reader.offset,
        reader.streams,
        blocks,
        names,
        memory,
        list(dictionaries),
        min(reader.shares, default=0) / 100,
    )
