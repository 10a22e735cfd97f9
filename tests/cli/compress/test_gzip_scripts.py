"""The flags that scripts pass to gzip and xz."""

import gzip

import pytest

import ctwzip
from tests.archives import flip


@pytest.mark.parametrize(
    "flags",
    ["-0", "-9 -0", "-1nNz", "-1 --no-name --name --to-stdout --silent --no-sparse -M1G", "-1 -d --compress"],
)
def test_flags_that_compress(run, data, flags):
    assert run.out(*flags.split(), input=data) == ctwzip.compress(data, 1)


@pytest.mark.parametrize("flags", ["--uncompress", "-z -0 -d", "decompress -n --to-stdout", "-dcf"])
def test_flags_that_decompress(run, data, archive, flags):
    assert run.out(*flags.split(), input=archive) == data


def test_another_suffix_in_both_directions(run, book, packed, data):
    run.out("-1r", "--rm", "--synchronous", "-S", "_z", ".")
    assert set(run.contents()) == {"book_z", "packed.ctw"}
    assert "already ends in _z" in run.error("--suffix=_z", "book_z")
    assert "does not end in .y" in run.error("-dS.y", "book_z")
    run.out("decompress", "-r", "--rm", "-S", "_z", ".")
    assert run.contents() == {"book": data, "packed": data}


@pytest.mark.parametrize("suffix", ["", "/../x"])
def test_a_suffix_that_would_name_another_file_is_refused(run, book, suffix):
    assert "-S needs" in run.error("-S", suffix, "book", status=2)


def test_dcf_passes_what_is_no_archive(run, book, packed, data, tmp_path):
    others = {"empty": b"", "short": b"\xc3", "other.gz": gzip.compress(data)}
    for name, content in others.items():
        (tmp_path / name).write_bytes(content)
    assert run.out("-dcf", "book", "packed.ctw", *others) == 2 * data + b"".join(others.values())
    assert run.out("-df", input=data * 9) == data * 9
    assert "limit of 99 B" in run.error("-dcf", "--max-output", "99", "book")


def test_but_no_damaged_archive_and_not_into_a_file(run, book, archive):
    assert "magic is wrong" in run.error("-dcf", input=flip(archive, 0))
    assert "not a ctwzip file" in run.error("-df", "book", "-o", "out")


@pytest.mark.parametrize(("flag", "reason"), [("--rsyncable", "cut by size"), ("--check=sha256", "CRC-32")])
def test_a_flag_whose_effect_we_cannot_give_is_refused_with_the_reason(run, book, flag, reason):
    line = run.error(flag, "book", status=2)
    assert "is not supported" in line and reason in line


@pytest.mark.parametrize("action", ["-d", "-t", "-t --quick", "-d --salvage"])
def test_max_output(run, packed, archive, action):
    assert "limit of 2.9 KiB" in run.error(*action.split(), "--max-output", "2999", "packed.ctw")
    assert "limit of 2.9 KiB" in run.error(*action.split(), "--max-output", "2999", input=archive)
    run.out(*action.split(), "--max-output", "3000", "packed.ctw")


def test_max_output_counts_only_a_range(run, packed, data):
    assert run.out("-d", "--range", "2900:", "--max-output", "100", "packed.ctw") == data[2900:]
    assert run("-d", "--range", "2900:", "--max-output", "99", "packed.ctw", status=1)[0] == b""
