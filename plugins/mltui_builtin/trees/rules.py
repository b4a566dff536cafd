"""A tree in words, in the user's own columns and units."""

from collections.abc import Callable

import numpy as np

from mltui import Dataset, Floats, Rule, Tree, as_dense, format_number
from mltui_builtin.trees.flat import FlatTrees

_MOST_SPLITS = 30


class Phrases:
    """Words for the splits of trees grown on `data`. It keeps them, as frames repeat them."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.X = data, as_dense(data.X)
        self._known: dict[tuple[int, float, bool], tuple[str, str]] = {}

    def sides(self, tree: FlatTrees, node: int) -> tuple[str, str]:
        """The conditions for going left and right."""
        split = tree.feature.item(node), tree.threshold.item(node), tree.missing_left.item(node)
        if split not in self._known:
            self._known[split] = self._sides(*split)
        return self._known[split]

    def _sides(self, column: int, threshold: float, missing_left: bool) -> tuple[str, str]:
        feature, values = self.data.features[column], self.X[:, column]
        name = feature.name
        if threshold == np.inf:
            return f"{name} is known", f"{name} is missing"
        if feature.kind == "level":
            return (
                f"{feature.source} is not {feature.label}",
                f"{feature.source} is {feature.label}",
            )
        if feature.kind == "word":
            word, times = f"“{feature.label}”", int(threshold) + 1
            if times == 1:
                return f"{feature.source} lacks {word}", f"{feature.source} has {word}"
            return f"{word} under {times} times", f"{word} {times} times or more"
        below = feature.unscale(values[values <= threshold].max(initial=-np.inf))
        above = feature.unscale(values[values > threshold].min(initial=np.inf))
        if feature.unscale(threshold) - below < 1e-6 * (above - below):
            below = np.nextafter(below, -np.inf)  # A cut at a value can be shown as that value.
        for digits in range(4, 18):  # Enough digits to part the rows as the tree does.
            shown = format_number(feature.unscale(threshold), digits)
            if below < float(shown.replace(",", "")) < above:
                break
        left, right = f"{name} ≤ {shown}", f"{name} > {shown}"
        if not np.isnan(values).any():
            return left, right
        return (f"{left} or missing", right) if missing_left else (left, f"{right} or missing")

    def verdict(self, value: Floats) -> str:
        """What a node predicts: a number, or a class and its share."""
        if self.data.task == "regression":
            return format_number(value[0])
        return f"{self.data.classes[value.argmax()]} {value.max() / (value.sum() or 1):.0%}"

    def rules(self, tree: FlatTrees, title: str, outcome: Callable[[int], str]) -> Tree:
        """The top of a single tree, level by level, as far as a person can read."""
        left: list[int] = tree.left.tolist()
        colors = tree.value.argmax(axis=1).tolist() if tree.value.shape[1] > 1 else None
        opened = [0] if left[0] else []
        for node in opened:
            children = [child for child in (left[node], left[node] + 1) if left[child] != child]
            opened += children[: _MOST_SPLITS - len(opened)]

        def rule(node: int, condition: str) -> Rule:
            words, children = outcome(node), []
            if node in opened:
                children = [rule(left[node] + i, s) for i, s in enumerate(self.sides(tree, node))]
            elif left[node] != node:
                words += " …"
            return Rule(condition, words, children, colors[node] if colors else None)

        splits = len(left) // 2
        note = f"The top {len(opened)} of {splits:,} splits; … marks a branch that goes on."
        return Tree(title, rule(0, "all rows"), name="rules", note=note * (splits > len(opened)))

    def path(self, tree: FlatTrees, row: Floats) -> list[tuple[int, str]]:
        """Each node that `row` (1, columns) passes through, with the condition that led there."""
        parents = np.flatnonzero(tree.is_split())
        node, path = int(tree.leaves(row)[0, 0]), []
        while node:
            parent = int(parents[np.isin(tree.left[parents], (node, node - 1))][0])
            condition = self.sides(tree, parent)[node - int(tree.left[parent])]
            if np.isnan(row[0, tree.feature[parent]]) and not condition.endswith("missing"):
                condition += " or missing"
            path.append((node, condition))
            node = parent
        return [(0, "all rows"), *reversed(path)]
