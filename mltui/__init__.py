"""Learn classical machine learning, and get a model you can trust, in the terminal.

This is the one import surface for users and plugins. Each name loads when it is first used, so
that `mltui --help` does not wait for numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from mltui.api import (
        Report as Report,
        SavedModel as SavedModel,
        algorithm as algorithm,
        compare as compare,
        describe as describe,
        load_model as load_model,
        train as train,
        tune as tune,
    )
    from mltui.contract.algorithm import Algorithm as Algorithm
    from mltui.contract.arrays import (
        Bools as Bools,
        Floats as Floats,
        Ints as Ints,
        Matrix as Matrix,
        as_dense as as_dense,
        as_matrix as as_matrix,
    )
    from mltui.contract.dataset import Dataset as Dataset, Feature as Feature, Task as Task
    from mltui.contract.errors import (
        InputError as InputError,
        MltuiError as MltuiError,
        ModelError as ModelError,
        listed as listed,
    )
    from mltui.contract.findings import Finding as Finding
    from mltui.contract.hooks import hookimpl as hookimpl
    from mltui.contract.kernels import kernel as kernel
    from mltui.contract.lessons import Lesson as Lesson, Sample as Sample
    from mltui.contract.model import Model as Model, Step as Step
    from mltui.contract.params import Value as Value, param as param
    from mltui.contract.threads import (
        parallel as parallel,
        thread_count as thread_count,
        thread_limit as thread_limit,
    )
    from mltui.contract.views import (
        Bars as Bars,
        Coefficients as Coefficients,
        Deferred as Deferred,
        Heatmap as Heatmap,
        Influence as Influence,
        Marks as Marks,
        Plot as Plot,
        Rule as Rule,
        Series as Series,
        Table as Table,
        Term as Term,
        Text as Text,
        Tree as Tree,
        View as View,
    )
    from mltui.contract.wording import counted as counted, format_number as format_number
else:
    _NAMES = {
        "contract.algorithm": "Algorithm",
        "contract.arrays": "Bools Floats Ints Matrix as_dense as_matrix",
        "contract.dataset": "Dataset Feature Task",
        "contract.errors": "InputError MltuiError ModelError listed",
        "contract.findings": "Finding",
        "contract.hooks": "hookimpl",
        "contract.kernels": "kernel",
        "contract.lessons": "Lesson Sample",
        "contract.model": "Model Step",
        "contract.params": "Value param",
        "contract.threads": "parallel thread_count thread_limit",
        "contract.views": "Bars Coefficients Deferred Heatmap Influence Marks "
        "Plot Rule Series Table Term Text Tree View",
        "contract.wording": "counted format_number",
        "api": "Report SavedModel algorithm compare describe load_model train tune",
    }
    _HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'mltui' has no attribute '{name}'")
        globals()[name] = getattr(import_module(f"mltui.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__():
        return __all__
