"""Every check, for each task of an algorithm."""

from collections.abc import Callable
from dataclasses import dataclass

from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import MltuiError
from mltui.evaluation.pipeline import blaming
from mltui.testing import basics, laws
from mltui.testing.subject import Subject

_CLASS_COUNTS = {"regression": (0,), "classification": (2, 3)}


@dataclass(frozen=True)
class Check:
    """Calling it raises an AssertionError that says what to change."""

    rule: Callable[[Subject], None]
    subject: Subject

    @property
    def name(self) -> str:
        return self.rule.__name__

    @property
    def case(self) -> str:
        classes = self.subject.n_classes
        return f"{classes} classes" if classes else "regression"

    def __str__(self) -> str:
        return f"{self.subject.algorithm.name}-{self.name}-{self.case.replace(' ', '_')}"

    def __call__(self) -> None:
        failure = None
        try:
            with blaming(self.subject.algorithm.name):
                try:
                    self.rule(self.subject)
                except AssertionError as error:
                    failure = error
        except MltuiError as error:
            raise AssertionError(str(error)) from error
        if failure:
            raise failure


def checks_for(algorithm: Algorithm | type[Algorithm]) -> list[Check]:
    """The checks for a class with its defaults, or for an instance with its own settings."""
    instance = algorithm() if isinstance(algorithm, type) else algorithm
    subjects = [Subject(instance, n) for task in instance.tasks for n in _CLASS_COUNTS[task]]
    rules = (*basics.CHECKS, *laws.claimed_by(instance))
    return [
        Check(rule, subject)
        for rule in rules
        for subject in subjects
        if subject.n_classes or rule is not basics.probabilities
    ]


def assert_conforms(algorithm: Algorithm | type[Algorithm]) -> None:
    for check in checks_for(algorithm):
        check()
