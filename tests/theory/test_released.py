"""What release 1.1 wrote still opens, with the predictions that it gave. Files here are only ever added."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from ctwzip import theory
from tests.theory.brute import digits

FILES = Path(__file__).parent / "released"
EXPECTED = json.loads((FILES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_saved_models_of_version_1(name):
    expected = EXPECTED["models"][name]
    assert theory.load(FILES / f"{name}.npz").predict() == pytest.approx(expected["next"], rel=1e-12)
    line = f"-m ctwzip score later.csv --model {name}.npz --json {expected['options']}"
    found = json.loads(subprocess.check_output([sys.executable, *line.split()], cwd=FILES))
    assert found["log_loss_nats"] == pytest.approx(expected["log_loss_nats"], rel=1e-12)
    assert (found["errors"], found["new_symbols"]) == (expected["errors"], [])


@pytest.mark.parametrize("case", EXPECTED["codes"], ids=lambda case: case["predictor"])
def test_arithmetic_codes(case):
    predictor = getattr(theory, case["predictor"])(*case["arguments"], **case["keywords"])
    symbols = digits(EXPECTED["symbols"])
    assert theory.decode(predictor, bytes.fromhex(case["code"]), len(symbols)) == symbols
