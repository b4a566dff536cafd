"""Dates in their many spellings, rewritten as ISO 8601 and then read by Arrow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from arro3.core import DataType

from mltui.contract.arrays import Floats
from mltui.data.cells import floats_of, text_array

# Each month's first letters in English, German, French and Spanish.
_MONTH_NAMES = (
    "jan ene", "feb fév fev", "mar mär mrz", "apr avr abr", "may mai", "jun juin",
    "jul juil", "aug aoû aou ago", "sep", "oct okt", "nov", "dec dez déc dic",
)  # fmt: skip
_MONTHS = {start: n for n, starts in enumerate(_MONTH_NAMES, 1) for start in starts.split()}

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?)?")
_CLOCK = re.compile(
    r"(?:T|(?<=\d{4}):|,? +(?:at )?)(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]\.?m\.?)?"
    r" ?(?:Z|UTC|GMT)?([-+]\d\d:?\d\d)?$",
    re.I,
)
_SERIAL = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
_EPOCH = re.compile(r"[0-9]{9,13}")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", re.I)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|[-/](\d\d)|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_NAME, _DAY, _GAP = r"(?P<month>[^\W\d]{3,10})", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"[-/., ]+"
_NAMED = [
    re.compile(rf"{_DAY}(?:{_GAP})?{_NAME}(?:{_GAP})?(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_NAME}{_GAP}{_DAY}{_GAP}(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<year>\d{{4}}){_GAP}{_NAME}{_GAP}{_DAY}"),
    re.compile(rf"{_NAME}{_GAP}(?P<year>\d{{4}})(?P<day>)"),
]


@dataclass(frozen=True)
class Dates:
    """`seconds` is NaN where a spelling is no date. `doubt` says why the order is unclear."""

    seconds: Floats
    order: str
    doubt: str = ""
    are_dotted: bool = False


def read_dates(spellings: Sequence[str], hint: str = "") -> Dates:
    """`hint` is the order (dmy, mdy or ymd) to assume if the spellings do not show it."""
    texts = [spelling.strip() for spelling in spellings]
    found = [match for text in texts if (match := _YEAR_LAST.match(text))]
    are_dotted = all(match[2] == "." for match in found)
    order, doubt = _order(found, hint, are_dotted)
    iso = text_array([text if _ISO.fullmatch(text) else _as_iso(text, order) for text in texts])
    seconds = floats_of(iso.cast(DataType.timestamp("s")).cast(DataType.int64()))
    return Dates(seconds, order, doubt, are_dotted)


def proven_order(texts: Sequence[str]) -> str:
    """The order that a day above 12 shows in dates like 25/02/2024, where countries differ."""
    orders = _orders_shown([m for text in texts if (m := _YEAR_LAST.match(text)) and m[2] != "."])
    return orders.pop() if len(orders) == 1 else ""


def _orders_shown(found: Sequence[re.Match[str]]) -> set[str]:
    places = (("dmy", 1), ("mdy", 3))
    return {order for order, day in places if any(int(match[day]) > 12 for match in found)}


def _order(found: Sequence[re.Match[str]], hint: str, are_dotted: bool) -> tuple[str, str]:
    """The order of these dates or, if that is in doubt, the reason."""
    orders = _orders_shown(found)
    if not found or hint == "ymd":
        return hint if found else "", ""
    if len(orders) == 1:
        return orders.pop(), ""
    if not orders and are_dotted:
        return "dmy", ""  # No country writes month.day.year.
    if hint:
        return hint, ""
    if orders:
        return "", "some dates have the day first and others the month"
    doubtful = next((match[0] for match in found if int(match[1]) != int(match[3])), "")
    return "", doubtful and f"{doubtful} could have the day or the month first"


def _as_iso(text: str, order: str) -> str:
    if _SERIAL.fullmatch(text):  # A spreadsheet's count of days, with 1970 starting at 25,569.
        return str(np.datetime64(round((float(text) - 25_569) * 86_400), "s"))
    if _EPOCH.fullmatch(text):  # Seconds or milliseconds since 1970.
        return str(np.datetime64(int(text) // (1000 if len(text) > 10 else 1), "s"))
    text = _WEEKDAY.sub("", " ".join(text.split()))
    time = ""
    if clock := _CLOCK.search(text):
        hour = int(clock[1])
        if clock[4]:
            hour = hour % 12 + 12 * (clock[4][0] in "pP")
        time = f"T{hour:02}:{clock[2]}:{clock[3] or '00'}{clock[5] or ''}"
        text = text[: clock.start()]
    parts = _year_month_day(text, order)
    if parts is None:
        return ""
    year, month, day = map(int, parts)
    if year < 100:
        year += 1900 if year >= 69 else 2000  # The POSIX rule for two-digit years.
    return f"{year:04}-{month:02}-{day:02}{time}"


def _year_month_day(text: str, order: str) -> tuple[str | int, ...] | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return match[1], match[2] or match[4] or match[5], match[3] or match[6] or 1
    if match := _YEAR_LAST.fullmatch(text):
        first, _, second, last = match.groups()
        orders = {"mdy": (last, first, second), "ymd": (first, second, last)}
        return orders.get(order, (last, second, first))
    for pattern in _NAMED:
        if match := pattern.fullmatch(text):
            name = match["month"].casefold()
            month = _MONTHS.get(name[:4]) or _MONTHS.get(name[:3])
            return (match["year"], month, match["day"] or 1) if month else None
    return None


def calendar_part(seconds: Floats, part: str) -> Floats:
    """The `year` (with its fraction), or the `month`, `weekday` or `hour`, counted from 0."""
    days = seconds / 86_400
    if part == "year":
        return 1970 + days / 365.2425
    if part == "month":
        months = np.nan_to_num(seconds).astype("datetime64[s]").astype("datetime64[M]")
        return np.where(np.isnan(seconds), np.nan, months.astype(np.int64) % 12)
    return np.floor(days + 3) % 7 if part == "weekday" else np.floor(seconds / 3600) % 24


def seconds_of_year(years: Floats) -> Floats:
    """The inverse of `calendar_part` for the year."""
    return (years - 1970) * 365.2425 * 86_400
