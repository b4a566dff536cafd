"""Something that the user should know about their data or their fit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """`message` says what was seen and what to do; `lesson` is the id of one that explains it."""

    code: str
    message: str
    columns: tuple[str, ...] = ()
    lesson: str | None = None
