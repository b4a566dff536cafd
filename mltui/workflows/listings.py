"""The catalog as results: algorithms, samples and plugins, and as plain data for the app."""

from dataclasses import dataclass
from typing import Any

from mltui.catalog import Plugin, catalog, title_of
from mltui.contract.algorithm import Algorithm
from mltui.contract.lessons import Lesson, Sample
from mltui.contract.params import Param, spell
from mltui.contract.results import Result, as_json
from mltui.contract.views import Table, Text


@dataclass(frozen=True)
class Declaration:
    """All that the host shows of an algorithm, without any of its code."""

    name: str
    title: str
    summary: str
    tasks: tuple[str, ...]
    plugin: str
    sklearn: str
    params: tuple[Param, ...]


@dataclass(frozen=True)
class Shelf:
    algorithms: dict[str, Declaration]
    samples: dict[str, Sample]
    lessons: dict[str, Lesson]
    plugins: list[Plugin]


def shelf() -> Shelf:
    found = catalog()
    in_order = sorted(found.algorithms.values(), key=_place)
    declarations = {algorithm.name: _declaration(algorithm) for algorithm in in_order}
    return Shelf(declarations, found.samples, found.lessons, found.plugins)


def _place(algorithm: type[Algorithm]) -> int:
    """Algorithms are listed in the order in which they are taught."""
    return list(catalog().lessons).index(algorithm.name)


def _declaration(algorithm: type[Algorithm]) -> Declaration:
    plugin = catalog().plugin_of(algorithm.name).name
    about = (title_of(algorithm), algorithm.summary(), tuple(algorithm.tasks), plugin)
    return Declaration(algorithm.name, *about, algorithm.sklearn, algorithm.params())


def algorithms() -> Result:
    declarations = list(shelf().algorithms.values())
    rows = [[d.name, "both" if len(d.tasks) > 1 else d.tasks[0], d.summary] for d in declarations]
    note = "`mltui algorithms NAME` shows the settings, and `mltui learn NAME` the lesson."
    table = Table("", ("name", "task", "idea"), rows, note=note + _broken_plugins())
    return Result("algorithms", "", "", as_json(declarations), [table])


def algorithm(name: str) -> Result:
    declared = _declaration(catalog().algorithm(name))
    rows = [
        [
            f"{setting.name} {setting.symbol}".strip(),
            spell(setting.default),
            f"{setting.help} Takes {setting.allowed}.".strip(),
        ]
        for setting in declared.params
    ]
    facts = f"{declared.summary} For {' and '.join(declared.tasks)}."
    facts += f" In scikit-learn: {declared.sklearn}." if declared.sklearn else ""
    settings = [Table("", ("setting", "default", "meaning"), rows)] if rows else []
    summary = [Text("", facts.strip()), *settings]
    return Result("algorithms", declared.title, "", as_json([declared]), summary)


def datasets() -> Result:
    samples = catalog().samples.values()
    fields = ("name", "rows", "target", "task", "about")
    document: list[dict[str, Any]] = [{f: getattr(s, f) for f in fields} for s in samples]
    rows = [list(entry.values()) for entry in document]
    table = Table("", fields, rows, note="Use a name wherever a command takes DATA.")
    return Result("datasets", "", "", as_json(document), [table])


def plugins() -> Result:
    found = catalog().plugins
    return Result("plugins", "", "", as_json(found), [plugins_table(found)])


def plugins_table(found: list[Plugin]) -> Table:
    rows = [[plugin.name, plugin.version, _state(plugin)] for plugin in found]
    return Table("", ("plugin", "version", "adds"), rows)


def _state(plugin: Plugin) -> str:
    parts = ["disabled" * plugin.disabled, ", ".join(plugin.algorithms)]
    return "; ".join(filter(None, [*parts, plugin.error and f"BROKEN: {plugin.error}"]))


def _broken_plugins() -> str:
    broken = any(plugin.error for plugin in catalog().plugins)
    return " A plugin failed to load: see `mltui plugins list`." * broken
