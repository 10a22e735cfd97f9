"""Slices of real files, prepared as the encoder would, and what a model makes of them."""

import math
import statistics
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ctwzip.coding.loss import log_loss
from ctwzip.methods.engine import state
from ctwzip.methods.engine.kernels.layout import State, Tape
from ctwzip.methods.engine.method import METHODS, Engine
from ctwzip.methods.engine.model import NUMBERS, PROSE, TEXT, Model
from ctwzip.methods.engine.profile import Profile
from ctwzip.methods.engine.run import EngineRun
from ctwzip.methods.shared.run import TABLE_BITS, table_bits_for
from ctwzip.native import Buffer
from ctwzip.policy import engine as policy
from ctwzip.policy import kinds
from tools.tuning.seeds import Spec

ENGINES = {engine.family: engine for engine in METHODS.values()}
LARGEST_TABLE_BITS = 27
MEASUREMENTS = ("image-", "numbers-", "samples-")


class Sample(NamedTuple):
    residue: Buffer
    profile: Profile
    table_bits: int


def slices_by_kind(folder: Path, budget: int) -> dict[str, list[bytes]]:
    """Sort the files by the kind that the encoder gives them, and cut each kind down to `budget` bytes."""
    files = defaultdict(list)
    for path in sorted(folder.iterdir()):
        data = path.read_bytes()
        files[NUMBERS if path.name.startswith(MEASUREMENTS) else kinds.classify(data)[0]].append(data)
    files[TEXT] += files[PROSE]  # other text has some prose in it
    return {kind: [_middle(data, budget // len(whole)) for data in whole] for kind, whole in files.items()}


def _middle(data: bytes, size: int) -> bytes:
    start = max(len(data) - size, 0) // 3 // 4096 * 4096
    return data[start : start + size]


def prepare(engine: Engine, model: Model, data: bytes) -> Sample:
    profile = policy.classify(engine, data)
    residue = policy.divide(engine, data, profile).residue
    profile = policy.fit(model, profile, residue, b"")
    return Sample(residue, profile, table_bits_for(engine.shape.lanes, len(residue), LARGEST_TABLE_BITS))


def opening(sample: Sample) -> Sample:
    """The first quarter, for a quick opinion."""
    part = sample.residue.part(0, len(sample.residue) // 4)
    return Sample(part, sample.profile, max(sample.table_bits - 2, TABLE_BITS[0]))


def learn(model: Model, sample: Sample) -> State:
    learnt = state.fresh(model, sample.table_bits)
    tape = Tape(
        False, 0, 1, sample.profile.record_length, sample.residue, Buffer(len(sample.residue) + 1), Buffer(0)
    )
    EngineRun(model, sample.profile, sample.table_bits).advance(tape, learnt, None)
    return learnt


def cost(spec: Spec, samples: list[Sample]) -> float:
    """The geometric mean of the bits per byte, so that a percent counts the same on every file."""
    model = Model(spec)
    return math.exp(
        statistics.fmean(
            math.log(log_loss(learn(model, sample).checkpoint) / len(sample.residue)) for sample in samples
        )
    )
