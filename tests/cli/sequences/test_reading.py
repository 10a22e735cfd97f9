"""However a sequence file was saved, it gives the same symbols; what is ambiguous is named."""

import random
import textwrap

import pytest

from ctwzip.cli.sequences import display
from ctwzip.cli.sequences.reading import MAX_LENGTH, read_sequence
from ctwzip.cli.sequences.text import SequenceError

RANDOM = random.Random(0)
BASES = "".join(RANDOM.choices("ACGT", k=150))
DIGITS = "".join(RANDOM.choices("012", k=150))
EVENTS = RANDOM.choices(["walk", "run", "café"], k=60)
COUNTS = [str(RANDOM.randrange(300)) for _ in range(60)]
STATES = RANDOM.choices(["state_open", "state_shut"], k=60)
SAMPLES = {  # the form, the clean file, and its symbols
    "fasta": ("fasta", f">seq one\n{textwrap.fill(BASES, 60)}", list(BASES)),
    "bare bases": ("chars", BASES, list(BASES)),
    "digits": ("chars", DIGITS, list(DIGITS)),
    "wrapped digits": ("chars", textwrap.fill(DIGITS, 7), list(DIGITS)),
    "periodic lines": ("chars", textwrap.fill("01" * 600, 60), list("01" * 600)),
    "words": ("tokens", " ".join(EVENTS), EVENTS),
    "a word a line": ("tokens", "\n".join(EVENTS), EVENTS),
    "wrapped with commas": ("tokens", textwrap.fill(", ".join(EVENTS)), EVENTS),
    "numpy's column": ("tokens", "\n".join(f"{int(digit):.18e}" for digit in DIGITS), list(DIGITS)),
    "a column of counts": ("tokens", "\n".join(COUNTS), COUNTS),
    "long names of one width": ("tokens", "\n".join(STATES), STATES),
    "wrapped digits of pi": ("chars", textwrap.fill("3." + DIGITS, 19), list("3." + DIGITS)),
    "a Python list": ("tokens", repr(EVENTS), EVENTS),
}
SAVINGS = {
    "clean": str.encode,
    "final newline": lambda text: f"{text}\n".encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: f"{text}\n".replace("\n", "\r\n").encode(),
    "CR": lambda text: f"{text}\n".replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n{text}\n".replace("\n", "\n \n").encode(),
    "trailing spaces": lambda text: f"{text}\n".replace("\n", " \t\n").encode(),
}


def read(content, form="auto", ambiguous="stop", record=None):
    return read_sequence(content.encode() if isinstance(content, str) else content, form, ambiguous, record)


def spelled(sequence):
    return [sequence.alphabet[symbol] for symbol in sequence.symbols]


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("saving", SAVINGS)
def test_the_way_of_saving_changes_nothing(sample, saving):
    form, text, symbols = SAMPLES[sample]
    for asked in ("auto", form):
        sequence = read(SAVINGS[saving](text), asked)
        assert (sequence.form, spelled(sequence)) == (form, symbols)
        assert sequence.data == (" " if form == "tokens" else "").join(symbols).encode()


@pytest.mark.parametrize(
    "text",
    [
        f">x\n{BASES.lower()}",
        BASES[:50].lower() + BASES[50:],
        " ".join(textwrap.wrap(BASES, 10)),
        ",".join(BASES.lower()),
        f";comment\n>x\n{BASES}",
    ],
)
def test_bases_in_any_case_and_layout(text):
    assert spelled(read(text)) == list(BASES)


