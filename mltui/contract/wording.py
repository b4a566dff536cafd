"""Numbers and counts as they appear in captions, tables and messages."""

import math
import re


def format_number(value: float | None, digits: int = 4) -> str:
    """A number to about `digits` significant digits: 0.8312, 33,150, 1.2e-07."""
    if value is None or math.isnan(value):
        return "–"
    size = abs(value)
    if 10 ** (digits - 1) <= size < 1e8:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """'1 row', '2,930 rows'."""
    plural = plural or re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"
    return f"{count:,} {noun if count == 1 else plural}"
