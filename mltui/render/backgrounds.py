"""What lies behind a plot's points: decision regions, or a shaded surface."""

import numpy as np
from numpy.typing import NDArray

from mltui.contract.arrays import Bools, Floats
from mltui.contract.views import Regions
from mltui.render.canvas import Canvas
from mltui.render.look import BANDS, Look

_CONTOURS = 8


def paint_regions(canvas: Canvas, regions: Regions, look: Look) -> None:
    """Tint each cell by its class in three bands of confidence, and dot the boundary."""
    # Only classes that win somewhere matter, which keeps hundreds of classes cheap.
    winners = np.unique(regions.probabilities.argmax(axis=2))
    chances = regions.probabilities[:, :, winners]
    in_cells = _resampled(chances, canvas.height, canvas.width)
    even = 1 / regions.probabilities.shape[2]
    confidence = (in_cells.max(axis=2) - even) / max(1 - even, 1e-9)
    # The edges avoid round numbers, where votes fall and rounding would draw a plaid.
    band = np.searchsorted([0.401, 0.801], confidence)
    if look.depth == "256" and not look.light and not look.ascii:
        # That palette has no quiet dark colours, so a shade lets the background through.
        inks = canvas.indices_of([look.tint(code, 1) for code in winners.tolist()])
        canvas.chars[:] = np.where(band == BANDS - 1, ord("▒"), ord("░"))
        canvas.ink[:] = inks[in_cells.argmax(axis=2)]
    else:
        tints = [look.tint(int(code), b / (BANDS - 1)) for code in winners for b in range(BANDS)]
        canvas.paper[:] = canvas.indices_of(tints)[in_cells.argmax(axis=2) * BANDS + band]

    height, width = canvas.height * 4, canvas.width * 2
    if regions.margin is not None:
        inside = np.abs(_resampled(regions.margin[:, :, None], height, width)[:, :, 0]) < 1
        dashes = np.add.outer(np.arange(height) // 2, np.arange(width) // 2) % 2 == 0
        dotted = canvas.stipple(_edges(inside) & dashes, look.shade("muted"), look.ascii)
        if look.ascii or not look.fills:  # Tell it from the boundary.
            canvas.chars[dotted] = ord(":" if look.ascii else "·")
    boundary = _edges(_resampled(chances, height, width).argmax(axis=2))
    canvas.stipple(boundary, look.shade("text"), look.ascii)


def paint_surface(canvas: Canvas, surface: Floats, look: Look) -> None:
    """Shade from strong, where it is lowest, to faint. Without fills, draw its contours."""
    surface = np.nan_to_num(surface, nan=np.inf, posinf=1e300)[:, :, None]
    levels = np.quantile(surface, np.linspace(0, 1, _CONTOURS + 1)[1:-1] ** 2)
    if look.depth == "truecolor":
        bands = np.searchsorted(levels, _resampled(surface, canvas.height, canvas.width)[:, :, 0])
        tints = [look.tint(0, 1.2 - 1.4 * band / (_CONTOURS - 1)) for band in range(_CONTOURS)]
        canvas.paper[:] = canvas.indices_of(tints)[bands]
    else:
        fine = _resampled(surface, canvas.height * 4, canvas.width * 2)[:, :, 0]
        canvas.stipple(_edges(np.searchsorted(levels[::2], fine)), look.color(0), look.ascii)


def _resampled(grid: Floats, height: int, width: int) -> Floats:
    """Bilinear values at the centres of a finer or coarser grid, with row 0 at the top."""
    for axis, count in enumerate((height, width)):
        last = grid.shape[axis] - 1
        position = (np.arange(count) + 0.5) / count * last
        before = position.astype(np.int64)
        share = (position - before).reshape((-1, 1, 1) if axis == 0 else (1, -1, 1))
        after = np.minimum(before + 1, last)
        grid = grid.take(before, axis) * (1 - share) + grid.take(after, axis) * share
    return grid[::-1]


def _edges(areas: NDArray[np.generic]) -> Bools:
    edges = np.zeros(areas.shape, dtype=bool)
    edges[1:] |= areas[1:] != areas[:-1]
    edges[:, 1:] |= areas[:, 1:] != areas[:, :-1]
    return edges
