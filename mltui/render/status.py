"""One line that says what is being done, and how far it has come."""

from rich.text import Text

from mltui.contract.progress import Progress
from mltui.render.look import Look

_BAR_CELLS = 12


def status_line(progress: Progress, compiling: bool, look: Look) -> Text:
    doing = "Compiling, once for this install" if compiling else progress.doing
    line = Text(look.text(f"{doing}…"), no_wrap=True, overflow="crop")
    if progress.total:
        done = round(_BAR_CELLS * min(progress.done / progress.total, 1))
        line.append(" " + ("#" if look.ascii else "━") * done, look.ink(0))
        line.append(look.text("─") * (_BAR_CELLS - done), look.faint)
    return line
