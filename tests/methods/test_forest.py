"""The second engine, against its specification and on the data that it is for."""

import hashlib
import itertools
import random
from pathlib import Path

import pytest

import ctwzip
from ctwzip import methods
from ctwzip.coding.varint import FieldReader
from ctwzip.methods import Recipe
from ctwzip.methods.forest import model, run, schedule
from ctwzip.methods.forest.kernels import layout
from ctwzip.methods.forest.run import ForestRun
from ctwzip.policy import forest as policy
from ctwzip.policy.methods import encode
from tests import forests, inputs
from tests.archives import decode, noise, text
from tests.forests import FAMILIES, every_model, primer, reads, with_passages
from tests.reference.forest import block as reference

EXTREME = Recipe(methods.EXTREME, 30)
ENGLISH = (
    b"It was late in the evening when the travellers reached the village, and nobody who saw them there "
    b"could have supposed that they had been walking since the morning without anything to eat.\n"
)


def passages_of(encoded, family):
    return schedule.read(FieldReader(encoded.payload), model.FAMILIES[family])[0].passages


@pytest.mark.parametrize("family", FAMILIES)
def test_the_reference_decoder_agrees_on_every_model(family):
    data, encoded = with_passages(family, every_model(family, 130))
    assert decode(encoded.recipe, encoded.payload, len(data)) == data
    assert reference.decode(*encoded.recipe, encoded.payload, len(data), b"") == data


def test_the_slim_kernel_writes_the_same_bits(monkeypatch):
    parts = [("lines-table", reads(40) + inputs.log(4000) + ENGLISH, 0, 4)]
    assert model.load("lines-table").is_slim
    lean = with_passages("lines", parts)
    monkeypatch.setattr(model.load("lines-table"), "is_slim", False)
    assert with_passages("lines", parts) == lean


def test_a_model_that_reads_other_features_is_not_slim():
    spec = model.load("lines-table").spec
    assert not model.Model(spec | {"contexts": [*spec["contexts"][:-1], "word_followers"]}).is_slim


def test_the_reference_decoder_agrees_on_a_tree_and_a_dictionary():
    sample = bytes(random.Random(0).choices(b"ab\n", [30, 2, 1], k=1500))
    data, encoded = with_passages("lines", [("lines-table", sample[::-3], 0, 1)], 20, sample)
    assert passages_of(encoded, "lines")[0].tree
    assert decode(encoded.recipe, encoded.payload, len(data), primer(sample)) == data
    assert reference.decode(*encoded.recipe, encoded.payload, len(data), sample) == data


@pytest.mark.parametrize("step", [1, -1])
def test_a_dictionary_serves_both_plain_passages_and_those_in_word_codes(step):
    parts = [("best-prose", inputs.english(150), 0, 1), ("best-binary", noise(100), 0, 1)][::step]
    sample = inputs.english(150) + noise(100)
    data, encoded = with_passages("best", parts, 20, sample)
    assert len(encoded.payload) < 70
    assert decode(encoded.recipe, encoded.payload, len(data), primer(sample)) == data
    assert reference.decode(*encoded.recipe, encoded.payload, len(data), sample) == data


@pytest.mark.parametrize("head", forests.BAD_HEADS.values(), ids=forests.BAD_HEADS)
def test_both_decoders_refuse_a_bad_head(head):
    with pytest.raises(ctwzip.CorruptError):
        decode(Recipe(methods.EXTREME, 16), bytes.fromhex(head), 100)
    with pytest.raises(ValueError):
        reference.decode(methods.EXTREME, 16, bytes.fromhex(head), 100, b"")


@pytest.mark.parametrize("number", range(4))
def test_any_code_decodes_to_something(number):
    passage = schedule.Passage(model.FAMILIES["extreme"][number], 0, record_length=1, period=8)
    for code in (noise(3000), b"\xff" * 3000, b""):
        assert len(ForestRun((passage,), 16).decode(memoryview(code), 3000)) == 3000


