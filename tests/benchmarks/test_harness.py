import sys

import pytest

from benchmarks.harness import compressors, markdown
from benchmarks.harness.calls import round_trip
from benchmarks.harness.report import print_report
from benchmarks.harness.results import Figures, Results
from benchmarks.harness.timing import BenchmarkError, interleave, run

MIB = 1 << 20


def test_peak_memory_is_the_childs_and_not_the_parents():
    ballast = b"x" * (200 * MIB)
    peak = run([sys.executable, "-c", "data = b'x' * (64 << 20)"]).peak_bytes
    assert 64 * MIB < peak < len(ballast)


def test_a_failing_command_is_an_error_that_quotes_it():
    with pytest.raises(BenchmarkError, match="failed: out of luck"):
        run([sys.executable, "-c", "raise SystemExit('out of ' + 'luck')"])


def test_jobs_take_turns():
    ticks = iter(range(6))
    assert interleave({"a": ticks.__next__, "b": ticks.__next__}, 3) == {"a": [0, 2, 4], "b": [1, 3, 5]}


def test_a_lossy_compressor_is_caught(tmp_path):
    (tmp_path / "file").write_bytes(b"0123456789")
    lossy = compressors.Compressor("head", ("head", "-c5", compressors.ORIGINAL), ("cat", compressors.PACKED))
    with pytest.raises(BenchmarkError, match="head did not restore"):
        lossy.trip(tmp_path / "file")
    with pytest.raises(BenchmarkError, match="other bytes"):
        round_trip([b"0123456789"], lambda data: data[:5], bytes)


@pytest.mark.parametrize(
    "peer", [each for each in compressors.STANDARD if not each.is_ours], ids=lambda c: c.name
)
def test_every_peer_makes_a_round_trip_whatever_the_file_is_called(peer, tmp_path):
    if not peer.is_installed():
        pytest.skip(f"{peer.name} is not installed")
    path = tmp_path / "-odd *name"
    path.write_bytes(b"to be or not to be " * 1000)
    assert 0 < peer.trip(path).packed_size < 2000


def test_compressors_are_chosen_by_program_by_setting_or_with_options():
    def names(choice):
        return [each.name for each in compressors.choose(choice)]

    assert names("ctwzip") == ["ctwzip -1", "ctwzip -3", "ctwzip -6", "ctwzip -9"]
    assert names("gzip -9") == ["gzip -9"]
    assert names("ctwzip --model textbook") == ["ctwzip --model textbook"]
    with pytest.raises(BenchmarkError, match="unknown compressor 'gz'"):
        names("gz")


def test_a_file_name_stays_text_in_a_table():
    assert markdown.table(["File", "N"], [["a|<b>\x1b", "1"]]).splitlines() == [
        "| File          |   N |",
        "| ------------- | --: |",
        r"| a\|\<b\>\\x1b |   1 |",
    ]


def test_the_report_takes_medians_means_and_ratios_and_names_losses(capsys):
    def figures(size, packed, *seconds):
        times = {"compress": list(seconds), "decompress": [2 * each for each in seconds]}
        return Figures(size, packed, times, {"compress": 10 * MIB, "decompress": 30 * MIB})

    def compressor(small, large, seconds):
        return {"small": figures(10**6, small, 99, seconds, 0), "large": figures(3 * 10**6, large, seconds)}

    measured = {
        "ctwzip -6": compressor(250_000, 375_000, 1),
        "xz -9e": compressor(300_000, 400_000, 1),
        "bzip2 -9": compressor(250_000, 500_000, 1),
        "zpaq -m4": compressor(200_000, 300_000, 3),
    }
    print_report(Results("Title", "a machine", 3, measured))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "| ctwzip -6 | 625,000 | 1.500 | 2.00 / 1.00 | 3.00 / 3.00 | 30 |" in lines
    assert "ctwzip -6 beats both xz -9e and bzip2 -9 on 1 of 2 files. The others:" in lines
    assert "| small | 250,000 | 300,000 | 250,000 |" in lines
