"""How one column becomes matrix columns. Each encoder is learned from training rows alone."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from mltui.contract.arrays import Floats, Ints
from mltui.contract.dataset import Feature
from mltui.data.kinds.dates import calendar_part
from mltui.data.kinds.labels import match_labels
from mltui.data.table import Column

MISSING, OTHER = "(missing)", "(other)"
MOST_LEVELS = 100
DENSE_WORDS = 300
SPARSE_WORDS = 200_000

_MEDIAN_ROWS = 5_000
_WORD = re.compile(r"[:;=]-?[()dp/](?!\w)|\w+(?:['’]\w+)?|[!?\U0001f300-\U0001faff]")
_CALENDAR = {
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "hour": [f"{hour:02}h" for hour in range(24)],
}


@dataclass(frozen=True)
class Number:
    """A number, or a date as a year with its fraction. A missing one becomes the median."""

    source: str
    median: float
    low: float
    high: float
    center: float = 0.0
    scale: float = 1.0

    @classmethod
    def learn(cls, column: Column, rows: Ints, scaled: bool) -> Self:
        values = cls.values(column, rows)
        if column.absent.any():
            values = values[~np.isnan(values)]
        if len(values) == 0:
            return cls(column.name, 0.0, 0.0, 0.0)
        low, high = float(values.min()), float(values.max())
        some = np.sort(values[:: len(values) // _MEDIAN_ROWS + 1])
        median = float(some[(len(some) - 1) // 2] / 2 + some[len(some) // 2] / 2)
        if not scaled:
            return cls(column.name, median, low, high)
        if low == high:  # Its computed deviation would be rounding error, not zero.
            return cls(column.name, median, low, high, low)
        mean = float(values.sum() / len(values))
        values -= mean
        return cls(
            column.name, median, low, high, mean, math.sqrt(values @ values / len(values)) or 1.0
        )

    @staticmethod
    def values(column: Column, rows: Ints) -> Floats:
        values: Floats = column.values.take(rows)
        return calendar_part(values, "year") if column.kind == "date" else values

    def features(self) -> list[Feature]:
        return [Feature(self.source, self.source, center=self.center, scale=self.scale)]

    def encode(self, column: Column, rows: Ints, keep_missing: bool) -> Floats:
        values = self.values(column, rows)
        if not keep_missing and column.absent.any():
            values[np.isnan(values)] = self.median
        if (self.center, self.scale) != (0, 1):
            values -= self.center
            values /= self.scale
        return values


@dataclass(frozen=True)
class Levels:
    """A 0/1 column for each level of a category, or of a date's `part`; commonest first.

    `pooled` levels were too rare for a column each, and share `OTHER`. A level never seen in
    training counts as `OTHER` if there is one, and otherwise as the commonest.
    """

    source: str
    levels: tuple[str, ...]
    pooled: tuple[str, ...] = ()
    part: str = ""

    @classmethod
    def learn(cls, column: Column, rows: Ints, part: str = "") -> Self:
        labels, codes = cls._coded(column, rows, part)
        labels = [*labels, MISSING]
        counts = np.bincount(np.where(codes < 0, len(labels) - 1, codes), minlength=len(labels))
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        enough = 1 if len(order) <= 10 or part else 5
        kept = min(int((counts >= enough).sum()), MOST_LEVELS)
        if len(order) - kept == 1:
            kept += 1
        levels, pooled = ([labels[i] for i in some] for some in (order[:kept], order[kept:]))
        return cls(column.name, (*levels, *[OTHER] * bool(pooled)), tuple(pooled), part)

    @staticmethod
    def _coded(column: Column, rows: Ints, part: str) -> tuple[Sequence[str], Ints]:
        if not part:
            return column.labels or (), column.values[rows]
        codes = np.nan_to_num(calendar_part(column.values[rows], part), nan=-1)
        return _CALENDAR[part], codes.astype(np.int64)

    def features(self) -> list[Feature]:
        source = f"{self.source} {self.part}".strip()
        return [Feature(f"{source}={level}", source, "level", level) for level in self.levels]

    def encode(self, column: Column, rows: Ints) -> Ints:
        """Each row's position in `levels`."""
        labels, codes = self._coded(column, rows, self.part)
        named = [level for level in self.levels if level not in (MISSING, OTHER)]
        fallback = len(self.levels) - 1 if self.pooled else 0
        places = np.array([*map(self.levels.index, named), fallback])[match_labels(labels, named)]
        of_missing = self.levels.index(MISSING) if MISSING in self.levels else fallback
        positions: Ints = np.append(places, of_missing)[codes]
        return positions

    def unseen(self, column: Column) -> Ints:
        """The rows whose label did not occur in training."""
        known = [level for level in (*self.levels, *self.pooled) if level not in (MISSING, OTHER)]
        is_new = np.append(match_labels(column.labels or (), known) < 0, False)
        return np.flatnonzero(is_new[column.values])


