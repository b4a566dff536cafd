import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mltui
from mltui.catalog import catalog
from mltui.render.look import Look

PITFALLS = Path(__file__).parents[1] / "pitfalls"


@pytest.mark.parametrize("size", [(120, 40), (80, 24)])
async def test_real_data_is_fitted_within_five_keys(using, size):
    async with using(size=size) as user:
        assert "sale_price_usd by living_area_sqft" in user.screen
        screen = await user.press("3")
        assert re.search(r"R² +0\.838 +0\.829", screen)
        assert "$ mltui train house_prices -t sale_price_usd -m linear" in screen
        screen = await user.press("2", "down", "enter", "3")
        assert "Where each species is predicted" in screen
        assert re.search(r"accuracy +0\.997 +0\.988 +0\.442", screen)

        before = user.app.tab.gallery.text
        assert "-m logistic -p C=0.1" in await user.press("tab", "left", "left", "left")
        assert user.app.tab.gallery.text != before
        assert "Confusion matrix" in await user.press("right_square_bracket")


async def test_a_bad_value_is_explained_and_every_part_leads_to_its_lesson(using):
    async with using("heart_disease", model="knn") as user:
        await user.press("tab", "enter")
        assert "must be a whole number from 1" in await user.type("0")
        await user.type("1")
        for pane, lesson in (
            ("findings", "overfitting"),
            ("metrics", "classification_metrics"),
            ("settings", "knn"),
            ("validation", "stratified_kfold"),
        ):
            getattr(user.app.tab, pane).focus()
            assert f"$ mltui learn {lesson}" in await user.press("l")
            assert "$ mltui train heart_disease" in await user.press("escape")
        await user.press("y")
        assert user.app.clipboard.endswith("-m knn -p n_neighbors=1")


