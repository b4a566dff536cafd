"""The history of results: one file each, so that no instance or accident can spoil another's."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from mltui.contract import views
from mltui.contract.environment import state_folder
from mltui.contract.errors import InputError, MltuiError
from mltui.contract.findings import Finding
from mltui.contract.results import Result
from mltui.store.archive import Format

_DRAWN = (views.Text, views.Table, views.Bars, views.Plot, views.Heatmap, views.Confusion)
_PARTS = (views.Series, views.Regions, views.Tree, views.Rule, views.Coefficients, views.Term)
RUN_FORMAT = Format("mltui run", 1, (Result, Finding, *_DRAWN, *_PARTS))


@dataclass(frozen=True)
class RunEntry:
    """A line of the history. A run that cannot be read keeps its line, with the `error`."""

    id: int
    time: str = ""
    kind: str = ""
    title: str = ""
    headline: str = ""
    command: str = ""
    finished: bool = True
    error: str | None = None

    @property
    def when(self) -> str:
        return self.time[:16].replace("T", " ")

    @property
    def what(self) -> str:
        subject = self.title.split(" · ")[0]
        return self.error or f"{self.headline} · {subject}" + " (unfinished)" * (not self.finished)


class Run:
    """One run's place in the history. Each result that it is given replaces the one before."""

    def __init__(self) -> None:
        self.path: Path | None = None

    def record(self, result: Result) -> None:
        self.path = self.path or _reserve()
        header = {name: getattr(result, name) for name in ("kind", "title", "headline", "command")}
        time = datetime.now().astimezone().isoformat(timespec="seconds")
        RUN_FORMAT.write(self.path, {**header, "time": time, "finished": result.finished}, result)


def list_runs(most: int) -> list[RunEntry]:
    """The latest runs, newest first."""
    entries: list[RunEntry] = []
    for run_id in sorted(_ids(), reverse=True):
        if len(entries) < most and _path(run_id).stat().st_size:
            entries.append(_entry(run_id))
    return entries


def load_run(run_id: int) -> Result:
    if not _path(run_id).is_file():
        raise InputError(f"There is no run {run_id}. `mltui runs` lists them.")
    RUN_FORMAT.read_header(_path(run_id))
    result: Result = RUN_FORMAT.read_body(_path(run_id))
    return result


def _entry(run_id: int) -> RunEntry:
    try:
        header = RUN_FORMAT.read_header(_path(run_id))
        with RUN_FORMAT.reading(_path(run_id)):
            shown = ("time", "kind", "title", "headline", "command", "finished")
            return RunEntry(run_id, **{name: header[name] for name in shown})
    except InputError as error:
        return RunEntry(run_id, error=str(error))


def _folder() -> Path:
    return state_folder() / "runs"


def _path(run_id: int) -> Path:
    return _folder() / f"{run_id}.run"


def _ids() -> list[int]:
    return [int(path.stem) for path in _folder().glob("*.run") if path.stem.isdecimal()]


def _reserve() -> Path:
    try:
        # Figures hold points from the user's data, so the folder is private.
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        for run_id in count(max(_ids(), default=0) + 1):
            try:
                _path(run_id).touch(exist_ok=False)
            except FileExistsError:
                continue  # Another instance took this number.
            break
    except OSError as error:
        raise MltuiError(f"Cannot write to {_folder()}: {error.strerror}.") from None
    return _path(run_id)
