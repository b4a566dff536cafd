"""Models that are fitted by least squares or by maximum likelihood."""

from mltui import Algorithm, hookimpl
from mltui_builtin.linear.linear import Linear
from mltui_builtin.linear.logistic import Logistic
from mltui_builtin.linear.polynomial import Polynomial


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [Linear, Polynomial, Logistic]
