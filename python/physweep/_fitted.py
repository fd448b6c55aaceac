"""A fitted model, with what is needed to hand it tables and to pickle it."""

import json
import os
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._core import InputError
from ._prior import FunctionPrior
from ._tables import Encoded, Floats, array_columns, encode, named_columns


class Fitted:
    def __init__(
        self,
        model: _core.Model,
        problem: str | None = None,
        function: FunctionPrior | None = None,
        names: list[str] | None = None,
        is_flat: bool = True,
    ) -> None:
        """`names` are those of the columns of X, which an array's columns are taken to have too."""
        self.model, self.problem, self.function, self.names, self.is_flat = (
            model,
            problem,
            function,
            names,
            is_flat,
        )

    @cached_property
    def description(self) -> dict[str, Any]:
        return dict(json.loads(self.model.describe()))

    def table(self, X: Any) -> Encoded:
        if isinstance(X, str | os.PathLike):
            return X
        if (columns := named_columns(X)) is not None:
            return encode(columns)
        values = array_columns(X)
        names = self.names or [f"x{at}" for at in range(len(values))]
        if len(values) != len(names):
            raise InputError(
                f"X has {len(values)} features, but Regressor is expecting {len(names)} features as input"
            )
        return encode(dict(zip(names, values, strict=True)))

    def array(self, doubles: bytearray) -> Floats:
        outputs, values = self.model.output_count(), np.frombuffer(doubles)
        return values if outputs == 1 and self.is_flat else values.reshape(-1, outputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.model.to_bytes(), self.problem, self.function, self.names, self.is_flat)


def _restore(saved: bytes, problem: str | None, function: FunctionPrior | None, *rest: Any) -> Fitted:
    return Fitted(_core.Model.from_bytes(saved, problem, function), problem, function, *rest)
