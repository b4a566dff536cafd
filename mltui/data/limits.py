"""Past these sizes input is refused, before memory runs out. docs/data.md lists them."""

from mltui.contract.errors import InputError

CELLS = 250_000_000
COLUMNS = 20_000
CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 20_000_000
UNPACKED_BYTES = 4_000_000_000
IN_MEMORY_BYTES = 1_000_000_000  # Workbooks and JSON documents, which cannot be streamed.
CLASSES = 500
MATRIX_CELLS = 500_000_000
GRID_POINTS = 5_000
LEAVE_ONE_OUT_FITS = 10_000


def require_within(count: int, limit: int, what: str, remedy: str) -> None:
    if count > limit:
        raise InputError(f"Too many {what}: the limit is {limit:,}. {remedy}")
