"""Learn: a lesson's text beside its live figure."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.timer import Timer

from mltui.contract.lessons import Lesson, search_lessons
from mltui.contract.params import Value
from mltui.data.request import Request
from mltui.render.markdown import draw_markdown, lesson_links
from mltui.store.bookmark import read_bookmark, write_bookmark
from mltui.ui.lanes import Job
from mltui.ui.screens.dialogs import Picker
from mltui.ui.screens.tab import Tab
from mltui.ui.widgets.form import Form
from mltui.ui.widgets.menu import Menu, names
from mltui.ui.widgets.pane import Pane
from mltui.ui.widgets.stage import Stage
from mltui.workflows.learn.pages import app_command
from mltui.workflows.learn.play import play
from mltui.workflows.learn.scene import Play, Scene

_FIRST_LESSON = "linear"
_FRAME_SECONDS = (0.2, 0.9)  # Slow enough to read a caption, and to spare a slow connection.
_PLAY_SECONDS = 12


class Prose(Pane):
    MORE = "PgDn reads on · Tab: next pane"

    def on_click(self, event: events.Click) -> None:
        if lesson := event.style.meta.get("lesson"):
            self.app.open_lesson(lesson)


class LearnTab(Tab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", "adjust", key_display="←→", tooltip="turn the chosen knob"),
        Binding("right", "turn(1)", show=False),
        Binding("space", "play", "play", tooltip="play the training from its start, or pause it"),
        Binding("full_stop", "step(1)", "step", key_display=", .", tooltip="a frame back, or on"),
        Binding("comma", "step(-1)", show=False),
        Binding("u", "undo", "undo", tooltip="take back the last point that you added or moved"),
        Binding("]", "next_lesson(1)", "lesson", key_display="[ ]", tooltip="previous, or next"),
        Binding("[", "next_lesson(-1)", show=False),
        Binding("slash", "search", "find", key_display="/", tooltip="search the lessons"),
        Binding("f", "fail", "fail", tooltip="see the algorithm fail; again, to come back"),
        Binding("z", "app.zoom", "zoom", tooltip="give the figure the whole window"),
        Binding("t", "train", "train", tooltip="open this model in the Train tab"),
        Binding("d", "own_data", "my data", tooltip="run the lesson on the data open in tab 2"),
        Binding("p", "point", "points", tooltip="add and move points on the figure"),
        Binding("r", "resample", "resample", tooltip="draw another sample of rows"),
        Binding("l", "links", "links", tooltip="follow a link in the text; Esc comes back"),
        Binding(
            "pagedown", "page(1)", "scroll the text", key_display="PgDn", priority=True, show=False
        ),
        Binding("pageup", "page(-1)", priority=True, show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.lessons = Menu("Lessons", "Every lesson. Enter goes on to its knobs.", id="lessons")
        self.prose = Prose(about="The lesson. Press l, or click, to follow a link.", id="prose")
        self.stage = Stage(id="scene", classes="main")
        self.knobs = Form("Knobs", "Up and down choose a knob; left and right turn it.", id="knobs")
        self.state, self.scene = Play(""), Scene(())
        self._trail: list[tuple[Play, float]] = []
        self._turned: dict[str, tuple[tuple[str, Value], ...]] = {}
        self._before_failing: Play | None = None
        self._player: Timer | None = None
        self._is_drawing = False

    @property
    def lesson(self) -> Lesson:
        return self.workspace.shelf.lessons[self.state.lesson]

    def compose(self) -> ComposeResult:
        yield self.lessons
        yield Container(self.prose, self.stage, self.knobs, id="page")

    def on_mount(self) -> None:
        lessons = self.workspace.shelf.lessons
        entries: list[tuple[str | None, str]] = []
        for lesson in lessons.values():
            entries += [(None, lesson.section)] * ((None, lesson.section) not in entries)
            entries.append((lesson.id, lesson.title))
        self.lessons.fill(names(entries))
        self.open(
            next(name for name in (read_bookmark(), _FIRST_LESSON, *lessons) if name in lessons)
        )
        self.on_resize()

    def on_resize(self) -> None:
        """In a narrow window the figure comes first, and the text goes under it."""
        page, is_narrow = self.query_one("#page"), self.screen.has_class("-narrow")
        page.move_child(self.stage, before=0 if is_narrow else self.knobs)

    def on_descendant_focus(self) -> None:
        self.set_class(self.lessons.has_focus, "-browsing")
        self.set_class(self.prose.has_focus, "-reading")

    def take_focus(self) -> None:
        self.knobs.focus()

    def sync(self) -> None:
        if self.state.data and self.workspace.is_ready:
            self.redraw(data=self._own_data())

    def open(self, lesson_id: str, remember: bool = False, state: Play | None = None) -> None:
        """Only a link is worth remembering; any other move starts a new trail."""
        if remember:
            self._trail.append((self.state, self.prose.scroll_y))
        elif state is None:
            self._trail.clear()
        if self.stage.has_focus and not self.has_class("-zoomed"):
            self.take_focus()
        self._pause()
        self._before_failing = None
        self.state = state or Play(lesson_id, self._turned.get(lesson_id, ()))
        lesson = self.lesson
        self.command = app_command("learn", lesson.id)
        self.lessons.point_at(lesson.id)
        self.prose.label(lesson.title)
        self.prose.show(lambda width, _, look: draw_markdown(lesson.text, width, look), True)
        self.knobs.current = None
        self.redraw()
        write_bookmark(lesson.id)

    def redraw(self, **changes: Any) -> None:
        self.state = asked = replace(self.state, **changes)
        self._is_drawing = True
        done, failed = partial(self._arrived, asked), partial(self._failed, asked)
        self.workspace.learning.submit(
            Job("play", play, (asked,), done, failed, subject=asked.lesson)
        )

    def _arrived(self, asked: Play, scene: Scene) -> None:
        if asked.lesson != self.state.lesson:
            return
        self.scene = scene
        self.stage.stage(scene, asked.cursor)
        if asked == self.state:
            self._is_drawing = False
            self.knobs.present(scene.knobs, scene.values)
            self.knobs.label(
                "Knobs"
                + ", from the failing case" * asked.failing
                + ", on your data" * bool(asked.data)
            )
            if scene.step >= scene.n_steps - 1:
                self._pause()
        self.app.refresh_bars()

    def _failed(self, asked: Play, message: str | None) -> None:
        if asked != self.state:
            return
        self._pause()
        self._is_drawing = False
        if asked.data and message:
            self.app.complain(message)
            self.redraw(data=None)
        else:
            self.scene = replace(self.scene, caption="", readout=(), editable=False)
            self.stage.stage(Scene(()), self.state.cursor)
            self.stage.say(message or "Stopped. Turn a knob to draw it again.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_hidden = self.prose.has_focus and self.screen.has_class("-narrow")
        scene = Scene(()) if is_hidden else self.scene
        applies = {
            "play": scene.n_steps > 1,
            "step": scene.n_steps > 1,
            "fail": scene.can_fail,
            "point": scene.editable,
            "undo": bool(self.state.edits),
            "resample": "seed" in scene.values,
        }
        return applies.get(action, True)

    def step_back(self) -> bool:
        if self._player:
            self._pause()
        elif self.state.cursor:
            self.action_point()
        elif self._trail and not self.has_class("-zoomed"):
            earlier, line = self._trail.pop()
            self.open(earlier.lesson, state=earlier)
            self.call_after_refresh(self.prose.scroll_to, y=line, animate=False, immediate=True)
        else:
            return super().step_back()
        return True

    @on(Menu.Moved, "#lessons")
    def _browse(self, event: Menu.Moved) -> None:
        self.open(event.key)

    @on(Menu.Chosen, "#lessons")
    def _settle(self) -> None:
        self.take_focus()

    def on_form_changed(self, event: Form.Changed) -> None:
        """A knob back at its default follows the lesson again. A turn shows the finished fit."""
        knobs = dict(self.state.knobs) | {event.name: event.value}
        if (field := self.knobs.fields.get(event.name)) and event.value == field.default:
            del knobs[event.name]
        self.redraw(knobs=tuple(knobs.items()), step=self.state.step if self._player else None)
        if not self.state.failing and not self.state.data:
            self._turned[self.state.lesson] = self.state.knobs

    def on_stage_pointed(self, event: Stage.Pointed) -> None:
        edits = [edit for edit in (*self.state.edits, event.edit) if edit is not event.replaces]
        self.redraw(cursor=event.cursor, edits=tuple(filter(None, edits)))

    def action_turn(self, direction: int) -> None:
        self.knobs.action_turn(direction)

    def action_page(self, direction: int) -> None:
        self.prose.action_scroll_by(direction * max(self.prose.size.height - 1, 1))

    def action_next_lesson(self, by: int) -> None:
        ids = list(self.workspace.shelf.lessons)
        self.open(ids[(ids.index(self.state.lesson) + by) % len(ids)])

    def action_step(self, by: int) -> None:
        self._pause()
        shown = self.scene.step if self.state.step is None else self.state.step
        self.redraw(step=(min(shown, self.scene.n_steps - 1) + by) % self.scene.n_steps)

    def action_play(self) -> None:
        if self._player:
            self._pause()
            return
        if self.scene.step >= self.scene.n_steps - 1:
            self.redraw(step=0)
        fastest, slowest = _FRAME_SECONDS
        seconds = min(max(_PLAY_SECONDS / self.scene.n_steps, fastest), slowest)
        self._player = self.set_interval(seconds, self._advance)
        self.stage.set_playing(True)

    def _advance(self) -> None:
        if not self.display:
            self._pause()
        elif not self._is_drawing:  # A frame that is late is waited for, never queued.
            self.redraw(step=self.scene.step + 1)

    def _pause(self) -> None:
        if self._player:
            self._player.stop()
            self.stage.set_playing(False)
        self._player = None

    def action_fail(self) -> None:
        fresh = Play(self.state.lesson, failing=not self.state.failing)
        if fresh.failing:
            self._before_failing = self.state
        self.state = fresh if fresh.failing else self._before_failing or fresh
        self.redraw()

    def action_undo(self) -> None:
        self.redraw(edits=self.state.edits[:-1])

    def action_resample(self) -> None:
        seed = self.knobs.values.get("seed")
        self.knobs.set_value("seed", seed + 1 if isinstance(seed, int) else 1)

    def action_point(self) -> None:
        if self.state.cursor:
            self.redraw(cursor=None)
            self.take_focus()
        else:
            self.stage.start_pointing()

    def action_own_data(self) -> None:
        self.workspace.describe()
        data = None if self.state.data else self._own_data()
        self.redraw(data=data, edits=(), failing=False, step=None)

    def _own_data(self) -> Request:
        return self.workspace.request.only("reading", "problem")

    def action_train(self) -> None:
        lesson, workspace = self.lesson, self.workspace
        is_own = workspace.request.data not in workspace.shelf.samples
        stays = self.state.data or (is_own and lesson.model in (m.name for m in workspace.models))
        if opens := lesson.sample in workspace.shelf.samples and not stays:
            scheme, score = (lesson.figure.get(name) for name in ("scheme", "score"))
            workspace.open(Request(lesson.sample, cv=scheme, metric=score))
        if lesson.model in workspace.shelf.algorithms:
            # Knobs that the reader turned come along; the rest were chosen for the figure's data.
            turned = {k: v for k, v in self.scene.settings.items() if k in dict(self.state.knobs)}
            workspace.choose_model(lesson.model, turned)
        self.app.visit("tune" if lesson.figure.get("demo") == "grid" else "train")
        if opens and is_own:
            self.app.say(f"Opened the sample {lesson.sample}. Your file is still listed in Data.")

    def action_search(self) -> None:
        lessons = self.workspace.shelf.lessons.values()

        def found(query: str) -> list[tuple[str, str]]:
            return [
                (one.id, f"{one.title} · {one.section}") for one in search_lessons(lessons, query)
            ]

        self.app.push_screen(Picker("Find a lesson", found(""), self.open, found))

    def action_links(self) -> None:
        lessons = self.workspace.shelf.lessons
        links = [
            (name, lessons[name].title)
            for name in lesson_links(self.lesson.text)
            if name in lessons
        ]
        self.app.push_screen(Picker("Follow a link", links, self.app.open_lesson))
