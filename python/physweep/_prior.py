"""A Python function as the prior."""

import inspect
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ._core import InputError
from ._tables import Floats


class FunctionPrior:
    """Calls the user's function with the columns and parameters that its signature names."""

    def __init__(
        self,
        function: Callable[..., Any],
        columns: Collection[str],
        parameters: Collection[str],
        outputs: int,
    ) -> None:
        self.function, self.parameters, self.outputs = function, set(parameters), outputs
        self.arguments = [
            name
            for name, it in inspect.signature(function).parameters.items()
            if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
            and (name in columns or name in parameters or it.default is it.empty)
        ]
        if not self.arguments:
            raise InputError("the prior's arguments must be named after columns and parameters")

    def __str__(self) -> str:
        return f"{getattr(self.function, '__name__', 'prior')}({', '.join(self.arguments)})"

    def __call__(self, doubles: bytearray) -> Floats:
        rows = np.frombuffer(doubles).reshape(-1, len(self.arguments))
        # A parameter is a plain number, unless it differs from row to row.
        arguments = {
            name: values[0] if name in self.parameters and (values == values[0]).all() else values.copy()
            for name, values in zip(self.arguments, rows.T, strict=True)
        }
        # A fit tries parameters at which the physics is undefined, and takes NaN for an answer.
        with np.errstate(all="ignore"):
            result = self.function(**arguments)
        values = np.asarray(np.column_stack(result) if isinstance(result, tuple) else result)
        shape = (len(rows), self.outputs)
        if values.dtype.kind not in "fiub":
            raise InputError(f"the prior must return real numbers, and it returned {result!r:.80}")
        if values.shape not in ((), shape) and not (self.outputs == 1 and values.shape == shape[:1]):
            raise InputError(f"the prior returned the shape {values.shape} for {shape} rows and outputs")
        return np.full(shape, values.reshape(shape) if values.ndim else values, np.float64)
