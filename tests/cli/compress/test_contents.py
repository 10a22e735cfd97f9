"""What the command makes of sound, damaged and foreign archives."""

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile

import pytest

import ctwzip
from ctwzip import methods
from ctwzip.container.records import MAX_BLOCK_SIZE, Coding, pack_whole
from tests.archives import assemble, coded_blocks, flip, noise, split, text
from tests.systems import posix


def zipped():
    with zipfile.ZipFile(raw := io.BytesIO(), "w") as file:
        file.writestr("member", "x")
    return raw.getvalue()


def spoil_block(archive, number, position=-1):
    parts = split(archive)
    parts[1 + number] = flip(parts[1 + number], position)
    return b"".join(parts), sum(map(len, parts[: 1 + number]))


@pytest.mark.parametrize(
    ("content", "ending"),
    [
        (gzip.compress(b"x"), ": it is in gzip format"),
        (bz2.compress(b"x"), ": it is in bzip2 format"),
        (lzma.compress(b"x"), ": it is in xz format"),
        (bytes.fromhex("28b52ffd200109000078"), ": it is in zstd format"),
        (zipped(), ": it is in zip format"),
        (b"plain text", ""),
        (b"", ": it is empty"),
    ],
    ids=["gzip", "bzip2", "xz", "zstd", "zip", "text", "empty"],
)
def test_foreign_input_is_named(run, packed, content, ending):
    packed.write_bytes(content)
    assert run.error("-d", "packed.ctw") == f"packed.ctw: not a ctwzip file{ending}"


def test_a_foreign_suffix_names_its_format_too(run, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"x"))
    assert "gzip format" in run.error("-d", "a.gz")


def test_empty_input_is_a_tiny_stream(run):
    archive = run.out(input=b"")
    assert 0 < len(archive) <= 24
    assert run.out("-d", input=archive) == b""


def test_streams_concatenate_and_may_be_padded(run, book, archive, data):
    joined = run.out("-c", "book", "book") + bytes(100) + archive + bytes(10240)
    assert run.out("-d", input=joined) == data * 3


def test_trailing_garbage_and_later_damage_are_errors_that_keep_the_archive(run, packed, archive):
    for tail in (b"\0garbage", flip(archive, 100)):
        packed.write_bytes(archive + tail)
        assert "damaged at offset" in run.error("-d", "--rm", "packed.ctw")


def test_damage_gives_its_offset_no_file_and_only_verified_blocks(run, packed, archive, data):
    damaged, offset = spoil_block(archive, 2)
    for content, cause in (
        (damaged, f"damaged at offset {offset}:"),
        (archive[: offset + 50], "truncated at"),
    ):
        packed.write_bytes(content)
        assert run.error("-d", "packed.ctw").startswith(f"packed.ctw: {cause}")
        assert run("-dT2", input=content, status=1)[0] == data[:2000]


def test_a_quick_test_checks_payloads_and_a_full_one_decodes(run, packed, archive):
    assert run("test", "-v", "packed.ctw") == (b"", ["packed.ctw: OK"])
    assert "payload fails" in run.error("test", "--quick", input=spoil_block(archive, 1)[0])
    forged = assemble([(coding._replace(checksum=0), payload) for coding, payload in coded_blocks(archive)])
    run.out("test", "--quick", input=forged)
    assert "decoded bytes fail" in run.error("test", input=forged)


def test_list(run, packed, archive, data):
    primed = ctwzip.compress(data, model="textbook", dictionary=b"sample") + ctwzip.compress(b"")
    output, [error] = run("list", "--json", "packed.ctw", "missing.ctw", "-", input=primed, status=1)
    first, second = json.loads(output)
    coding, _ = coded_blocks(archive)[0]
    recipe = methods.Recipe(coding.method, coding.parameter)
    assert first == {
        "name": "packed.ctw",
        "compressed_size": len(archive),
        "original_size": 3000,
        "ratio": len(archive) / 3000,
        "streams": 1,
        "blocks": 3,
        "methods": [methods.method_of(recipe).describe(recipe.parameter)],
        "memory_needed": methods.memory_needed(recipe, 1000),
        "dictionaries": [],
        "recovery": 0,
    }
    assert (second["streams"], second["dictionaries"]) == (2, [ctwzip.Dictionary(b"sample").id.hex()])
    assert "missing.ctw" in error
    heading, row, _, total = (
        line.split() for line in run.out("list", *["packed.ctw"] * 2).decode().splitlines()
    )
    assert heading == ["compressed", "original", "ratio", "blocks", "memory", "method", "name"]
    assert row[:4] == [str(len(archive)), "3000", f"{len(archive) / 3000:.3f}", "3"]
    assert (total[1], total[-1]) == ("6000", "(total)")


