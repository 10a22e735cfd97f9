"""Turn a design into a model, and train its mixer's first weights."""

from pathlib import Path

import numpy as np

from ctwzip.coding.loss import log_loss
from ctwzip.methods.forest import run, state
from ctwzip.methods.forest.kernels import layout
from ctwzip.methods.forest.kernels.layout import BASE_ROWS, GROUP, INPUTS_PER_LANE
from ctwzip.methods.forest.model import Model
from ctwzip.methods.forest.schedule import Passage
from ctwzip.methods.forest.state import Weights
from ctwzip.methods.shared import tree
from ctwzip.methods.shared.models import WEIGHT_UNIT
from ctwzip.methods.shared.run import table_bits_for
from ctwzip.native import Buffer
from ctwzip.policy.forest import own_tree
from ctwzip.policy.kinds import classify, line_period
from ctwzip.transforms import words, x86
from ctwzip.transforms.histogram import histogram
from tools.tuning.forest.designs import RATES, Design
from tools.tuning.seeds import TEXT_ORDER, Spec

SALTS = {"text": 1, "prose": 101, "wide": 201, "table": 301, "binary": 401}
SHARED_AMONG_LANES = ("base_rate", "base_boost", "expert_rate", "expert_boost")
SAMPLE_SIZE = 24_000  # first weights matter most to what comes first
PASSES = 2


def _units(rows: np.typing.ArrayLike) -> list[list[int]]:
    return list(np.rint(np.divide(rows, WEIGHT_UNIT)).astype(int).tolist())


def seed(name: str, design: Design, network: Spec | None) -> Spec:
    """Return the model before training: it averages its trees, its network and its experts."""
    kind, groups = name.split("-")[1], len(" ".join(design.contexts).split()) // GROUP
    rates = RATES._asdict() | design.rates
    base = np.zeros((BASE_ROWS, INPUTS_PER_LANE * groups + 1, GROUP))
    base[:, :-1:INPUTS_PER_LANE], base[:, 2::INPUTS_PER_LANE] = 1 / GROUP / groups, 2 / GROUP / groups
    base[:, -1, layout.NETWORK_LOGIT] = 0.2
    final = np.zeros((BASE_ROWS, GROUP))
    final[:, 1 : 1 + len(design.experts)] = 2 / (1 + len(design.experts))
    order = TEXT_ORDER if kind == "table" else bytes(range(256))
    plain: Spec = {
        "order": order.hex(),
        "tree": tree.design([1] * 256, order, 0).hex(),
        "network": None,
        "embeddings": [],
    }
    return (network or plain) | {
        "salt": SALTS[kind],
        "contexts": design.contexts,
        "counted_lanes": f"{(1 << len(design.contexts[0].split())) - 1:x}",
        "experts": design.experts,
        "expert_bits": min(9 + len(design.experts), 16),
        "matches": design.matches,
        "rates": rates | {rate: rates[rate] / groups for rate in SHARED_AMONG_LANES},
        "first_weights": {"base": _units(base.reshape(BASE_ROWS, -1)), "final": _units(final)},
    }


def learn(model: Model, data: bytes) -> tuple[Weights, float]:
    """Model `data` as the encoder would. Return the weights after it, and its log loss in bits."""
    residue = Buffer.holding(data)
    if x86.has_calls(residue):
        x86.to_addresses(residue)
    if model.reads_codes:
        residue = words.standard().shorten(residue)
    own = own_tree(model, histogram(residue))
    passage = Passage("", 0, classify(data)[1], line_period(data) or 1, own)
    bits = table_bits_for(GROUP * model.shape.groups, len(data))
    memory, weights = state.fresh_memory(bits), state.fresh_weights(model, bits)
    run.advance(model, passage, run.tape_of(residue), memory, weights)
    return weights, log_loss(memory.checkpoint)


def train(spec: Spec, files: list[bytes], folder: Path) -> Spec:
    """Move the weights towards where each sample leaves them, by less and less.

    Only rows chosen by confidence get a start: those chosen by content would hold the samples' text.
    """
    samples = [
        data[len(data) * (2 * turn + 1) // (2 * PASSES + 1) :][:SAMPLE_SIZE]
        for turn in range(PASSES)
        for data in files
    ]
    for number, sample in enumerate(samples):
        model = Model(spec, str(folder))
        mixer, first = learn(model, sample)[0].mixer, {}
        shapes = {
            "base": (BASE_ROWS, model.inputs),
            "final": (BASE_ROWS, GROUP),
            "trust": (model.shape.matches, layout.GRADES),
        }
        for name, (rows, width) in shapes.items():
            after = np.frombuffer(getattr(mixer, name).view, np.float32, rows * width).reshape(rows, width)
            before = np.multiply(spec["first_weights"].get(name, 0), WEIGHT_UNIT)
            first[name] = _units(before + (after - before) * min(1, 3 / (number + 1)))
        spec = spec | {"first_weights": first}
    return spec
