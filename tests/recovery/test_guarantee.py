"""The guarantee of docs/recovery.md, at its edges."""

import io
import random
import tracemalloc
import zlib

import pytest

import ctwzip
from ctwzip.archive import Archive
from ctwzip.container import groups
from ctwzip.container.frame import MAGIC
from ctwzip.container.records import Coding, Recovery, pack_recovery, recovery_payload
from ctwzip.container.writer import StreamWriter
from ctwzip.recovery import mending
from ctwzip.recovery.protector import Protector
from ctwzip.recovery.rewriting import rewrite
from tests import campaign
from tests.archives import content, flip, noise, source_of, split, text
from tests.campaign import repaired
from tests.tars import entry, indexed, tar_of

pytestmark = pytest.mark.filterwarnings("ignore::ctwzip.DamageWarning")


def protected(archive, percent=2):
    pieces = []
    rewrite(source_of(archive), round(100 * percent), pieces.append)
    return b"".join(pieces)


def stored(size, block_size=1 << 20):
    """An archive of about so many bytes, made without a model."""
    writer, pieces = StreamWriter(), []
    for start in range(0, size, block_size):
        data = noise(min(size - start, block_size), start)
        pieces += writer.block(Coding(0, 0, len(data), zlib.crc32(data), None), data)
    return b"".join([*pieces, writer.end()])


def hit(archive, places, size=1):
    """Every byte there changes."""
    damaged = bytearray(archive)
    for at in places:
        damaged[at : at + size] = damaged[at : at + size].translate(bytes(range(1, 256)) + b"\0")
    return bytes(damaged)


def last_group(archive):
    return content(archive[archive.rindex(MAGIC) :]).group


