"""Every built-in passes every check, and each check catches a fault that no other does."""

import itertools

import numpy as np
import pytest

from mltui import Algorithm, Floats, InputError, Marks, Model, Step, param
from mltui.catalog import catalog
from mltui.testing import assert_conforms, basics, checks_for, laws

BUILT_IN = [name for plugin in catalog().plugins if plugin.built_in for name in plugin.algorithms]


def test_every_built_in_plugin_loads():
    assert [p for p in catalog().plugins if p.built_in and (p.error or not p.algorithms)] == []


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_conforms(name):
    assert_conforms(catalog().algorithm(name))


class Slopes(Model):
    slopes: Floats

    def predict(self, X):
        return X @ self.slopes


class Sound(Algorithm):
    name = "sound"
    tasks = ("regression",)
    model = Slopes

    def fit(self, data):
        return self.model(data.X.T @ data.y / data.n_rows)


FAULTS = []


def fault(check, advice, task="regression"):
    """Register a faulty algorithm, or a faulty model for the sound algorithm to return."""

    def register(faulty):
        members = {"model": faulty, "tasks": (task,)}
        algorithm = faulty if issubclass(faulty, Algorithm) else type("Host", (Sound,), members)
        FAULTS.append(pytest.param(algorithm, check, advice, id=faulty.__name__))
        return faulty

    return register


@fault("shapes", "must return an array")
class ReturnsAList(Slopes):
    def predict(self, X):
        return list(X @ self.slopes)


@fault("shapes", "class codes", "classification")
class ReturnsSigns(Slopes):
    def predict(self, X):
        return np.sign(X @ self.slopes)


@fault("spelling", "Did you mean 'wants_scaled'")
class Misspells(Sound):
    want_scaled = True


@fault("grid", "a value that its setting refuses")
class SuggestsTooMuch(Sound):
    share: float = param(0.5, low=0, high=1, grid=(0.1, 0.5, 2))


@fault("finite_output", "Guard against dividing by zero")
class DividesBySpread(Sound):
    def fit(self, data):
        if data.n_rows < 2:
            raise InputError("It needs two rows.")
        with np.errstate(divide="ignore"):
            return Slopes(1 / data.X.std(axis=0))


@fault("repeatability", "default_rng(data.seed)")
class Drifts(Sound):
    fits = itertools.count()

    def fit(self, data):
        return Slopes(super().fit(data).slopes + 1e-13 * next(self.fits))


@fault("untouched_input", "fit changed data.X")
class RoundsTheData(Sound):
    def fit(self, data):
        data.X.round(out=data.X)
        return super().fit(data)


@fault("untouched_input", "Predicting changed X")
class RoundsNewRows(Slopes):
    def predict(self, X):
        return X.round(out=X) @ self.slopes


@fault("row_independence", "row's position")
class CountsRows(Slopes):
    def predict(self, X):
        return X @ self.slopes + np.arange(len(X))


@fault("batch_independence", "in fit, not in predict")
class CentresSmallBatches(Slopes):
    def predict(self, X):
        return (X - X.mean(axis=0) * (1 < len(X) < 10)) @ self.slopes


@fault("one_row", "Avoid np.squeeze")
class Squeezes(Slopes):
    def predict(self, X):
        return np.squeeze(X @ self.slopes)


@fault("one_row", "or raise InputError")
class NeedsTwoRows(Sound):
    def fit(self, data):
        return Slopes(super().fit(data).slopes * (1 if data.n_rows > 1 else np.nan))


@fault("one_column", "X is still (rows, 1)")
class KeepsASingleColumn(Slopes):
    def predict(self, X):
        return X * self.slopes if X.shape[1] == 1 else X @ self.slopes


@fault("probabilities", "(rows, classes)", "classification")
class GivesOneChance(Model):
    slopes: Floats

    def predict_proba(self, X):
        return np.ones((len(X), 1))


class Chances(Model):
    shares: Floats

    def predict_proba(self, X):
        return np.tile(self.shares, (len(X), 1))


@fault("probabilities", "sum to 1")
class GivesCounts(Sound):
    tasks = ("classification",)

    def fit(self, data):
        return Chances(np.bincount(data.y) * 1.0)


@fault("probabilities", "likeliest class")
class PicksTheUnlikeliest(Sound):
    tasks = ("classification",)

    class Contrary(Chances):
        def predict(self, X):
            return self.predict_proba(X).argmin(axis=1)

    def fit(self, data):
        return self.Contrary(np.eye(data.n_classes)[0])


@fault("save_and_load", "from_state must restore")
class SavesRoughly(Slopes):
    def to_state(self):
        return {"slopes": self.slopes.round(3)}


@fault("save_and_load", "Define to_state and from_state")
class SavesAFunction(Slopes):
    def to_state(self):
        return {"slopes": self.predict}


@fault("steps", "Let both run the same code")
class StopsHalfway(Sound):
    def steps(self, data):
        yield Step(Slopes(self.fit(data).slopes / 2), "Halfway.")


@fault("sweep", "must equal a separate fit")
class SweepsWrongly(Sound):
    @classmethod
    def sweep(cls, candidates, train, X):
        return [np.zeros(len(X)) for _ in candidates]


@fault("leave_one_out", "or else return None")
class LeavesNothingOut(Sound):
    def leave_one_out(self, data):
        return self.fit(data).predict(data.X)


@fault("views", "must hold views")
class ShowsAString(Slopes):
    def views(self, data):
        return ["a figure"]


@fault("views", "must index training rows")
class MarksAMissingRow(Slopes):
    def explain(self, row, data):
        return [Marks("Rows", np.array([data.n_rows]))]


@fault("findings", "Finding objects")
class FindsAString(Slopes):
    def findings(self, data):
        return ["It did not converge."]


@fault("findings", "only declared settings")
class UsesAnUnknownSetting(Slopes):
    def settings_used(self):
        return {"depth": 3}


@fault("weights", "remove takes_weights")
class IgnoresWeights(Sound):
    takes_weights = True


@fault("missing_values", "remove takes_missing")
class PassesOnNaN(Sound):
    takes_missing = True


@fault("sparse_input", "remove takes_sparse")
class ReadsSparseAsPresence(Sound):
    takes_sparse = True

    class Presence(Slopes):
        def predict(self, X):
            return (X if isinstance(X, np.ndarray) else X != 0) @ self.slopes

    model = Presence


def failures(algorithm):
    found = {}
    for check in checks_for(algorithm):
        try:
            check()
        except AssertionError as error:
            found[check.name] = str(error)
    return found


def test_the_model_that_the_faults_are_added_to_is_sound():
    assert failures(Sound) == {}


@pytest.mark.parametrize(("algorithm", "check", "advice"), FAULTS)
def test_a_fault_fails_its_own_check_and_no_other(algorithm, check, advice):
    found = failures(algorithm)
    assert list(found) == [check], found
    assert advice in found[check]
    with pytest.raises(AssertionError):
        assert_conforms(algorithm)


def test_every_check_has_a_faulty_model():
    covered = {case.values[1] for case in FAULTS}
    assert covered == {check.__name__ for check in (*basics.CHECKS, *laws.CHECKS)}


def test_a_model_of_counts_may_refuse_negative_numbers():
    class Counts(Sound):
        def fit(self, data):
            if data.X.min() < 0:
                raise InputError("It needs counts.")
            return super().fit(data)

    assert_conforms(Counts)
