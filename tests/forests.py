"""Blocks that reach each of the forest's models and fields, and heads that break each of its rules."""

import random

from ctwzip.methods import Context, Dictionary
from ctwzip.methods.forest import model, survey
from ctwzip.methods.forest.plan import Stretch
from ctwzip.methods.registry import METHODS
from ctwzip.policy.levels import LEVELS
from ctwzip.transforms import repeats
from tests import inputs
from tests.archives import noise, text
from tests.reference import samples

FAMILIES = {"lines": 6, "best": 7, "extreme": 8}
# The levels from 4 up, with the first engine alone.
WITHOUT_FOREST = {
    number: level._replace(recipe=level.recipe._replace(method=METHODS[level.recipe.method].stand_in.method))
    for number, level in LEVELS.items()
    if number >= 4
}
SOURCE = b'int main(void) {\n\tif (x_1[i] > 0) puts("Extraordinarily GOOD, isn\'t it?");\r\n  }\n'


def reads(count, length=100):
    """Sequencing reads in FASTQ, from a small genome."""
    dice = random.Random(0)
    genome = "".join(dice.choices("ACGT", k=20_000))
    records = []
    for number in range(count):
        start, qualities = dice.randrange(len(genome) - length), dice.choices("JFA<", [30, 5, 2, 1], k=length)
        lines = (
            f"@run:{number}:{dice.randrange(9999)}",
            genome[start : start + length],
            "+",
            "".join(qualities),
        )
        records.append("\n".join(lines) + "\n")
    return "".join(records).encode()


def mixture(size):
    """Text, a program and reads, one after the other, as in a tar."""
    return inputs.KINDS["prose"](size) + inputs.program(size) + reads(size // 200)


def with_stretches(family, parts, bits=16, dictionary=b""):
    """Encode (model, data, record length, period) parts as one block. Return the data and its Encoded."""
    data, forest = b"".join(part[1] for part in parts), METHODS[FAMILIES[family]]
    division = repeats.Division(data, 1000, 0)
    residue = division.residue()
    stretches = [Stretch(name, len(part), *rest) for name, part, *rest in parts]
    stretches[-1] = stretches[-1]._replace(length=len(residue) - sum(each.length for each in stretches[:-1]))
    plan = survey.fit(stretches, residue, dictionary)
    return data, forest.encode_plan(plan, division, residue, bits, context(dictionary).dictionary, None)


def context(dictionary):
    return Context(Dictionary(dictionary) if dictionary else None)


def every_model(family, size):
    """Each model twice, so that it comes back to its weights, with pieces at the end."""
    contents = {
        "text": (SOURCE + inputs.english(size), 0, 1),
        "prose": (text(size, 1), 0, 2),
        "wide": (samples.cyrillic(size), 2, 1),
        "table": (reads(2 + size // 50, 20), 0, 4),
        "binary": (samples.calls(2 * size), 7, 1),
    }
    parts = [(name, *contents[name.split("-")[1]]) for name in model.FAMILIES[family]]
    again = [(name, data[:30], *rest) for name, data, *rest in parts]
    return [*parts, *again, (parts[0][0], noise(8) + bytes(3000), 0, 8)]


# For method 8 and a block of 100 bytes.
BAD_HEADS = {
    "no such model": "00 04",
    "too many stretches": "808008 00",
    "an empty stretch": "04 00 00 00",
    "stretches past the end": "04 01 64 01",
    "long records": "00 40 808004",
    "a tree for a network": "00 80 00 02 fe01 01",
    "a second tree": "04 02 01 82 00 02 fe01 01",
    "a malformed tree": "00 82 00 02 fe01 07",
    "a piece outside": "02 01 01 00 03 01",
    "no word codes": "00 00 00",
    "too many word codes": "00 00 c901",
    "too few word codes": "00 00 01",
    "cut short": "04 00 05",
}
