"""Each figure shows what its lesson, and its way to fail, say that it does."""

import re
from decimal import Decimal

import numpy as np
import pytest

from mltui.workflows.learn.play import play
from mltui.workflows.learn.scene import Edit, Play
from tests.lessons.syllabus import scene, scores


def valid(lesson, failing=False, **knobs):
    return scores(scene(lesson, failing, **knobs))[1]


def bars(lesson, failing=False, **knobs):
    return np.array(scene(lesson, failing, **knobs).views[0].values)


@pytest.mark.parametrize(
    ("lesson", "mended"),
    [
        ("preprocessing", {"scale": True}),
        ("linear", {"outliers": 0}),
        ("polynomial", {"degree": 4}),
        ("polynomial", {"alpha": 1}),
        ("polynomial", {"rows": 100}),
        ("nonlinear", {"start": "b1=1,b2=1.3"}),
        ("gradient_descent", {"learning_rate": 0.5}),
        ("ridge", {"alpha": 2}),
        ("elastic_net", {"alpha": 0.5}),
        ("logistic", {"data": "blobs"}),
        ("knn", {"scale": True}),
        ("svm", {"gamma": 1}),
        ("decision_tree", {"data": "curve"}),
        ("random_forest", {"data": "curve"}),
        ("adaboost", {"outliers": 0}),
        ("gradient_boosting", {"learning_rate": 0.1, "max_leaf_nodes": 2}),
        ("xgboost", {"gamma": 0}),
    ],
)
def test_a_failure_is_worse_than_its_remedy(lesson, mended):
    assert valid(lesson, True) > 1.15 * valid(lesson, True, **mended)
    assert scene(lesson, True).caption != scene(lesson, True, **mended).caption


def test_lasso_drops_the_junk_and_one_twin_by_chance():
    assert list(np.flatnonzero(bars("lasso", alpha=0.5))) == [0, 1, 2]
    assert list(np.flatnonzero(bars("lasso", alpha=2))) == [0, 1]
    kept = [tuple(bars("lasso", True, seed=seed)[:2] != 0) for seed in range(6)]
    assert sum(kept[0]) == 1 and {(True, False), (False, True)} <= set(kept)


def test_elastic_net_shares_and_selects():
    mixed, as_lasso, as_ridge = (bars("elastic_net", l1_ratio=mix) for mix in (0.7, 1, 0))
    assert mixed[0] == pytest.approx(mixed[1], rel=0.1) and not mixed[3:].any()
    assert np.count_nonzero(as_lasso[:2]) == 1 and as_ridge.all()


def test_penalties_beat_least_squares():
    plain, *penalised = scores(scene("regularization"))
    assert max(penalised) < plain
    _, shrunk, plain = scores(scene("ridge"))
    assert shrunk < plain
    _, many_shrunk, many_plain = scores(scene("ridge", data="sparse"))
    assert many_plain - many_shrunk > 2 * (plain - shrunk)
    wild, calm = (bars("ridge", data="twins", alpha=alpha)[:2] for alpha in (0.001, 2))
    assert np.ptp(wild) > 10 * np.ptp(calm)


def test_the_sign_of_bedrooms_flips():
    alone, held = (scene("multiple_linear", columns=n).views[0].terms[1] for n in (1, 2))
    assert alone.term == "bedrooms" and alone.estimate > 0 > held.estimate
    _, a, b, single = scene("multiple_linear", True).views[0].terms
    assert min(a.std_error, b.std_error) > 10 * single.std_error


def test_one_unseen_word_rules_out_spam():
    assert scene("naive_bayes", True).views[0].title.startswith("Why ham")
    assert scene("naive_bayes", True, alpha=0.01).views[0].title.startswith("Why spam")
    assert valid("naive_bayes", data="xor") > 35


def test_a_message_is_read_in_order_and_earlier_words_stay_put():
    few, every = (scene("naive_bayes", step=step).views[0] for step in (2, 5))
    assert (few.columns, few.rows) == (every.columns, every.rows[:3])
    assert [row[0] for row in every.rows[1:]] == scene("naive_bayes").values["message"].split()
    assert every.rows[-1][-1] == scene("naive_bayes").views[0].rows[-1][-1]


