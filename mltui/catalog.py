"""Every algorithm, sample and lesson that the installed plugins announce.

Each plugin is loaded and called by itself, so a broken one is listed with its reason and harms
nothing else. Two environment variables, which worker processes inherit, choose the plugins.
"""

import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, TypeVar

import pluggy

from mltui.contract import hooks
from mltui.contract.algorithm import Algorithm
from mltui.contract.dataset import TASKS
from mltui.contract.environment import ALL_THIRD_PARTY, disabled_plugins, plugin_files
from mltui.contract.errors import InputError, place_of, unknown
from mltui.contract.lessons import SECTIONS, Lesson, Sample

Item = TypeVar("Item")


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    built_in: bool = False
    algorithms: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    lessons: tuple[str, ...] = ()
    error: str | None = None
    disabled: bool = False


@dataclass
class Catalog:
    algorithms: dict[str, type[Algorithm]] = field(default_factory=dict)
    samples: dict[str, Sample] = field(default_factory=dict)
    lessons: dict[str, Lesson] = field(default_factory=dict)
    plugins: list[Plugin] = field(default_factory=list)

    def algorithm(self, name: str) -> type[Algorithm]:
        return self._look_up("model", name, self.algorithms)

    def lesson(self, name: str) -> Lesson:
        return self._look_up("lesson", name, self.lessons)

    def _look_up(self, what: str, name: str, known: Mapping[str, Item]) -> Item:
        if name in known or _key(name) in known:
            return known[name if name in known else _key(name)]
        raise self.with_suspects(unknown(what, name, known), name)

    def with_suspects(self, error: InputError, name: str) -> InputError:
        """The error for an unknown name, naming any plugin that might have brought it."""
        for plugin in self.plugins:
            if plugin.disabled and _key(name) == _key(plugin.name):
                return InputError(f"The plugin {name} is disabled.")
        broken = [f"\nThe plugin {p.name} is broken: {p.error}" for p in self.plugins if p.error]
        named = [line for line in broken if f" {_key(name)} is " in line]
        return InputError(f"{error}{next(iter(named or broken), '')}")

    def plugin_of(self, algorithm: str) -> Plugin:
        return next(plugin for plugin in self.plugins if algorithm in plugin.algorithms)

    def add(self, plugin: Plugin, load: Callable[[], object]) -> None:
        problems: list[str] = []
        before = {
            shelf: len(getattr(self, shelf)) for shelf in ("algorithms", "samples", "lessons")
        }
        try:
            with _silence():
                announced = _call_hooks(load())
                for what, item in announced:
                    try:
                        self._accept(what, item)
                    except Exception as error:
                        problems.append(_reason(error))
        except (Exception, SystemExit) as error:
            problems.append(_reason(error))
        added: Any = {shelf: tuple(getattr(self, shelf))[count:] for shelf, count in before.items()}
        self.plugins.append(replace(plugin, error="; ".join(problems) or None, **added))

    def _accept(self, what: type, item: Any) -> None:
        if what is Algorithm:
            _require_sound(item)
            _claim("model", item.name, item, self.algorithms)
            _claim("lesson", item.name, _docstring_lesson(item), self.lessons)
            path = Path(inspect.getfile(item)).with_name(f"{item.name}.md")
            if path.is_file():  # If it is broken, the model stays, with its docstring.
                self.lessons[item.name] = _about(item, Lesson.from_file(path))
        elif not isinstance(item, what):
            raise InputError(f"{item!r} was announced, but is not a {what.__name__}")
        elif isinstance(item, Sample):
            _claim("sample", item.name, item, self.samples)
        elif isinstance(item, Lesson):
            _claim("lesson", item.id, item, self.lessons)


def catalog() -> Catalog:
    return _load(plugin_files(), disabled_plugins())


@cache
def _load(files: tuple[str, ...], disabled: tuple[str, ...]) -> Catalog:
    found = Catalog()
    for plugin, load in _candidates(files):
        if plugin.name in disabled or (ALL_THIRD_PARTY in disabled and not plugin.built_in):
            found.plugins.append(replace(plugin, disabled=True))
        else:
            found.add(plugin, load)
    sections = {name: place for place, name in enumerate(SECTIONS)}
    lessons = sorted(
        found.lessons.values(),
        key=lambda lesson: (
            sections.get(lesson.section, len(sections)),
            lesson.section,
            lesson.order,
        ),
    )
    found.lessons = {lesson.id: lesson for lesson in lessons}
    return found


