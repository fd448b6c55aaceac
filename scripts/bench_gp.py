"""Times `gp` and `auto` beside scikit-learn's Gaussian process, on a large table, and in `predict`.

Usage: bench_gp.py PHYSWEEP [peer|large|predict]...
"""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import duckdb
import numpy as np
from bench_tables import MILLION
from numpy.typing import NDArray
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from threadpoolctl import threadpool_limits
from timing import measure

Array = NDArray[np.float64]
TEST_ROWS = 2000


def make_table(path: Path, rows: int, inputs: int, seed: int) -> tuple[Array, Array]:
    """Returns the inputs, and the errors of the prior, which is x0. The noise is 0.1."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, (rows, inputs)).round(6)
    errors = np.sin(3 * x[:, 0] + 2 * x[:, 1] ** 2) + np.exp(x[:, 2] - x[:, 1]) + random.normal(0, 0.1, rows)
    header = ",".join([*(f"x{index}" for index in range(inputs)), "y"])
    np.savetxt(path, np.column_stack([x, x[:, 0] + errors]), "%.6f", ",", header=header, comments="")
    return x, errors


def run(physweep: str, folder: Path, method: str, rows: int, inputs: int) -> tuple[float, float, float]:
    """The trial's seconds and error, and the program's MiB. Its results are left in `folder / method`."""
    names = json.dumps([f"x{index}" for index in range(inputs)])
    (sweep := folder / "sweep.toml").write_text(
        f'task = "table"\nseeds = 1\n[data]\ntrain = "train.csv"\ntest = "test.csv"\ninputs = {names}\n'
        f'outputs = ["y"]\n[prior]\ny = "x0"\n[grid]\nmethod = "{method}"\ntrain_size = {rows}\n'
    )
    out = folder / method
    _, memory = measure(physweep, "run", sweep, "--out", out, "--no-report", "--threads", "1")
    joined = f"'{out}/trials.parquet' JOIN '{out}/timings.parquet' ON job_id = trial_id"
    [(seconds, error)] = duckdb.execute(f"SELECT seconds, test_error FROM {joined}").fetchall()
    return seconds, error, memory


def peer(physweep: str, folder: Path) -> None:
    test_x, test_errors = make_table(folder / "test.csv", TEST_ROWS, 4, seed=0)
    for rows in 32, 256, 2000:
        x, errors = make_table(folder / "train.csv", rows, 4, seed=rows)
        smooth = kernels.ConstantKernel() * kernels.Matern([1.0] * 4, nu=2.5)
        model = GaussianProcessRegressor(smooth + kernels.WhiteKernel(0.1), normalize_y=True)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            start = time.perf_counter()
            predicted = model.fit(x, errors).predict(test_x)
            theirs = time.perf_counter() - start
        print(
            f"{rows} rows, scikit-learn: {theirs:.3f} s, RMSE {np.sqrt(np.mean((predicted - test_errors) ** 2)):.4f}"
        )
        for method in "gp", "auto":
            seconds, error, _ = run(physweep, folder, method, rows, 4)
            print(
                f"{rows} rows, {method}: {seconds:.3f} s, {seconds / theirs:.2f}x its time, RMSE {error:.4f}"
            )


def large(physweep: str, folder: Path) -> None:
    make_table(folder / "test.csv", TEST_ROWS, 200, seed=0)
    make_table(folder / "train.csv", 100_000, 200, seed=1)
    for method in "linear", "gp", "auto":
        seconds, error, memory = run(physweep, folder, method, 100_000, 200)
        print(f"100,000 rows of 200 inputs, {method}: {seconds:.1f} s, {memory:.0f} MiB, RMSE {error:.4f}")


def predict(physweep: str, folder: Path) -> None:
    for name, rows in ("test", TEST_ROWS), ("train", 256), ("new", MILLION):
        make_table(folder / f"{name}.csv", rows, 4, seed=rows)
    for method in "gp", "auto":
        run(physweep, folder, method, 256, 4)
        measure(physweep, "export", folder / method, "--label", method, "--out", folder / "model")
        seconds, memory = measure(
            physweep, "predict", folder / "model", folder / "new.csv", "--out", folder / "y.csv"
        )
        print(f"a million rows with intervals, {method} from 256 rows: {seconds:.1f} s, {memory:.0f} MiB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in [peer, large, predict]}
    for chosen in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[chosen](sys.argv[1], Path(temporary))