@pytest.mark.parametrize("position", [-1, 10], ids=["payload", "header"])
def test_salvage_keeps_its_output_and_lists_what_is_lost(run, packed, archive, data, position):
    packed.write_bytes(spoil_block(archive, 1, position)[0])
    expected = data[:1000] + bytes(1000) + data[2000:]
    _, lines = run("decompress", "--salvage", "packed.ctw", status=1)
    assert lines[-1] == "ctwzip: packed.ctw: lost bytes 1000:2000 (1000 bytes), filled with zeros"
    assert len(lines) <= 3
    assert run.contents()["packed"] == expected
    assert run("-d", "--salvage", input=packed.read_bytes(), status=1)[0] == expected


def test_salvage_fails_even_where_nothing_is_lost_and_succeeds_where_nothing_is_wrong(run, archive, data):
    start, first, second, third, end = split(archive)
    run("-d", "--salvage", "-o", "out", input=start + second + first + third + end, status=1)
    assert run.contents() == {"out": data}
    assert run.out("-d", "--salvage", input=archive) == data


def test_a_range_decodes_only_its_blocks_from_a_file_or_a_pipe(run, packed, archive, data):
    packed.write_bytes(spoil_block(archive, 0)[0] + spoil_block(archive, 1)[0])
    assert run.out("decompress", "--range", "1K:4000", "packed.ctw") == (data * 2)[1024:4000]
    assert run.out("decompress", "--range", "5500:", input=packed.read_bytes()) == data[2500:]
    assert run.out("decompress", "--range", "9000:9001", "packed.ctw") == b""


def test_an_empty_range_still_needs_an_archive(run, book, packed):
    assert run.out("-d", "--range", ":0", "packed.ctw") == b""
    assert "not a ctwzip" in run.error("-d", "--range", ":0", "book")


def test_dictionaries(run, book, packed, data):
    archive = run.out("-D", "book", input=data[:500])
    assert archive == ctwzip.compress(data[:500], dictionary=data)
    assert run.out("-dD", "book", input=archive) == data[:500]
    assert "a dictionary is needed" in run.error("-do", "out", input=archive)
    assert "wrong dictionary" in run.error("test", "-D", "packed.ctw", input=archive)
    assert run.error("-D", "missing", "book") == "dictionary missing: No such file or directory"


@posix  # elsewhere the file might not be sparse
def test_a_dictionary_has_a_largest_size(run, book, tmp_path_factory):
    with (tmp_path_factory.mktemp("elsewhere") / "huge").open("wb") as huge:
        huge.truncate((2 << 30) + 1)
    assert "2 GiB needs a larger --long" in run.error("-D", huge.name, "book")


def test_memlimit_states_an_amount_that_is_then_enough(run, packed, data):
    line = run.error("-d", "--memlimit", "10K", "packed.ctw")
    amount = re.search(r"needs (\d+ MiB) of memory, and memlimit allows 10 KiB", line)[1]
    assert run.out("-dc", "--memlimit", amount, "packed.ctw") == data


@pytest.mark.parametrize(
    ("size", "cause"), [(1 << 27, "memlimit allows 2 GiB"), (1 << 40, "largest allowed")]
)
def test_greedy_headers_are_refused(run, size, cause):
    assert cause in run.error("-d", input=pack_whole(Coding(methods.TEXTBOOK, 48, size, 0, None), b"x"))


@posix
def test_running_out_of_memory_is_one_line(run, tmp_path):
    import resource

    (tmp_path / "big").write_bytes(text(1000) * 60_000)
    limit = (160 << 20, 160 << 20)
    arguments = ("--block-size", "128M", "big")
    assert "memory" in run.error(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))


@pytest.mark.parametrize("level", ["-1", "-6", "-9"])
def test_the_least_memory_allowed_makes_a_round_trip_with_a_crowded_table(run, level):
    data, options = noise(50_000).hex().encode(), (level, "--block-size", "100000", "--memory")
    least = re.search(r"at least (\d+ MiB)", run.error(*options, "1K"))[1]
    assert run.out("-d", "--memlimit", least, input=run.out(*options, least, input=data)) == data


def test_the_largest_block_size_makes_a_round_trip(run):
    data = bytes(MAX_BLOCK_SIZE - 9) + noise(10)
    archive = run.out("-1", "--block-size", "128M", input=data)
    assert [coding.size for coding, _ in coded_blocks(archive)] == [MAX_BLOCK_SIZE, 1]
    run.out("test", input=archive)


def test_versions_are_paid_for_once_unless_blocks_are_independent(run):
    data, small = noise(50_000) * 2, ("-1", "--block-size", "25000")
    shared, apart = run.out(*small, "--long", "1M", input=data), run.out(*small, "--independent", input=data)
    assert len(shared) < 51_000 < 100_000 < len(apart)
    assert run.out("-d", "--long", "1M", input=shared) == data
    assert run.out("-d", "--range", "60000:60010", input=shared) == data[60_000:60_010]