@pytest.mark.parametrize("plain", [b"", b"abc", [b"one", b"two"]], ids=str)
def test_a_tiny_archive_survives_every_flipped_bit(plain):
    archive = protected(b"".join(map(ctwzip.compress, plain if isinstance(plain, list) else [plain])))
    for bit in range(8 * len(archive)):
        assert repaired(flip(archive, bit // 8, 1 << bit % 8)) == archive


def test_a_flip_in_any_part_of_an_indexed_tar_is_mended_and_told():
    tar = tar_of(entry("a", text(900)), entry("b", text(900, 1)))
    archive = indexed(tar, block_size=1000, recovery=2)
    for position in range(0, len(archive), 3):
        damaged = flip(archive, position, 1 << position % 8)
        with pytest.warns(ctwzip.DamageWarning, match="mended"):
            assert ctwzip.decompress(damaged, threads=1) == tar
        assert Archive(io.BytesIO(damaged), threads=1).read("b") == text(900, 1)


@pytest.mark.parametrize("percent", [0.01, 2, 50, 100])
def test_the_records_cost_their_share_and_47_bytes_at_most(percent):
    for size in [*range(0, 3000, 97), 20_000, 150_000, 400_000]:
        plain = stored(size + 1)
        added, share = len(protected(plain, percent)) - len(plain), (len(plain) + 12) * percent / 100
        assert share - 546 < added <= share + 47


@pytest.mark.parametrize("size", [391_000, 400_000])
def test_400_kb_survive_4_kib_anywhere(size):
    archive = protected(stored(size, 40_000))
    for at in [0, 1, 511, 100_000, *range(size - 5000, len(archive), 257)]:
        assert repaired(hit(archive, [at], 4096)) == archive
    assert repaired(archive[:-4096]) == archive


@pytest.mark.parametrize("lost_records", [0, 1, 13])
def test_as_many_shards_and_records_can_be_lost_as_there_are_records_and_no_more(lost_records):
    archive = protected(stored(400_000))
    group, rng = last_group(archive), random.Random(lost_records)
    assert group.shape == (512, 1, 14)
    records = rng.sample(range(group.size, len(archive), 546), lost_records)
    one_more, *shards = rng.sample(range(0, group.size, 512), 15 - lost_records)
    assert repaired(hit(archive, records + shards)) == archive
    with pytest.raises(ctwzip.CorruptError, match="more than its recovery records can mend"):
        ctwzip.decompress(hit(archive, [*records, *shards, one_more]))


def test_the_margin_is_what_can_still_be_lost():
    archive = protected(stored(400_000))
    damaged = hit(archive, [5120], 2048)
    [margin] = mending.Mending(lambda at, size: damaged[at : at + size], len(damaged)).margins
    assert repaired(hit(damaged, [51_711], margin)) == archive
    with pytest.raises(ctwzip.CorruptError):
        repaired(hit(damaged, [51_711], margin + 2))


def test_20_mb_survive_half_their_share_in_a_row_or_in_sectors():
    size, rng = 20_000_000, random.Random(0)
    archive = protected(stored(size))
    lanes = last_group(archive).shape.lanes
    assert lanes == 7
    worst = range(511, size, 3 * 512 * lanes)[: size // 100 // 4096]  # each costs the first lane two shards
    scattered = rng.sample(range(0, len(archive) - 512, 512), size // 100 // 512)
    for places, length in ([0], size // 100), ([size - 70_000], size // 100), (worst, 4096), (scattered, 512):
        assert repaired(hit(archive, places, length)) == archive
    assert repaired(archive[: -size // 100]) == archive


@pytest.fixture
def small_groups(monkeypatch):
    """Groups of 350 KiB in place of 168 MiB."""
    monkeypatch.setattr(groups, "_MAX_DATA_ROWS", 100)
    monkeypatch.setattr(groups, "_LEAST_PAID", 300_000)


@pytest.mark.usefixtures("small_groups")
@pytest.mark.parametrize("block_size", [30_000, 500_000], ids=["blocks within groups", "blocks beyond them"])
def test_each_group_of_a_large_archive_mends_itself_and_seeking_passes_the_records(block_size):
    files = {str(number): noise(100_000, number) for number in range(12)}
    tar = tar_of(*(entry(*each) for each in files.items()))
    archive, plain = (indexed(tar, block_size=block_size, recovery=percent) for percent in (10, 0))
    found = {each.group for each in map(content, split(archive)) if isinstance(each, Recovery)}
    assert len(found) >= 3
    assert protected(archive, 0) == plain
    assert ctwzip.decompress(protected(plain, 10)) == tar
    damaged = hit(archive, range(0, len(archive), 150_000), 3000)[:-3000]
    assert repaired(damaged) == archive
    for each in archive, damaged:
        with Archive(io.BytesIO(each)) as opened:
            assert opened.has_index
            assert [opened.read(name) for name in reversed(files)] == list(reversed(files.values()))
    decompressor = ctwzip.Decompressor()
    assert (decompressor.decompress(archive + b"next"), decompressor.unused_data) == (tar, b"next")


def test_memory_does_not_grow_with_the_archive():
    protector, block, peaks = Protector(200, len), noise(1 << 22), []
    tracemalloc.start()
    for _ in range(2):
        tracemalloc.reset_peak()
        for _ in range(45):  # a group and more
            protector.make_room(len(block))
            protector.write(bytes(bytearray(block)))
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert protector.added > 6 << 20
    assert max(peaks) < 40 << 20


def test_joined_archives_mend_one_by_one_and_a_cut_swallows_none():
    first, second, plain = (
        protected(stored(400_000)),
        ctwzip.compress(b"b", recovery=2),
        ctwzip.compress(b"c"),
    )
    joined = first + plain + bytes(99) + second + first
    assert (
        repaired(hit(joined, [0, len(first) - 1, len(joined) - len(first) - 40, len(joined) - 9000]))
        == joined
    )
    for cut in first[:-500] + second, first[:-500] + plain, first[: last_group(first).size] + second:
        with pytest.raises(ctwzip.CorruptError):
            ctwzip.decompress(cut)


def test_a_stream_that_is_zeroed_or_cut_off_within_a_protected_run_is_missed():
    streams = [ctwzip.compress(bytes([number])) for number in range(99)]
    archive = protected(b"".join(streams), 100)
    assert ctwzip.decompress(archive.replace(streams[1], bytes(len(streams[1])))) == bytes(range(99))
    with pytest.raises(ctwzip.TruncatedError):
        ctwzip.decompress(archive[: archive.index(streams[2])])


def test_the_records_of_an_archive_within_an_archive_are_not_its_own():
    inner = protected(stored(400_000), 50)
    archive = ctwzip.compress(inner, 1, recovery=2)
    assert archive.count(MAGIC) == len(split(archive))
    assert ctwzip.decompress(hit(archive, [0], 4096)) == inner


def test_a_mask_keeps_the_magic_out_of_a_record():
    group = groups.Group(200, 400_000)
    payload = b"".join(bytes(byte ^ mask for byte in MAGIC) for mask in range(130))
    record = pack_recovery(group, 0, payload)
    assert record.count(MAGIC) == 1
    assert recovery_payload(record, group.shape) == payload


def test_forged_claims_cost_a_bounded_number_of_passes():
    size, reads = 1_000_000, []
    claims = [groups.Group(200, size - number, number) for number in range(500)]
    forged = noise(size) + b"".join(pack_recovery(group, 0, bytes(520)) for group in claims)

    def read(at, length):
        reads.append(len(forged[at : at + length]))
        return forged[at : at + length]

    assert not mending.Mending(read, len(forged)).overlay
    assert sum(reads) < 15 * len(forged)


def test_a_campaign_loses_nothing_within_the_guarantee_and_gives_no_wrong_byte_beyond():
    outcomes = campaign.run(150, largest=450_000)
    assert {harm for harm, *result in outcomes if result == ["promised", "read"]} == {
        "flip",
        "burst",
        "sectors",
        "cut",
    }
    assert {harm for harm, *result in outcomes if result == ["beyond", "refused"]} == {
        "forgery",
        "burst",
        "sectors",
        "cut",
    }