@pytest.mark.parametrize("kind", inputs.KINDS)
@pytest.mark.parametrize("method", [methods.BEST, methods.EXTREME])
def test_every_kind_round_trips(method, kind):
    data = inputs.KINDS[kind](9000)
    encoded = encode(Recipe(method, 30), data)
    assert decode(encoded.recipe, encoded.payload, len(data)) == data
    assert 0 <= len(encoded.payload) - encoded.log_loss / 8 < 100


def test_the_network_knows_english_before_the_first_byte():
    assert len(encode(EXTREME, ENGLISH).payload) < 0.3 * len(ENGLISH)


def test_each_passage_of_a_mixture_gets_its_model():
    data = forests.mixture(80_000)
    passages = policy.divide("extreme", data)
    assert [passage.model for passage in passages] == ["extreme-text", "extreme-binary", "extreme-table"]
    assert [abs(passage.length - 80_000) <= policy.WINDOW for passage in passages[:2]] == [True, True]
    assert passages[2].period == 4


def test_text_in_a_tar_is_text():
    member = b"name.txt".ljust(100, b"\0") + b"0000644\0" * 6
    data = b"".join(member.ljust(512, b"\0") + text(700, seed).ljust(1024, b"\0") for seed in range(20))
    assert [passage.model for passage in policy.divide("extreme", data)] == ["extreme-text"]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_reads_go_to_the_model_for_lines(ending):
    data = reads(1500).replace(b"\n", ending)
    recipe, payload, _ = encode(Recipe(methods.LINES, 27), data)
    assert recipe.method == methods.LINES
    assert len(payload) < 0.95 * len(encode(Recipe(methods.DEFAULT, 27), data).payload)


def test_unknown_words_are_left_to_the_first_engine():
    data = inputs.KINDS["prose"](80_000)
    assert encode(Recipe(methods.LINES, 27), data) == encode(Recipe(methods.DEFAULT, 27), data)


def test_a_dictionary_is_primed_once(monkeypatch):
    primed, tape_of = [], run.tape_of
    monkeypatch.setattr(run, "tape_of", lambda source: primed.append(source) or tape_of(source))
    known, record = primer(text(5000)), text(5000)[1000:1400]
    first, second = (encode(EXTREME, record, known) for _ in range(2))
    assert first == second
    assert decode(first.recipe, first.payload, len(record), known) == record
    assert len(primed) == 1
    assert 4 * len(first.payload) < len(encode(EXTREME, record).payload)


def test_progress_adds_up_and_can_abandon_a_block():
    data, counts = text(9000) + bytes(20_000), []
    encoded = encode(EXTREME, data, progress=counts.append)
    decode(encoded.recipe, encoded.payload, len(data), progress=counts.append)
    assert sum(counts) == 2 * len(data)

    def interrupt(done):
        if run.CHUNK // 2 < done < 2 * run.CHUNK:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        encode(EXTREME, data, progress=interrupt)


@pytest.mark.parametrize("name", [name for names in model.FAMILIES.values() for name in names])
def test_a_model_fits_the_kernel_and_is_as_released(name):
    chosen = model.load(name)
    ends = set(itertools.accumulate(len(tree.split()) for tree in chosen.spec["contexts"]))
    assert max(ends) == layout.GROUP * chosen.shape.groups <= layout.MAX_LANES
    assert ends >= set(range(layout.GROUP, max(ends), layout.GROUP))
    assert chosen.shape.embeddings <= layout.MAX_EMBEDDINGS
    assert chosen.shape.experts <= layout.MAX_EXPERTS and chosen.shape.matches <= layout.MAX_MATCHES
    pinned = (Path(__file__).parents[1] / "golden" / "forest.sha256").read_text()
    for file in filter(None, [f"{name}.json", chosen.spec["network"]]):
        assert f"{hashlib.sha256(Path(model.FOLDER, file).read_bytes()).hexdigest()}  {file}\n" in pinned
