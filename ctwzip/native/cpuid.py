"""The kernel that asks an x86-64 CPU, and its system, which variant they can run."""

from typing import Any

from llvmlite import ir
from numba import types

from ctwzip.native.jit import Entry, intrinsic, kernel

EAX, EBX, ECX = range(3)
# Bits of `cpuid`, as the x86-64 psABI lists them for its levels 3 and 4.
LEAF_1_ECX = sum(1 << bit for bit in (0, 9, 12, 13, 19, 20, 22, 23, 27, 28, 29))  # SSE3 to AVX, and OSXSAVE
EXTENDED_ECX = 1 << 0 | 1 << 5  # LAHF, LZCNT
AVX2_EBX = 1 << 3 | 1 << 5 | 1 << 8  # BMI1, AVX2, BMI2
AVX512_EBX = sum(1 << bit for bit in (16, 17, 28, 30, 31))  # F, DQ, CD, BW, VL
# The registers that the system saves when it switches threads.
AVX2_STATE, AVX512_STATE = 0x06, 0xE6


def _instruction(name: str, constraints: str) -> Any:
    """Define an instruction that takes EAX and ECX, and sets the four general registers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(32)
        result = builder.asm(
            ir.FunctionType(ir.LiteralStructType([word] * 4), [word] * 2), name, constraints, args, True
        )
        return context.make_tuple(
            builder, signature.return_type, [builder.extract_value(result, at) for at in range(4)]
        )

    return intrinsic(lambda _, eax, ecx: (types.UniTuple(types.uint32, 4)(types.uint32, types.uint32), emit))


cpuid, xgetbv = (_instruction(name, "={ax},={bx},={cx},={dx},{ax},{cx}") for name in ("cpuid", "xgetbv"))


@kernel
def has(register: int, bits: int) -> bool:
    return register & bits == bits


@kernel
def best_variant() -> int:
    """Return 0 for the baseline, 1 for AVX2, and 2 for AVX-512."""
    if cpuid(0, 0)[EAX] < 7 or not has(cpuid(1, 0)[ECX], LEAF_1_ECX):
        return 0
    state, leaf_7 = xgetbv(0, 0)[EAX], cpuid(7, 0)[EBX]
    if not (
        has(state, AVX2_STATE) and has(leaf_7, AVX2_EBX) and has(cpuid(0x80000001, 0)[ECX], EXTENDED_ECX)
    ):
        return 0
    return 2 if has(state, AVX512_STATE) and has(leaf_7, AVX512_EBX) else 1


def probe() -> Entry:
    return Entry(best_variant, ())
