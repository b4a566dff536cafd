"""Lessons and sample data, as a plugin announces them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from mltui.contract.errors import InputError

SECTIONS = (
    "Foundations",
    "Regression",
    "Regularisation",
    "Classification",
    "Trees and ensembles",
    "Judging a model",
)


@dataclass(frozen=True)
class Sample:
    """A data file that users can open by name."""

    name: str
    path: Path
    target: str
    task: str
    rows: int
    about: str = ""


@dataclass(frozen=True)
class Lesson:
    """Markdown beside a live figure.

    `order` places it in its section, `synonyms` help search, and `figure` declares the figure,
    its data and its knobs. `model` and `sample` are what "train this" opens.
    """

    id: str
    title: str
    text: str
    section: str = "From plugins"
    order: int = 100
    synonyms: tuple[str, ...] = ()
    model: str = ""
    sample: str = ""
    figure: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        texts = (self.id, self.title, self.text, self.section, self.model, self.sample)
        if not all(isinstance(text, str) for text in (*texts, *self.synonyms)):
            raise TypeError(f"the lesson {self.id} has a field that should be text")
        if not isinstance(self.order, int) or not isinstance(self.figure, Mapping):
            raise TypeError(f"the lesson {self.id} needs a number as order and a table as figure")

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Read `<id>.md`, whose TOML header between two lines of `+++` holds the other fields."""
        text = path.read_text(encoding="utf-8")
        header: dict[str, Any] = {"title": path.stem}
        try:
            if text.startswith("+++"):
                front, closed, text = text[3:].partition("+++")
                if not closed:
                    raise ValueError("no second +++ ends its header")
                header |= tomllib.loads(front)
            header["synonyms"] = tuple(header.get("synonyms", ()))
            return cls(id=path.stem, text=text.strip(), **header)
        except (TypeError, ValueError) as error:
            raise InputError(f"the header of {path.name} is not valid: {error}") from None


def search_lessons(lessons: Iterable[Lesson], query: str) -> list[Lesson]:
    """Those that hold every word of the query: by id, then title or synonym, then in the text."""
    lessons, words = list(lessons), query.casefold().split()

    def closeness(lesson: Lesson) -> tuple[bool, bool, bool, int]:
        names = [name.casefold() for name in (lesson.id, lesson.title, *lesson.synonyms)]
        in_title, in_names = (
            all(w in " ".join(some) for w in words) for some in (names[:2], names)
        )
        counts = [" ".join([*names, lesson.text.casefold()]).count(word) for word in words]
        return " ".join(words) in names, in_title, in_names, min(counts, default=1)

    if not any(closeness(lesson)[-1] for lesson in lessons):  # Perhaps a word is misspelt.
        titled = {word for lesson in lessons for word in lesson.title.casefold().split()}
        words = [next(iter(get_close_matches(word, titled, 1, 0.8)), word) for word in words]
    return sorted((one for one in lessons if closeness(one)[-1]), key=closeness, reverse=True)
