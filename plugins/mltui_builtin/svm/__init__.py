"""Support vector machines."""

from mltui import Algorithm, hookimpl
from mltui_builtin.svm.svm import SVM


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [SVM]
