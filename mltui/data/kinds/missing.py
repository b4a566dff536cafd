"""Which spellings mean "no value". It depends on the column: NA is also Namibia."""

import re
from collections.abc import Iterable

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
