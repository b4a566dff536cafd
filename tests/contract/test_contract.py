import math
from typing import Literal

import numpy as np
import pytest

import mltui
from mltui import Algorithm, param
from mltui.catalog import catalog


class Example(Algorithm):
    size: int | None = param(None, low=1, high=9)
    rate: float | Literal["auto"] = param("auto", above=0, high=math.inf, log=True)
    shuffle: bool = param(True)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"SIZE": "3", "rate": "1e-2", "shuffle": "no"}, (3, 0.01, False)),
        ({"size": np.int64(2), "rate": "inf", "shuffle": 1}, (2, math.inf, True)),
        ({"size": "None", "rate": "Auto"}, (None, "auto", True)),
    ],
)
def test_settings_are_read_as_typed(given, expected):
    assert tuple(Example.with_settings(given).settings.values()) == expected


@pytest.mark.parametrize(
    ("name", "value"), [("size", 2.5), ("size", 10), ("size", True), ("rate", 0), ("rate", "nan")]
)
def test_a_bad_setting_is_refused_with_what_is_allowed(name, value):
    with pytest.raises(mltui.InputError, match=f"{name} must be a (whole )?number"):
        Example(**{name: value})


def test_a_logarithmic_setting_steps_through_round_numbers():
    rate, values = Example.params()[1], [0.3]
    for direction in (1, 1, 1, -1, -1, -1, -1):
        values.append(rate.stepped(values[-1], direction))
    assert values == [0.3, 0.5, 1, 2, 1, 0.5, 0.2, 0.1]


@pytest.mark.parametrize("algorithm", catalog().algorithms.values(), ids=lambda model: model.name)
def test_arrow_keys_reach_only_valid_values(algorithm):
    for setting in algorithm.params():
        value = setting.default
        for direction in [1] * 70 + [-1] * 140:
            value = setting.stepped(value, direction)
            assert setting.parse(value) == value


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([1, 2], [0, 1], "rows and columns"),
        ([[1], [2]], [0], "2 rows"),
        ([[1], [2]], [1, 2], "class codes"),
        ([["a"], ["b"]], [0, 1], "only numbers"),
    ],
)
def test_a_malformed_dataset_is_refused(X, y, cause):
    with pytest.raises(mltui.InputError, match=cause):
        mltui.Dataset(X, y, task="classification")


def test_nested_work_shares_one_budget_of_threads_and_keeps_its_order():
    def inner(item):
        return item, mltui.thread_count()

    with mltui.thread_limit(4):
        done = mltui.parallel(lambda a: mltui.parallel(inner, range(a, a + 5)), [0, 5])
    assert [pair for part in done for pair in part] == [(item, 1) for item in range(10)]


def test_a_failure_on_any_thread_is_raised():
    with mltui.thread_limit(3), pytest.raises(ZeroDivisionError):
        mltui.parallel(lambda item: 1 / item, range(-9, 9))


def test_an_algorithms_own_post_init_sees_checked_settings():
    class Careful(mltui.Algorithm):
        k: int = mltui.param(1, low=1, high=5)

        def __post_init__(self):
            seen.append(self.k)

    seen = []
    Careful(k="4")
    assert seen == [4]
    with pytest.raises(mltui.InputError, match="k must be"):
        Careful(k="abc")