async def test_from_compare_to_tune_to_predictions(using, tmp_path):
    frame = pd.read_csv(catalog().samples["credit_risk"].path)
    frame.iloc[:7, :-1].to_csv(tmp_path / "new.csv", index=False)
    async with using("credit_risk") as user:
        assert "too close to call" in await user.press("4")
        user.app.tab.leaderboard.point_at("logistic")
        assert "fits" in await user.press("u")
        assert "On 200 rows kept out" in await user.press("r")
        await user.press("s")
        assert "Saved logistic" in await user.type("best.mltui")
        assert "$ mltui train credit_risk -t credit_risk -m logistic" in await user.press("a")
        await user.press("6", "o")
        before = await user.type("best.mltui")
        assert "credit_risk: good" in before
        assert await user.press("right") != before
        await user.press("f")
        await user.type("new.csv")
        assert "Predicted credit_risk for 7 rows" in await user.press("enter")
        await user.press("h")
        assert "Leaderboard" in await user.type("Models for")
    expected = mltui.load_model(tmp_path / "best.mltui").predict_proba(tmp_path / "new.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "new_predicted.csv").iloc[:, -2:], expected)


async def test_every_reading_decision_is_changed_in_place_and_lands_in_the_command(using, write):
    rows = [
        f"{i + 1},{i % 4 + 10},{-999 if i == 3 else i * 7 % 31},{i * i / 3:.2f},{i * i / 3:.2f}"
        for i in range(40)
    ]
    write("\n".join(["Sales", "n,zone,x,total,y", *rows]))
    async with using(size=(200, 60)) as user:
        await user.press("2", "o")
        user.app.focused.value = "da"
        screen = await user.press("tab", "enter")
        assert "Skipped 1 line above the table" in screen
        assert "'total' gives 'y' away" in screen
        await user.press("x", "down", "k")
        await user.type("category")
        await user.press("down", "m")
        await user.type("-999")
        screen = await user.press("3")
        assert "-t y -m linear --drop total --kind zone=category --missing x=-999" in screen
        assert "data.csv · x · 40 rows" in await user.press("2", "t")
        assert re.search(r"40 +40 +13 +25 +507", await user.press("v", "end"))
        assert "$ mltui train data.csv" in await user.press("1", "t")


async def test_awkward_names_are_shown_as_typed_in_every_tab(using):
    async with using(str(PITFALLS / "awkward_names.csv")) as user:
        assert "price [usd]" in user.screen
        for tab in "23456":
            screen = await user.press(tab)
            assert "a b|c" in screen
            assert "\x1b" not in screen
        assert "[/b]" in screen


async def test_a_file_that_cannot_be_read_is_a_message(using, write):
    async with using(str(write("a,b\n1,2\n3,4,5\n6,7\n"))) as user:
        for tab in "23456":
            assert "Line 3 has 3 cells" in await user.press(tab)


async def test_a_crashing_or_endless_model_is_a_message_and_can_be_stopped(
    using, write, monkeypatch
):
    plugin = """
import os, mltui
class Crash(mltui.Algorithm):
    name, tasks = "crash", ("classification",)
    def fit(self, data): os.abort()
class Endless(Crash):
    name = "endless"
    def fit(self, data):
        while True: pass
@mltui.hookimpl
def mltui_algorithms(): return [Crash, Endless, 42]
"""
    monkeypatch.setenv("MLTUI_PLUGIN_FILES", str(write(plugin, "rogue.py")))
    async with using("penguins", model="crash") as user:
        assert "crashed" in user.screen
        await user.pilot.press("down")
        await user.sees("Esc stops it")
        assert "Stopped" in await user.press("escape")
        assert "42 was announced" in await user.press("P")
        assert "Where each species" in await user.press("escape", "home", "down")


async def test_every_lesson_opens_with_a_figure(using):
    async with using(size=(80, 24)) as user:
        seen = set()
        for _ in catalog().lessons:
            await user.press("right_square_bracket")
            tab = user.app.tab
            assert tab.scene.views, tab.lesson.id
            assert tab.stage.views is tab.scene.views
            assert "cannot be drawn" not in tab.stage.text
            seen.add(tab.lesson.id)
        assert seen == set(catalog().lessons)


async def test_a_lesson_can_be_searched_stepped_edited_and_come_back_to(using):
    async with using() as user:
        await user.press("slash")
        assert "$ mltui learn random_forest" in await user.type("bagging")
        assert "frame 1 of" in await user.press("full_stop")
        assert "frame 2 of" in await user.press("full_stop")
        await user.pilot.press("space")
        await user.sees("space pauses")
        await user.sees("frame 4 of")
        assert "frame 1 of" in await user.press("full_stop")
        assert "frame 5 of 5" in await user.press("right")
        await user.press("backspace")
        assert not user.app.tab.state.knobs
        await user.press("right", "right_square_bracket", "left_square_bracket", "pagedown")
        assert user.app.tab.scene.values["n_estimators"] == 5
        await user.press("l", "enter")
        assert "$ mltui learn random_forest" not in user.screen
        assert "$ mltui learn random_forest" in await user.press("escape")
        assert user.app.tab.prose.scroll_y > 0

        await user.press("slash")
        await user.type("polynomial")
        readouts = [user.app.tab.scene.readout]
        for keys in (
            ["right"],
            ["p", "up", "up", "up", "enter"],
            ["m", "up"],
            ["up", "m", "escape"],
            ["f"],
            ["d"],
        ):
            await user.press(*keys)
            assert user.app.tab.scene.readout not in readouts, keys
            readouts.append(user.app.tab.scene.readout)
            assert len(user.app.tab.state.edits) <= 2
        await user.pilot.click("#scene", offset=(25, 6))
        await user.settle()
        assert user.app.tab.scene.readout not in readouts
    async with using() as user:
        assert "$ mltui learn polynomial" in user.screen
        assert "-m polynomial -p degree=3" in await user.press("right", "t")
        assert "$ mltui learn polynomial" in await user.press("escape")
        user.app.tab.open("loocv")
        assert "-m linear --cv loo" in await user.press("t")


async def test_keys_sent_in_one_burst_reach_the_dialog_that_the_first_opens(using):
    async with using() as user:
        await user.rush("slash", *"ridge", "enter")
        await user.sees("$ mltui learn ridge")
        await user.settle()
        await user.rush("enter", *"50", "enter")
        assert 50 in dict(user.app.tab.state.knobs).values()


async def test_a_tiny_window_says_so_and_recovers(using):
    async with using() as user:
        await user.pilot.resize_terminal(30, 8)
        assert "too small" in await user.press("3")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("validation")


async def test_thousands_of_random_keys_crash_nothing(using):
    keys = [*"123456abcdefhklmnoprstuvxyzPT0", "pagedown", "end", "home", "backspace", "ctrl+p"]
    keys += ["up", "down", "left", "right", "tab", "escape"] * 3 + ["enter"] * 2
    keys += ["space", "comma", "full_stop", "slash", "question_mark", "plus", "minus"]
    keys += ["left_square_bracket", "right_square_bracket"]
    choose = random.Random(0)
    async with using("penguins", look=Look("16", ascii=True)) as user:
        visited = set()
        for pressed in range(2000):
            await user.rush(choose.choice(keys))
            visited.add(user.app.tab_name)
            if pressed % 250 == 0:
                await user.pilot.resize_terminal(*choose.choice([(80, 24), (120, 40), (61, 19)]))
        assert visited == set(user.app.TABS)
        assert user.app.is_running
