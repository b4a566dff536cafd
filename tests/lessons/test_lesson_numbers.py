"""Every number in every lesson, against what the product computes.

A function named after the lesson, in a `worked_` module, gives those of its worked example.
`ELSEWHERE` gives those of the other sections, except for the 0, 1 and 2 of formulas.
"""

import re
from statistics import NormalDist

import pytest

from mltui.catalog import catalog
from mltui.evaluation import splits
from mltui.workflows.learn.rows import ROWS
from tests.lessons import worked_algorithms, worked_concepts
from tests.lessons.arithmetic import algorithm, dataset
from tests.lessons.syllabus import IDS

NUMBER = re.compile(r"(?<![\w.])−?\d+(?:\.\d+)?")
ELSEWHERE = {
    "baseline": [90],  # The accuracy in its worked example.
    "gradient_boosting": [8, 32],  # Leaves; checked below.
    "rmse": [100 * (2 * NormalDist().cdf(2) - 1)],
    "mape": [100, 100],  # Per cent.
    "r2": [0.8, 100 * 0.8],
    "classification_metrics": [100 * (2 + 88) / 100],
    "holdout": [ROWS.high],
    "kfold": [splits.FOLDS],
}


def assert_shown(texts, values):
    assert len(texts) == len(values), (texts, values)
    for text, value in zip(texts, values, strict=True):
        half = 0.5 * 10.0 ** -len(text.partition(".")[2])
        assert float(text.replace("−", "-")) == pytest.approx(value, abs=half + 1e-9), texts


@pytest.mark.parametrize("name", IDS)
def test_every_number(name):
    text = re.sub(r"^\d\. ", "", catalog().lessons[name].text, flags=re.M)
    before, worked, after = re.split(r"## Worked example\n(.*?)\n## ", text, flags=re.S)
    module = worked_algorithms if name in catalog().algorithms else worked_concepts
    assert_shown(NUMBER.findall(worked), getattr(module, name)())
    others = [n for n in NUMBER.findall(f"{before} {after}") if n not in ("0", "1", "2", "−1")]
    assert_shown(others, ELSEWHERE.get(name, []))


def test_the_usual_sizes_of_a_boosted_tree_are_on_its_grid():
    grid = algorithm("gradient_boosting").grid(dataset([1, 2], [1, 2]))["max_leaf_nodes"]
    assert set(ELSEWHERE["gradient_boosting"]) <= set(grid)
