"""The cache's key covers every source that a kernel is compiled from."""

import ast
import importlib.util
from pathlib import Path

import pytest

from ctwzip.native import target
from tests.discovery import KERNELS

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
    return {Path(path).name for path in imported_files(module, set()) - set(target.sources(package))}


@pytest.mark.parametrize("module", sorted({kernel.source[0] for kernel in KERNELS}))
def test_a_kernel_imports_only_what_its_key_covers(module):
    assert uncovered(module, module.rpartition(".")[0]) == set()


def test_a_source_outside_the_key_is_noticed():
    assert uncovered("ctwzip.transforms.kernels.x86", "ctwzip.theory.kernels") == {"x86.py"}