def _candidates(files: tuple[str, ...]) -> list[tuple[Plugin, Callable[[], object]]]:
    """Built-ins come first, so that nothing takes their names. A file being edited comes next."""
    installed: list[tuple[Plugin, Callable[[], object]]] = []
    for point in entry_points(group="mltui"):
        about = point.dist.metadata if point.dist else {"Name": "", "Version": ""}
        installed.append(
            (Plugin(point.name, about["Version"], about["Name"] == "mltui"), point.load)
        )
    installed.sort(key=lambda pair: (pair[0].name != "core", pair[0].name))
    loose = [(Plugin(Path(file).stem, "file"), partial(_import_file, file)) for file in files]
    return sorted([*loose, *installed], key=lambda pair: not pair[0].built_in)


@contextmanager
def _silence() -> Iterator[None]:
    """Whatever a plugin prints while it loads, even from C, would corrupt --json."""
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        output = os.dup(1)
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(output, 1)
            os.close(output)


def _import_file(file: str) -> object:
    name = f"mltui_file_{_key(Path(file).stem)}"
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise InputError(f"{file} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _call_hooks(module: object) -> list[tuple[type, object]]:
    if isinstance(module, type):
        raise InputError("its entry point names a class: name the module that has the hooks")
    manager = pluggy.PluginManager("mltui")
    manager.add_hookspecs(hooks)
    manager.register(module)
    announcing = {"mltui_algorithms": Algorithm, "mltui_samples": Sample, "mltui_lessons": Lesson}
    implemented = [caller.name for caller in manager.get_hookcallers(module) or ()]
    for name in implemented:
        if name not in announcing:
            raise unknown("hook", name, announcing)
    if not implemented:
        raise InputError("it has no hook: mark mltui_algorithms() with @mltui.hookimpl")

    def announced() -> Iterator[tuple[type, object]]:
        for name in implemented:
            for items in getattr(manager.hook, name)():
                if not isinstance(items, list | tuple):
                    raise InputError(f"{name}() must return a list")
                yield from ((announcing[name], item) for item in items)

    return list(announced())


def _require_sound(item: Any) -> None:
    if not (isinstance(item, type) and issubclass(item, Algorithm)):
        raise InputError(f"{item!r} was announced, but is not a subclass of Algorithm")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", str(getattr(item, "name", ""))):
        raise InputError(f"{item.__name__} needs a name in lower case, such as name = 'my_model'")
    tasks = getattr(item, "tasks", ())
    if not tasks or not set(tasks) <= set(TASKS):
        raise InputError(f"{item.__name__}.tasks must be a tuple with some of {TASKS}")
    for setting in item.params():
        if setting.name in Algorithm.__annotations__ or hasattr(Algorithm, setting.name):
            raise InputError(
                f"{item.__name__}.{setting.name} is reserved, so it is no setting: "
                "remove its annotation, or choose another name"
            )
    if not callable(item.practical_rows):
        raise InputError(f"{item.__name__}.practical_rows must be a method")
    if not isinstance(item.cost, int):
        raise InputError(f"{item.__name__}.cost must be a whole number from 0 to 9")
    try:
        item()
    except InputError as error:
        raise InputError(f"a default of {item.__name__} is out of bounds: {error}") from None


def _docstring_lesson(algorithm: type[Algorithm]) -> Lesson:
    text = inspect.cleandoc(algorithm.__doc__ or "") if algorithm.summary() else ""
    return _about(algorithm, Lesson(algorithm.name, algorithm.name, text))


def _about(algorithm: type[Algorithm], lesson: Lesson) -> Lesson:
    title = lesson.title if lesson.title != lesson.id else title_of(algorithm)
    return replace(lesson, title=title, model=lesson.model or algorithm.name)


def title_of(algorithm: type[Algorithm]) -> str:
    return algorithm.title or algorithm.name.replace("_", " ").capitalize()


def _claim(what: str, name: str, item: Item, taken: dict[str, Item]) -> None:
    if name in taken:
        raise InputError(f"the {what} name '{name}' is already taken")
    taken[name] = item


def _key(name: str) -> str:
    return re.sub(r"\W", "_", name.strip().casefold())


def _reason(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r}) while loading"
    if isinstance(error, InputError):
        return str(error)
    return f"{type(error).__name__}: {error}{place_of(error, ['<module>'])}"
