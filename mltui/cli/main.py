"""The `mltui` command: its subcommands, and what becomes of errors."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

import click

from mltui import __version__
from mltui.cli import (
    app,
    catalog,
    compare,
    completion,
    describe,
    learn,
    plugins,
    predict,
    runs,
    train,
    tune,
)
from mltui.cli.options import look_options
from mltui.contract import environment
from mltui.contract.errors import InputError, MltuiError, unknown
from mltui.render.plain import printable

_EXAMPLES = """\b
Examples:
  mltui                       open the app
  mltui sales.csv             open it on your own file
  mltui learn ridge           read a lesson, with its figure
  mltui train penguins -t species -m logistic
  mltui compare credit_risk -t credit_risk --save best.mltui
  mltui predict best.mltui new.csv -o predictions.csv

\b
Tab completion (or zsh_source, in zsh):
  eval "$(_MLTUI_COMPLETE=bash_source mltui)"
"""


class Commands(click.Group):
    """A first word that is no command is the data to open the app on."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        word = args[0]
        if word in self.commands or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        if word != "-" and not os.path.lexists(word):
            from mltui.catalog import catalog as installed

            if word.casefold() not in installed().samples:
                known = [*self.commands, *installed().samples, *os.listdir()]
                raise unknown("command, file or sample", word, known)
        return "", app.app, args

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        data = completion.data(ctx, self.params[0], incomplete) if incomplete else []
        return [*super().shell_complete(ctx, incomplete), *map(CompletionItem, data)]


def _add_to_environment(variable: str, separator: str, values: list[str]) -> None:
    if values:
        os.environ[variable] = separator.join(filter(None, [os.environ.get(variable), *values]))


def _load_files(_: click.Context, __: click.Parameter, files: tuple[str, ...]) -> None:
    _add_to_environment(environment.PLUGIN_FILES, os.pathsep, [os.path.abspath(f) for f in files])


def _disable(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> None:
    _add_to_environment(environment.DISABLED_PLUGINS, ",", list(names))


def _plugin_options(hidden: bool) -> list[click.Option]:
    shared: dict[str, Any] = {"multiple": True, "expose_value": False, "hidden": hidden}
    return [
        click.Option(
            ["--plugin"],
            type=click.Path(exists=True, dir_okay=False),
            metavar="FILE.py",
            callback=_load_files,
            help="Load a plugin from a file.",
            **shared,
        ),
        click.Option(
            ["--disable-plugin"],
            metavar="NAME",
            callback=_disable,
            help="Leave out a plugin, or with 'all' every third-party one.",
            **shared,
        ),
    ]


@click.group(
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[DATA | COMMAND [ARGS]...]",
    epilog=_EXAMPLES,
    params=list(_plugin_options(hidden=False)),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@look_options
@click.version_option(__version__, prog_name="mltui")
@click.pass_context
def cli(context: click.Context, ascii: bool, light: bool) -> None:
    """Learn classical machine learning, and get a model you can trust.

    DATA is a file, - for standard input, or the name of a sample.
    """
    if context.invoked_subcommand is None:
        app.open_app(None, ascii, light)


for _command in (
    *(learn.learn, catalog.algorithms, catalog.datasets, describe.describe, train.train),
    *(compare.compare, tune.tune, predict.predict, runs.runs, plugins.plugins),
):
    cli.add_command(_command)
# These two flags work after a command's name as well as before it.
for _command in (*cli.commands.values(), *plugins.plugins.commands.values(), app.app):
    _command.params += _plugin_options(hidden=True)


def main(arguments: list[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Leaving by SystemExit stops the workers and removes half-written files.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        status = cli.main(arguments, "mltui", standalone_mode=False)
        sys.stdout.flush()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "mltui"
        _fail(2, f"{error.format_message()} See `{command} --help`.")
    except InputError as error:
        _fail(2, str(error))
    except MltuiError as error:
        _fail(1, "\n".join([str(error), *getattr(error, "__notes__", [])]))
    except (click.Abort, KeyboardInterrupt):
        _fail(130, "Interrupted. Any scores that had come in are in `mltui runs`.")
    except MemoryError:
        _fail(1, "There is not enough memory for this. Try fewer rows or columns.")
    except OSError as error:
        # What could not be written must not be tried again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        _fail(1, f"{error.filename or 'Cannot write the output'}: {error.strerror or error}.")
    sys.exit(status or 0)


def _fail(status: int, message: str) -> NoReturn:
    with suppress(OSError):
        click.echo(f"mltui: {printable(message)}", err=True)
    sys.exit(status)
