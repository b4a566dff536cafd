"""Numbers as people write them: 1.234,50 €, (12), 45%, 1 000.

Each rule runs once over the column's spellings joined into one text, which is many times faster
than running it on each cell.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mltui.contract.arrays import Floats
from mltui.data.cells import Cells, text_array

_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|SEK|NOK|DKK|kr\.?|Rs\.?"
_MEASURE = r"°[CF]?|[^\W\d_]{1,5}[23]?(?:/[a-z]{1,2})?"
_UNIT = re.compile(rf"^[-+(]? ?({_CURRENCY})|[\d)] ?({_CURRENCY}|%|{_MEASURE})\)?$", re.M)
_PLAIN = re.compile(r"^[-+]?[.,]?\d[\d., ]*$", re.M)
_LOOKALIKES = {"−": "-", "–": "-", "’": "'"}


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where a spelling is no number. `doubt` is one that reads two ways."""

    values: Floats
    decimal: str
    unit: str = ""
    doubt: str = ""


def read_numbers(
    spellings: Sequence[str], hint: str = "", point_is_decimal: bool = True, unit: str = ""
) -> Numbers:
    """`hint` is the decimal mark to assume if the spellings do not show it; `unit` a model's."""
    text, unit, percents = without_unit(spellings, unit)
    marks = decimal_marks(text)
    suspects = "," if point_is_decimal else ".,"
    two_ways = re.search(rf"^[-+]?[1-9]\d{{0,2}}[{suspects}]\d{{3}}$", text, re.M)
    if len(marks) == 1:
        decimal, doubt = marks.pop(), ""
    elif marks:  # Typed by hand, with both marks.
        decimal, doubt = hint or ".", two_ways[0] if two_ways and not hint else ""
        text = re.sub(r"^([-+]?\d*)[.,](\d\d?|\d{4,})$", rf"\1{decimal}\2", text, flags=re.M)
    elif two_ways:
        decimal, doubt = hint, "" if hint else two_ways[0]
    else:
        decimal, doubt = "", ""
    group = "." if decimal == "," else ","
    if any(mark in text for mark in f"{group} '"):
        text = re.sub(rf"[{group} '](?<=\d.)(?=(?:\d\d,)*\d{{3}}(?!\d))", "", text)
    if decimal == ",":
        text = text.replace(".", "?").replace(",", ".")
    values = Cells([text_array(text.split("\n"))]).plain_numbers()
    values[percents] /= 100
    return Numbers(np.where(np.isfinite(values), values, np.nan), decimal, unit, doubt)


def decimal_marks(text: str) -> set[str]:
    """The decimal marks that lines of numbers prove. 1,234 proves nothing."""
    marks = set()
    for mark, other in (".,", ",."):
        if mark in text:
            as_decimal = (
                rf"\d*[{mark}](?:\d\d?|\d{{4,}})|(?:0?|\d{{4,}})[{mark}]\d{{3}}"
                rf"|\d{{1,3}}(?:[{other} ']\d{{2,3}})+[{mark}]\d+|\d[{mark}]\d+[eE][-+]?\d+"
            )
            as_grouping = rf"\d{{1,3}}(?:[{mark}]\d{{2,3}})+[{mark}]\d{{3}}"
            for proved, pattern in ((mark, as_decimal), (other, as_grouping)):
                if re.search(rf"^[-+]?(?:{pattern})$", text, re.M):
                    marks.add(proved)
    return marks


def without_unit(spellings: Sequence[str], known: str = "") -> tuple[str, str, list[int]]:
    """A line for each spelling, less the column's usual unit; that unit; the lines in percent.

    Other units stay, so that 5 lb among kilograms is no number rather than a wrong one.
    """
    text = "\n".join(
        [spelling.strip(" \t\r\n\u00a0\"'").replace("\n", "?") for spelling in spellings]
    )
    if not re.search(r"[^0-9.,\n]", text):
        return text, known, []
    if not text.isascii():  # Wide digits and narrow spaces become plain ones, but 10² is not 102.
        text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)[²³½¼¾]", "?", text))
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    found = _UNIT.findall(text[:100_000]) or _UNIT.findall(text)
    units = Counter(before or after for before, after in found)
    unit = known or (units.most_common(1)[0][0] if units else "")
    is_measure = unit != "%" and not re.fullmatch(_CURRENCY, unit)
    if unit and not known and (is_measure or unit == "%"):
        # Beside plain numbers, such a unit changes the meaning: 500 and 5k, or 6 and 5%.
        if len(_PLAIN.findall(text[:100_000])) > units[unit]:
            unit = ""
        else:
            text = _PLAIN.sub(lambda plain: "?" if plain[0].strip("0.,") else "0", text)
    percents = [i for i, line in enumerate(text.split("\n")) if "%" in line] if unit == "%" else []
    if unit and not is_measure and "-" in text:  # The accounting format writes zero as $ -.
        text = re.sub(rf"^(?:{re.escape(unit)} *-|- *{re.escape(unit)})$", "0", text, flags=re.M)
    if unit:
        before = "" if is_measure else rf"|(?<![^-+( \n]){re.escape(unit)} ?"
        text = re.sub(
            rf" ?{re.escape(unit)}(?<=[\d) ].{{{len(unit)}}})(?=\)?$){before}", "", text, flags=re.M
        )
    if "(" in text or "-\n" in text + "\n":  # Accountants' negatives: (12) and 12-.
        text = re.sub(r"^(?:\( ?([\d.,' ]+?) ?\)|([\d.,' ]+)-)$", r"-\1\2", text, flags=re.M)
    return text, unit, percents
