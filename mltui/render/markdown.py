"""A lesson's Markdown, in the few styles that suit a narrow pane."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from mltui.contract.views import Table
from mltui.render.layout import Line, in_look, lines_of
from mltui.render.look import Look, style
from mltui.render.tables import draw_table

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")


def draw_markdown(source: str, width: int, look: Look) -> list[Line]:
    """A link's target, the id of a lesson, is in its style's meta data under `lesson`."""
    blocks = Node(_PARSER.parse(look.text(source))).children
    return in_look(_Writer(look).blocks(blocks, max(width, 12)), look)


def lesson_links(source: str) -> list[str]:
    nodes = Node(_PARSER.parse(source)).walk()
    return list(dict.fromkeys(str(node.attrs["href"]) for node in nodes if node.type == "link"))


class _Writer:
    def __init__(self, look: Look) -> None:
        self.look = look

    def blocks(self, nodes: list[Node], width: int) -> list[Line]:
        lines: list[Line] = []
        for node in nodes:
            before = node.previous_sibling
            if before and before.type != "heading" and not before.hidden:
                lines.append([])
            lines += self.block(node, width)
        return lines

    def block(self, node: Node, width: int) -> list[Line]:
        look = self.look
        match node.type:
            case "heading":
                return lines_of(self.inline(node, style(look.color(0), bold=True)), width)
            case "fence" | "code_block":
                text = Text(node.content.rstrip("\n"), look.ink(1))
                return _indented(lines_of(text, width - 2), Segment("  "))
            case "bullet_list" | "ordered_list":
                return list(self.items(node, width))
            case "blockquote":
                bar = Segment("│ ", look.faint)
                return _indented(self.blocks(node.children, width - 2), bar)
            case "table":
                head, *rows = (
                    [self.inline(cell).plain for cell in row.children]
                    for part in node.children
                    for row in part.children
                )
                return draw_table(Table("", head, rows), width, look)
        return lines_of(self.inline(node), width)

    def items(self, node: Node, width: int) -> Iterator[Line]:
        for number, item in enumerate(node.children, 1):
            mark = f"{number}. " if node.type == "ordered_list" else "• "
            for place, line in enumerate(self.blocks(item.children, width - len(mark))):
                yield [Segment(" " * len(mark) if place else mark, self.look.muted), *line]

    def inline(self, node: Node, ink: Style | str = "") -> Text:
        inks = {
            "strong": Style(bold=True),
            "em": Style(italic=True),
            "code_inline": self.look.ink(3),
        }
        if node.type == "link":
            target = Style.from_meta({"lesson": str(node.attrs["href"])})
            ink = self.look.ink(0) + Style(underline=True) + target
        own = node.content if node.type in ("text", "code_inline") else ""
        if node.type == "code_inline" and own in (".", ","):  # A key, and not punctuation.
            return Text(own, self.look.ink(3) + Style(reverse=True))
        text = Text(own + {"softbreak": " ", "hardbreak": "\n"}.get(node.type, ""))
        for child in node.children:
            text.append(self.inline(child))
        text.stylize(inks.get(node.type, ink))
        return text


def _indented(lines: list[Line], margin: Segment) -> list[Line]:
    return [[margin, *line] for line in lines]
