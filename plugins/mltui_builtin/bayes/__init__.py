"""Naive Bayes."""

from mltui import Algorithm, hookimpl
from mltui_builtin.bayes.naive_bayes import NaiveBayes


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [NaiveBayes]
