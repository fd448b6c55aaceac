"""Times `auto` beside the Python table baseline, and `calibrated` beside scipy, on one core each.

Usage: bench_peers.py PHYSWEEP [auto|nist]...

It needs ../shared, and catboost for the baseline. physweep's time is that of a whole trial, scoring included.
"""

import argparse
import importlib
import json
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from scipy.optimize import least_squares
from threadpoolctl import threadpool_limits
from timing import measure

SHARED = Path(__file__).resolve().parents[2] / "shared"
# `calibrated` tries at least this many starts: with under 48 rows, and with more.
LEAST_STARTS = 17, 3


def peer_module(name: str) -> Any:
    sys.dont_write_bytecode = True
    sys.path.append(str(SHARED / "peers"))
    return importlib.import_module(name)


def trial_seconds(physweep: str, sweep: str, files: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, text in (files | {"sweep.toml": sweep}).items():
            (folder / name).write_text(text)
        measure(
            physweep, "run", folder / "sweep.toml", "--out", folder / "out", "--no-report", "--threads", "1"
        )
        [(seconds,)] = duckdb.execute(
            "SELECT seconds FROM read_parquet(?)", [f"{folder}/out/timings.parquet"]
        ).fetchall()
        return float(seconds)


def auto(physweep: str) -> None:
    tables, baseline = peer_module("tables"), peer_module("table_peer")
    options = argparse.Namespace(numbers_only=False, methods=["auto"])
    for rows in tables.SIZES:
        ours, theirs = [], []
        for path in sorted(tables.TABLES.glob("*/about.json")):
            for seed in range(2):
                about, train, test = tables.load(
                    tables.TABLES, tables.Case(path.parent.name, "inside", rows, seed)
                )
                start = time.perf_counter()
                baseline.predict(about, train, test)
                theirs.append(time.perf_counter() - start)
                if about["group"]:
                    train = train.assign(batch=1 + train.groupby(about["group"]).ngroup())
                    test = test.assign(batch=-1 - test.groupby(about["group"]).ngroup())
                sweep = tables.sweep_file(about, tables.pd.concat([train, test]), options, seed)
                files = {"train.csv": train.to_csv(index=False), "test.csv": test.to_csv(index=False)}
                ours.append(trial_seconds(physweep, sweep, files))
        mean, slowest = statistics.mean(ours), min(np.divide(theirs, ours))
        ratio = statistics.mean(theirs) / mean
        print(
            f"{rows} rows: auto takes {mean:.3f} s, {ratio:.1f} times as fast as the baseline (least: {slowest:.1f})"
        )


def scipy_seconds(problem: dict[str, Any], given: dict[str, float], table: Any) -> float:
    """For the given start, and further ones within a factor of two of it."""
    evaluate, random = peer_module("formula").evaluate, np.random.default_rng(0)
    columns = {name: table[name] for name in problem["inputs"]}
    first = np.array(list(given.values()), float)
    further = [
        first * 2 ** random.uniform(-1, 1, len(first)) for _ in range(LEAST_STARTS[len(table) >= 48] - 1)
    ]

    def residuals(values: Any) -> Any:
        return evaluate(problem["formula"], columns | dict(zip(given, values, strict=True)), np) - table["y"]

    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        for values in first, *further:
            if np.isfinite(residuals(values)).all():
                least_squares(residuals, values, x_scale="jac")
    return time.perf_counter() - start


def nist(physweep: str) -> None:
    ratios = {}
    for name, problem in json.loads((SHARED / "data/nist/problems.json").read_text()).items():
        path = SHARED / f"data/nist/{name}.csv"
        table = np.genfromtxt(path, delimiter=",", names=True)
        # The one test row must not be a copy of a training row.
        test = (
            ",".join(table.dtype.names or ())
            + "\n"
            + ",".join(str(1.01 * value) for value in table[0].item())
        )
        for start in "start1", "start2":
            parameters = "\n".join(f"{key} = {value}" for key, value in problem[start].items())
            sweep = (
                f'task = "table"\nseeds = 1\n[data]\ntrain = "train.csv"\ntest = "test.csv"\noutputs = ["y"]\n'
                f"inputs = {json.dumps(problem['inputs'])}\n[prior]\ny = {json.dumps(problem['formula'])}\n"
                f'[parameters]\n{parameters}\n[grid]\nmethod = "calibrated"\n'
            )
            ours = trial_seconds(physweep, sweep, {"train.csv": path.read_text(), "test.csv": test})
            ratios[name, start] = scipy_seconds(problem, problem[start], table) / ours
    slowest = ", ".join(f"{key[0]} {ratios[key]:.1f}" for key in sorted(ratios, key=ratios.__getitem__)[:4])
    print(
        f"calibrated is {statistics.geometric_mean(ratios.values()):.1f} times as fast as scipy (least: {slowest})"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in [auto, nist]}
    with threadpool_limits(1):
        for chosen in sys.argv[2:] or parts:
            parts[chosen](sys.argv[1])
