import json
import subprocess
import sys

import numcodecs
import numpy as np
import pytest
import zarr

import ctwzip
from ctwzip.integrations.numcodecs import CTW
from ctwzip.integrations.zarr import CTWCodec
from tests import numeric

VALUES = np.arange(6000, dtype="<i4").reshape(60, 100) // 7
CODECS = {2: CTW, 3: CTWCodec}
FIRST_CHUNK = {2: "0.0", 3: "c/0/0"}


def create(path, zarr_format, **options):
    codec = CODECS[zarr_format](level=1)
    array = zarr.create_array(
        path,
        shape=(60, 100),
        chunks=(30, 100),
        dtype="<i4",
        compressors=codec,
        zarr_format=zarr_format,
        **options,
    )
    array[:] = VALUES
    return array


@pytest.mark.parametrize("zarr_format", CODECS)
def test_a_chunk_is_an_archive_that_a_process_finds_the_codec_for(tmp_path, zarr_format):
    create(tmp_path, zarr_format)
    assert (tmp_path / FIRST_CHUNK[zarr_format]).read_bytes() == ctwzip.compress(VALUES[:30], level=1)
    reader = "import sys, zarr; sys.stdout.buffer.write(zarr.open_array(sys.argv[1])[:].tobytes())"
    assert subprocess.check_output([sys.executable, "-c", reader, tmp_path]) == VALUES.tobytes()


def test_the_metadata_is_frozen(tmp_path):
    create(tmp_path / "2", 2)
    create(tmp_path / "3", 3)
    assert json.loads((tmp_path / "2/.zarray").read_text())["compressor"] == {"id": "ctwzip", "level": 1}
    codec = json.loads((tmp_path / "3/zarr.json").read_text())["codecs"][-1]
    assert codec == {"name": "ctwzip", "configuration": {"level": 1}}


@pytest.mark.parametrize("zarr_format", CODECS)
def test_a_damaged_chunk_is_an_error(tmp_path, zarr_format):
    array = create(tmp_path, zarr_format)
    chunk = tmp_path / FIRST_CHUNK[zarr_format]
    chunk.write_bytes(chunk.read_bytes()[:-1])
    with pytest.raises(ctwzip.CorruptError):
        array[:]


def test_shards_work(tmp_path):
    create(tmp_path, 3, shards=(60, 100))
    assert np.array_equal(zarr.open_array(tmp_path)[35:], VALUES[35:])


@pytest.mark.parametrize("values", [VALUES, np.asfortranarray(VALUES), VALUES.astype("datetime64[s]")])
def test_numcodecs_takes_any_contiguous_array_and_decodes_in_place(values):
    codec = numcodecs.get_codec({"id": "ctwzip", "level": 1})
    out = np.zeros_like(values)
    codec.decode(codec.encode(values), out=out)
    assert np.array_equal(out, values)


@pytest.mark.parametrize("codec", CODECS.values())
@pytest.mark.parametrize("level", [0, 11, "6", 6.0, True])
def test_a_bad_level_is_refused_at_once(codec, level):
    with pytest.raises(ValueError, match="from 1 to 10"):
        codec(level=level)


@pytest.mark.parametrize("codec", CODECS.values())
def test_a_numpy_level_is_fit_for_json(codec):
    assert json.dumps(codec(level=np.int64(3)).level) == "3"


@pytest.mark.parametrize(("zarr_format", "order"), [(2, "C"), (2, "F"), (3, None)])
def test_a_chunk_is_modelled_with_its_item_type_and_shape(tmp_path, zarr_format, order):
    values = (numeric.terrain(20, 30) / 8 + 100).astype("<f2")  # the bytes alone would not tell
    codec = CODECS[zarr_format]()
    array = zarr.create_array(
        tmp_path, data=values, chunks=(20, 30), compressors=codec, zarr_format=zarr_format, order=order
    )
    stored, chunk = (
        values.T.copy() if order == "F" else values,
        (tmp_path / FIRST_CHUNK[zarr_format]).read_bytes(),
    )
    assert chunk == ctwzip.compress(stored)
    assert len(chunk) < 0.9 * len(ctwzip.compress(stored.tobytes()))
    assert np.array_equal(array[:], values)
