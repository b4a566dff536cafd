"""Read a formula as arithmetic. It becomes a list of operations, and is never run as Python.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed)*
signed  = ("+" | "-") signed | atom (("^" | "**") signed)?
atom    = number | name | quoted name | function "(" sum ")" | "(" sum ")"
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from mltui import Feature, InputError, listed
from mltui_builtin.linear.program import FUNCTIONS, MAX_OPERATIONS, Operation

MAX_LENGTH = MAX_OPERATIONS
MAX_DEPTH = 40
MAX_PARAMETERS = 50

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<name>[^\W\d]\w*)
    | (?P<quoted>"[^"]+"|'[^']+'|`[^`]+`)
    | (?P<sign>\*\*|\S)
    )""",
    re.VERBOSE,
)
_SIGNS = {"**": "^", "·": "*", "×": "*", "−": "-"}
_ALIASES = {"ln": "log", "atan": "arctan"}


@dataclass(frozen=True)
class Formula:
    """`program` is in postfix order, and refers to `parameters` and to columns by position."""

    text: str
    program: tuple[Operation, ...]
    parameters: tuple[str, ...]


def parse(text: str, features: Sequence[Feature], declared: Collection[str] = ()) -> Formula:
    """`declared` names are parameters, as are names like b1 that cannot be a mistyped column."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula is over {MAX_LENGTH:,} characters long. Shorten it.")
    text = re.sub(r"^\s*[yŷ]\s*=", "", text)
    parser = _Parser(text, features, {name.casefold() for name in declared})
    parser.sum(0)
    if parser.tokens:
        raise parser.unexpected("an operator such as * or +")
    names = sorted(parser.parameters.values(), key=_natural)
    if not 0 < len(names) <= MAX_PARAMETERS:
        raise InputError(
            f"A formula needs from 1 to {MAX_PARAMETERS} parameters to fit, named b1, b2 and so on."
        )
    places = [float(names.index(name)) for name in parser.parameters.values()]
    program = ((op, places[int(n)] if op == "parameter" else n) for op, n in parser.program)
    return Formula(text.strip(), tuple(program), tuple(names))


def parse_start(text: str) -> dict[str, float]:
    """'b1=500,b2=1e-4' as names, in lower case, and values."""
    start = {}
    for pair in [] if text.strip().casefold() == "auto" else text.split(","):
        name, _, value = (part.strip() for part in pair.partition("="))
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if name.isidentifier() and math.isfinite(number) and name.casefold() not in start:
            start[name.casefold()] = number
        elif pair.strip():
            raise InputError(
                f"start gives each parameter one number, as in b1=500,b2=1e-4; "
                f"'{pair.strip()[:40]}' does not."
            )
    return start


class _Parser:
    def __init__(self, text: str, features: Sequence[Feature], declared: set[str]) -> None:
        found = [(str(m.lastgroup), m.group().strip()) for m in _TOKEN.finditer(text)]
        self.tokens = [(kind, _SIGNS.get(word, word)) for kind, word in reversed(found)]
        self.features, self.declared = features, declared
        self.program: list[Operation] = []
        self.parameters: dict[str, str] = {}

    def sum(self, depth: int) -> None:
        self.product(depth)
        while sign := self.take("+", "-"):
            self.product(depth)
            self.program.append((sign, 0.0))

    def product(self, depth: int) -> None:
        self.signed(depth)
        while sign := self.take("*", "/"):
            self.signed(depth)
            self.program.append((sign, 0.0))

    def signed(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"The formula nests more than {MAX_DEPTH} deep. Simplify it.")
        if sign := self.take("+", "-"):
            self.signed(depth + 1)
            self.program += [("negate", 0.0)] * (sign == "-")
            return
        self.atom(depth)
        if self.take("^"):
            self.signed(depth + 1)
            self.program.append(("^", 0.0))

    def atom(self, depth: int) -> None:
        if self.take("("):
            self.bracketed(depth)
            return
        if not self.tokens or self.tokens[-1][0] == "sign":
            raise self.unexpected("a number, a name or (")
        kind, word = self.tokens.pop()
        if kind == "number":
            if math.isinf(float(word)):
                raise InputError(f"The number {word[:40]} in the formula is too large.")
            self.program.append(("number", float(word)))
        elif kind == "name" and self.take("("):
            function = _ALIASES.get(word.casefold(), word.casefold())
            if function not in FUNCTIONS:
                raise InputError(
                    f"The formula has no function '{word}'. It has {listed(FUNCTIONS)}; "
                    "to multiply, write *."
                )
            self.bracketed(depth)
            self.program.append((function, 0.0))
        else:
            self.program.append(self.resolve(word[1:-1] if kind == "quoted" else word, kind))

    def bracketed(self, depth: int) -> None:
        self.sum(depth + 1)
        if not self.take(")"):
            raise self.unexpected("an operator or )")

    def take(self, *signs: str) -> str:
        return self.tokens.pop()[1] if self.tokens and self.tokens[-1][1] in signs else ""

    def unexpected(self, wanted: str) -> InputError:
        if not self.tokens:
            return InputError(f"The formula ends where it needs {wanted}.")
        word = self.tokens[-1][1]
        hint = " Write only the right-hand side." if word == "=" else ""
        return InputError(f"The formula has {word[:40]!r} where it needs {wanted}.{hint}")

    def resolve(self, word: str, kind: str) -> Operation:
        key, names = word.casefold(), [feature.name for feature in self.features]
        matches = [j for j, name in enumerate(names) if name == word]
        matches = matches or [j for j, name in enumerate(names) if name.casefold() == key]
        if kind == "name" and key in self.declared:
            return self.parameter(word)
        if len(matches) > 1:
            raise InputError(
                f"'{word}' could be {listed(names[j] for j in matches)}. Match the case."
            )
        numbers = [j for j, feature in enumerate(self.features) if feature.kind == "number"]
        if matches or (key == "x" and len(numbers) == 1):
            return "column", float((matches or numbers)[0])
        if kind == "name" and key == "pi":
            return "number", math.pi
        if kind == "name" and _is_parameter(key, names):
            return self.parameter(word)
        levels = [f.name for f in self.features if f.source.casefold() == key]
        near = levels or get_close_matches(word, names, n=1)
        hint = f'Did you mean "{near[0]}"?' if near else f"The columns are {listed(names)}."
        raise InputError(
            f"The formula uses '{word}', which is not a numeric column in use. {hint} "
            "If it is a parameter, give it a value in start."
        )

    def parameter(self, word: str) -> Operation:
        self.parameters.setdefault(word.casefold(), word)
        return "parameter", float(list(self.parameters).index(word.casefold()))


def _is_parameter(name: str, columns: Sequence[str]) -> bool:
    """Whether it looks like b, k or b2, and no column looks so much like it as to be meant."""
    if not re.fullmatch(r"[a-df-w][0-9]*", name):
        return False
    sibling = "[a-w]" if len(name) == 1 else f"{name[0]}[0-9]+"
    return not any(re.fullmatch(sibling, column.casefold()) for column in columns)


def _natural(name: str) -> tuple[str, int, str]:
    """b2 before b10."""
    return name.casefold().rstrip("0123456789"), len(name), name
