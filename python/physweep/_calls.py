"""What a worker process does with users' estimators and simulators."""

import copy
import functools
import importlib
import inspect
import random
import tomllib
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._core import InputError
from ._objects import restore
from ._source import source_hash
from ._tables import Floats, has_levels, named_columns

Message: TypeAlias = tuple[dict[str, Any], list[Floats]]

_VALUE_TYPES = {"bool": "Flag", "int": "Integer", "float": "Real", "str": "Text"}
_SEED_NAMES = ("random_state", "seed")


class Calls:
    """Each method answers the request of its name."""

    def __init__(self) -> None:
        # One for all outputs together, or one for each.
        self._models: list[Any] = []
        self._outputs = 0

    def describe(self, role: str, name: str) -> Message:
        code, digest = _load(name)
        if role == "estimator" and not (
            callable(code) or (hasattr(code, "fit") and hasattr(code, "predict"))
        ):
            raise InputError(f"`{name}` is no class or function, and has no `fit` and `predict`")
        return {"hash": digest, "keywords": _keywords(code) if role == "simulator" else []}, []

    def fit(
        self, x: Floats, y: Floats, weights: Floats, groups: Floats, *, seed: int, **code: str
    ) -> Message:
        self._models, self._outputs = [], y.shape[1]
        make = functools.partial(_estimator, _planned(code["name"], code["hash"]), code["options"], seed)
        _seed_globals(seed)
        first = make()
        is_joint = y.shape[1] > 1 and not weights.size and _takes_several_outputs(first)
        for at, target in enumerate([y] if is_joint else y.T):
            model = make() if at else first
            offered: dict[str, Any] = dict.fromkeys(_SEED_NAMES, seed)
            if weights.size:
                offered["sample_weight"] = weights[:, at].copy()
            if groups.size:
                offered["groups"] = groups[:, 0].astype(np.int64)
            model.fit(x.copy(), target.copy(), **_accepted(model.fit, offered))
            self._models.append(model)
        count = sum(int(getattr(model, "parameter_count_", 0)) for model in self._models)
        return {"parameter_count": count}, self.predict(x)[1]

    def predict(self, x: Floats) -> Message:
        shape = (len(x), self._outputs // len(self._models))
        parts = [np.asarray(model.predict(x.copy()), np.float64) for model in self._models]
        for part in parts:
            if part.shape != shape and (*part.shape, 1) != shape:
                raise InputError(f"`predict` returned the shape {part.shape} for {shape} rows and outputs")
        return {}, [np.column_stack(parts)]

    def simulate(self, name: str, hash: str, settings: dict[str, Any], seed: list[int], rows: int) -> Message:
        simulator = _planned(name, hash)
        values = {key: value for key, typed in settings.items() for value in typed.values()}
        for key, it in inspect.signature(simulator).parameters.items():
            if type(it.default) is int and key in values and float(values[key]).is_integer():
                values[key] = int(values[key])
        _seed_globals(int(np.random.SeedSequence(seed).generate_state(1)[0]))
        table = named_columns(simulator(np.random.default_rng(seed), rows, **values)) or {}
        numbers = {key: np.asarray(it, np.float64) for key, it in table.items() if not has_levels(it)}
        if not numbers:
            raise InputError("the simulator must return a frame, or a dict of columns of numbers")
        for key, column in numbers.items():
            if len(column) != rows:
                raise InputError(f"the simulator was asked for {rows} rows, but `{key}` has {len(column)}")
        return {"names": list(numbers)}, [np.stack(list(numbers.values()))]


@functools.cache
def _load(name: str) -> tuple[Any, str]:
    """The object that a sweep names, and the hash of its source."""
    if name.startswith("<"):
        return restore(name), name.rstrip(">").rpartition(" ")[2]
    module, _, attributes = name.partition(":")
    if not (module and attributes):
        raise InputError(f'`{name}` must be a module and a name in it, as in "mine:Model"')
    digest = source_hash(module)
    return functools.reduce(getattr, attributes.split("."), importlib.import_module(module)), digest


def _planned(name: str, digest: str) -> Any:
    code, found = _load(name)
    if found != digest:
        raise InputError(
            f"the source of `{name}` has changed since the sweep was planned; run the sweep again"
        )
    return code


def _keywords(simulator: Callable[..., Any]) -> list[dict[str, Any]]:
    arguments = list(inspect.signature(simulator).parameters.values())
    if len(arguments) < 2:
        raise InputError("a simulator's first two arguments are a random generator and a number of rows")
    keywords = []
    for it in arguments[2:]:
        default = it.default.item() if isinstance(it.default, np.generic) else it.default
        annotated = _VALUE_TYPES.get(getattr(it.annotation, "__name__", str(it.annotation)))
        # `drag=0` is more often a real number than a count.
        kind = annotated or _VALUE_TYPES.get(type(default).__name__.replace("int", "float"))
        if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD) and (
            kind or default is None or default is it.empty
        ):
            is_plain = isinstance(default, str) or (isinstance(default, int | float) and np.isfinite(default))
            value = {kind: default} if is_plain else None
            keywords.append(
                {
                    "name": it.name,
                    "value_type": kind or "Real",
                    "default": value,
                    "required": default is it.empty,
                }
            )
    return keywords


def _estimator(code: Any, options: str, seed: int) -> Any:
    """A new estimator. It gets the trial's seed wherever the user has set none."""
    keywords = _options(options)
    if isinstance(code, type) or not hasattr(code, "fit"):
        estimator = code(**(_accepted(code, dict.fromkeys(_SEED_NAMES, seed)) | copy.deepcopy(keywords)))
    else:
        estimator = copy.deepcopy(code)
        if keywords:
            estimator.set_params(**copy.deepcopy(keywords))
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        unset = [name for name, value in estimator.get_params().items() if value is None]
        estimator.set_params(**{name: seed for name in unset if name.rpartition("__")[2] in _SEED_NAMES})
    return estimator


@functools.cache
def _options(table: str) -> dict[str, Any]:
    return dict(tomllib.loads(f"options = {table}")["options"])


def _accepted(function: Callable[..., Any], offered: dict[str, Any]) -> dict[str, Any]:
    names = _argument_names(getattr(function, "__func__", function))
    return {name: value for name, value in offered.items() if name in names}


@functools.lru_cache(64)
def _argument_names(function: Callable[..., Any]) -> set[str]:
    try:
        return set(inspect.signature(function).parameters)
    except ValueError:
        return set()


def _takes_several_outputs(estimator: Any) -> bool:
    return not hasattr(estimator, "__sklearn_tags__") or estimator.__sklearn_tags__().target_tags.multi_output


def _seed_globals(seed: int) -> None:
    """Code that draws from the global generators must not depend on which jobs its worker did before."""
    random.seed(seed)
    np.random.seed(seed)
