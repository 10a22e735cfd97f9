"""Blocks that reach each of the forest's models and fields, and heads that break each of its rules."""

import random

from ctwzip import Dictionary
from ctwzip.methods.forest import model
from ctwzip.methods.forest.method import METHODS
from ctwzip.methods.forest.schedule import Passage
from ctwzip.policy.forest import fit
from ctwzip.transforms import repeats
from tests import inputs
from tests.archives import noise, text
from tests.reference import samples

FAMILIES = {"lines": 6, "best": 7, "extreme": 8}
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


def with_passages(family, parts, bits=16, dictionary=b""):
    """Encode (model, data, record length, period) parts as one block. Return the data and its Encoded."""
    data, forest = b"".join(part[1] for part in parts), METHODS[FAMILIES[family]]
    division = repeats.Division(data, 1000, 0)
    residue = division.residue
    passages = [Passage(name, len(part), *rest) for name, part, *rest in parts]
    passages[-1] = passages[-1]._replace(length=len(residue) - sum(each.length for each in passages[:-1]))
    schedule = fit(passages, residue, dictionary)
    return data, forest.encode(bits, division, schedule, primer(dictionary), None)


def primer(sample):
    return Dictionary(sample) if sample else None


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
    "too many passages": "808008 00",
    "an empty passage": "04 00 00 00",
    "passages past the end": "04 01 64 01",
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