@dataclass(frozen=True)
class Words:
    """A count for each word of a vocabulary, the most widely used first."""

    source: str
    words: tuple[str, ...]

    @classmethod
    def learn(cls, column: Column, rows: Ints, most: int) -> Self:
        vocabulary, counts = _word_counts(column)
        texts = np.bincount(counts[column.values[rows]].indices, minlength=len(vocabulary))
        used = np.flatnonzero(texts)
        words = list(vocabulary)
        # Ties go by spelling, since the order of first use would depend on held-out rows.
        ranked = sorted(zip((-texts[used]).tolist(), (words[i] for i in used), strict=True))
        return cls(column.name, tuple(word for _, word in ranked[:most]))

    def features(self) -> list[Feature]:
        return [Feature(f"{self.source}:{w}", self.source, "word", w) for w in self.words]

    def encode(self, column: Column, rows: Ints) -> Any:
        """A sparse (rows, words) matrix."""
        vocabulary, counts = _word_counts(column)
        unused = len(vocabulary)
        return counts[column.values[rows]][:, [vocabulary.get(w, unused) for w in self.words]]


Encoder = Number | Levels | Words

_counted: WeakKeyDictionary[Column, tuple[dict[str, int], Any]] = WeakKeyDictionary()


def _word_counts(column: Column) -> tuple[dict[str, int], Any]:
    """Every word of every distinct text, counted once for all folds.

    The last row, which the code -1 reaches, and the last column are empty.
    """
    from scipy.sparse import csr_array

    if column not in _counted:
        vocabulary: dict[str, int] = {}
        positions: list[int] = []
        starts = [0]
        for text in (*(column.labels or ()), ""):
            words = _WORD.findall(text.casefold().replace("’", "'"))
            positions += [vocabulary.setdefault(word, len(vocabulary)) for word in words]
            starts.append(len(positions))
        parts = (np.ones(len(positions)), np.array(positions, np.int32), np.array(starts, np.int32))
        counts = csr_array(parts, shape=(len(starts) - 1, len(vocabulary) + 1))
        counts.sum_duplicates()
        _counted[column] = vocabulary, counts
    return _counted[column]


def learn_encoders(column: Column, rows: Ints, scaled: bool, sparse: bool) -> list[Encoder]:
    if column.kind == "text":
        return [Words.learn(column, rows, SPARSE_WORDS if sparse else DENSE_WORDS)]
    if column.kind == "category":
        return [Levels.learn(column, rows)]
    number = Number.learn(column, rows, scaled)
    if column.kind != "date":
        return [number]
    # A cycle can be learned only if it comes round again, with enough rows for each level.
    years = number.high - number.low
    cycles = {"month": years > 1.5, "weekday": years > 14 / 365, "hour": years > 2 / 365}
    parts = [
        Levels.learn(column, rows, part)
        for part, repeats in cycles.items()
        if repeats and len(rows) >= 6 * len(_CALENDAR[part])
    ]
    return [number, *(part for part in parts if len(part.levels) > 1)]
