"""A wheel holds every kernel for every variant, and its users never meet the compiler."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from ctwzip.native import cache, loader
from ctwzip.native.variants import VARIANTS
from tests.golden import check

ROOT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
PROGRAM = """
import sys
sys.modules.update(numba=None, llvmlite=None, subprocess=None)
import ctwzip.kernels
from ctwzip.native import loader
from tests.golden import check
assert all(kernel.load() for kernels in ctwzip.kernels.SETS for kernel in kernels.kernels)
print(ctwzip.__file__, loader.best_variant().name)
check.main()
"""


def install(folder):
    """The images come from the cache, where `python run.py test` has put them."""
    shutil.copytree(ROOT / "ctwzip", folder / "source/ctwzip", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, folder / "source")
    environment = os.environ | {"CTWZIP_CACHE_DIR": cache.folder() or ""}
    build = [*PIP, "wheel", "--no-deps", "--no-build-isolation", "./source"]
    subprocess.run(build, cwd=folder, env=environment, check=True)
    (wheel,) = folder.glob("*.whl")
    subprocess.run([*PIP, "install", "--no-deps", "--target", "site", wheel], cwd=folder, check=True)
    return wheel


@pytest.mark.parametrize("variant", VARIANTS[:2], ids=lambda variant: variant.name)
def test_an_installed_wheel_holds_the_golden_archives(variant, tmp_path):
    """The other tests run the best variant."""
    if VARIANTS.index(variant) > VARIANTS.index(loader.best_variant() or VARIANTS[0]):
        pytest.skip("this CPU cannot run the variant")
    wheel = install(tmp_path)
    assert wheel.stem.endswith("-py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_"))
    variables = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), str(ROOT)]),
        "CTWZIP_CPU": variant.name.split("-")[-1],
        "CTWZIP_CACHE_DIR": str(tmp_path / "cache"),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4",
    }
    command = [sys.executable, "-c", PROGRAM]
    lines = subprocess.check_output(command, env=os.environ | variables, cwd=tmp_path, text=True).splitlines()
    assert lines[0] == f"{tmp_path / 'site/ctwzip/__init__.py'} {variant.name}"
    assert lines[1].startswith(f"{len(check.names())} golden archives hold")
    assert not (tmp_path / "cache").exists()
