"""No kernel holds an operation whose result may differ between machines."""

import re

import numba
import pytest
from llvmlite import binding

from ctwzip.native import compiler
from tests.discovery import KERNELS, MODULES, unreached_entries

# LLVM's own functions that take floats and are exact. The others, like llvm.exp2, may become calls of libm.
EXACT = re.compile(r"llvm\.(fabs|is\.fpclass|masked\.\w+)\.")
TAKES_FLOATS = re.compile(r"\b(float|double)\b")
FAST_MATH = re.compile(
    r"\b(fadd|fsub|fmul|fdiv|fcmp|fneg|select|call) (fast|nnan|ninf|nsz|arcp|contract|afn|reassoc)\b"
)


def faults(compiled):
    module = binding.parse_assembly(str(compiler.standalone(compiled, "entry")))
    found = [match.group() for match in FAST_MATH.finditer(str(module))] + re.findall(
        r"\bfrem\b", str(module)
    )
    for function in module.functions:
        if function.is_declaration and TAKES_FLOATS.search(str(function)) and not EXACT.match(function.name):
            found.append(function.name)
    return found


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: "-".join(map(str, kernel.source[1:])))
def test_no_libm_and_no_fast_math(kernel):
    compiled = compiler.compile_entry(*kernel.source)
    assert faults(compiled) == []
    assert compiler.object_code(compiled, "entry")  # it raises if anything is needed from outside


@pytest.mark.parametrize(("function", "fastmath"), [(lambda x: 1.7**x, False), (lambda x: x * x + x, True)])
def test_the_check_finds_both(function, fastmath):
    assert faults(numba.cfunc("float64(float64)", fastmath=fastmath)(function))


def test_every_entry_is_among_the_kernels_checked():
    """A Kernel must be made when its module is imported, or the test above would not see it."""
    assert unreached_entries(MODULES, KERNELS) == set()


def test_an_entry_that_is_left_out_is_noticed():
    left_out = KERNELS[0].source[:2]
    assert unreached_entries(MODULES, [k for k in KERNELS if k.source[:2] != left_out]) == {left_out}
