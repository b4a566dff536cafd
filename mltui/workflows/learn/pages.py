"""`mltui learn`: the lessons as pages, with each figure as it first appears."""

from collections.abc import Sequence

from mltui.catalog import catalog
from mltui.contract.environment import plugin_files
from mltui.contract.errors import InputError, MltuiError
from mltui.contract.lessons import Lesson, search_lessons
from mltui.contract.results import Result, as_json
from mltui.contract.views import Markdown, Table, Text, View
from mltui.data.request import shell_words
from mltui.workflows.learn.play import play
from mltui.workflows.learn.scene import Play
from mltui.workflows.summaries import describe_settings


def app_command(*words: str) -> str:
    """With any loose plugin files, whose lessons would be missing without them."""
    loose = [word for file in plugin_files() for word in ("--plugin", file)]
    return shell_words(["mltui", *loose, *words])


def find_lessons(topic: str) -> list[Lesson]:
    """The lesson that a topic names, or else those that mention it."""
    lessons = list(catalog().lessons.values())
    if not topic:
        return lessons
    try:
        return [catalog().lesson(topic)]
    except InputError:
        found = search_lessons(lessons, topic)
        if not found:
            raise
    named = [
        lesson
        for lesson in found
        if topic.casefold() in (name.casefold() for name in (lesson.title, *lesson.synonyms))
    ]
    return named or found


def contents(lessons: Sequence[Lesson]) -> Result:
    document = [{"id": one.id, "title": one.title, "section": one.section} for one in lessons]
    rows = [
        [one.section * (place == 0 or lessons[place - 1].section != one.section), one.id, one.title]
        for place, one in enumerate(lessons)
    ]
    note = "`mltui learn ID` prints one. In the app, `mltui`, its figure is live."
    return Result(
        "learn", "", "", document, [Table("", ("section", "id", "title"), rows, note=note)]
    )


def illustrated(lesson_id: str) -> Result:
    lesson = catalog().lesson(lesson_id)
    try:
        scene = play(Play(lesson.id))
        numbers = " · ".join(f"{name} {value}" for name, value in scene.readout)
        lines = filter(None, [scene.caption, numbers, describe_settings(scene.values)])
        views: list[View] = [*scene.views, Text("", "\n".join(lines))]
    except MltuiError as error:
        views = [Text("", f"The figure could not be drawn. {error}")]
    document = {"id": lesson.id, "title": lesson.title, "section": lesson.section}
    document |= {"text": lesson.text, "figures": as_json(views)}
    live = f"The figure is live in the app: run `{app_command()}`, and press / to find it."
    views += [Markdown("", lesson.text), Text("", live)]
    return Result("learn", lesson.title, "", document, views)
