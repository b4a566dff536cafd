"""Model files. docs/model-files.md describes the format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mltui.catalog import catalog
from mltui.contract.errors import InputError, ModelError
from mltui.contract.findings import Finding
from mltui.data.encoders import Levels, Number, Words
from mltui.data.recipe import Recipe
from mltui.data.replay import typed_row
from mltui.data.table import Reading
from mltui.evaluation.intervals import Intervals
from mltui.evaluation.pipeline import Pipeline, Target
from mltui.store.archive import Format
from mltui.store.codec import Codec


@dataclass(frozen=True, eq=False)
class Predictor:
    """All that prediction needs. `readings` has the features and, last, the target."""

    pipeline: Pipeline
    readings: dict[str, Reading]
    intervals: Intervals | None
    no_header: bool = False

    @property
    def features(self) -> list[str]:
        return list(self.readings)[:-1]


MODEL_FORMAT = Format(
    "mltui model",
    1,
    (Predictor, Pipeline, Target, Recipe, Number, Levels, Words, Reading, Intervals),
)


def save_predictor(path: Path, predictor: Predictor, about: dict[str, Any]) -> None:
    """`about` goes into the header, for people to read."""
    algorithm = predictor.pipeline.algorithm
    plugin = catalog().plugin_of(algorithm)
    header = {"algorithm": algorithm, "plugin": plugin.name, "plugin_version": plugin.version}
    try:
        if not plugin.built_in:  # A file that could not be opened again must not be written.
            codec = Codec()
            codec.decode(codec.encode(predictor.pipeline.model))
        MODEL_FORMAT.write(path, header | about, predictor)
    except (TypeError, ValueError) as error:
        raise ModelError(f"{algorithm} cannot be saved: {error}.") from None


def load_predictor(path: Path) -> tuple[Predictor, dict[str, Any]]:
    """A model file's predictor and its header."""
    header = MODEL_FORMAT.read_header(path)
    with MODEL_FORMAT.reading(path):
        if header["algorithm"] not in catalog().algorithms:
            plugin, version = header["plugin"], header["plugin_version"]
            remedy = f"Install or enable its plugin, {plugin} {version},"
            if version == "file":
                remedy = f"Pass --plugin {plugin}.py"
            error = InputError(f"{path} holds a {header['algorithm']} model. {remedy} to use it.")
            raise catalog().with_suspects(error, header["algorithm"])
        predictor: Predictor = MODEL_FORMAT.read_body(path)
        _try_out(predictor)
    return predictor, header


def findings_in(header: dict[str, Any]) -> list[Finding]:
    """What training found that still matters to whoever uses the model."""
    return [
        Finding(f["code"], f"In training: {f['message']}", tuple(f["columns"]), f["lesson"])
        for f in header.get("findings", ())
    ]


def _try_out(predictor: Predictor) -> None:
    """Predict one empty row, so that parts which do not fit together fail now and by name."""
    pipeline = predictor.pipeline
    readings = {name: predictor.readings[name] for name in predictor.features}
    predicted = pipeline.target.decide(pipeline.outputs(typed_row({}, readings)))
    if predictor.intervals:
        bands = len(predictor.intervals.edges) + 1
        if not len(predictor.intervals.below) == len(predictor.intervals.above) == bands:
            raise ValueError("its intervals do not fit together")
        predictor.intervals.around(predicted)
