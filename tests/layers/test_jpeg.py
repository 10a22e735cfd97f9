"""The layer of photographs."""

import base64
import io
import random

import pytest
from PIL import Image

import ctwzip
from tests import fuzz_photographs, photographs
from tests.archives import noise, text
from tests.deflated import tarred, zipped
from tests.fuzz import mutate_bytes
from tests.photographs import code_of, code_size, saved, segment, steps_of, with_exif
from tests.reference.decoder import decompress as by_reference

KINDS = photographs.kinds(203, 117)


def opened(data, level=6, **options):
    """The archive's size, and the bytes of Huffman code that it has taken out."""
    archive = ctwzip.compress(data, level, **options)
    assert ctwzip.decompress(archive, memlimit=options.get("memlimit")) == data
    return len(archive), sum(step.size - step.rest_size for step in steps_of(archive))


@pytest.mark.parametrize("level", [4, 9])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_opened_whole(kind, level):
    file = KINDS[kind]()
    assert opened(file, level)[1] == code_size(file)


def test_libjpeg_reads_what_the_reference_writes():
    def pixels(script):
        return Image.open(io.BytesIO(photographs.composed([0x22, 0x11, 0x11], script, (64, 48), 5))).tobytes()

    assert pixels(photographs.INTERLEAVED) == pixels(photographs.APART) == pixels(photographs.REFINED)


def test_the_reference_decoder_opens_what_is_written():
    file = saved(72, 49, progressive=True)
    archive = ctwzip.compress(file)
    assert steps_of(archive) and by_reference(archive) == file


def test_a_photograph_shrinks_from_level_4_on_and_more_at_level_9():
    file = saved(400, 300)
    sizes = [opened(file, level)[0] / len(file) for level in (3, 4, 9)]
    assert sizes[0] > 0.95 and 0.85 > sizes[1] > sizes[2]
    assert opened(file, recompress=False)[1] == 0


def test_thumbnails_further_pictures_and_what_follows_the_end():
    thumbnail, first, second = saved(96, 64, 1), saved(seed=2), saved(seed=3, progressive=True)
    file = with_exif(first, thumbnail) + second + noise(500)
    assert opened(file)[1] == sum(map(code_size, (thumbnail, first, second)))


PLACES = {
    "tar": lambda file: tarred([text(900), file]),
    "zip": lambda file: zipped([text(900), file]),
    "PDF": lambda file: b"%PDF-1.4\n1 0 obj<</Filter/DCTDecode>>stream\n" + file + b"\nendstream\n",
    "mail": lambda file: b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(file) + b"\n--end\n",
    "zip in a mail": lambda file: b"\n\n" + base64.encodebytes(zipped([file, text(900)])),
}


@pytest.mark.parametrize("place", PLACES)
def test_it_is_opened_wherever_it_stands(place):
    file = saved(400, 300)
    assert opened(PLACES[place](file))[1] == code_size(file)


@pytest.fixture(scope="module")
def large():
    return saved(1400, 1000, quality=95)


@pytest.mark.parametrize("place", ["tar", "zip", "mail"])
@pytest.mark.parametrize("options", [{"block_size": 1 << 16}, {"memlimit": 48 << 20}], ids=str)
def test_one_that_is_larger_than_a_block_is_opened_whole(large, place, options):
    assert opened(PLACES[place](large), **options)[1] == code_size(large)


def test_a_folder_of_them_goes_in_blocks_that_can_be_coded_side_by_side():
    files = [saved(900, 700, seed, quality=100, subsampling=0) for seed in range(4)]
    steps = steps_of(ctwzip.compress(tarred(files)))
    assert len(steps) > 1
    assert sum(step.size - step.rest_size for step in steps) == sum(map(code_size, files))


@pytest.mark.parametrize("options", [{}, {"block_size": 1 << 16, "long": 1 << 22}], ids=str)
def test_a_second_copy_costs_next_to_nothing_whatever_its_exif(options):
    file, other = saved(600, 400), saved(600, 400, 1)
    alone, _ = opened(with_exif(file, b"as taken") + other, **options)
    both, _ = opened(
        with_exif(file, b"as taken") + other + with_exif(file, b"given a title") + file, **options
    )
    assert both < alone + 300


@pytest.mark.parametrize("kind", ["4:2:0", "restarts", "progressive"])
def test_a_file_that_is_cut_is_opened_as_far_as_it_goes(kind):
    file = photographs.kinds(400, 300)[kind]()
    cut = len(file) * 4 // 5
    whole_scans = sum(len(code) for code in code_of(file) if code.stop <= cut)
    assert opened(file[:cut] + text(300))[1] >= (whole_scans or cut - 1500)


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_kept_exactly(kind):
    file, dice = KINDS[kind](), random.Random(kind)
    starts = [dice.choice([0, dice.randrange(700), dice.randrange(len(file))]) for _ in range(12)]
    taken = [opened(file[:at] + mutate_bytes(file[at:], dice), 4)[1] for at in starts]
    assert any(taken) and len(set(taken)) > 1


@pytest.mark.parametrize("marker", [0xC3, 0xC9], ids=["lossless", "arithmetic"])
def test_an_unusual_kind_is_left_closed(marker):
    assert opened(saved().replace(b"\xff\xc0", bytes([255, marker]), 1))[1] == 0


@pytest.mark.parametrize("progressive", [False, True])
def test_a_header_that_claims_a_huge_picture_costs_what_its_bytes_justify(progressive):
    file = bytearray(saved(progressive=progressive))
    at = file.index(b"\xff\xc2" if progressive else b"\xff\xc0")
    file[at + 5 : at + 9] = b"\xff" * 4
    assert opened(bytes(file) + segment(0xFE, b"a comment"), memlimit=32 << 20)[1] == 0
    assert opened(bytes(file))[1] == 0


def test_a_flat_picture_is_no_larger_than_if_it_were_left_closed():
    file = io.BytesIO()
    Image.new("RGB", (1600, 1200), "white").save(file, "JPEG")
    assert opened(file.getvalue())[0] <= opened(file.getvalue(), recompress=False)[0]


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("pattern", ["tiles", "gradient"])
def test_a_pattern_is_no_larger_than_if_it_were_left_closed(pattern, progressive):
    picture, file = Image.linear_gradient("L").resize((1500, 1000)), io.BytesIO()
    if pattern == "tiles":
        picture = Image.frombytes("L", (640, 640), b"".join(noise(32, row % 32) * 20 for row in range(640)))
    picture.save(file, "JPEG", progressive=progressive)
    assert opened(file.getvalue())[0] <= opened(file.getvalue(), recompress=False)[0]


def test_a_photograph_beside_a_pattern_is_still_opened():
    photograph, pattern = saved(400, 300), io.BytesIO()
    Image.linear_gradient("L").resize((1500, 1000)).save(pattern, "JPEG")
    assert opened(pattern.getvalue() + photograph)[1] == code_size(photograph)


def test_a_second_copy_of_a_small_one_costs_next_to_nothing_too():
    file = saved(80, 60)
    assert len(file) < 4096
    copies = b"".join(with_exif(file, b"title %d" % number) for number in range(10))
    assert opened(copies)[0] < opened(file)[0] + 200


def test_forged_sides_and_spoilt_files_give_a_refusal_or_the_right_size():
    outcomes = {fuzz_photographs.run_case(number, mutate_bytes) for number in range(500)}
    assert outcomes == {"refused", "right size", "spoilt file opened", "spoilt file left"}
