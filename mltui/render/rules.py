"""A `Tree`, as indented rules."""

from collections.abc import Iterator

from rich.style import Style
from rich.text import Text

from mltui.contract.views import Rule, Tree
from mltui.render.layout import Line, lines_of
from mltui.render.look import Look


def draw_tree(tree: Tree, width: int, look: Look) -> list[Line]:
    def walk(rule: Rule, stem: str, below: str) -> Iterator[Line]:
        ink: Style = look.muted if rule.children or rule.color is None else look.ink(rule.color)
        glyph = "" if rule.children or rule.color is None else look.glyph(rule.color) + " "
        line = Text.assemble((stem, look.faint), look.text(rule.condition), no_wrap=True)
        outcome = Text(f"  {glyph}{look.text(rule.outcome)}" * bool(rule.outcome), ink)
        # A leaf's answer matters more than one line does.
        is_wrapped = not rule.children and line.cell_len + outcome.cell_len > width
        for text in (
            [line, Text.assemble((below, look.faint), outcome)] if is_wrapped else [line + outcome]
        ):
            text.truncate(width, overflow="ellipsis")
            yield lines_of(text, width)[0]
        for place, child in enumerate(rule.children, 1):
            is_last = place == len(rule.children)
            yield from walk(child, below + "├└"[is_last] + " ", below + "│ "[is_last] + " ")

    return list(walk(tree.root, "", ""))
