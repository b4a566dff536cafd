"""Something that the user should know about their data or their fit."""

from dataclasses import dataclass

# These account for what was done to the data. The rest say that a result may mislead.
_ROUTINE = ("skipped_lines", "rows_set_aside", "identifier", "constant", "new_dates")


@dataclass(frozen=True)
class Finding:
    """`message` says what was seen and what to do; `lesson` is the id of one that explains it."""

    code: str
    message: str
    columns: tuple[str, ...] = ()
    lesson: str | None = None

    @property
    def is_routine(self) -> bool:
        return self.code in _ROUTINE
