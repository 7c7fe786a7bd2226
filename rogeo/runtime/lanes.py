"""A vector of `WIDTH` floats for kernels, which stays in the processor's registers.

Numba vectorises only an innermost loop, so a sum over an outer one goes through memory at each
step. These operations are LLVM's own on vectors, which it splits to suit any processor. Each takes
a plain number in place of a vector too, as that number in every lane.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from rogeo.runtime.compiling import helper

# A vector spans several registers, so that the processor has work while it waits for a result.
WIDTH = 64
_NEGLIGIBLE = 40.0  # Beyond this distance t, exp(-t) is below float64's rounding.
_VECTOR, _INDEX = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)

intrinsic: Callable[..., Callable[..., Any]] = numba.extending.intrinsic


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _by_lane(operation: Callable[..., Any]) -> Callable[..., Any]:
    """The code generator for ``operation(builder, *vectors)``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def as_vector(value: Any, kind: Any) -> Any:
            if isinstance(kind, _Lanes):
                return value
            number = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(_VECTOR(None), number, _INDEX(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))

        return operation(builder, *map(as_vector, arguments, signature.args))

    return generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [start]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """``array.ravel()[start : start + WIDTH]``, of a C-contiguous array of float64."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=8)

    return _Lanes()(array, start), generate


@intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    """Write where `load` reads."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(array, start, values), generate


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    return _Lanes()(a, b), _by_lane(ir.IRBuilder.fadd)


@intrinsic
def multiply(_: Any, a: Any, b: Any) -> Any:
    return _Lanes()(a, b), _by_lane(ir.IRBuilder.fmul)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """``a b + c``"""

    def operation(builder: Any, *vectors: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        name = f"llvm.fmuladd.v{WIDTH}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)

    return _Lanes()(a, b, c), _by_lane(operation)


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    def operation(builder: Any, x: Any, y: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", x, y), x, y)

    return _Lanes()(a, b), _by_lane(operation)


@helper()
def decay(t: Any) -> Any:
    """``exp(-t)`` to within 1e-13, as ``exp(-t / 64) ** 64``."""
    u = multiply(lesser(t, _NEGLIGIBLE), -1 / 64)
    p = add(0.0, 1 / 5040)
    for coefficient in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        p = multiply_add(p, u, coefficient)
    for _ in range(6):
        p = multiply(p, p)
    return p
