"""Runs and plans sweeps, from a file or a dict."""

import json
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from . import _core, _toml
from ._core import InputError
from ._progress import Progress
from ._results import Results
from ._tables import named_columns, to_arrow

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Folder: TypeAlias = str | os.PathLike[str] | None


class Plan(NamedTuple):
    """What a run would do. `trials` are `done`, `failed` or `pending`, and the seconds are an estimate."""

    sweep: str
    task: str
    folder: str
    grid_points: int
    seeds: int
    trials: int
    done: int
    failed: int
    pending: int
    threads: int
    seconds: float
    cpu_seconds: float
    notes: list[str]


def run(
    sweep: Source,
    out: Folder = None,
    *,
    name: str = "sweep",
    threads: int | None = None,
    shard: str | None = None,
    report: bool = True,
    progress: bool = True,
) -> Results:
    """Computes what the results folder lacks, and writes its tables and its report.

    Ctrl-C stops it, and the same call then goes on. If trials fail, it raises `RunError` after it has
    written the tables of the rest, which `open` reads.

    Args:
        sweep: A sweep file, or a dict of the same shape. In a dict, `path`, `train` and `test` may be
            frames, and `estimator` and `simulator` may be objects.
        out: The results folder; by default `results/<name>`.
        name: The name of a sweep that is a dict. That of a file is its stem.
        threads: How many jobs run at once; by default one for each core.
        shard: Such as "0/4", to run only that part of the jobs and write no tables.
        report: Whether to write the report beside the Parquet tables.
        progress: Whether to show a progress bar in a terminal or a notebook.
    """
    bar = Progress(progress)
    with tempfile.TemporaryDirectory(prefix="physweep-") as scratch:
        try:
            return Results(_prepare(sweep, name, Path(scratch), out, threads, shard, report).run(bar.show))
        finally:
            bar.clear()


def plan(
    sweep: Source,
    out: Folder = None,
    *,
    name: str = "sweep",
    threads: int | None = None,
    shard: str | None = None,
) -> Plan:
    """Checks a sweep, and says what `run` would do with the same arguments. It writes nothing."""
    with tempfile.TemporaryDirectory(prefix="physweep-") as scratch:
        return Plan(**json.loads(_prepare(sweep, name, Path(scratch), out, threads, shard, True).plan()))


def _prepare(
    sweep: Source, name: str, scratch: Path, out: Folder, threads: int | None, shard: str | None, report: bool
) -> _core.Sweep:
    if threads is not None and threads < 1:
        raise InputError(f"`threads` must be at least 1, not {threads}")
    import_path = [folder or "." for folder in map(str, sys.path)] + [str(scratch)]
    if not isinstance(sweep, Mapping):
        return _core.Sweep(sweep, import_path, out, threads, shard, report)
    files: dict[str, Path] = {}
    text = _toml.document(_stored("", sweep, scratch, files))
    return _core.Sweep((name, text, files), import_path, out, threads, shard, report)


def _stored(key: str, value: Any, scratch: Path, files: dict[str, Path]) -> Any:
    """Writes each frame and each object to a file in `scratch`, and puts a name in its place."""
    if value is None or isinstance(value, str | os.PathLike):
        return value
    if key in ("path", "train", "test") and (columns := named_columns(value)) is not None:
        import pyarrow.parquet as pq

        written = f"{key}-{len(files) + 1}.parquet"
        files[written] = scratch / written
        pq.write_table(to_arrow(columns), files[written])
        return written
    if key in ("estimator", "simulator"):
        from ._objects import store

        return store(value, scratch)
    if key == "options" and isinstance(value, Mapping):
        if any(option is None for option in value.values()):
            raise InputError(
                "`options` cannot hold None; leave that option out, or pass the estimator as an object"
            )
        return value
    if isinstance(value, Mapping):
        return {name: _stored(name, item, scratch, files) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_stored(key, item, scratch, files) for item in value]
    if key == "method" and hasattr(value, "fit"):
        label = getattr(value, "__name__", type(value).__name__)
        return _stored(key, {"label": label, "method": "python", "estimator": value}, scratch, files)
    return value