@pytest.mark.parametrize(
    ("content", "form", "expected_form", "alphabet"),
    [
        ("aAaA", "auto", "chars", ["A", "a"]),
        ("1 1.0 +1 1E+00 \uff11 01 -0.0 2.50 1e1", "tokens", "tokens", ["0", "01", "1", "2.5", "10"]),
        ("e\u0301\u00e9", "auto", "chars", ["é"]),
        ("10 2 1 10", "auto", "tokens", ["1", "2", "10"]),
        ('"log in";out;"log in"', "tokens", "tokens", ["log in", "out"]),
        (">rna\nACGU", "auto", "fasta", list("ACGU")),
        (">protein\nMKNLE", "auto", "fasta", list("EKLMN")),
        (b">caf\xe9\nAC", "auto", "fasta", list("AC")),
        ("> no no\nnoon on\n", "auto", "bytes", ["\\x0a", " ", ">", "n", "o"]),
        ("é é\r\né", "chars", "chars", [" ", "é"]),
        (b"\xff\x00a", "auto", "bytes", ["\\x00", "a", "\\xff"]),
        (b"\x00", "bits", "bits", ["0", "1"]),
    ],
)
def test_alphabets(content, form, expected_form, alphabet):
    sequence = read(content, form)
    assert (sequence.form, sequence.alphabet) == (expected_form, alphabet)
    assert sum(size for _, size in sequence.pieces()) == len(sequence.symbols)


def test_bits_start_with_the_least_significant():
    assert "".join(spelled(read(b"\x03\x80", "bits"))) == "1100000000000001"


@pytest.mark.parametrize(
    ("text", "message", "odd"),
    [
        (f">x\n{BASES}\n\nACnGT", "line 4 has 'N'.*1 x 'N'", "N"),
        (f"{BASES}\nAC-GT", "line 2 has '-'", "-"),
        (",".join(BASES + "N"), "line 1 has 'N'", "N"),
        ("," + ",".join(DIGITS) + ",\n,,", "line 1 has an empty field", "(empty)"),
        ("\t".join(DIGITS) + "\n1\t\t2", "line 2 has an empty field", "(empty)"),
        ("0 1 NA 1", "line 1 has 'NA' among numbers", "NA"),
        (">x\nMKXLE", "line 2 has 'X'", "X"),
        ("phrase\n" + "\n".join(DIGITS), "line 1 has 'phrase' among numbers", "phrase"),
        (",".join(DIGITS) + "\n1,,2", "line 2 has an empty field", "(empty)"),
    ],
)
def test_what_is_ambiguous_is_named_dropped_or_kept(text, message, odd):
    with pytest.raises(SequenceError, match=f"{message}.*--ambiguous"):
        read(text)
    kept = spelled(read(text, ambiguous="keep"))
    assert kept.count(odd) == 1
    kept.remove(odd)
    assert spelled(read(text, ambiguous="drop")) == kept


def test_long_names_get_labels_that_differ():
    names = ["button_press_left", "button_press_right", "button_left_release", "button_right_release"]
    labels = display.labels(read(" ".join(names), "tokens"), longest=13)
    assert labels == ["butto...lease#0", "butto..._left", "butto...right", "butto...lease#3"]


def test_several_records():
    text = ">first one\nACGN\n>second\nGG\nTT\n"
    with pytest.raises(SequenceError, match=r"2 records \('first', 'second'\).*--record"):
        read(text)
    with pytest.raises(SequenceError, match="0 records are named '3'"):
        read(text, record="3")
    assert spelled(read(text, record="second")) == spelled(read(text, record="2")) == list("GGTT")


@pytest.mark.parametrize(
    ("content", "form", "message"),
    [
        ("", "auto", "no symbols"),
        ("\ufeff\r\n", "auto", "no symbols"),
        (">only a header\n", "fasta", "no symbols"),
        (b"ab\nc\xe9", "chars", "line 2 is not UTF-8"),
        (f"A title\n>x\n{textwrap.fill(BASES, 10)}", "auto", "line 1 comes before"),
        (bytes(MAX_LENGTH // 8 + 1), "bits", "too long"),
    ],
    ids=range(6),
)
def test_refusals(content, form, message):
    with pytest.raises(SequenceError, match=message):
        read(content, form)


@pytest.mark.parametrize(
    ("text", "form", "note"),
    [
        ("0110\n", "bits", "--symbols chars"),
        (">x\nACGT", "chars", "--symbols fasta"),
        (textwrap.fill(DIGITS, 2), "auto", "--symbols chars"),
        ("\n".join(["event", *EVENTS]), "auto", "heading"),
    ],
)
def test_likely_mistakes_get_a_note(text, form, note):
    assert note in read(text, form).notes[0]
