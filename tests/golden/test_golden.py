"""What a release wrote opens in every later one, on every machine."""

import hashlib
import itertools
from pathlib import Path

import pytest

from ctwzip import methods
from ctwzip.coding.varint import FieldReader
from ctwzip.layers import LAYERS, UNWRAPPERS
from ctwzip.layers.jpeg import model as jpeg_model
from ctwzip.layers.unwrapping import restoring
from ctwzip.methods.engine import model, profile
from ctwzip.methods.forest import schedule
from ctwzip.methods.forest.method import METHODS as FORESTS
from ctwzip.methods.forest.model import FAMILIES
from ctwzip.methods.sorting.column import STRENGTHS
from ctwzip.methods.words import method as words
from tests.archives import coded_blocks, layers_of
from tests.golden import check, writing
from tests.reference.decoder import decompress

ENGINE_METHODS = [methods.FAST, methods.DEFAULT, methods.STRONG]
SMALL = ("good-level", "good-dictionary", "good-textbook-48", "good-blocks", "good-concat", "good-skippable")
SMALL += tuple(f"good-sorting-{strength}-pieces" for strength in (1, 2, 3))
SMALL += ("good-best-small", "good-extreme-small", "good-words-small", "good-v3-")


@pytest.mark.parametrize("name", check.names())
def test_natively(name):
    check.check(name)


@pytest.mark.parametrize("name", writing.CASES)
def test_every_platform_writes_the_same_bytes(name):
    writing.check(name)


@pytest.mark.parametrize("name", check.names(SMALL))
def test_the_reference_decoder_opens_it(name):
    data = decompress((check.FOLDER / name).read_bytes(), check.dictionary_of(name))
    assert hashlib.sha256(data).hexdigest() == check.manifest()[name]["content_sha256"]


@pytest.mark.parametrize("name", check.names(("bad", "unsupported")))
def test_the_reference_decoder_refuses_it(name):
    with pytest.raises(ValueError):
        decompress((check.FOLDER / name).read_bytes())


@pytest.mark.parametrize(
    ("name", "expected"),
    [("bad-tree", "bad-pieces"), ("bad-truncated", "bad-magic"), ("good-empty", "bad-magic")],
)
def test_another_refusal_or_none_fails_the_check(name, expected):
    with pytest.raises(AssertionError, match="wanted"):
        check.check_refusal((check.FOLDER / f"{name}.ctw").read_bytes(), *check.REFUSALS[expected])


def test_every_file_is_listed():
    assert sorted(path.name for path in check.FOLDER.iterdir()) == sorted(check.manifest())


def test_the_archives_cover_every_method_model_and_flag():
    blocks = [
        block for name in check.names("good") for block in coded_blocks((check.FOLDER / name).read_bytes())
    ]
    assert {coding.method for coding, _ in blocks} == set(methods.HOMES)
    assert {coding.parameter for coding, _ in blocks if coding.method == methods.SORTING} >= set(STRENGTHS)
    for method in ENGINE_METHODS:
        ours = [
            (coding, *profile.read(FieldReader(payload)))
            for coding, payload in blocks
            if coding.method == method and coding.is_bare
        ]
        assert {chosen.kind for _, chosen, _ in ours} == set(model.KINDS)
        assert any(coding.dictionary for coding, _, _ in ours)
        assert any(coding.parameter == 16 and coding.size > 20_000 for coding, _, _ in ours)
        assert any(has_pieces for _, _, has_pieces in ours)
        for field in ("record_length", "tree", "filters_calls"):
            assert any(getattr(chosen, field) for _, chosen, _ in ours)
        assert any(chosen.substreams > 1 for _, chosen, _ in ours) == (method == methods.FAST)


def test_the_archives_of_format_3_cover_every_layer_and_unwrapper(monkeypatch):
    found, close, used = set(), restoring._Stack.close, set()
    monkeypatch.setattr(restoring._Stack, "close", lambda *given: (used.add(given[1]), close(*given)))
    for name in check.names("good-v3-"):
        found.update(*layers_of((check.FOLDER / name).read_bytes()))
        check.check(name)
    assert (found, used) == (set(LAYERS), {number for number in UNWRAPPERS if number < 256})


def test_the_archives_cover_the_models_of_the_forest_and_for_words():
    found = set()
    for name in check.names("good"):
        for coding, payload in coded_blocks((check.FOLDER / name).read_bytes()):
            fields, method = FieldReader(payload), FORESTS.get(coding.method)
            if method and coding.is_bare:
                found |= {each.model for each in schedule.read(fields, FAMILIES[method.family])[0].passages}
            elif coding.method == methods.WORDS and coding.is_bare:
                fields.varint()
                found.add(profile.read(fields)[0].kind)
    assert found == {*itertools.chain(*FAMILIES.values()), *words.KINDS}


def test_the_models_are_as_released():
    """An archive reaches only some of a model's numbers, so the files themselves are pinned."""
    pinned = dict(
        reversed(line.split()) for line in Path(__file__).with_name("models.sha256").read_text().splitlines()
    )
    paths = [*Path(model.FOLDER).iterdir(), *jpeg_model.FOLDER.iterdir()]
    found = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
    assert found == pinned
