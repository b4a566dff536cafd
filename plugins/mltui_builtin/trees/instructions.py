"""Processor instructions that numba has no function for. They are callable only from kernels.

None of them checks an index. Numba does not notice when this file changes, so after editing it,
delete the `__pycache__` beside it.
"""

import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_WORD, _INT = ir.IntType(64), ir.IntType(32)


def _instruction(returns: Any, emit: Callable[..., Any]) -> Any:
    """A function of (array, index, *integers), whose `emit` is given the element's address."""

    def typed(_: Any, array: Any, *numbers: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
            index, *rest = (
                context.cast(builder, builder.extract_value(given[1], i), kind, types.int64)
                for i, kind in enumerate(numbers)
            )
            data = context.make_array(array)(context, builder, given[0]).data
            outcome = emit(builder, builder.gep(data, [index]), *rest)
            return context.get_dummy_value() if returns is types.void else outcome

        return returns(array, types.StarArgTuple.from_types(numbers)), generate

    return intrinsic(typed)


def _call(builder: Any, name: str, *arguments: Any) -> None:
    signature = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(builder.module.declare_intrinsic(name, fnty=signature), arguments)


def _add_pair(builder: Any, address: Any, first: Any, second: Any) -> None:
    vector = ir.VectorType(_WORD, 2)
    pair = builder.insert_element(vector(ir.Undefined), first, _INT(0))
    pair = builder.insert_element(pair, second, _INT(1))
    address = builder.bitcast(address, vector.as_pointer())
    builder.store(builder.add(builder.load(address, align=8), pair), address, align=8)


def _prefetch(builder: Any, address: Any) -> None:
    byte = builder.bitcast(address, ir.IntType(8).as_pointer())
    _call(builder, "llvm.prefetch.p0", byte, _INT(0), _INT(3), _INT(1))


def _poll(builder: Any, address: Any) -> Any:
    if platform.machine().lower() in ("x86_64", "amd64"):
        _call(builder, "llvm.x86.sse2.pause")
    return _read(builder, address)


def _read(builder: Any, address: Any) -> Any:
    return builder.load_atomic(address, "acquire", 8, typ=_WORD)


def _atomic(operation: str) -> Any:
    def emit(builder: Any, address: Any, value: Any) -> Any:
        return builder.atomic_rmw(operation, address, value, "acq_rel")

    return _instruction(types.int64, emit)


def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.cttz(given[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


add_pair = _instruction(types.void, _add_pair)
"""`add_pair(array, i, a, b)` adds a to `array[i]` and b to `array[i + 1]` in one addition."""
prefetch = _instruction(types.void, _prefetch)
"""`prefetch(array, i)` starts loading that element into the cache."""
atomic_read = _instruction(types.int64, _read)
atomic_poll = _instruction(types.int64, _poll)
"""Like `atomic_read(array, i)`, after a pause that suits a waiting loop."""
atomic_add = _atomic("add")
"""`atomic_add(array, i, value)` returns what was there before, as does `atomic_swap`."""
atomic_swap = _atomic("xchg")
lowest_bit = intrinsic(_lowest_bit)
"""The position of the lowest set bit of a word."""
