"""Joins the arguments of `fit` into one table, and says what each of its columns is for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._core import InputError
from ._tables import Columns, array_columns, column, has_levels, named_columns, to_arrow
from ._toml import plain

# No user's column is likely to have these names.
GROUP = "(groups)"
SIGMA = "(sample_weight)"


def listed(names: Any) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str) else list(plain(names))


def targets(y: Any, names: list[str], taken: Columns) -> tuple[Columns, bool]:
    """The outputs by name, in the order of `y`, and whether `y` is a single column and no table."""
    named = named_columns(y)
    is_flat = named is None and len(y.shape if hasattr(y, "shape") else np.asarray(y).shape) == 1
    if named is None:
        values = [column(y)] if is_flat else array_columns(y)
        own = [f"y{at}" for at in range(len(values))] if len(values) > 1 else ["y"]
        name = getattr(y, "name", None)
        own = [name] if name and isinstance(name, str) else [f"({it})" if it in taken else it for it in own]
        named = dict(zip(own, values, strict=True))
    if not names or set(names) == set(named):
        return named, is_flat
    if len(names) != len(named):
        raise InputError(f"y has {len(named)} columns, but the outputs are {names}")
    return dict(zip(names, named.values(), strict=True)), is_flat


def assign_roles(data: dict[str, Any], columns: Columns) -> None:
    """Without `inputs`, learners see every column that has no other role."""
    if data["inputs"] is not None:
        return
    others = {*data["outputs"], *data["group"], *(data["sigma"] or {}).values()}
    seen = [name for name in columns if name not in others]
    if data["categories"] is None:
        data["categories"] = [name for name in seen if has_levels(columns[name])]
    data["inputs"] = [name for name in seen if name not in listed(data["categories"])]


def add_groups(data: dict[str, Any], columns: Columns, groups: Any) -> None:
    columns[GROUP] = column(groups)
    data["group"].append(GROUP)


def add_weights(data: dict[str, Any], columns: Columns, sample_weight: Any) -> Columns:
    """A weight w is an uncertainty of 1/√w. Rows of weight 0 are left out."""
    if data["sigma"]:
        raise InputError("give `sigma` or `sample_weight`, and not both")
    weights = np.asarray(sample_weight, np.float64)
    rows = len(next(iter(columns.values())))
    if weights.shape not in ((), (rows,)):
        raise InputError(f"`sample_weight` has the shape {weights.shape}, but there are {rows} rows")
    weights = np.broadcast_to(weights, rows)
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("each sample weight must be finite and not negative, and not all may be zero")
    if not weights.all():
        table = to_arrow(columns).take(np.flatnonzero(weights))
        columns = dict(zip(columns, table.columns, strict=True))
    data["sigma"] = dict.fromkeys(data["outputs"], SIGMA)
    return {**columns, SIGMA: 1 / np.sqrt(weights[weights > 0])}


def formulas(prior: Any, outputs: list[str]) -> Mapping[str, Any]:
    """A sweep file's `[prior]`."""
    if isinstance(prior, Mapping):
        return prior
    if not isinstance(prior, list | tuple):
        return dict.fromkeys(outputs, "0" if prior is None else prior)
    if len(prior) != len(outputs):
        raise InputError(f"`prior` has {len(prior)} formulas, but the outputs are {outputs}")
    return dict(zip(outputs, prior, strict=True))
