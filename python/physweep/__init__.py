"""Blends imperfect physics with learning, and measures which blend works best.

`Regressor` fits one model to a table, and `load` reads a model file. `run` computes a sweep of methods,
data sizes and seeds, `plan` says what that would cost, and `open` reads its results.
"""

from ._core import InputError, RunError, __version__
from ._regressor import Parameter, Regressor, load
from ._results import Results, open
from ._sweeps import Plan, plan, run

__all__ = [
    "InputError",
    "Parameter",
    "Plan",
    "Regressor",
    "Results",
    "RunError",
    "__version__",
    "load",
    "open",
    "plan",
    "run",
]
