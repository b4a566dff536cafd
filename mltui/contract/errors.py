"""The errors that users see as a message, not as a traceback."""

import os
from collections.abc import Container, Iterable
from difflib import get_close_matches
from traceback import extract_tb

_NAMES_LISTED = 8


class MltuiError(Exception):
    """A failure whose message is written for the user."""


class InputError(MltuiError, ValueError):
    """The data or a setting cannot be used. The message names the cause and the remedy."""


class ModelError(MltuiError):
    """An algorithm raised, crashed or broke the contract."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, offering the nearest one that does."""
    names = {option.casefold(): option for option in known}
    wanted = name.casefold()
    nearest = get_close_matches(wanted, names, n=1) or [key for key in names if wanted in key]
    if nearest:
        return InputError(f"There is no {what} '{name}'. Did you mean '{names[nearest[0]]}'?")
    choices = f" Choose from {listed(names.values(), 20)}." if names else ""
    return InputError(f"There is no {what} '{name}'.{choices}")


def listed(names: Iterable[object], most: int = _NAMES_LISTED) -> str:
    """Names for a sentence: 'a, b and c', or 'a, b and 40 more'."""
    shown = list(map(str, names))
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def place_of(error: BaseException, preferred: Container[str] = ()) -> str:
    """' (file, line N)' for the deepest frame outside the host, best in a `preferred` function."""
    host = os.path.dirname(os.path.dirname(__file__)) + os.sep
    frames = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith((host, "<"))]
    frames = [frame for frame in frames if frame.name in preferred] or frames
    return f" ({os.path.basename(frames[-1].filename)}, line {frames[-1].lineno})" if frames else ""
