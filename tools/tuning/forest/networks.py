"""Train a network by one pass of the product's own kernel, with no trees beside it."""

import random
from pathlib import Path

import numpy as np

from ctwzip.methods.forest import run, state
from ctwzip.methods.forest.kernels.layout import EMBEDDING_UNIT, UNITS
from ctwzip.methods.forest.model import Model
from ctwzip.methods.forest.schedule import Passage
from ctwzip.methods.shared import tree
from ctwzip.native import Buffer
from ctwzip.transforms import words, x86
from ctwzip.transforms.histogram import histogram
from tools.tuning.forest.designs import RATES, NetworkDesign
from tools.tuning.seeds import Spec

# The rates fall in a straight line, to nearly nothing at the data's end.
FIRST_RATES = {"embedding_rate": 0.06, "hidden_rate": 0.002, "output_rate": 0.003}
STEPS = 200
EMBEDDING_SPREAD, HIDDEN_SPREAD, OUTPUT_SPREAD = 0.03, 0.2, 0.15
RAREST_SHARE = 20000  # every byte counts as one in this many, at least
TABLE_BITS = 16


def _as_read(design: NetworkDesign, data: bytes) -> Buffer:
    if design.word_codes:
        return words.standard().shorten(data)
    source = Buffer.holding(data)
    if x86.has_calls(source):
        x86.to_addresses(source)
    return source


def describe(name: str, design: NetworkDesign, data: bytes) -> Spec:
    """Return the fields that all models with this network have in common."""
    read = _as_read(design, data) if design.word_codes else data
    counts = [count + len(read) // RAREST_SHARE + 1 for count in histogram(read)]
    return {
        "order": design.order.hex(),
        "tree": tree.design(counts, design.order, design.alignment).hex(),
        "network": f"{name}.network",
        "embeddings": design.embeddings,
    } | ({"word_codes": True} if design.word_codes else {})


def _write(path: Path, embeddings: np.typing.ArrayLike, *layers: bytes | memoryview) -> None:
    stored = np.rint(np.divide(embeddings, EMBEDDING_UNIT)).clip(-127, 127).astype(np.int8)
    path.write_bytes(b"".join([stored.tobytes(), *layers]))


def _noise(dice: random.Random, count: int, spread: float) -> np.typing.NDArray[np.float32]:
    return np.frombuffer(dice.randbytes(count), np.int8) * np.float32(spread / 128)


def train(name: str, design: NetworkDesign, data: bytes, folder: Path) -> None:
    dice, spec = random.Random(name), describe(name, design, data)
    _write(
        folder / spec["network"],
        _noise(dice, UNITS << design.row_bits, EMBEDDING_SPREAD),
        _noise(dice, UNITS * UNITS, HIDDEN_SPREAD).tobytes(),
        _noise(dice, 256 * 2 * UNITS, OUTPUT_SPREAD).tobytes(),
    )
    spec |= {"contexts": [], "experts": [], "matches": [], "counted_lanes": "0", "salt": 0, "expert_bits": 0}
    # With no weights, the mixer's error is always a half, and so never negligible.
    still = {rate: 0.0 for rate in RATES._fields if rate.endswith(("_rate", "_boost"))}
    rates = RATES._asdict() | still | {"teamwork": 0, "negligible_to_network": 0.01}

    def model_at(step: int) -> Model:
        falling = {rate: first * (1.02 - step / STEPS) for rate, first in FIRST_RATES.items()}
        return Model(spec | {"rates": rates | falling, "first_weights": {}}, str(folder))

    source = _as_read(design, data)
    memory, weights = state.fresh_memory(TABLE_BITS), state.fresh_weights(model_at(0), TABLE_BITS)
    tape = run.tape_of(source)
    for step in range(STEPS):
        run.advance(model_at(step), Passage(name, len(source) // STEPS), tape, memory, weights)
    embeddings, _, hidden, outputs = weights.network
    _write(folder / spec["network"], np.frombuffer(embeddings.view, np.float32), hidden.view, outputs.view)
