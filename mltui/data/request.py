"""Everything that a user can ask for, declared once.

A command's flags, the Python keywords and the command that repeats a result all follow from the
fields of `Request`. This module stays free of numpy, so that `mltui --help` is quick.
"""

import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self

from mltui.contract.errors import InputError, unknown
from mltui.contract.params import Param, spell

KINDS = ("number", "category", "text", "date", "id")
SCHEMES = ("kfold", "stratified", "holdout", "loo", "group", "time", "none")

Shape = Literal["one", "switch", "names", "many", "pairs"]


@dataclass(frozen=True)
class Option:
    """How a field is typed: one value, a switch, `a,b`, a repeated value, or `KEY=VALUE`s."""

    topic: Literal[
        "reading", "problem", "validation", "model", "compare", "tune", "predict", "machine"
    ]
    help: str
    metavar: str = ""
    shape: Shape = "one"
    short: str = ""
    flag: str = ""
    valid: Param | None = None


def _option(default: Any, *arguments: Any, **details: Any) -> Any:
    metadata = {"option": Option(*arguments, **details)}
    return field(default=default, metadata=metadata)


def _one_of(*choices: str) -> Param:
    return Param("", None, "choice", choices)


@dataclass(frozen=True)
class Piped:
    """Input that could be read only once, kept in a temporary file."""

    path: Path

    def __str__(self) -> str:
        return "-"


@dataclass(frozen=True)
class Request:
    """`data` is a path, a sample's name, a dict of columns or a data frame."""

    data: Any = None
    every_row: bool = False
    """For prediction, where skipping a real row does more harm than keeping a doubtful one."""

    target: str | None = _option(None, "problem", "The column to predict.", "COL", short="-t")
    model: str | None = _option(None, "model", "The algorithm.", "NAME", short="-m")
    params: tuple[tuple[str, Any], ...] = _option(
        (), "model", "A setting of the algorithm.", "KEY=VALUE", "pairs", "-p", "--param"
    )
    models: tuple[str, ...] = _option(
        (), "compare", "Compare only these algorithms.", "NAME", "many", "-m", "--model"
    )
    budget: float | None = _option(
        None, "compare", "Stop a model after this long (default 60).", "SECONDS",
        valid=Param("", None, "float", above=0),
    )  # fmt: skip
    grid: tuple[tuple[str, Any], ...] = _option(
        (), "tune", "Values to try for a setting.", "KEY=V1,V2", "pairs"
    )

    rename: tuple[tuple[str, str], ...] = _option(
        (), "predict", "Use a column in place of one that the model needs.", "COL=NEEDED", "pairs"
    )
    features: tuple[str, ...] = _option((), "problem", "Use only these columns.", "A,B", "names")
    drop: tuple[str, ...] = _option((), "problem", "Leave these columns out.", "A,B", "names")
    task: str | None = _option(
        None, "problem", "Override the guess.", valid=_one_of("regression", "classification")
    )
    positive: str | None = _option(None, "problem", "The positive class (the rarer).", "LABEL")
    threshold: float | None = _option(
        None, "problem", "Predict the positive class from this probability.", "P",
        valid=Param("", None, "float", low=0, high=1),
    )  # fmt: skip
    balance: bool = _option(False, "problem", "Weigh all classes alike.", shape="switch")
    weight: str | None = _option(None, "problem", "A column of row weights.", "COL")
    log_target: bool = _option(False, "problem", "Fit the target's logarithm.", shape="switch")
    no_scale: bool = _option(False, "problem", "Do not standardise numbers.", shape="switch")

    cv: str | None = _option(None, "validation", "How to validate.", valid=_one_of(*SCHEMES))
    folds: int | None = _option(
        None, "validation", "How many folds (5).", "K",
        valid=Param("", None, "int", low=2, high=1000),
    )  # fmt: skip
    test_size: float | None = _option(
        None, "validation", "The share of rows held out (0.2).", "F",
        valid=Param("", None, "float", above=0, high=0.9),
    )  # fmt: skip
    group: str | None = _option(None, "validation", "Keep these groups whole.", "COL")
    time: str | None = _option(None, "validation", "Validate on later rows.", "COL")
    test: Any = _option(None, "validation", "Also score on this file.", "FILE")
    metric: str | None = _option(None, "validation", "The metric to rank by.", "NAME")
    seed: int = _option(
        0, "validation", "Seed for all randomness (0).", "N",
        valid=Param("", None, "int", low=0, high=2**32 - 1),
    )  # fmt: skip

    kind: tuple[tuple[str, str], ...] = _option(
        (), "reading", f"Read a column as {', '.join(KINDS)}.", "COL=KIND", "pairs"
    )
    missing: tuple[str, ...] = _option(
        (), "reading", "Read this as missing; COL=TOKEN for one column.", "TOKEN", "many"
    )
    sep: str | None = _option(None, "reading", "The separator: a character, tab or space.", "CHAR")
    decimal: str | None = _option(
        None, "reading", "The decimal mark.", valid=_one_of("point", "comma")
    )
    dates: str | None = _option(
        None, "reading", "The order in 01/02/03.", valid=_one_of("dmy", "mdy", "ymd")
    )
    encoding: str | None = _option(None, "reading", "The text encoding.", "NAME")
    sheet: str | None = _option(None, "reading", "The sheet of a workbook.", "NAME")
    no_header: bool = _option(False, "reading", "The first row is data.", shape="switch")
    header: bool = _option(False, "reading", "The first row holds names.", shape="switch")

    jobs: int | None = _option(
        None, "machine", "Use at most this many threads.", "N",
        valid=Param("", None, "int", low=1, high=1024),
    )  # fmt: skip

    @classmethod
    def from_keywords(cls, data: Any, keywords: Mapping[str, Any]) -> Self:
        """A request from flags or Python keywords, each checked."""
        declared = {entry.name: (entry, option) for entry, option in options()}
        values = {}
        for name, given in keywords.items():
            if name not in declared:
                raise unknown("option", name, declared)
            if given is not None:
                values[name] = _checked(*declared[name], given)
        return cls(os.fspath(data) if isinstance(data, os.PathLike) else data, **values)

    def only(self, *topics: str) -> Self:
        """This request with the options of all other topics back at their defaults."""
        rest = {
            e.name: getattr(Request, e.name)
            for e, option in options()
            if option.topic not in topics
        }
        return replace(self, **rest)

    def arguments(self) -> list[str]:
        """The command-line arguments that repeat this request."""
        words = [source_name(self.data)]
        for entry, option in options():
            value = getattr(self, entry.name)
            if value != entry.default if entry.name != "test" else value is not None:
                words += _words(option.short or flag_of(entry, option), option, value)
        return words


