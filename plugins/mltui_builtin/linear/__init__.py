"""Models that are fitted by least squares or by maximum likelihood."""

from mltui import Algorithm, hookimpl
from mltui_builtin.linear.elastic_net import ElasticNet
from mltui_builtin.linear.gradient_descent import GradientDescent
from mltui_builtin.linear.lasso import Lasso
from mltui_builtin.linear.linear import Linear
from mltui_builtin.linear.logistic import Logistic
from mltui_builtin.linear.nonlinear import Nonlinear
from mltui_builtin.linear.polynomial import Polynomial
from mltui_builtin.linear.ridge import Ridge


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [Linear, Polynomial, Nonlinear, GradientDescent, Ridge, Lasso, ElasticNet, Logistic]
