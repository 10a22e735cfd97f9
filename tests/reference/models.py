"""The model files, which are part of the specification."""

import json
from functools import cache
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[2] / "ctwzip" / "methods" / "engine" / "models"


@cache
def load_model(family, kind):
    return json.loads((FOLDER / f"{family}-{kind}.json").read_text())


def reals(numbers):
    return np.array(numbers, np.float32)
