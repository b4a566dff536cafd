"""What a plugin brings besides algorithms: each sample must open, and each lesson must draw."""

from pathlib import Path

from mltui.catalog import catalog
from mltui.data.problem import pose
from mltui.data.reader import read_table
from mltui.data.request import Request
from mltui.render.markdown import lesson_links
from mltui.testing.subject import require
from mltui.workflows.learn.play import play
from mltui.workflows.learn.scene import Play


def sample(name: str) -> None:
    given = catalog().samples[name]
    request = Request.from_keywords(None, {"target": given.target, "task": given.task})
    table = read_table(Path(given.path), request)
    pose(table, request)
    require(table.n_rows == given.rows, f"It has {table.n_rows:,} rows, not {given.rows:,}.")


def lesson(name: str) -> None:
    found = catalog()
    given = found.lessons[name]
    require(not given.sample or given.sample in found.samples, f"No sample is '{given.sample}'.")
    dead = [link for link in lesson_links(given.text) if link not in found.lessons]
    require(not dead, f"A link must name a lesson, and {dead} do not. Write a URL out in full.")
    for is_failing in {False, "fail" in given.figure}:
        play(Play(name, failing=is_failing))
