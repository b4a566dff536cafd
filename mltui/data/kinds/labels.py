"""Labels: one level for all the ways in which the same thing was typed."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from mltui.contract.arrays import Ints
from mltui.data.table import tidy

_ANSWERS = {
    **dict.fromkeys(("true", "yes", "y", "t", "wahr", "ja", "vrai", "oui"), "true"),
    **dict.fromkeys(("false", "no", "n", "f", "falsch", "nein", "faux", "non"), "false"),
}
_DIGITS = {"1": "true", "0": "false"}
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_QUOTED = re.compile(r"""=?"(.+)"|'(\d+)""")  # Exports guard codes as ="00501" or '00501.
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")


def merge_spellings(
    spellings: Sequence[str], counts: Ints, missing: Collection[str]
) -> tuple[list[str], Ints, tuple[str, str] | None]:
    """The sorted labels, each spelling's index among them or -1, and two that were merged.

    A label is shown in its commonest spelling.
    """
    shown = [_clean(spelling) for spelling in spellings]
    keys = [_key(label, missing) for label in shown]
    answers = _ANSWERS | _DIGITS
    others = set(keys).difference(answers, missing)
    # Beside a whole yes and no, one other word does not make the rest any less answers.
    is_spelt_out = {"yes", "no"}.issubset(keys) and not any(map(str.isdecimal, others))
    if len(others) <= is_spelt_out and _ANSWERS.keys() & keys:
        keys = [answers.get(key, key) for key in keys]
    commonest: dict[str, str] = {}
    merged = None
    for index in np.argsort(-counts, kind="stable").tolist():
        if keys[index] not in missing:
            label = commonest.setdefault(keys[index], shown[index])
            if label != shown[index]:
                merged = merged or (shown[index], label)
    # Padding puts 2 before 10.
    ordered = sorted(commonest, key=lambda key: key.rjust(20) if key.isdecimal() else key)
    position = {key: index for index, key in enumerate(ordered)}
    codes = np.array([position.get(key, -1) for key in keys], dtype=np.int64)
    return [commonest[key] for key in ordered], codes, merged


def match_labels(labels: Sequence[str], known: Sequence[str]) -> Ints:
    """Each label's index among `known`, whatever its spelling, or -1."""
    position = {_key(_clean(label)): index for index, label in enumerate(known)}
    answers = _ANSWERS | _DIGITS
    if position.keys() <= answers.keys():
        meaning = {answers[key]: index for key, index in position.items()}
        position |= {word: meaning[sense] for word, sense in answers.items() if sense in meaning}
    # A spreadsheet drops the zeros of 00501.
    position = {key.lstrip("0"): i for key, i in position.items() if key.isdecimal()} | position
    found = [position.get(_key(_clean(label)), -1) for label in labels]
    return np.array(found, dtype=np.int64)


def _clean(spelling: str) -> str:
    label = tidy(_COLOUR_CODE.sub("", spelling) if "\x1b" in spelling else spelling)
    if quoted := label.startswith(('"', "=", "'")) and _QUOTED.fullmatch(label):
        label = quoted[1] or quoted[2]
    whole = label.endswith("0") and _WHOLE.fullmatch(label)
    return whole[1] if whole else label


def _key(label: str, missing: Collection[str] = ()) -> str:
    """What spellings of one label have in common, whatever their case, width or full stop."""
    key = (label if label.isascii() else unicodedata.normalize("NFKC", label)).casefold()
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() and key not in missing else key
