"""Vectors of floats or integers for numba, as plain LLVM vector code: the same bits on every CPU.

Arithmetic operators work lane by lane, and a scalar operand is first converted to the lanes' type.
Integers wrap, and `>>` shifts zeros in.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from ctwzip.native.jit import OPTIONS, address, intrinsic

Floats: TypeAlias = Any
Ints: TypeAlias = Any
Emit: TypeAlias = Callable[..., Any]

INT32, INT64, Builder = ir.IntType(32), ir.IntType(64), ir.IRBuilder
FLOAT_TYPES = {types.float32: ir.FloatType(), types.float64: ir.DoubleType()}


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any, width: int) -> None:
        self.scalar, self.width, self.is_float = scalar, width, scalar in FLOAT_TYPES
        self.llvm = ir.VectorType(FLOAT_TYPES.get(scalar) or ir.IntType(scalar.bitwidth), width)
        super().__init__(f"{scalar}x{width}")


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def shuffle(builder: Any, first: Any, second: Any, order: Iterable[int]) -> Any:
    indices = list(order)
    return builder.shuffle_vector(first, second, ir.VectorType(INT32, len(indices))(indices))


def spread(context: Any, builder: Any, value: Any, source: Any, kind: Lanes) -> Any:
    """Emit a vector as it is, and a scalar copied into every lane."""
    if isinstance(source, Lanes):
        return value
    scalar = context.cast(builder, value, source, kind.scalar)
    single = builder.insert_element(kind.llvm(ir.Undefined), scalar, INT32(0))
    return shuffle(builder, single, single, [0] * kind.width)


def lanewise(on_floats: Emit | None, on_ints: Emit | None) -> Callable[..., Any]:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        kind = left if isinstance(left, Lanes) else right
        operation = on_floats if kind.is_float else on_ints
        if operation is None:
            return None

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(args, signature.args, strict=True)
            return operation(builder, *(spread(context, builder, *pair, kind) for pair in pairs))

        return kind(left, right), emit

    return apply


def define(symbol: Callable[..., Any], apply: Callable[..., Any]) -> None:
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba wants the two signatures equal
        if isinstance(left, Lanes) or isinstance(right, Lanes):
            return lambda left, right: apply(left, right)
        return None

    overload(symbol, jit_options=OPTIONS)(choose)


def extreme(relation: str) -> Callable[..., Any]:
    return lanewise(
        lambda builder, x, y: builder.select(builder.fcmp_ordered(relation, x, y), x, y),
        lambda builder, x, y: builder.select(builder.icmp_signed(relation, x, y), x, y),
    )


define(operator.add, lanewise(Builder.fadd, Builder.add))
define(operator.sub, lanewise(Builder.fsub, Builder.sub))
define(operator.mul, lanewise(Builder.fmul, Builder.mul))
define(operator.truediv, lanewise(Builder.fdiv, None))
define(operator.and_, lanewise(None, Builder.and_))
define(operator.or_, lanewise(None, Builder.or_))
define(operator.xor, lanewise(None, Builder.xor))
define(operator.lshift, lanewise(None, Builder.shl))
define(operator.rshift, lanewise(None, Builder.lshr))
least, most = extreme("<"), extreme(">")


def conversion(convert: Emit, scalar: Any) -> Callable[..., Any]:
    @intrinsic
    def apply(_: Any, vector: Any) -> Any:
        kind = Lanes(scalar, vector.width)
        return kind(vector), lambda _c, builder, _s, args: convert(builder, args[0], kind.llvm)

    return apply


to_floats = conversion(Builder.sitofp, types.float32)
to_ints = conversion(Builder.fptosi, types.int32)  # towards zero; the value must fit
narrowed = conversion(Builder.fptrunc, types.float32)  # from float64
bits_of = conversion(Builder.bitcast, types.int32)


@intrinsic
def where(_: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """Take `chosen` in the lanes where `condition` is not zero, else `other`."""
    kind = next((k for k in (chosen, other) if isinstance(k, Lanes)), Lanes(types.float32, condition.width))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        holds = builder.icmp_signed("!=", args[0], condition.llvm(None))
        arms = (spread(context, builder, args[i], signature.args[i], kind) for i in (1, 2))
        return builder.select(holds, *arms)

    return kind(condition, chosen, other), emit


@intrinsic
def lane_bits(_: Any, condition: Any) -> Any:
    """Return a number whose bit i is set where lane i is not zero."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        holds = builder.icmp_signed("!=", args[0], condition.llvm(None))
        return builder.zext(builder.bitcast(holds, ir.IntType(condition.width)), INT64)

    return types.int64(condition), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Sum the lanes in one fixed order: add the upper half to the lower until one lane is left."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        sums, half = args[0], vector.width // 2
        while half:
            lower, upper = (shuffle(builder, sums, sums, range(at, at + half)) for at in (0, half))
            sums, half = builder.fadd(lower, upper), half // 2
        return builder.extract_element(sums, INT32(0))

    return vector.scalar(vector), emit


