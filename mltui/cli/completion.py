"""What the shell offers when Tab is pressed."""

from collections.abc import Callable, Iterable
from glob import escape, glob
from typing import TYPE_CHECKING

import click

from mltui.data.request import Option

if TYPE_CHECKING:
    from mltui.catalog import Catalog

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def _from(names: Callable[["Catalog"], Iterable[str]]) -> Completer:
    def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
        from mltui.catalog import catalog

        return [name for name in names(catalog()) if name.startswith(typed)]

    return complete


models = _from(lambda found: found.algorithms)
lessons = _from(lambda found: found.lessons)
samples = _from(lambda found: found.samples)


def data(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [*samples(context, parameter, typed), *sorted(glob(f"{escape(typed)}*"))]


def for_option(name: str, option: Option) -> Completer | None:
    if valid := option.valid:
        return lambda _, __, typed: [c for c in map(str, valid.choices) if c.startswith(typed)]
    return {"model": models, "models": models, "test": data}.get(name)
