"""A coefficient as answers to questions: is it zero, is it negative, how many bits has it, and which."""

from typing import NamedTuple

import numpy as np

from ctwzip.coding.binary import CERTAIN, Coder, code_bit
from ctwzip.coding.checkpoint import Likelihood, times
from ctwzip.layers.jpeg.kernels.model.layout import Job
from ctwzip.layers.jpeg.kernels.model.structs import Single
from ctwzip.native.jit import Struct, kernel

# A coin toss is no question, and takes the lane in which a slot of nodes has its check.
TOSS, ENDS, IS_NONZERO, IS_NEGATIVE, SHORT_LENGTHS, LONG_LENGTHS, FIRST_BITS, SECOND_BIT = (
    0,
    1,
    2,
    3,
    4,
    8,
    12,
    15,
)
LONGEST = 12  # bits after the leading one


class Dialogue(NamedTuple):
    coder: Coder
    likelihood: Likelihood
    asked: int  # about this coefficient: a bit for each question
    answers: int


@kernel
def ask(job: Job, forecast: Struct, dialogue: Dialogue, question: int, bit: int) -> tuple[Dialogue, int]:
    chance = forecast.chances[np.uint64(question)] if question else Single(0.5)
    coder, bit = code_bit(job.decoding, dialogue.coder, job.payload, int(chance * Single(CERTAIN)), bit)
    likelihood = times(dialogue.likelihood, float(abs(Single(1 - bit) - chance)))
    return Dialogue(
        coder, likelihood, dialogue.asked | 1 << question, dialogue.answers | bit << question
    ), bit


@kernel
def code_value(job: Job, forecast: Struct, dialogue: Dialogue, value: int) -> tuple[Dialogue, int]:
    dialogue, bit = ask(job, forecast, dialogue, IS_NONZERO, int(value != 0))
    if not bit:
        return dialogue, 0
    dialogue, sign = ask(job, forecast, dialogue, IS_NEGATIVE, int(value < 0))
    length, number = 0, 1
    while length < LONGEST:
        question = SHORT_LENGTHS + 2 * length + sign if length < 2 else LONG_LENGTHS + length - 2
        dialogue, bit = ask(
            job, forecast, dialogue, question if length < 6 else TOSS, int(abs(value) >> length > 1)
        )
        if not bit:
            break
        length += 1
    for place in range(length - 1, -1, -1):
        question = FIRST_BITS + min(length, 3) - 1 if number == 1 else SECOND_BIT if number < 4 else TOSS
        dialogue, bit = ask(job, forecast, dialogue, question, abs(value) >> place & 1)
        number = 2 * number + bit
    return dialogue, -number if sign else number
