"""Word codes and the method that models them, against their specification."""

import hashlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctwzip
from ctwzip import methods
from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.methods import Recipe
from ctwzip.methods.engine import profile
from ctwzip.methods.words import method
from ctwzip.native import Buffer
from ctwzip.policy import engine as policy
from ctwzip.policy.methods import encode
from ctwzip.transforms import words
from tests import inputs
from tests.archives import decode, noise, text
from tests.forests import primer
from tests.reference import words as reference

WORDS, DEFAULT = Recipe(methods.WORDS, 27), Recipe(methods.DEFAULT, 27)
FRAGMENTS = st.sampled_from(b"the The THE people PEOPLE international ly A s \1 \2 \3 \x80 \xff .".split())
TEXTS = st.lists(FRAGMENTS | st.binary(max_size=2), max_size=12).map(b"".join)


def restored(coded, room=500):
    plain = Buffer(room)
    return bytes(plain.view[: words.standard().restore(coded, plain)])


def kind_of(payload):
    fields = FieldReader(payload)
    fields.varint()
    return profile.read(fields)[0].kind


@given(TEXTS)
def test_any_bytes_get_the_specified_codes_and_come_back(plain):
    coded = bytes(words.standard().shorten(plain).view)
    assert coded == reference.to_codes(plain)
    assert restored(coded, len(plain)) == plain


@given(TEXTS)
def test_both_decoders_agree_on_any_codes(coded):
    try:
        expected = reference.from_codes(coded)
    except ValueError:
        with pytest.raises(ctwzip.CorruptError):
            restored(coded)
    else:
        assert restored(coded) == expected


def test_every_word_has_its_code():
    codes = reference.words_by_code()
    assert len(set(codes.values())) == len(codes) == 13_336
    assert all(re.fullmatch(b"[a-z]{2,13}", word) for word in codes.values())
    assert words.standard().shorten(b" ".join(codes.values())).view == b" ".join(codes)


@pytest.mark.parametrize("plain", [b"the", b"people", b"...", b"..\xff"])
def test_codes_never_write_past_the_block(plain):
    with pytest.raises(ctwzip.CorruptError, match="too many bytes"):
        restored(words.standard().shorten(plain), len(plain) - 1)


@pytest.mark.parametrize("sample", [b"", inputs.english(300, 1)], ids=["alone", "after a dictionary"])
@pytest.mark.parametrize("kind", method.KINDS)
def test_the_reference_decoder_agrees(kind, sample, monkeypatch):
    monkeypatch.setattr(policy, "SHORTEST_PROSE", 0)
    monkeypatch.setattr(policy, "PROSE_PERCENT", 0 if kind == "prose" else 100)
    data = inputs.english(700) + bytes(2000)
    recipe, payload, _ = encode(WORDS, data, primer(sample))
    assert (recipe.method, kind_of(payload)) == (methods.WORDS, kind)
    assert decode(recipe, payload, len(data), primer(sample)) == data
    assert reference.decode(recipe.parameter, payload, len(data), sample) == data


@pytest.mark.parametrize(
    "payload", [pack_varint(100) + b"\0", pack_varint(50) + b"\1", pack_varint(99) + b"\0", b""]
)
def test_both_decoders_refuse_a_bad_payload(payload):
    with pytest.raises(ctwzip.CorruptError):
        decode(Recipe(methods.WORDS, 16), payload, 100)
    with pytest.raises(ValueError):
        reference.decode(16, payload, 100, b"")


def test_a_manual_gains_by_word_codes():
    data = (Path(__file__).parents[2] / "docs" / "cli.md").read_bytes()
    recipe, payload, _ = encode(WORDS, data)
    assert recipe.method == methods.WORDS
    assert len(payload) < 0.95 * len(encode(DEFAULT, data).payload)


@pytest.mark.parametrize(
    "data", [text(5000), inputs.cyrillic(5000), inputs.readings(5000), noise(5000)], ids=len
)
def test_other_data_goes_to_the_first_engine(data):
    assert encode(WORDS, data) == encode(DEFAULT, data)


def test_a_record_that_codes_would_lengthen_goes_to_the_first_engine():
    known, record = primer(inputs.english(3000)), inputs.cyrillic(500)
    assert encode(WORDS, record, known) == encode(DEFAULT, record, known)


def test_progress_counts_the_original_bytes():
    data, counts = inputs.english(100_000) + bytes(5000), []
    encoded = encode(WORDS, data, progress=counts.append)
    decode(encoded.recipe, encoded.payload, len(data), progress=counts.append)
    assert sum(counts) == 2 * len(data)


def test_the_models_and_the_vocabulary_are_as_released():
    paths = [*sorted(Path(method.FOLDER).iterdir()), Path(words.VOCABULARY)]
    found = "".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths)
    assert found == (Path(__file__).parents[1] / "golden" / "words.sha256").read_text()
