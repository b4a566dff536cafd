"""Evaluate a parsed formula, with exact derivatives by the chain rule.

Each entry on the stack is a value for every row, and its derivatives by the parameters that it
depends on.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from mltui import Floats

Operation: TypeAlias = tuple[str, float]
_Entry: TypeAlias = tuple[Any, dict[int, Any]]
_Function: TypeAlias = tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]
_Partial: TypeAlias = Callable[[Any, Any, Any], Any]

MAX_OPERATIONS = 2_000

FUNCTIONS: dict[str, _Function] = {
    "exp": (np.exp, lambda u, f: f),
    "log": (np.log, lambda u, f: 1 / u),
    "sqrt": (np.sqrt, lambda u, f: 0.5 / f),
    "sin": (np.sin, lambda u, f: np.cos(u)),
    "cos": (np.cos, lambda u, f: -np.sin(u)),
    "tan": (np.tan, lambda u, f: 1 + f * f),
    "arctan": (np.arctan, lambda u, f: 1 / (1 + u * u)),
    "abs": (np.abs, lambda u, f: np.sign(u)),
}
"""f(u), and its derivative given u and f."""

_UNARY: dict[str, _Function] = {**FUNCTIONS, "negate": (np.negative, lambda u, f: -1.0)}
_BINARY: dict[str, tuple[Callable[[Any, Any], Any], _Partial, _Partial]] = {
    "+": (np.add, lambda u, v, f: 1.0, lambda u, v, f: 1.0),
    "-": (np.subtract, lambda u, v, f: 1.0, lambda u, v, f: -1.0),
    "*": (np.multiply, lambda u, v, f: v, lambda u, v, f: u),
    "/": (np.divide, lambda u, v, f: 1 / v, lambda u, v, f: -f / v),
    "^": (np.power, lambda u, v, f: v * u ** (v - 1), lambda u, v, f: f * np.log(u)),
}


def columns_of(program: Sequence[Operation]) -> list[int]:
    return sorted({int(number) for op, number in program if op == "column"})


def values(
    program: Sequence[Operation], columns: Mapping[int, Floats], b: Floats, rows: int
) -> Floats:
    """The formula for each row. It is NaN or infinite where the formula is undefined."""
    return np.full(rows, _run(program, columns, b, derive=False)[0], dtype=np.float64)


def jacobian(
    program: Sequence[Operation], columns: Mapping[int, Floats], b: Floats, rows: int
) -> Floats:
    """(rows, parameters). A derivative such as 0·log 0 or ∞/∞ is taken at its usual limit, 0."""
    matrix = np.zeros((len(b), rows))
    for k, derivative in _run(program, columns, b, derive=True)[1].items():
        matrix[k] = derivative
    matrix[~np.isfinite(matrix)] = 0
    return matrix.T


def check_program(program: Sequence[Operation], width: int, parameters: int) -> None:
    """Raise ValueError unless it leaves one value on the stack and indexes within bounds."""
    depth = 0
    try:
        for op, number in program:
            limit = {"column": width, "parameter": parameters}.get(op)
            if not isinstance(number, float) or not (limit is None or 0 <= number < limit):
                raise ValueError("the formula refers to something that does not exist")
            needs = 2 if op in _BINARY else 1 if op in _UNARY else 0
            if depth < needs or not (needs or op in ("column", "parameter", "number")):
                raise ValueError("the formula is malformed")
            depth += 1 - needs
    except TypeError:
        raise ValueError("the formula is malformed") from None
    if depth != 1 or len(program) > MAX_OPERATIONS:
        raise ValueError("the formula is malformed")


def _run(
    program: Sequence[Operation], columns: Mapping[int, Floats], b: Floats, derive: bool
) -> _Entry:
    stack: list[_Entry] = []
    with np.errstate(all="ignore"):
        for op, number in program:
            if op == "number":
                stack.append((np.float64(number), {}))
            elif op == "column":
                stack.append((columns[int(number)], {}))
            elif op == "parameter":
                stack.append((b[int(number)], {int(number): 1.0} if derive else {}))
            elif op in _UNARY:
                (u, du), (function, slope) = stack.pop(), _UNARY[op]
                f = function(u)
                stack.append((f, _chain({}, du, slope, u, f)))
            else:
                (v, dv), (u, du), (operator, by_u, by_v) = stack.pop(), stack.pop(), _BINARY[op]
                f = operator(u, v)
                stack.append((f, _chain(_chain({}, du, by_u, u, v, f), dv, by_v, u, v, f)))
    return stack[0]


def _chain(
    total: dict[int, Any], inner: dict[int, Any], outer: Callable[..., Any], *at: Any
) -> dict[int, Any]:
    """Add outer(*at) × each inner derivative to `total`."""
    factor = outer(*at) if inner else 0.0
    for k, derivative in inner.items():
        total[k] = total[k] + factor * derivative if k in total else factor * derivative
    return total
