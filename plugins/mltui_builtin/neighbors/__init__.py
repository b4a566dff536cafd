"""Nearest neighbours."""

from mltui import Algorithm, hookimpl
from mltui_builtin.neighbors.knn import KNN


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [KNN]
