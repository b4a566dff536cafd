import io
import json
import sys
import zipfile

import numpy as np
import pytest
import skops.io
from sklearn.linear_model import Ridge

from mltui import Dataset
from mltui_sklearn import Discriminant, Fitted, SklearnAlgorithm

DATA = Dataset(np.random.default_rng(0).normal(size=(20, 2)), np.arange(20) % 2, "classification")


@pytest.fixture
def state():
    return Discriminant().fit(DATA).to_state()


def rewritten(state, change=lambda schema: None, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(state["estimator"])) as old,
        zipfile.ZipFile(buffer, "w", compression) as new,
    ):
        members = {name: old.read(name) for name in old.namelist()}
        schema = json.loads(members["schema.json"])
        change(schema)
        for name, content in (members | {"schema.json": json.dumps(schema)}).items():
            new.writestr(name, content)
    return state | {"estimator": buffer.getvalue()}


def test_a_rewritten_but_unchanged_archive_loads(state):
    loaded = Fitted.from_state(rewritten(state), 1)
    assert (loaded.predict_proba(DATA.X) == Discriminant().fit(DATA).predict_proba(DATA.X)).all()


@pytest.mark.parametrize("loader", ["ObjectNode", "FunctionNode", "TypeNode", "DictNode"])
def test_a_file_cannot_cause_an_import(state, loader, tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text("class Thing: ...")
    monkeypatch.syspath_prepend(tmp_path)
    node = {"__module__": "bystander", "__class__": "Thing", "__loader__": loader}
    tampered = rewritten(state, lambda schema: schema["content"]["content"].update(extra=node))
    with pytest.raises(ValueError, match=r"bystander\.Thing"):
        Fitted.from_state(tampered, 1)
    assert "bystander" not in sys.modules


@pytest.mark.parametrize("stranger", [Ridge(), np.exp], ids=["estimator", "function"])
def test_what_skops_would_trust_is_refused_unless_listed(state, stranger):
    archive = skops.io.dumps(stranger)
    assert skops.io.get_untrusted_types(data=archive) == []
    with pytest.raises(ValueError, match="does not trust"):
        Fitted.from_state(state | {"estimator": archive}, 1)


@pytest.mark.parametrize("algorithm", ["neural_network", "not_installed"])
def test_each_algorithm_has_its_own_list(state, algorithm):
    with pytest.raises(ValueError, match="LinearDiscriminantAnalysis"):
        Fitted.from_state(state | {"algorithm": algorithm}, 1)


def test_an_old_protocol_is_refused(state):
    with pytest.raises(ValueError, match="old skops protocol"):
        Fitted.from_state(rewritten(state, lambda schema: schema.update(protocol=0)), 1)


def test_a_compressed_archive_is_refused(state):
    with pytest.raises(ValueError, match="compressed"):
        Fitted.from_state(rewritten(state, compression=zipfile.ZIP_DEFLATED), 1)


def test_saving_tells_the_author_what_to_trust():
    class Forgetful(SklearnAlgorithm):
        name = "forgetful"
        tasks = ("regression",)

        def estimator(self, data):
            return Ridge()

    with pytest.raises(TypeError, match=r"Ridge.*`trusted`"):
        Forgetful().fit(Dataset(DATA.X, DATA.y)).to_state()
