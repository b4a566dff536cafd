"""A setting, declared once. Its form field, its flag and its grid all follow from this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin

from mltui.contract.errors import InputError, listed

Value: TypeAlias = bool | int | float | str | None
Kind: TypeAlias = Literal["int", "float", "text", "choice"]

_SYNONYMS = {"yes": "true", "on": "true", "no": "false", "off": "false", "null": "none"}


def param(
    default: Any,
    *,
    help: str = "",
    low: float | None = None,
    high: float | None = None,
    above: float | None = None,
    log: bool = False,
    step: float | None = None,
    symbol: str = "",
    grid: Sequence[Value] = (),
    task: str | None = None,
) -> Any:
    """Declare a setting of an `Algorithm`.

    The annotation gives the type: `int`, `float`, `bool`, `str`, a `Literal` of choices, or a
    union such as `float | Literal["auto"]` or `int | None`. `low` and `high` are inclusive
    bounds, and `above` is an exclusive one; only `high=math.inf` admits infinity. An arrow key
    moves the value by `step`, or through 1, 2, 5, 10, … with `log`. `grid` lists values worth
    searching, and `task` names the only task that the setting applies to.
    """
    bounds = {"low": low, "high": high, "above": above, "log": log, "step": step}
    declared = {"help": help, "symbol": symbol, "grid": tuple(grid), "task": task, **bounds}
    return field(default=default, metadata=declared)


@dataclass(frozen=True)
class Param:
    """A declared setting as plain data. `choices` are the values it takes besides its `kind`."""

    name: str
    default: Value
    kind: Kind
    choices: tuple[Value, ...] = ()
    help: str = ""
    low: float | None = None
    high: float | None = None
    above: float | None = None
    log: bool = False
    step: float | None = None
    symbol: str = ""
    grid: tuple[Value, ...] = ()
    task: str | None = None

    @property
    def allowed(self) -> str:
        """What the setting accepts, in words."""
        bounds = [
            f"{word} {bound:,.10g}"
            for word, bound in (("from", self.low), ("above", self.above), ("up to", self.high))
            if bound is not None
        ]
        noun = {"int": "a whole number", "float": "a number", "text": "text"}.get(self.kind)
        options = [" ".join([noun, *bounds])] if noun else []
        return listed([*options, *map(spell, self.choices)], 20).replace(" and ", " or ")

    def parse(self, given: object) -> Value:
        """The value that `given` stands for, whether it was typed or passed from Python."""
        word = spell(given).strip().casefold()
        for choice in self.choices:
            if spell(choice).casefold() in (word, _SYNONYMS.get(word)):
                return choice
            if isinstance(choice, bool) and word == str(int(choice)):
                return choice
        if self.kind == "text" and isinstance(given, str):
            return given
        if self.kind in ("int", "float") and not isinstance(given, bool):
            try:
                number = float(given if isinstance(given, Real) else word)
            except (ValueError, OverflowError):
                number = math.nan
            if self.admits(number):
                return int(number) if self.kind == "int" else number
        raise InputError(f"{self.name} must be {self.allowed}, not '{spell(given)}'.")

    def stepped(self, value: Value, direction: int) -> Value:
        """The next value up (+1) or down (-1). Words such as `auto` sit below the numbers."""
        if self.kind in ("choice", "text"):
            options = self.choices or (value,)
            place = options.index(value) if value in options else -direction
            return options[(place + direction) % len(options)]
        if isinstance(value, bool) or not isinstance(value, int | float):
            return self._first_number() if direction > 0 else value
        moved = self._next_number(value, direction)
        if not self.admits(moved):
            bound = self.high if direction > 0 else self.low
            if bound is None or bound == value:
                return self.choices[0] if self.choices and direction < 0 else value
            moved = bound
        return int(moved) if self.kind == "int" else float(f"{moved:.10g}")

    def nearby(self) -> tuple[Value, ...]:
        """A few values around the default, in order."""
        if self.kind in ("choice", "text"):
            return self.choices
        is_count = self.kind == "int" and isinstance(self.default, int) and self.default >= 10
        leap = replace(self, log=self.log or is_count)._leap  # 50 trees and 51 are much alike.
        values = [self.default]
        for _ in range(3):
            values = [leap(values[0], -1), *values, leap(values[-1], +1)]
        return tuple(dict.fromkeys(values))

    def _leap(self, value: Value, direction: int) -> Value:
        for _ in range(1 if self.kind == "int" else 2):
            value = self.stepped(value, direction)
        return value

    def _first_number(self) -> Value:
        options = (1, self.low, self.high, (self.above or 0) + 1)
        return next(option for option in options if option is not None and self.admits(option))

    def _next_number(self, value: float, direction: int) -> float:
        if math.isinf(value):
            return value if direction > 0 else 1e6
        if self.log:
            if direction < 0 and self.low == 0 and value <= 1e-6:
                return 0
            if value <= 0:
                return (1 if self.kind == "int" else 0.001) if direction > 0 else value
            power = math.floor(math.log10(value))
            ladder = [m * 10.0**p for p in range(power - 1, power + 2) for m in (1, 2, 5)]
            beyond = [rung for rung in ladder if (rung / value - 1) * direction > 1e-9]
            return round(min(beyond) if direction > 0 else max(beyond), 12 - power)
        start = self.low if self.low is not None else self.above
        span = None if start is None or self.high is None else self.high - start
        usual = span / 20 if span and span <= 100 else 10 ** round(math.log10(abs(value) or 1)) / 10
        return round(value + direction * (self.step or (1 if self.kind == "int" else usual)), 12)

    def admits(self, number: float) -> bool:
        if not math.isfinite(number):
            return self.kind == "float" and number == self.high
        return (
            (self.kind == "float" or number == int(number))
            and (self.low is None or number >= self.low)
            and (self.above is None or number > self.above)
            and (self.high is None or number <= self.high)
        )


def spell(value: object) -> str:
    """A setting's value as a user would type it."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def kind_and_choices(annotation: Any) -> tuple[Kind, tuple[Value, ...]]:
    """Read a setting's annotation."""
    is_union = get_origin(annotation) in (Union, UnionType)
    kinds: dict[Any, Kind] = {int: "int", float: "float", str: "text"}
    kind: Kind = "choice"
    choices: list[Value] = []
    for member in get_args(annotation) if is_union else (annotation,):
        if get_origin(member) is Literal:
            choices += get_args(member)
        elif member is bool:
            choices += [False, True]
        elif member is NoneType:
            choices.append(None)
        elif member in kinds:
            kind = "float" if kind == "float" else kinds[member]
        else:
            raise TypeError(f"a setting is an int, float, bool, str or Literal, not {member}")
    return kind, tuple(choices)
