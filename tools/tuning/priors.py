"""Learn what the maps and the mixer start from, by moving them towards where each sample leaves them."""

import numpy as np

from ctwzip.methods.engine.kernels.layout import ROWS_PER_SELECTOR
from ctwzip.methods.engine.model import PROBABILITY_UNIT, Model
from ctwzip.methods.shared.models import WEIGHT_UNIT
from tools.tuning.samples import Sample, learn
from tools.tuning.seeds import Spec

MATCH_GRADES = 61
FIRST_MATCH_SELECTOR = 2
OPENING = 32768  # a start matters most to what comes first


def train(spec: Spec, samples: list[Sample], steps: tuple[float, ...]) -> Spec:
    """Only rows chosen by confidence get a start: those chosen by content would hold the samples' text."""
    matches = range(FIRST_MATCH_SELECTOR, FIRST_MATCH_SELECTOR + len(spec["matches"]))
    rows = [int(row) for row in spec["first_weights"] if int(row) < ROWS_PER_SELECTOR]
    rows += [selector * ROWS_PER_SELECTOR + grade for selector in matches for grade in range(MATCH_GRADES)]
    for epoch, step in enumerate(steps):
        for sample in samples:
            start = epoch * OPENING % max(len(sample.residue) - OPENING, 1) // 4096 * 4096
            opening = sample._replace(residue=sample.residue.part(start, OPENING))
            model = Model(spec)
            learnt = learn(model, opening)
            maps = _towards(model.first_maps, learnt.maps.view, step, PROBABILITY_UNIT)
            weights = _towards(model.first_weights, learnt.weights.view, step, WEIGHT_UNIT)
            weights = weights.reshape(-1, 2 * model.shape.lanes)
            spec = {
                **spec,
                "first_maps": maps.clip(1, 65535).reshape(model.shape.lanes, -1).tolist(),
                "first_weights": {str(row): weights[row].tolist() for row in rows},
            }
    return spec


def _towards(before: bytes, after: memoryview, step: float, unit: float) -> np.typing.NDArray[np.int64]:
    old, new = np.frombuffer(before, np.float32), np.frombuffer(after, np.float32)
    return np.asarray(np.rint((old + step * (new - old)) / unit), np.int64)
