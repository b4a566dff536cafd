"""Toy data whose truth is known: lines, curves, clouds of classes and made-up e-mails.

For one seed, more rows add to the same points and more noise stretches the same errors, so a
figure changes smoothly as its knobs turn.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.contract.arrays import Floats, Ints
from mltui.contract.views import Span

_DRAWS = 10
_GOLDEN = (5**0.5 - 1) / 2
_SPAM = "free win prize money offer click cash now cheap winner claim urgent deal bonus"
_HAM = "meeting lunch report tomorrow project thanks notes agenda team monday draft review"
_EITHER = "you the your a for to and is our today please this"


@dataclass(frozen=True, eq=False)
class Chance:
    """The randomness of each row: `even` is uniform on 0 to 1, and `normal` is standard."""

    even: Floats
    normal: Floats
    noise: float
    held_out: bool

    @property
    def side(self) -> Ints:
        """0 and 1 in turn, which keeps two classes level."""
        return np.arange(len(self.even)) % 2

    def blurred(self, x: Floats, y: Floats, by: float) -> Floats:
        return np.column_stack([x, y]) + by * self.noise * self.normal[:, :2]


Drawn = tuple[NDArray[Any], NDArray[Any]]


@dataclass(frozen=True)
class Shape:
    """`limits` frame the first column, and then the target or, for classes, the second column."""

    make: Callable[[Chance], Drawn]
    columns: tuple[str, ...]
    limits: tuple[Span, Span]
    classes: tuple[str, ...] = ()
    target: str = "y"
    is_text: bool = False

    def draw(self, rows: int, noise: float, seed: int, held_out: bool = False) -> Drawn:
        """X (rows, columns) and y. Held-out rows are a separate draw."""
        even, normal = (np.random.default_rng([seed, held_out, stream]) for stream in range(2))
        size = rows, _DRAWS
        return self.make(Chance(even.random(size), normal.normal(size=size), noise, held_out))


def _along(truth: Callable[[Floats], Floats], y_limits: Span, seen_up_to: float = 10) -> Shape:
    def make(chance: Chance) -> Drawn:
        # Steps of the golden ratio leave no wide gap, however few the rows are.
        steps = chance.even[0, 0] + _GOLDEN * np.arange(len(chance.even))
        x = (steps + 0.04 * chance.even[:, 1]) % 1 * (10 if chance.held_out else seen_up_to)
        return x[:, None], truth(x) + 2 * chance.noise * chance.normal[:, 0]

    return Shape(make, ("x",), ((-0.3, 10.3), y_limits))


def _sales(chance: Chance) -> Drawn:
    day = np.arange(len(chance.even)) % 8 + 1.0
    return day[:, None], np.round(20 + 6 * day + 15 * chance.noise * chance.normal[:, 0])


def _sparse(chance: Chance) -> Drawn:
    """Only the first three of eight columns matter."""
    X = chance.normal[:, :8]
    return X, X[:, :3] @ [3, -2, 1] + 5 * chance.noise * chance.normal[:, 8]


def _twins(chance: Chance) -> Drawn:
    """Two columns are near copies that matter equally, one stands alone, and three are junk."""
    X = chance.normal[:, :6].copy()
    X[:, :2] = chance.normal[:, 6:7] + 0.03 * X[:, :2]
    return X, X[:, :3] @ [2, 2, -2] + 5 * chance.noise * chance.normal[:, 8]


def _blobs(chance: Chance) -> Drawn:
    centre = 2.0 * chance.side - 1
    return chance.blurred(centre, 0.8 * centre, 2.0), chance.side


def _rare(chance: Chance) -> Drawn:
    is_rare = np.arange(len(chance.even)) % 10 == 1
    return chance.blurred(1.5 * is_rare - 0.5, 1.2 * is_rare - 0.4, 2.5), is_rare.astype(np.int64)


def _moons(chance: Chance) -> Drawn:
    angle, flip = np.pi * chance.even[:, 0], 1 - 2 * chance.side
    x, y = flip * (1.5 * np.cos(angle) - 0.75), flip * (2.2 * np.sin(angle) - 0.55)
    return chance.blurred(x, y, 1.1), chance.side


def _circles(chance: Chance) -> Drawn:
    angle, radius = 2 * np.pi * chance.even[:, 0], 2.2 - 1.4 * chance.side
    return chance.blurred(radius * np.cos(angle), radius * np.sin(angle), 0.9), chance.side


def _spiral(chance: Chance) -> Drawn:
    radius = 0.2 + 2.5 * chance.even[:, 0] ** 0.7
    angle = 2.8 * radius + np.pi * chance.side
    return chance.blurred(radius * np.cos(angle), radius * np.sin(angle), 0.4), chance.side


def _xor(chance: Chance) -> Drawn:
    x = 5 * chance.even[:, 0] - 2.5
    y = np.sign(x) * (1 - 2 * chance.side) * (0.2 + 2.3 * chance.even[:, 1])
    return chance.blurred(x + 0.2 * np.sign(x), y, 0.8), chance.side


def _emails(chance: Chance) -> Drawn:
    """Half of the words are neutral. With more noise, more come from the other class's list."""
    lists = [words.split() for words in (_HAM, _SPAM, _EITHER)]
    is_spam = (np.arange(len(chance.even)) % 5 % 2).astype(np.int64)
    strays = chance.normal > 2 - 2 * min(chance.noise, 1)
    source = np.where(chance.normal < 0, 2, is_spam[:, None] ^ strays)
    texts = [
        " ".join(lists[k][int(len(lists[k]) * u**1.5)] for k, u in zip(*row, strict=True))
        for row in zip(source.tolist(), chance.even.tolist(), strict=True)
    ]
    return np.array(texts)[:, None], is_spam


def _cloud(make: Callable[[Chance], Drawn], classes: tuple[str, str] = ("A", "B")) -> Shape:
    return Shape(make, ("x1", "x2"), ((-3.2, 3.2), (-3.2, 3.2)), classes, "class")


_WIDE = (-3.5, 3.5), (-13.0, 13.0)
SHAPES = {
    "line": _along(lambda x: 1 + 0.8 * x, (-2, 12)),
    "curve": _along(lambda x: 5 + 3 * np.sin(0.7 * x), (-1, 11)),
    "growth": _along(lambda x: 9 * (1 - np.exp(-0.45 * x)), (-1, 12)),
    "wave": _along(lambda x: 3 * np.sin(1.5 * x), (-6, 6)),
    "trend": _along(lambda x: 1 + x, (-1, 13), seen_up_to=6),
    "sales": Shape(_sales, ("day",), ((0.5, 8.5), (-4, 104)), target="sales"),
    "sparse": Shape(_sparse, tuple(f"x{j}" for j in range(1, 9)), _WIDE),
    "twins": Shape(_twins, ("twin_a", "twin_b", "single", "junk_1", "junk_2", "junk_3"), _WIDE),
    "blobs": _cloud(_blobs),
    "moons": _cloud(_moons),
    "circles": _cloud(_circles),
    "spiral": _cloud(_spiral),
    "xor": _cloud(_xor),
    "rare": _cloud(_rare, ("healthy", "ill")),
    "emails": Shape(_emails, ("text",), _WIDE, ("ham", "spam"), "label", is_text=True),
}
