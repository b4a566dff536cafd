"""The terms of a polynomial: which there are, their values, and their names.

A term is the columns that it multiplies, so (0, 0, 2) is x₀²·x₂. Columns are standardised before
they are multiplied, because raw powers of something like a year are all but collinear.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from mltui import Feature, Floats, Ints

_FARTHEST = 1e6  # In standard deviations. It keeps every power finite.


def highest_powers(X: Floats, features: Sequence[Feature], degree: int) -> list[int]:
    """For each column: a curve through k distinct values needs no power above k - 1."""

    def highest(column: Floats) -> int:
        if len(np.unique(column[:256])) > degree:
            return degree
        return min(degree, len(np.unique(column)) - 1)

    return [highest(X[:, j]) if f.kind == "number" else 0 for j, f in enumerate(features)]


def pure_terms(powers: Sequence[int]) -> list[tuple[int, ...]]:
    """Every column, and then the powers of each by itself."""
    higher = range(2, max(powers, default=0) + 1)
    terms: list[tuple[int, ...]] = [(j,) for j in range(len(powers))]
    return terms + [(j,) * k for k in higher for j, most in enumerate(powers) if k <= most]


def all_terms(powers: Sequence[int], degree: int, most: int) -> list[tuple[int, ...]] | None:
    """Every column, and every product of numbers up to `degree`; None if there are over `most`."""
    numbers = [j for j, power in enumerate(powers) if power]
    terms: list[tuple[int, ...]] = [(j,) for j in range(len(powers))]
    latest: list[tuple[int, ...]] = [(j,) for j in numbers]
    for _ in range(degree - 1):
        longer = ((*t, j) for t in latest for j in numbers if j >= t[-1] and t.count(j) < powers[j])
        latest = list(islice(longer, most + 1))
        terms += latest
        if len(terms) > most:
            return None
    return terms


def as_factors(terms: Sequence[tuple[int, ...]]) -> Ints:
    """(terms, degree) column indices, padded with -1."""
    degree = max(map(len, terms), default=1)
    padded = [(*term, *[-1] * (degree - len(term))) for term in terms]
    return np.array(padded, dtype=np.int64).reshape(-1, degree)


@dataclass(frozen=True, eq=False)
class Expansion:
    """The design matrix, computed a slice of rows at a time."""

    X: Floats
    center: Floats
    scale: Floats
    factors: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.X), len(self.factors)

    def __getitem__(self, rows: slice) -> Floats:
        standard = np.clip((self.X[rows] - self.center) / self.scale, -_FARTHEST, _FARTHEST)
        columns = np.ones((len(self.center) + 1, len(standard)))  # The padding, -1, picks ones.
        columns[:-1] = standard.T
        design: Floats = columns[self.factors[:, 0]]
        for factor in self.factors.T[1:]:
            design *= columns[factor]
        return design.T

    def features(self, columns: Sequence[Feature]) -> list[Feature]:
        """The terms as columns: `age`, `age^2`, `age*height`."""
        features = []
        for term in self._exponents():
            name = "*".join(columns[j].name + f"^{k}" * (k > 1) for j, k in term.items())
            first = columns[next(iter(term))]
            features.append(Feature(name, first.source, first.kind, first.label))
        return features

    def unit_change(self, columns: Sequence[Feature]) -> Floats:
        """The matrix that turns (intercept, coefficients) into those of the user's raw powers.

        By the binomial theorem, ((x - c)/s)ᵏ = Σᵢ C(k, i)·(-c/s)ᵏ⁻ⁱ·xⁱ/sⁱ.
        """
        scale = self.scale * [column.scale for column in columns]
        center = np.array([c.unscale(v) for c, v in zip(columns, self.center, strict=True)])
        terms = [Counter[int](), *self._exponents()]
        places = {tuple(term.items()): place for place, term in enumerate(terms)}
        change = np.zeros((len(terms), len(terms)))
        for place, term in enumerate(terms):
            for lower in product(*(range(k + 1) for k in term.values())):
                raw = dict(zip(term, lower, strict=True))
                change[places[tuple((j, i) for j, i in raw.items() if i)], place] = math.prod(
                    math.comb(term[j], i) * (-center[j] / scale[j]) ** (term[j] - i) / scale[j] ** i
                    for j, i in raw.items()
                )
        return change

    def _exponents(self) -> list[Counter[int]]:
        return [Counter(j for j in term if j >= 0) for term in self.factors.tolist()]
