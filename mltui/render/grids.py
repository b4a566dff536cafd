"""Views that are shaded grids: heat maps and confusion matrices."""

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment

from mltui.contract.views import Cell, Confusion, Heatmap, Table
from mltui.contract.wording import format_number
from mltui.render.layout import Line, clipped, padded
from mltui.render.look import Look, style
from mltui.render.tables import draw_table


def draw_heatmap(view: Heatmap, width: int, height: int, look: Look) -> list[Line]:
    if len(view.rows) > max(height - 3, len(view.columns)):
        view = _transposed(view)
    labels = [look.text(label) for label in view.rows]
    left = min(max(map(cell_len, labels), default=0), width // 4) + 1
    values = np.asarray(view.values, dtype=np.float64)
    merit = -values if view.lower_is_better else values
    are_scores = np.abs(np.nan_to_num(values)).max(initial=0) < 10
    spell = "{:.3f}".format if are_scores else format_number
    longest = max((len(spell(value)) for value in values.ravel().tolist()), default=5)
    # With too many rows or columns to show, those around the best are kept.
    best_row, best_column = view.best or (0, 0)
    rows = _window(len(view.rows), max(height - 3, 2), best_row)
    columns = _window(
        len(view.columns), max((width - left) // (max(longest, 5) + 1), 1), best_column
    )
    size = min((width - left) // max(len(columns), 1), 14)
    tall = 3 if 3 * len(rows) + 3 <= height else 1
    known = np.unique(merit[np.isfinite(merit)])
    # Shading by rank keeps one disastrous cell from flattening all the others.
    strength = np.searchsorted(known, merit) / max(len(known) - 1, 1)

    lines: list[Line] = [[Segment(clipped(look.text(view.y_label), width), look.muted)]]
    for i in rows:
        for part in range(tall):
            is_middle = part == tall // 2
            line = [Segment(padded(labels[i] * is_middle, left - 1, ">") + " ", look.muted)]
            for j in columns:
                is_known, is_best = np.isfinite(values[i, j]), (i, j) == view.best
                text = spell(values[i, j]) + "★" * is_best if is_known else "·"
                paper = look.tint(3, round(1.4 * strength[i, j] - 0.15, 1)) if is_known else None
                cell = padded(look.text(text) * is_middle, size, "^")
                line.append(Segment(cell, style(None, paper, is_best)))
            lines.append(line)
    names = "".join(padded(look.text(view.columns[j]), size, "^") for j in columns)
    axis = padded(look.text(view.x_label), len(columns) * size, "^")
    return lines + [[Segment(" " * left + text, look.muted)] for text in (names, axis)]


def _transposed(view: Heatmap) -> Heatmap:
    axes = (view.y_label, view.x_label, view.rows, view.columns, np.transpose(view.values))
    return Heatmap(view.title, *axes, view.best and view.best[::-1], view.lower_is_better)


def _window(count: int, room: int, centre: int) -> range:
    first = max(min(centre - room // 2, count - room), 0)
    return range(first, min(first + room, count))


def draw_confusion(view: Confusion, width: int, height: int, look: Look) -> list[Line]:
    counts = np.array(view.counts, dtype=np.int64)
    labels = [look.text(label) for label in view.labels]
    actual, predicted, right = counts.sum(axis=1), counts.sum(axis=0), counts.diagonal()
    left = min(max(*map(cell_len, labels), len("precision")), max(width // 4, 9)) + 1
    size = min((width - left - 8) // len(labels), 14)
    if size < max(len(f"{counts.max():,}") + 1, 5):
        return _class_by_class(view, width, look)
    tall = 3 if 3 * len(labels) + 3 <= height else 1

    def row(first: str, cells: list[Segment], last: str = "") -> Line:
        ends = padded(first, left - 1, ">") + " ", padded(last, 8, ">")
        return [Segment(ends[0], look.muted), *cells, Segment(ends[1], look.muted)]

    lines = [
        row("", [Segment(padded("predicted", size * len(labels), "^"), look.muted)]),
        row("actual", [Segment(padded(label, size - 1, "^") + " ") for label in labels], "recall"),
    ]
    for i, label in enumerate(labels):
        shades = [
            style(
                None, look.tint(3 if i == j else 6, round(1.3 * (n / actual[i]) ** 0.5, 1)), i == j
            )
            if n
            else look.faint
            for j, n in enumerate(counts[i].tolist())
        ]
        for part in range(tall):
            shown = part == tall // 2
            texts = [padded(f"{n:,}" * shown, size - 1, "^") + " " for n in counts[i].tolist()]
            line = row("", list(map(Segment, texts, shades)), _percent(right[i], actual[i]) * shown)
            lines.append([Segment(padded(label * shown, left - 1, ">") + " "), *line[1:]])
    shares = [
        padded(_percent(r, n), size - 1, "^") + " " for r, n in zip(right, predicted, strict=True)
    ]
    return [*lines, row("precision", [Segment(share, look.muted) for share in shares])]


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "–"


def _class_by_class(view: Confusion, width: int, look: Look) -> list[Line]:
    """Too many classes for a matrix: list each with the one that it is most often taken for."""
    counts = np.array(view.counts, dtype=np.int64)
    mistakes = counts - np.diag(counts.diagonal())
    rows: list[list[Cell]] = [
        [
            label,
            int(counts[i].sum()),
            float(counts[i, i] / counts[i].sum()) if counts[i].any() else None,
            float(counts[i, i] / counts[:, i].sum()) if counts[:, i].any() else None,
            view.labels[int(mistakes[i].argmax())] if mistakes[i].any() else "",
        ]
        for i, label in enumerate(view.labels)
    ]
    table = Table("", ("class", "rows", "recall", "precision", "taken for"), rows)
    return draw_table(table, width, look)
