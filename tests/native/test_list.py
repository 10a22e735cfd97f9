"""Every kernel is in the list, and its image's name covers every source that it is compiled from."""

import ast
import importlib.util
import re
from pathlib import Path

import pytest

from ctwzip.kernels import SETS
from ctwzip.native import cache, loader

LISTED = [loader.PROBE, *(kernel.source for kernels in SETS for kernel in kernels.kernels)]
HOLDS_NO_KERNEL_CODE = {"ctwzip.errors"}


def imported_files(module, seen):
    """The files of a module and of all that it imports from ctwzip, packages apart."""
    try:
        spec = importlib.util.find_spec(module)
    except ModuleNotFoundError:  # a name within a module
        return seen
    if spec and not spec.submodule_search_locations and spec.origin not in seen:
        seen.add(spec.origin)
        for node in ast.walk(ast.parse(Path(spec.origin).read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("ctwzip"):
                for name in {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}:
                    if name not in HOLDS_NO_KERNEL_CODE:
                        imported_files(name, seen)
    return seen


def uncovered(module, package):
    covered = {path for each in (*cache.SHARED_PACKAGES, package) for path in cache.sources(each)}
    return {Path(path).name for path in imported_files(module, set()) - covered}


@pytest.mark.parametrize("module", sorted({source.split("-")[0] for source in LISTED}))
def test_a_kernel_imports_only_what_its_key_covers(module):
    assert uncovered(module, module.rpartition(".")[0]) == set()


def test_a_source_outside_the_key_is_noticed():
    assert uncovered("ctwzip.transforms.kernels.x86", "ctwzip.theory.kernels") == {"x86.py"}


def test_the_list_holds_every_function_that_makes_an_entry():
    root = Path(cache.PACKAGE).parent
    made = {
        (".".join(path.relative_to(root).with_suffix("").parts), factory)
        for path in Path(cache.PACKAGE).rglob("*.py")
        if "native.jit" in (text := path.read_text("utf-8"))
        for factory in re.findall(r"^def (\w+)\([^)]*\) -> Entry:", text, re.MULTILINE)
    }
    assert made == {tuple(source.split("-")[:2]) for source in LISTED}
    assert len(LISTED) == len(set(LISTED))


def test_no_kernel_is_made_elsewhere():
    makers = [
        path.name
        for path in Path(cache.PACKAGE).rglob("*.py")
        if re.search(r"\bKernel(Set)?\(", path.read_text("utf-8"))
    ]
    assert sorted(makers) == ["kernels.py", "loader.py"]
