"""However a sequence file was saved, it gives the same symbols; what is ambiguous is named."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import random
import textwrap
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ctwzip
from ctwzip import sequences
from ctwzip.sequences import SequenceError
from ctwzip.sequences.reports import display
from ctwzip.sequences.reports.page import pieces_of
from ctwzip.sequences.sources import MAX_LENGTH

RANDOM = random.Random(0)
BASES = "".join(RANDOM.choices("ACGT", k=150))
DIGITS = "".join(RANDOM.choices("012", k=150))
EVENTS = RANDOM.choices(["walk", "run", "café"], k=60)
COUNTS = [str(RANDOM.randrange(300)) for _ in range(60)]
STATES = RANDOM.choices(["state_open", "state_shut"], k=60)
WEATHER = RANDOM.choices(["light rain", "no rain", "none", "sun"], k=60)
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
    "labels with spaces": ("lines", "\n".join(WEATHER), WEATHER),
    "fastq": ("fastq", f"@one\n{BASES[:70]}\n{BASES[70:]}\n+one\n{'@' * 70}\n{'+' * 80}", list(BASES)),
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


def read(content, form="auto", **options):
    return sequences.read(
        io.BytesIO(content.encode() if isinstance(content, str) else content), symbols=form, **options
    )


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("saving", SAVINGS)
def test_the_way_of_saving_changes_nothing(sample, saving):
    form, text, symbols = SAMPLES[sample]
    for asked in ("auto", form):
        sequence = read(SAVINGS[saving](text), asked)
        assert (sequence.form, sequence.labels) == (form, symbols)
        assert sequence.to_bytes() == (" " if form in ("tokens", "lines") else "").join(symbols).encode()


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
    assert read(text).labels == list(BASES)


@pytest.mark.parametrize(
    ("content", "form", "expected_form", "alphabet"),
    [
        ("aAaA", "auto", "chars", ["A", "a"]),
        ("1 1.0 +1 1E+00 \uff11 01 -0.0 2.50 1e1", "tokens", "tokens", ["0", "01", "1", "2.50", "10"]),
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
    assert sum(size for _, size in pieces_of(sequence)) == len(sequence.symbols)


def test_bits_start_with_the_least_significant():
    assert "".join(read(b"\x03\x80", "bits").labels) == "1100000000000001"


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
        ("\n".join([*DIGITS, "phrase", "1"]), "line 151 has 'phrase' among numbers", "phrase"),
        ("\n".join([*EVENTS, "NA"]), "line 61 has 'NA' for a missing value", "NA"),
        ("\n".join(["x", *DIGITS, '""']), "line 152 has an empty field", "(empty)"),
        (",".join(DIGITS) + "\n1,,2", "line 2 has an empty field", "(empty)"),
    ],
)
def test_what_is_ambiguous_is_named_dropped_or_kept(text, message, odd):
    with pytest.raises(SequenceError, match=f"{message}.*--ambiguous"):
        read(text)
    kept = read(text, ambiguous="keep").labels
    assert kept.count(odd) == 1
    kept.remove(odd)
    assert read(text, ambiguous="drop").labels == kept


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
    assert read(text, record="second").labels == read(text, record="2").labels == list("GGTT")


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


def test_digits_read_as_bits_get_a_note():
    assert "--symbols chars" in read("0110\n", "bits").notes[0]


def test_the_positions_of_bases_count_those_that_were_dropped():
    found = read(">a\nNACNNG\n>b\nTTN\n", pool=True, ambiguous="restart")
    assert (found.lengths, found.positions.tolist(), found.runs) == ([3, 2], [1, 2, 5, 0, 1], [2, 1, 2, 0])
    assert (found[1:4].runs, read(">a\nACNG", ambiguous="drop").runs) == ([1, 1, 1], [3])


@pytest.mark.parametrize("path", ["README.md", "docs/theory.md", "ctwzip/cli/root.py"])
def test_prose_and_code_are_bytes(path):
    assert sequences.read(Path(__file__).parents[2] / path).form == "bytes"


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def saved(save, *arrays):
    save(file := io.BytesIO(), *arrays)
    return file.getvalue()


def test_what_one_library_call_opens_is_read_under_any_name():
    text, array = "\n".join(DIGITS).encode(), np.array(list(DIGITS), int)
    packed = [module.compress(text) for module in (gzip, bz2, lzma)]
    packed.append(lzma.compress(text, lzma.FORMAT_ALONE))
    arrays = [saved(np.save, array), saved(np.save, array.astype("f4")), saved(np.savez_compressed, array)]
    for data in [*packed, zipped(only=packed[0]), *arrays]:
        assert read(data).labels == list(DIGITS)
        assert read(data, "bytes").to_bytes() == data
    assert read(saved(np.save, np.stack([array + 5, array], 1)), column=2).labels == list(DIGITS)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (zipped(**{"[Content_Types].xml": "", "xl/workbook.xml": ""}), "workbook"),
        (zipped(a="01", b="10"), "several members"),
        (saved(np.save, np.array([{}])), "as npy"),
        (saved(np.save, np.zeros((2, 2, 2))), "shape"),
        (saved(np.save, np.zeros(99))[:-9], "as npy"),
        (pickle.dumps(EVENTS), "pickle"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "R data"),
        (b"PAR1\x15\4\x15", "Parquet"),
        (b"r\2\1\0\2\0\xc8\0\0\0", "Stata"),
        (b"II*\0\x08\0\0\0", "TIFF"),
        (b"LZIP\1\x0c\0", "lzip"),
        (json.dumps({"events": EVENTS}), "JSON"),
        (f"LOCUS       X 150 bp\nORIGIN\n{BASES}\n//\n", "GenBank"),
        (DIGITS.encode("utf-16-be"), "--encoding utf-16-be"),
    ],
    ids=range(14),
)
def test_other_formats_are_refused_by_name(data, name):
    with pytest.raises(SequenceError, match=name):
        read(data)


def test_a_list_of_labels_with_spaces():
    assert read(", ".join(WEATHER)).labels == WEATHER
    assert read(", ".join(WEATHER), "tokens").labels == " ".join(WEATHER).split()


@pytest.mark.parametrize(
    ("ending", "module"), [(".gz", gzip), (".BZ2", bz2), (".xz", lzma), (".ctw", ctwzip)]
)
def test_compressed_files(tmp_path, ending, module):
    path, data = tmp_path / f"bases{ending}", module.compress(BASES.encode())
    path.write_bytes(data)
    assert sequences.read(path).labels == list(BASES)
    for damaged in (data[:-9], BASES.encode()):
        path.write_bytes(damaged)
        with pytest.raises(SequenceError, match="cannot be decompressed") as caught:
            sequences.read(path)
        assert caught.value.filename == str(path)


def test_the_limit_holds_for_what_a_file_expands_to(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(1 << 20)) * 2000)
    with pytest.raises(SequenceError, match="too long"):
        sequences.read(tmp_path / "bomb.gz")


@pytest.mark.parametrize(
    "text", ["\n".join(EVENTS), "\n".join(f"{n},{each}" for n, each in [("", "x"), *enumerate(EVENTS)])]
)
def test_another_encoding_must_be_named(text):
    with pytest.raises(SequenceError, match=r"is not UTF-8.*--encoding"):
        read(text.encode("cp1252"))
    assert read(text.encode("cp1252"), encoding="cp1252").labels == EVENTS
    with pytest.raises(SequenceError, match="cannot be read as ascii"):
        read(text, encoding="ascii")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@a\nACGT\n+\nIII\n", "not one quality for each"),
        ("@a\nACGT\n+\nIIII\n@b\nAC", "line 5 has no '.' line"),
    ],
)
def test_a_fastq_file_that_is_cut_short(text, message):
    with pytest.raises(SequenceError, match=message):
        read(text, pool=True)


def test_files_are_pooled_on_one_alphabet(tmp_path):
    for name, text in [("a", ">x\nCC\n>empty\n>y\nGC"), ("b", "ACGTT"), ("c", b"\0\1")]:
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    a, b, c = (str(tmp_path / name) for name in "abc")
    pooled = sequences.read([a, b], pool=True)
    assert ["".join(part.labels) for part in pooled.parts()] == ["CC", "GC", "ACGTT"]
    assert (pooled.names, pooled[3:6].lengths) == ([f"{a}: x", f"{a}: y", b], [1, 2])
    with pytest.raises(SequenceError, match="--pool"):
        sequences.read([a, b])
    with pytest.raises(SequenceError, match="as bytes; choose with --symbols"):
        sequences.read([b, c], pool=True)


def test_a_line_too_long_for_the_csv_module():
    assert read(DIGITS * 1000).labels == list(DIGITS * 1000)
