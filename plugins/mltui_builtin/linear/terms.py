"""Coefficients for people: in the data's own units, as a table, an equation and a breakdown."""

from collections.abc import Iterable, Sequence

import numpy as np

from mltui import Bars, Dataset, Feature, Floats, Term, Text, counted, format_number

_EQUATION_TERMS = 12
_BARS = 12


def in_own_units(
    intercept: float, coef: Floats, features: Sequence[Feature]
) -> tuple[float, Floats]:
    """The same line over unscaled columns: b·(x - c)/s = (b/s)·x - (b/s)·c."""
    slopes = coef / [feature.scale for feature in features]
    return intercept - float(slopes @ [feature.center for feature in features]), slopes


def unit_change(features: Sequence[Feature]) -> Floats:
    """`in_own_units` as a matrix over (intercept, slopes), which carries standard errors too."""
    change = np.diag([1.0, *(1 / feature.scale for feature in features)])
    change[0, 1:] = [-feature.center / feature.scale for feature in features]
    return change


def plain_terms(intercept: float, coef: Floats, features: Sequence[Feature]) -> list[Term]:
    intercept, slopes = in_own_units(intercept, coef, features)
    names = (feature.name for feature in features)
    return [Term("intercept", intercept), *map(Term, names, (slopes + 0.0).tolist())]


def with_errors(
    names: Iterable[str], estimates: Floats, errors: Floats, freedom: int | None
) -> list[Term]:
    """Terms with t tests and 95% intervals, or z tests if `freedom` is None.

    An error of NaN marks an estimate that the data does not determine.
    """
    from scipy.special import ndtr, ndtri, stdtr, stdtrit

    reach = float(ndtri(0.975) if freedom is None else stdtrit(freedom, 0.975))
    terms = []
    for name, estimate, error in zip(names, estimates.tolist(), errors.tolist(), strict=True):
        if 0 < error < np.inf:
            score = estimate / error
            tail = ndtr(-abs(score)) if freedom is None else stdtr(freedom, -abs(score))
            interval = estimate - reach * error, estimate + reach * error
            terms.append(Term(name, estimate, error, score, 2 * float(tail), *interval))
        else:
            terms.append(Term(name, estimate, 0.0 if error == 0 else None))
    return terms


def sum_of_terms(terms: Sequence[Term]) -> str:
    """'3.1 + 0.52·age − 7·[city=Oslo]', without the zeros and cut to what can be read."""
    # Levels come last, as those of one column could fill all the room.
    used = sorted((term for term in terms if term.estimate), key=lambda term: "=" in term.term)
    text = ""
    for term in used[:_EQUATION_TERMS]:
        name = f"[{term.term}]" if "=" in term.term else term.term
        text += f" {'−' if term.estimate < 0 else '+'} {format_number(abs(term.estimate))}"
        text += "" if name == "intercept" else f"·{name}"
    if len(used) > _EQUATION_TERMS:
        text += f" + {counted(len(used) - _EQUATION_TERMS, 'more term')}"
    return f"−{text[3:]}" if text.startswith(" −") else text[3:] or "0"


def equation(target: str, terms: Sequence[Term]) -> Text:
    return Text("Equation", f"{target} = {sum_of_terms(terms)}", name="equation")


def contributions(coef: Floats, row: Floats, data: Dataset, axis: str, base: float) -> Bars:
    """How far each of the user's columns moves a row's score from that of the average row.

    `base` is the intercept. A word counts from zero, since most are absent from any one text.
    """
    means = data.row_weights @ data.X / data.row_weights.sum()
    means[[feature.kind == "word" for feature in data.features]] = 0
    labels: dict[str, str] = {}
    moves: dict[str, float] = {}
    for feature, value, move in zip(data.features, row, coef * (row - means), strict=True):
        key = feature.source if feature.kind == "level" else feature.name
        moves[key] = moves.get(key, 0.0) + float(move)
        if feature.kind == "number":
            own = feature.unscale(value)  # Four digits may be a year, which takes no comma.
            labels[key] = f"{key} = " + (f"{own:z.4g}" if abs(own) < 9_999 else format_number(own))
        elif value:
            is_level = feature.kind == "level"
            labels[key] = f"{key} = {feature.label}" if is_level else f"“{feature.label}”"
    order = sorted((key for key in moves if moves[key]), key=lambda key: -abs(moves[key]))
    shown, rest = order[:_BARS], order[_BARS:]
    names, values = [labels.get(key, key) for key in shown], [moves[key] for key in shown]
    if rest:
        names.append(counted(len(rest), "other"))
        values.append(sum(moves[key] for key in rest))
    note = (
        f"An average row scores {format_number(base + float(means @ coef))}; "
        f"these bring it to {format_number(base + float(row @ coef))}."
    )
    return Bars("What moves this prediction", names, values, axis, name="why", note=note)
