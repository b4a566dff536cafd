"""Which spellings mean "no value". It depends on the column: NA is also Namibia."""

import re
from collections.abc import Iterable

import numpy as np

from mltui.contract.arrays import Floats

_ERRORS = ("#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!", "#nv")
TEXT_TOKENS = ("", "n/a", "nan", "null", "<na>", "\\n", *_ERRORS)
LABEL_TOKENS = (*TEXT_TOKENS, "na", "n.a.", "?")
NUMBER_TOKENS = (
    *LABEL_TOKENS,
    *("-", "--", "–", "—", ".", "..", "...", "*", "none", "nil", "nat", "missing", "unknown"),
    *("n.a", "n/d", "k.a.", "tbd"),
)


def label_tokens(spellings: Iterable[str]) -> tuple[str, ...]:
    """Among short codes in capitals, NA is one of the codes."""
    others = [text.strip() for text in spellings if text.strip().casefold() not in LABEL_TOKENS]
    codes = sum(bool(re.fullmatch(r"[A-Za-z]{2}|[A-Z]{3,5}", text)) for text in others)
    are_answers = {text.casefold() for text in others} <= {"yes", "no", "true", "false", "ok"}
    if not are_answers and codes >= 0.8 * len(others):
        return tuple(token for token in LABEL_TOKENS if token != "na")
    return LABEL_TOKENS


def placeholder(values: Floats) -> tuple[float, bool] | None:
    """A number like -999 that recurs far from all the rest, and whether it is surely no value."""
    for end in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if re.fullmatch(r"-?9{2,}", f"{end:.15g}") and np.count_nonzero(values == end) > 2:
            rest = values[np.abs(values - end) > 0]
            if len(np.unique(rest[:1000])) > 2:
                distance = np.abs(rest - end).min() / np.ptp(rest)
                if distance > 1 or end < 0 <= rest.min():
                    return float(end), bool(end < 0 or (end > 90_000 and distance > 10))
    return None