@intrinsic
def shifted(_: Any, vector: Any, step: Any, fill: Any) -> Any:
    """Lane i takes lane i + step, or `fill` where there is none. `step` is a constant."""
    if not isinstance(step, types.IntegerLiteral):
        return None
    width = vector.width
    order = [i if 0 <= i < width else width for i in range(step.literal_value, step.literal_value + width)]

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return shuffle(builder, args[0], spread(context, builder, args[2], fill, vector), order)

    return vector(vector, step, fill), emit


@intrinsic
def join(_: Any, lower: Any, upper: Any) -> Any:
    """Put two vectors end to end."""
    kind = Lanes(lower.scalar, 2 * lower.width)
    return kind(lower, upper), lambda _c, builder, _s, args: shuffle(
        builder, args[0], args[1], range(kind.width)
    )


@intrinsic
def zeros(_: Any, width: Any) -> Any:
    """Return integer zeros. `width` is a constant and a power of two."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = Lanes(types.int32, width.literal_value)
    return kind(width), lambda *_: kind.llvm(None)


@intrinsic
def load(_: Any, array: Any, row: Any, like: Any) -> Any:
    """Read a row of `array`, whose rows are as wide as the vector `like`."""
    kind = Lanes(array.dtype, like.width)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer = address(context, builder, array, args[0], builder.mul(args[1], INT64(kind.width)))
        return builder.load(builder.bitcast(pointer, kind.llvm.as_pointer()), align=4)

    return kind(array, types.int64, like), emit


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """Write a row of `array`, whose rows are as wide as `vector`."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer = address(context, builder, array, args[0], builder.mul(args[1], INT64(vector.width)))
        builder.store(args[2], builder.bitcast(pointer, vector.llvm.as_pointer()), align=4)

    return types.void(array, types.int64, vector), emit


def lane_addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Emit the addresses of array[indices[i] + offset], for as many lanes as the fourth argument has."""
    base = address(context, builder, signature.args[0], args[0], args[2])
    pointers = []
    for lane in range(signature.args[3].width):
        index = builder.load(address(context, builder, signature.args[1], args[1], INT32(lane)))
        pointers.append(builder.gep(base, [builder.zext(index, INT64)]))
    return pointers


def load_each(builder: Any, kind: Lanes, pointers: Iterable[Any]) -> Any:
    vector = kind.llvm(ir.Undefined)
    for lane, pointer in enumerate(pointers):
        vector = builder.insert_element(vector, builder.load(pointer), INT32(lane))
    return vector


# These three use scalar moves: CPUs' own instructions for them are slower.
@intrinsic
def gather(_: Any, array: Any, indices: Any, offset: Any, like: Any) -> Any:
    """Lane i is array[indices[i] + offset]."""
    kind = Lanes(array.dtype, like.width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return load_each(builder, kind, lane_addresses(context, builder, signature, args))

    return kind(array, indices, types.int64, like), emit


@intrinsic
def load_column(_: Any, array: Any, column: Any, row_length: Any, like: Any) -> Any:
    """Lane i is array[i * row_length + column]."""
    kind = Lanes(array.dtype, like.width)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        top = address(context, builder, array, args[0], args[1])
        rows = (builder.mul(args[2], INT64(lane)) for lane in range(kind.width))
        return load_each(builder, kind, [builder.gep(top, [row]) for row in rows])

    return kind(array, types.int64, types.int64, like), emit


@intrinsic
def scatter(_: Any, array: Any, indices: Any, offset: Any, vector: Any, count: Any) -> Any:
    """Set array[indices[i] + offset] to lane i, for the first `count` lanes in order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for lane, pointer in enumerate(lane_addresses(context, builder, signature, args)):
            with builder.if_then(builder.icmp_signed("<", INT64(lane), args[4])):
                builder.store(builder.extract_element(args[3], INT32(lane)), pointer)

    return types.void(array, indices, types.int64, vector, types.int64), emit


@intrinsic
def with_lane(_: Any, vector: Any, lane: Any, value: Any) -> Any:
    """Return `vector` with one lane replaced."""
    signature = vector(vector, types.int64, vector.scalar)
    return signature, lambda _c, builder, _s, args: builder.insert_element(args[0], args[2], args[1])


@intrinsic
def replaced(_: Any, vector: Any, lane: Any, value: Any) -> Any:
    """The same for a lane that is no constant, which `with_lane` would reach by way of memory."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        numbers = Lanes(types.int32, vector.width)
        wanted = spread(context, builder, args[1], types.int64, numbers)
        is_wanted = builder.icmp_signed("==", wanted, numbers.llvm(list(range(vector.width))))
        return builder.select(is_wanted, spread(context, builder, args[2], vector.scalar, vector), args[0])

    return vector(vector, types.int64, vector.scalar), emit


@intrinsic
def ints_at(_: Any, data: Any, position: Any) -> Any:
    """Read the 64 bytes at any position as 16 lanes."""
    kind = Lanes(types.int32, 16)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(
            builder.bitcast(address(context, builder, data, *args), kind.llvm.as_pointer()), align=1
        )

    return kind(data, types.int64), emit