def test_the_sum_in_a_caption_holds_as_printed():
    for step in range(4):
        caption = scene("lasso", step=step).caption
        error, penalty, total = re.findall(r"(?:MSE|penalty|=) (\d+(?:\.\d+)?)", caption)
        assert Decimal(error) + Decimal(penalty) == Decimal(total)


def test_a_stump_that_draws_no_cut_says_so():
    assert "on both sides" in scene("adaboost", step=2).caption
    assert ", else " in scene("adaboost", step=0).caption


def test_a_hold_out_steadies_with_rows_and_suffers_from_too_few():
    usual, many, starved = (
        np.array(scene("holdout", **knobs).views[1].values)
        for knobs in ({}, {"rows": 400}, {"test_size": 0.9})
    )
    assert np.ptp(many) / np.ptp(usual) == pytest.approx(0.5, abs=0.1)
    assert starved.mean() > usual.mean()


def test_typed_posts_are_classified():
    for message, mood in (("i love it, thanks", "positive"), ("i hate this, so sad", "negative")):
        assert mood in scene("svm", data="social_posts", message=message).caption


def test_a_row_beyond_the_margin_does_not_move_the_street():
    usual, added = (play(Play("svm", edits=edits)) for edits in ((), (Edit((-2.8, -2.5)),)))
    before, after = (shown.views[0].regions.margin for shown in (usual, added))
    assert after == pytest.approx(before, abs=0.02)


def test_k_smooths_and_then_overlooks():
    assert scores(scene("knn"))[0] == 0 and valid("knn", n_neighbors=7) < valid("knn")
    regions = scene("knn", data="rare", n_neighbors=40).views[0].regions
    assert not regions.probabilities.argmax(axis=2).any()
    rings = [s for s in scene("knn", n_neighbors=7).views[0].series if s.style == "marks"]
    assert [len(series.x) for series in rings] == [7]


def test_boosting_overfits_with_more_trees():
    few, many = (scores(scene("gradient_boosting", n_estimators=count)) for count in (20, 100))
    assert many[0] < few[0] and many[1] > few[1]


def test_stumps_cannot_learn_xor():
    assert valid("adaboost", data="xor") > 30 > 3 * valid("adaboost", data="xor", max_depth=2)


@pytest.mark.parametrize("leak", ["target_copy", "row_id", "duplicates", "selection"])
def test_a_leak_flatters_only_the_cross_validated_score(leak):
    claimed, real = scores(scene("leakage", leak=leak))
    assert claimed > 70 and 42 < real < 58
    assert scores(scene("leakage", leak="none"))[0] < 62


def test_each_assumption_is_seen_to_break():
    for name in scene("assumptions").knobs[0].choices:
        (_, broken), (_, healthy) = scene("assumptions", assumption=name).readout
        assert "(ok)" in healthy and "(ok)" not in broken, name


def test_metrics_respond_as_told():
    assert "undefined" in scene("mape", actual=0).caption
    assert scores(scene("mape", actual=5))[0] > 5 * scores(scene("mape"))[0]
    assert valid("r2", True) < 0 < valid("r2", noise=2) < valid("r2")
    low, high = (scores(scene("classification_metrics", threshold=cut)) for cut in (0.1, 0.5))
    assert low[1] < high[1] and low[2] > high[2]
    assert scores(scene("baseline", True))[:2] == [10, 10]


def test_the_best_line_can_be_approached_but_not_beaten():
    yours, best = scores(scene("least_squares", slope=0.95, intercept=0.2))
    assert best < yours < scores(scene("least_squares"))[0] / 5


def test_only_stratified_folds_share_the_rare_class():
    assert "2, 2, 2, 2 and 2" in scene("stratified_kfold", shuffle=3).caption
    assert " 0," in scene("stratified_kfold", stratify=False).caption


def test_the_winner_of_a_grid_is_optimistic():
    _, claimed, tested = np.mean([scores(scene("grid_search", seed=s)) for s in range(20)], axis=0)
    assert claimed > tested
    assert np.isfinite(scene("grid_search", step=4).views[1].values).sum() == 5
