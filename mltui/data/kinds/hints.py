"""What settles a column that its own cells leave in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mltui.contract.errors import unknown
from mltui.data.cells import Cells
from mltui.data.kinds.dates import proven_order
from mltui.data.kinds.numbers import decimal_marks, without_unit
from mltui.data.request import KINDS, Request
from mltui.data.table import Reading, match_name, matching_names

# The decimal mark that goes with a separator. Typed formats have none, and store points.
_USUAL_DECIMAL = {",": ".", ";": ",", "": "."}


@dataclass(frozen=True)
class Hints:
    """What is known from outside a column: from the user, a saved model or the other columns."""

    kind: str = ""
    decimal: str = ""
    dates: str = ""
    point_is_decimal: bool = True
    also_missing: tuple[str, ...] = ()
    missing: tuple[str, ...] | None = None
    """All the tokens for missing, where a saved model or the user has settled them."""
    unit: str = ""


def hints_for(
    columns: Mapping[str, Cells],
    separator: str,
    request: Request,
    saved: Mapping[str, Reading] | None = None,
) -> dict[str, Hints]:
    """The user's word comes first. A saved model and the file's other columns fill in the rest."""
    probes = [cells.probe(100) for cells in columns.values() if not cells.is_typed]
    marks = set().union(*(decimal_marks(without_unit(probe)[0]) for probe in probes))
    usual = _USUAL_DECIMAL.get(separator)
    # A list like 1,2 or a version like 2.1 must not multiply another column by a thousand, so a
    # mark is trusted only if it also suits the separator.
    shown = _agreed(marks) if usual is None or marks == {usual} else ""
    decimal = {"point": ".", "comma": ","}.get(request.decimal or "") or shown
    may_group = decimal == "," or (not decimal and (separator == ";" or "," in marks))
    orders = {order for probe in probes if (order := proven_order(probe))}
    shared = Hints("", decimal, request.dates or _agreed(orders), not (may_group and separator))
    hints = dict.fromkeys(columns, shared)
    for name, reading in (saved or {}).items():
        # A program's plain CSV has decimal points, however the training file was spelt.
        remembered = "" if usual == "." and reading.decimal == "," else reading.decimal
        hints[name] = replace(
            shared,
            kind=reading.kind,
            decimal=decimal or remembered,
            dates=request.dates or reading.dates or shared.dates,
            missing=reading.missing,
            unit=reading.unit,
        )
    for wanted, kind in request.kind:
        if kind.lower() not in KINDS:
            raise unknown("kind", kind, KINDS)
        name = match_name(wanted, columns)
        hints[name] = replace(hints[name], kind=kind.lower())
    for token in request.missing:
        wanted, _, own_token = token.rpartition("=")
        chosen = matching_names(wanted, columns)
        for name in chosen or columns:
            also = (*hints[name].also_missing, own_token if chosen else token)
            hints[name] = replace(hints[name], also_missing=also)
            if chosen and not own_token:  # COL= leaves only empty cells missing.
                hints[name] = replace(hints[name], missing=("",))
    return hints


def _agreed(votes: set[str]) -> str:
    return next(iter(votes)) if len(votes) == 1 else ""
