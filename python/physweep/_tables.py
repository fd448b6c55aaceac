"""Frames, dicts and arrays as named columns, and those as the binding takes them."""

import contextlib
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import InputError

Floats: TypeAlias = NDArray[np.float64]
Encoded: TypeAlias = tuple[list[str], list[Floats]] | bytes | str | os.PathLike[str]
# Each column is a numpy array of numbers, or an Arrow array.
Columns: TypeAlias = dict[str, Any]


def named_columns(table: Any) -> Columns | None:
    """None for an array, and for a frame whose columns are only numbered."""
    pairs: Iterable[tuple[Any, Any]]
    if hasattr(table, "toarray") and hasattr(table, "nnz"):
        raise InputError("sparse matrices are not supported; pass X.toarray()")
    if isinstance(table, np.ndarray):
        return table.dtype.names and {name: column(table[name]) for name in table.dtype.names}
    if isinstance(table, Mapping) or _is_pandas(table, "DataFrame"):
        pairs = table.items()
    elif hasattr(table, "__arrow_c_stream__") and hasattr(table, "columns"):
        import pyarrow as pa

        table = pa.table(table)
        pairs = zip(table.column_names, table.columns, strict=True)
    else:
        return None
    columns, has_names = {}, isinstance(table, Mapping)
    for name, values in pairs:
        if str(name) in columns:
            raise InputError(f"the table has two columns called `{name}`")
        columns[str(name)] = column(values)
        has_names = has_names or isinstance(name, str)
    return columns if has_names else None


def array_columns(table: Any) -> list[Any]:
    """The columns of an array with a row for each sample."""
    array = np.asarray(table)
    if array.ndim == 0:
        raise InputError(
            f"a table is a frame, a dict of columns or an array, and not a {type(table).__name__}"
        )
    if array.ndim != 2:
        raise InputError(
            f"a table has rows and columns, but this has the shape {array.shape}. Reshape your data with "
            "reshape(-1, 1) if it is one column, or reshape(1, -1) if it is one row"
        )
    if array.shape[1] == 0:
        raise InputError(f"it has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required.")
    return list(array.T) if array.dtype == np.float64 else [column(values) for values in array.T]


def column(values: Any) -> Any:
    if isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind in "fiubc":
        return _numbers(values.to_numpy() if _is_pandas(values, "Series") else values)
    import pyarrow as pa

    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if _is_pandas(values, "Series"):
        with contextlib.suppress(pa.ArrowException):
            return pa.array(values, from_pandas=True)
        return pa.array(values.astype("string"))
    if hasattr(values, "__arrow_c_stream__"):
        return pa.chunked_array(values)
    array = _flat(np.asarray(values))
    if array.dtype.kind in "fiubc":
        return _numbers(array)
    with contextlib.suppress(pa.ArrowException):
        return pa.array(array, from_pandas=True)
    with contextlib.suppress(ValueError):
        return array.astype(np.float64)
    return pa.array([None if cell is None else str(cell) for cell in array])


def has_levels(values: Any) -> bool:
    """Whether a column is categorical, or is text that is not mostly numbers."""
    if isinstance(values, np.ndarray):
        return False
    import pyarrow as pa

    if values.type in (pa.string(), pa.large_string(), pa.string_view()):
        cells = [cell for cell in values[:1000].to_pylist() if cell]
        return 2 * sum(map(_is_number, cells)) <= len(cells)
    return bool(pa.types.is_dictionary(values.type))


def to_arrow(columns: Columns) -> Any:
    import pyarrow as pa

    _check_lengths(columns)
    return pa.table(columns).combine_chunks()


def encode(columns: Columns) -> Encoded:
    if all(isinstance(values, np.ndarray) and values.dtype == np.float64 for values in columns.values()):
        _check_lengths(columns)
        return list(columns), list(columns.values())
    import pyarrow as pa

    table, sink = to_arrow(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return bytes(sink.getvalue())


def _check_lengths(columns: Columns) -> None:
    if len({len(values) for values in columns.values()}) > 1:
        lengths = ", ".join(f"{len(values)} in `{name}`" for name, values in columns.items())
        raise InputError(f"the columns have different numbers of rows: {lengths}")


def _flat(array: NDArray[Any]) -> NDArray[Any]:
    if array.ndim != 1:
        raise InputError(f"a column has one value a row, but this has the shape {array.shape}")
    return array


def _numbers(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported: give the real and imaginary parts a column each")
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    kind = np.float64 if array.dtype.kind == "f" else array.dtype.newbyteorder("=")
    return _flat(np.require(array, kind, ("A", "E")))


def _is_pandas(value: object, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