def options() -> Iterator[tuple[Field[Any], Option]]:
    return ((entry, entry.metadata["option"]) for entry in fields(Request) if entry.metadata)


def flag_of(entry: Field[Any], option: Option) -> str:
    return option.flag or "--" + entry.name.replace("_", "-")


def source_name(data: Any) -> str:
    """How a source is written in a command. Columns in memory have no such name."""
    if not isinstance(data, str | Piped | os.PathLike):
        return "DATA"
    return f"./{data}" if str(data).startswith("-") and str(data) != "-" else str(data)


def _checked(entry: Field[Any], option: Option, given: Any) -> Any:
    flag = flag_of(entry, option)
    if option.valid:
        return replace(option.valid, name=flag).parse(given)
    if option.shape == "switch":
        return bool(given)
    if entry.name == "model" and not isinstance(given, str):
        raise InputError(
            "model takes a name. To add your own, list its file in MLTUI_PLUGIN_FILES."
        )
    if option.shape == "one":
        return given if entry.name == "test" else str(given)
    if isinstance(given, Mapping) and option.shape != "pairs":
        return tuple(f"{key}={value}" for key, value in given.items())
    if isinstance(given, Mapping):
        return tuple((str(key), value) for key, value in given.items())
    items: list[Any] = [given] if isinstance(given, str | int | float) else list(given)
    if option.shape != "pairs":
        return tuple(map(str, items))
    for item in items:
        if "=" not in item:
            raise InputError(f"{flag} takes {option.metavar}, not '{item}'.")
    # A column's name may hold "=", and so may a setting's value.
    split = str.rsplit if option.topic == "reading" else str.split
    return tuple((key.strip(), value) for key, value in (split(item, "=", 1) for item in items))


def _words(flag: str, option: Option, value: Any) -> list[str]:
    if option.shape == "switch":
        return [flag]
    if option.shape == "one":
        given = [source_name(value) if option.metavar == "FILE" else spell(value)]
    elif option.shape == "pairs":
        given = [f"{key}={_spell_all(item)}" for key, item in value]
    elif option.shape == "names" and not any("," in name for name in value):
        given = [",".join(value)]
    else:
        given = list(value)
    return [word for item in given for word in (flag, item)]


def _spell_all(value: Any) -> str:
    many = not isinstance(value, str) and hasattr(value, "__iter__")
    return ",".join(map(spell, value)) if many else spell(value)


def shell_words(words: list[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """One shell word. Control characters are spelt out, so that the command can be shown."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"
