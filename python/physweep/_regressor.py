"""One model, fitted to one table."""

import operator
import os
import pickle
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _problem, _toml
from ._core import InputError
from ._fitted import Fitted
from ._prior import FunctionPrior
from ._sklearn import Estimator, not_fitted
from ._tables import Columns, Floats, array_columns, encode, named_columns

Names: TypeAlias = str | Sequence[str] | None

_DATA_OPTIONS = (
    *("inputs", "categories", "may_be_empty", "missing", "repeats", "sigma", "metric", "constraints"),
    *("drop_bad_rows", "sheet", "decimal"),
)


class Parameter(NamedTuple):
    """A fitted parameter of the prior. What the method does not report is None."""

    value: float
    standard_error: float | None
    at_bound: bool | None
    identified: bool | None


class Regressor(Estimator):
    """Blends a prior with a learnt correction. It follows scikit-learn's protocol.

    Args:
        prior: A formula such as "a * froude^b"; a list or dict with one for each output; or a function
            whose arguments are named after columns and parameters. None is no physics.
        parameters: The prior's constants, each a starting value or a dict with `value`, `min`, `max`,
            `fixed` and `by`.
        method: Any method that a sweep of a table can have.
        columns: Derived columns, as formulas by name.
        inputs: The columns that learners see. By default all that have no other role, with those of
            text as categories.
        outputs: The names of the columns to predict. By default those of `y`.
        categories, may_be_empty, missing, repeats, sigma, metric, group, constraints, drop_bad_rows,
            sheet, decimal: As under a sweep file's `[data]`.
        random_state: The seed.
        **settings: The method's settings, such as `epochs=200` or `physics=False`.
    """

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def __init__(
        self,
        prior: str | Sequence[str] | Mapping[str, str] | Callable[..., Any] | None = None,
        parameters: Mapping[str, float | Mapping[str, Any]] | None = None,
        method: str = "auto",
        *,
        columns: Mapping[str, str] | None = None,
        inputs: Names = None,
        outputs: Names = None,
        categories: Names = None,
        may_be_empty: Names = None,
        missing: Sequence[float | str] | None = None,
        repeats: str | None = None,
        sigma: str | Mapping[str, str] | None = None,
        metric: str | None = None,
        group: Names = None,
        constraints: Names = None,
        drop_bad_rows: bool = False,
        sheet: str | None = None,
        decimal: str | None = None,
        random_state: int | None = 0,
        **settings: Any,
    ) -> None:
        self.prior, self.parameters, self.method, self.columns = prior, parameters, method, columns
        self.inputs, self.outputs, self.categories, self.may_be_empty = (
            inputs,
            outputs,
            categories,
            may_be_empty,
        )
        self.missing, self.repeats, self.sigma, self.metric, self.group = (
            missing,
            repeats,
            sigma,
            metric,
            group,
        )
        self.constraints, self.drop_bad_rows, self.sheet, self.decimal = (
            constraints,
            drop_bad_rows,
            sheet,
            decimal,
        )
        self.random_state, self._settings = random_state, settings

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fits the model to every row.

        Args:
            X: A pandas or polars frame, an Arrow table, a dict of columns, an array whose columns are
                x0, x1, …, or the path of a data file.
            y: The targets, or the name of their column. Leave it out if `outputs` names columns of X.
            sample_weight: Each row's weight in the squared error.
            groups: Rows with the same label are never split apart.
        """
        data = {name: getattr(self, name) for name in _DATA_OPTIONS}
        outputs = _problem.listed(y if isinstance(y, str) else self.outputs)
        outputs = outputs or (list(self.prior) if isinstance(self.prior, Mapping) else [])
        is_file, has_y, is_flat = isinstance(X, str | os.PathLike), not isinstance(y, str | None), True
        if not (has_y or outputs):
            raise InputError(
                "fit requires y to be passed, but the target y is None, and there are no `outputs`"
            )
        if is_file and (has_y or self.inputs is None or groups is not None or sample_weight is not None):
            raise InputError("name a file's columns with `inputs`, `outputs`, `group` and `sigma`")
        named = {} if is_file else named_columns(X)
        columns: Columns = (
            {f"x{at}": it for at, it in enumerate(array_columns(X))} if named is None else named
        )
        names = [name for name in columns if has_y or name not in outputs]
        if has_y:
            targets, is_flat = _problem.targets(y, outputs, columns)
            columns, outputs = columns | targets, list(targets)
        data |= {"outputs": outputs, "group": _problem.listed(self.group)}
        if isinstance(self.sigma, str):
            data["sigma"] = dict.fromkeys(outputs, self.sigma)
        _problem.assign_roles(data, columns)
        if groups is not None:
            _problem.add_groups(data, columns, groups)
        if sample_weight is not None:
            columns = _problem.add_weights(data, columns, sample_weight)

        function = None
        if callable(self.prior):
            known = [*columns, *(self.columns or ()), *_problem.listed(self.inputs)]
            function = FunctionPrior(self.prior, known, self.parameters or {}, len(outputs))
        prior = _problem.formulas(str(function) if function else self.prior, outputs)
        problem = _toml.document(
            {"data": data, "prior": prior, "parameters": self.parameters, "columns": self.columns}
        )
        settings = {name: _toml.plain(value) for name, value in self._settings.items() if value is not None}
        for name, value in settings.items():
            if not isinstance(value, int | float | str):
                raise InputError(f"the setting `{name}` takes one value, and not a {type(value).__name__}")
        if (seed := operator.index(self.random_state or 0)) < 0:
            raise InputError(f"`random_state` must not be negative, and it is {seed}")
        table = X if is_file else encode(columns)
        try:
            model = _core.Model.fit(table, problem, function, self.method, settings, seed)
        except InputError as error:
            raise _explained(error, columns) from None

        self._model = Fitted(model, problem, function, names, is_flat)
        for stale in ("n_features_in_", "feature_names_in_"):
            vars(self).pop(stale, None)
        if names:
            self.n_features_in_ = len(names)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)
        if warning := model.warning():
            warnings.warn(warning, stacklevel=2)
        return self

    def predict(self, X: Any) -> Floats:
        """A prediction for each row. Columns that have names are matched by them, and others by position."""
        return self._fitted().array(self._predict(X, None)[0])

    def predict_interval(self, X: Any, coverage: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper ends of intervals that should hold this share of the true values."""
        ends = self._predict(X, coverage)[1]
        if ends is None:
            raise InputError('this model has no intervals; those of method="auto" do')
        return self._model.array(ends[0]), self._model.array(ends[1])

    def outside(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row lies beyond the range or the levels that training covered."""
        flags = self._predict(X, None)[2]
        if flags is None:
            raise InputError("this model file has no record of its training range; export the model again")
        return np.frombuffer(flags, np.bool_).copy()

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², averaged over the outputs."""
        predicted = self.predict(X)
        truth = np.asarray(y, np.float64).reshape(predicted.shape)
        error, spread = (
            np.average((truth - guess) ** 2, axis=0, weights=sample_weight)
            for guess in (predicted, np.average(truth, axis=0, weights=sample_weight))
        )
        return float(np.mean(np.where(spread == 0, error == 0, 1 - error / np.where(spread == 0, 1, spread))))

    @property
    def parameters_(self) -> dict[str, Parameter]:
        """The prior's fitted parameters. The value of `a` for the level `keel` is under "a[keel]"."""
        return {
            it["name"] + ("" if it["level"] is None else f"[{it['level']}]"): Parameter(
                *map(it.get, Parameter._fields)
            )
            for it in self._fitted(AttributeError).description["parameters"]
        }

    @property
    def explanation_(self) -> list[dict[str, Any]]:
        """For each output, the size of the correction, and its importance and curve along each input."""
        return list(self._fitted(AttributeError).description["explanations"])

    def explain(self) -> str:
        """What the model learnt, in the words of `physweep explain`."""
        return self._fitted().model.explain()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the command line's model file. It replaces an earlier model file, and nothing else."""
        self._fitted().model.save(path)

    def _fitted(self, error: type[Exception] | None = None) -> Fitted:
        if not self.__sklearn_is_fitted__():
            raise error(not_fitted()) if error else not_fitted()
        return self._model

    def _predict(self, X: Any, share: float | None) -> Any:
        fitted = self._fitted()
        try:
            return fitted.model.predict(fitted.table(X), share)
        except InputError as error:
            raise _explained(error, {}) from None

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        if not callable(self.prior):
            return super().__reduce_ex__(protocol)
        # Plain pickle would refuse a lambda, and would only name a notebook's function.
        from ._objects import dumps

        return _unpickle, (type(self), dumps(vars(self)))


def load(path: str | os.PathLike[str]) -> Regressor:
    """Reads a model file, from `Regressor.save` or `physweep export`, for predictions. It runs no code."""
    regressor = Regressor()
    regressor._model = Fitted(_core.Model.read(path))
    return regressor


def _unpickle(kind: type[Regressor], state: bytes) -> Regressor:
    regressor = kind.__new__(kind)
    vars(regressor).update(pickle.loads(state))
    return regressor


def _explained(error: InputError, columns: Columns) -> InputError:
    """Adds to the library's message what it means in Python."""
    if "the cell is empty" in str(error):
        return InputError(f"{error}. NaN is empty too; an input with gaps can be listed in `may_be_empty`")
    if "training rows" in str(error) and columns:
        return InputError(f"{error}; here n_samples = {len(next(iter(columns.values())))}")
    return error
