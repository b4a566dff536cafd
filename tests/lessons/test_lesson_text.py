"""Every lesson exists, leads somewhere, and fits its pane."""

import re

import pytest

from mltui.catalog import catalog
from mltui.contract.lessons import search_lessons
from mltui.data.request import flag_of, options
from mltui.evaluation import splits
from mltui.evaluation.metrics import METRICS
from mltui.render.look import Look
from mltui.render.markdown import draw_markdown, lesson_links
from tests.lessons.syllabus import IDS, SYLLABUS

each_lesson = pytest.mark.parametrize("name", IDS)


def test_the_lessons_are_the_syllabus_in_order():
    assert not [plugin.error for plugin in catalog().plugins if plugin.built_in and plugin.error]
    for section, names in SYLLABUS.items():
        found = [one.id for one in catalog().lessons.values() if one.section == section]
        assert [name for name in found if name in IDS] == names.split()


def test_every_algorithm_metric_and_validation_method_has_a_lesson():
    built_in = [name for p in catalog().plugins if p.built_in for name in p.algorithms]
    wanted = {*built_in, *(m.lesson for m in METRICS.values()), *splits.LESSONS.values()}
    assert wanted <= set(IDS)


@each_lesson
def test_the_header_is_complete(name):
    lesson = catalog().lessons[name]
    algorithm, sample = catalog().algorithms[lesson.model], catalog().samples[lesson.sample]
    assert sample.task in algorithm.tasks
    assert lesson.synonyms and lesson.figure and len(lesson.title) <= 22
    if name in catalog().algorithms:
        assert lesson.figure["fail"]["caption"]
        assert re.search("^## In (scikit-learn|Python)", lesson.text, re.M)


@each_lesson
def test_links_and_flags_exist(name):
    text = catalog().lessons[name].text
    assert lesson_links(text) and set(lesson_links(text)) <= set(IDS) - {name}
    assert set(re.findall(r"`(--[a-z-]+)", text)) <= {flag_of(*option) for option in options()}


@each_lesson
def test_names_in_code_font_are_knobs_settings_or_keys(name):
    lesson = catalog().lessons[name]
    settings = {s.name for kind in catalog().algorithms.values() for s in kind.params()}
    own = {setting.name for setting in catalog().algorithms[lesson.model].params()}
    knobs = {*lesson.figure["knobs"], *"frpdtz"}
    trying = re.search(r"## Try it\n(.*?)\n## ", lesson.text, re.S)[1]
    assert set(re.findall(r"`(\w+)`", trying)) <= knobs
    allowed = knobs | (own if name in catalog().algorithms else settings) | {lesson.model}
    assert set(re.findall(r"`(\w+)`", lesson.text)) <= allowed


@each_lesson
def test_the_outline_and_the_length(name):
    text = catalog().lessons[name].text
    assert {"Try it", "Worked example", "Related"} <= set(re.findall("^## (.*)", text, re.M))
    prose = re.sub(r"```.*?```|\]\(\w+\)", "", text, flags=re.S)
    assert 250 <= len(re.findall(r"[A-Za-z][\w'-]*", prose)) <= 500


@each_lesson
def test_it_fits_a_narrow_pane_and_can_be_plain_ascii(name):
    lesson = catalog().lessons[name]
    for block in re.findall(r"```\n(.*?)```", lesson.text, re.S):
        assert max(map(len, block.splitlines())) <= 36
    narrow = draw_markdown(lesson.text, 38, Look())
    assert not any("…" in part.text and "+" not in part.text for line in narrow for part in line)
    plain = Look(ascii=True)
    assert plain.text(lesson.title).isascii()
    assert all(
        part.text.isascii() for line in draw_markdown(lesson.text, 76, plain) for part in line
    )


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("L1", "lasso"),
        ("shrinkage", "ridge"),
        ("OLS", "least_squares"),
        ("bagging", "random_forest"),
    ],
)
def test_synonyms_are_found(word, name):
    assert name in [lesson.id for lesson in search_lessons(catalog().lessons.values(), word)][:4]
