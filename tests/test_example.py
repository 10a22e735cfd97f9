"""The example is the published algorithm: it agrees with the textbook method and with the library."""

import math
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctwzip import theory
from ctwzip.methods import TEXTBOOK, Recipe
from ctwzip.policy.methods import encode
from examples import ctw
from tests.archives import text


def log_loss(data, depth):
    model = ctw.Model(depth)
    for bit in ctw.to_bits(data):
        model.learn(bit)
    return float(-model.nodes.get("", ctw.UNSEEN).weighted.ln() / ctw.Decimal(2).ln())


@pytest.mark.parametrize("depth", [0, 1, 8, 24])
def test_the_loss_is_that_of_the_textbook_method_and_of_the_library(depth):
    data = text(200) + bytes(200)
    loss, method = log_loss(data, depth), encode(Recipe(TEXTBOOK, depth), data)
    assert method.recipe.method == TEXTBOOK
    assert loss == pytest.approx(method.log_loss, rel=1e-9)
    nats = theory.log_loss(theory.CTW(2, depth), ctw.to_bits(data))
    assert loss == pytest.approx(nats / math.log(2), rel=1e-9)


def check_code(data, depth):
    packed = ctw.compress(data, depth)
    assert ctw.decompress(packed, depth) == data
    loss, code = log_loss(data, depth), ctw.encode(ctw.to_bits(data), ctw.Model(depth))
    assert loss - 0.001 < len(code) < loss + 2.001  # the thousandth is for rounding to 32 bits
    assert len(packed) - 4 == -(-len(code) // 8)


@settings(max_examples=60)
@given(st.binary(max_size=20), st.integers(0, 9))
def test_the_code_is_within_two_bits_of_the_loss(data, depth):
    check_code(data, depth)


def test_a_surprise_after_a_long_run_and_noise_too_improbable_for_a_float():
    check_code(bytes(1000) + b"\xff" + random.Random(0).randbytes(300), 2)


def test_it_restores_a_file_with_nothing_but_python(tmp_path):
    (tmp_path / "original").write_bytes(text(300))
    for arguments in (["compress", "original", "packed"], ["decompress", "packed", "restored"]):
        subprocess.run([sys.executable, "-I", "-S", ctw.__file__, *arguments], cwd=tmp_path, check=True)
    assert (tmp_path / "restored").read_bytes() == text(300)
    assert (tmp_path / "packed").stat().st_size < 300
