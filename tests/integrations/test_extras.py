"""ctwzip where none of the optional libraries is installed."""

import subprocess
import sys

import pytest

LIBRARIES = ["dask", "distributed", "fsspec", "numcodecs", "smart_open", "zarr"]
HIDE = f"import sys; sys.modules.update(dict.fromkeys({LIBRARIES}))"


def python(code, *arguments):
    command = [sys.executable, "-c", f"{HIDE}\n{code}", *arguments]
    return subprocess.run(command, input="", capture_output=True, text=True)


@pytest.mark.parametrize(
    ("module", "extra"),
    [
        ("dask", "dask"),
        ("fsspec", "fsspec"),
        ("numcodecs", "zarr"),
        ("smart_open", "smart-open"),
        ("zarr", "zarr"),
    ],
)
def test_a_missing_extra_names_its_install_command(module, extra):
    result = python(f"try: import ctwzip.integrations.{module}\nexcept ImportError as error: print(error)")
    assert f'pip install "ctwzip[{extra}]"' in result.stdout


def test_the_command_names_it_in_one_line():
    result = python("from ctwzip.cli import main; main()", "compress", "--scheduler", "inproc://nowhere")
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert 'pip install "ctwzip[dask]"' in line


def test_register_takes_what_there_is():
    result = python(
        "import shutil, ctwzip.integrations as i; i.register(); print(shutil.get_unpack_formats())"
    )
    assert ".tar.ctw" in result.stdout
