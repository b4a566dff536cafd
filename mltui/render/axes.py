"""An axis: its limits, its round ticks, and where a value falls on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mltui.contract.arrays import Floats
from mltui.contract.views import Numbers, Span

_FAR = 1e6  # Values are brought in to this many axis lengths, to keep the arithmetic finite.


@dataclass(frozen=True)
class Axis:
    """On a log axis, `low` and `high` are powers of ten."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    @classmethod
    def covering(cls, parts: Sequence[Numbers], limits: Span | None, log: bool) -> Self:
        given = np.concatenate([[], *map(np.ravel, [limits] if limits else parts)]).astype(float)
        values = _logarithm(given) if log else given
        most = 270 if log else 1e300  # So that the margins stay finite too.
        values = np.clip(values[np.isfinite(values)], -most, most)
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        margin = 0 if limits else 0.03 * (high - low)
        if high - low <= 1e-12 * abs(high):
            margin = 0.1 * abs(high) or 1.0
        whole = not limits and not log and bool((values == np.round(values)).all())
        return cls(low - margin, high + margin, log, whole)

    def share(self, values: Numbers) -> Floats:
        """How far along the axis each value is: 0 at the low end, 1 at the high, NaN if nowhere."""
        given = np.asarray(values, dtype=np.float64)
        with np.errstate(all="ignore"):
            shares = ((_logarithm(given) if self.log else given) - self.low) / (
                self.high - self.low
            )
        return np.clip(shares, -_FAR, _FAR)

    def value(self, share: float) -> float:
        position = self.low + share * (self.high - self.low)
        return 10**position if self.log else position

    def ticks(self, most: int) -> tuple[list[float], list[str]]:
        """Up to `most` round values: their shares of the axis, and their labels."""
        if self.log and math.floor(self.high) - math.ceil(self.low) >= 1:
            values = [10.0**power for power in _round_values(self.low, self.high, most, True)]
            labels = [f"{value:g}".replace("e-0", "e-").replace("e+0", "e") for value in values]
        else:
            values = _round_values(self.value(0), self.value(1), most, self.whole)
            labels = _labels(values)
        return self.share(values).clip(0, 1).tolist(), labels


def _logarithm(values: Floats) -> Floats:
    return np.log10(np.where(values > 0, values, np.nan))


def _round_values(low: float, high: float, most: int, whole: bool) -> list[float]:
    magnitude = 10.0 ** math.floor(math.log10((high - low) / max(most, 2)))
    chosen: list[float] = []
    for multiple in (1, 2, 5, 10, 20, 50):
        step = max(multiple * magnitude, 1) if whole else multiple * magnitude
        first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
        values = [index * step for index in range(first, last + 1)]
        if len(values) < 2 and chosen:
            break
        chosen = values
        if len(values) <= most:
            break
    return chosen


def _labels(values: list[float]) -> list[str]:
    largest = max(map(abs, values), default=0.0)
    step = values[1] - values[0] if len(values) > 1 else largest or 1.0
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= largest < 1e12 and step >= size / 100:
            return [f"{value / size:g}{suffix}" if value else "0" for value in values]
    digits = min(max(math.floor(math.log10(largest or 1)) + 1, 1) + 6, 15)
    if largest >= 1e12 or largest < 1e-4:
        digits = min(2 + math.ceil(math.log10((largest or step) / step)), 15)
    return [f"{value + 0.0:.{digits}g}" for value in values]
