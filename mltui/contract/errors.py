"""The errors that users see as a message, not as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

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
    choices = f" Choose from {listed(names.values())}." if names else ""
    return InputError(f"There is no {what} '{name}'.{choices}")


def listed(names: Iterable[str], most: int = _NAMES_LISTED) -> str:
    """Names for a sentence: 'a, b and c', or 'a, b and 40 more'."""
    shown = list(names)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
