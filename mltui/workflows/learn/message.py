"""The figure of a model of text: a typed message is read word by word, and then explained."""

import numpy as np

from mltui.contract.params import Param
from mltui.contract.views import Marks, Table, View
from mltui.contract.wording import format_number
from mltui.data.table import Table as DataTable
from mltui.workflows.learn.companions import outcome
from mltui.workflows.learn.rows import column_of
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import Trained, side_by_side

MESSAGE = Param("message", "thanks for a great day", "text", help="Type a text to classify.")
_MOST_WORDS = 60
_WORDS_LISTED = 7


def of_text(stage: Stage, training: Trained, message: str) -> Scene:
    words = message.split()[:_MOST_WORDS]
    step = stage.step(len(words) + 2)
    read = " ".join(words[:step])
    row = _as_rows(training, [read])
    if step > len(words):
        reasons = [view for view in training.explain(-1, row) if not isinstance(view, Marks)]
    else:
        reasons = [_word_by_word(training, words, step)]
    beside = training.own_view(-1, "words") or outcome(stage, training, -1)
    read = f"“{'…' * (len(read) > 90)}{read[-90:]}”" if step else "Before any word"
    return Scene(
        [*reasons[:1], beside],
        readout=side_by_side(*training.outcomes()),
        caption=f"{read}: {training.verdict(-1, row)}. Words that training never saw are skipped.",
        step=step,
        n_steps=len(words) + 2,
    )


def _word_by_word(training: Trained, words: list[str], step: int) -> View:
    """The prediction after each word so far, and for probabilities what it did to the odds."""
    pipeline, target = training.pipeline(), training.prepared.target
    texts = [" ".join(words[:count]) for count in range(len(words) + 1)]
    outputs = pipeline.outputs(_as_rows(training, texts))
    columns = {"word": ["(none yet)", *words]}
    if outputs.ndim == 2:
        code = int(outputs[-1].argmax()) if target.positive is None else target.positive
        odds = outputs[:, code] / np.delete(outputs, code, axis=1).sum(axis=1)
        columns["odds"] = ["", *(f"× {format_number(by, 3)}" for by in odds[1:] / odds[:-1])]
        columns[f"P({target.classes[code]})"] = [f"{p:.1%}" for p in outputs[:, code]]
    elif target.classes:
        columns["prediction"] = [target.classes[int(k)] for k in target.decide(outputs)]
    else:
        columns["prediction"] = [format_number(value, 3) for value in outputs]
    rows = list(zip(*columns.values(), strict=True))[: step + 1][-_WORDS_LISTED:]
    return Table("Word by word", list(columns), rows, [len(rows) - 1])


def _as_rows(training: Trained, texts: list[str]) -> DataTable:
    return DataTable("", (column_of(training.rows.train.features[0], np.array(texts)),))
