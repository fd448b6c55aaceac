"""Times loading and predicting on large and wide tables beside DuckDB, and a formula inside training.

Usage: bench_tables.py PHYSWEEP [load|predict|width|formula|keys|wide]...
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from timing import measure

REPEATS = 3
MILLION = 1_000_000


def make_table(path: Path, rows: int, inputs: int) -> None:
    columns = ", ".join(f"round(1 + random(), 6) AS x{index}" for index in range(inputs))
    duckdb.sql(
        f"COPY (SELECT *, 2 * x0 + sin(5 * x0) AS y FROM (SELECT {columns} FROM range({rows}))) TO '{path}'"
    )


def make_sweep(table: Path, inputs: int, grid: str, seeds: int = 1, terms: int = 1) -> Path:
    names = [f"x{index}" for index in range(inputs)]
    prior = " + ".join(f"a{term} * x{term}^b{term} * exp(-x0 / 9)" for term in range(terms))
    parameters = "\n".join(
        f"a{term} = 2\nb{term} = {{ value = 1, min = 0, max = 3 }}" for term in range(terms)
    )
    sweep = table.with_suffix(".toml")
    sweep.write_text(
        f'task = "table"\nseeds = {seeds}\n[data]\npath = "{table.name}"\ninputs = {json.dumps(names)}\n'
        f'outputs = ["y"]\n[prior]\ny = "{prior}"\n[parameters]\n{parameters}\n[grid]\n{grid}\n'
    )
    return sweep


def beside_duckdb(name: str, command: list[str | Path], query: str) -> None:
    ours, theirs = [], []
    for _ in range(REPEATS):
        ours.append(measure(*command))
        start = time.perf_counter()
        duckdb.connect().execute(query)
        theirs.append(time.perf_counter() - start)
    seconds, memory = sorted(ours)[REPEATS // 2]
    print(
        f"{name}: {seconds:.2f} s, {seconds / statistics.median(theirs):.1f}x DuckDB's time, {memory:.0f} MiB"
    )


def trial_seconds(physweep: str, sweep: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        measure(physweep, "run", sweep, "--out", out, "--no-report", "--threads", "1")
        joined = f"'{out}/trials.parquet' JOIN '{out}/timings.parquet' ON job_id IN (trial_id, search_id)"
        trials = f"SELECT label, sum(seconds) AS seconds FROM {joined} GROUP BY label, seed"
        return dict(
            duckdb.execute(f"SELECT label, median(seconds) FROM ({trials}) GROUP BY 1 ORDER BY 1").fetchall()
        )


def load(physweep: str, folder: Path) -> None:
    for rows, name in [(MILLION // 10, "small.csv"), (MILLION, "large.csv"), (MILLION, "large.parquet")]:
        make_table(table := folder / name, rows, 19)
        sweep = make_sweep(table, 19, 'method = "calibrated"\ntrain_size = 128', seeds=8)
        query = f"CREATE TABLE loaded AS FROM '{table}'"
        beside_duckdb(f"load {rows} x 20 as {table.suffix}", [physweep, "plan", sweep], query)
    sweep = make_sweep(table, 19, 'method = "calibrated"\ntrain_size = [16, 32, 64, 128]', seeds=8)
    for threads in "1", "8":
        run = measure(physweep, "run", sweep, "--out", folder / threads, "--no-report", "--threads", threads)
        print(f"32 trials on it with {threads} threads: {run[0]:.2f} s, {run[1]:.0f} MiB")


def predict(physweep: str, folder: Path) -> None:
    make_table(folder / "train.csv", 200, 19)
    sweep = make_sweep(
        folder / "train.csv", 19, 'method = ["calibrated", "residual", "auto"]\ntrain_size = 128'
    )
    measure(physweep, "run", sweep, "--out", folder / "models", "--no-report")
    for ending, methods in [("csv", ["calibrated", "residual", "auto"]), ("parquet", ["residual"])]:
        make_table(table := folder / f"new.{ending}", MILLION, 19)
        for method in methods:
            measure(physweep, "export", folder / "models", "--label", method, "--out", folder / "model")
            command: list[str | Path] = [
                physweep,
                "predict",
                folder / "model",
                table,
                "--out",
                folder / f"out.{ending}",
            ]
            copy = f"COPY (FROM '{table}') TO '{folder}/copy.{ending}'"
            beside_duckdb(f"predict {MILLION} rows, {method}, {ending}", command, copy)


def width(physweep: str, folder: Path) -> None:
    grid = 'method = ["calibrated", "linear", "gp", "residual", "embedded", "adaptive_nas", "auto"]\ntrain_size = 128'
    for inputs in 1, 20, 200:
        make_table(folder / "wide.csv", 1000, inputs)
        seconds = trial_seconds(physweep, make_sweep(folder / "wide.csv", inputs, grid))
        print(f"{inputs} inputs:", ", ".join(f"{label} {value:.3f} s" for label, value in seconds.items()))


def formula(physweep: str, folder: Path) -> None:
    make_table(folder / "formula.csv", 200, 10)
    grid = 'method = ["residual", "embedded"]\ntrain_size = 128'
    for terms in 1, 10:
        seconds = trial_seconds(physweep, make_sweep(folder / "formula.csv", 10, grid, seeds=5, terms=terms))
        print(
            f"{terms} powers: embedded takes {seconds['embedded'] / seconds['residual']:.2f}x residual's time"
        )


# What each key adds to [data], and what it changes in the rest of the sweep.
KEYS = {
    "none": ("", "", ""),
    "categories": ('categories = ["level"]', "", ""),
    "may_be_empty": ('may_be_empty = ["gaps"]', '"x1"]', '"gaps"]'),
    "sigma": ('sigma = { y = "x1" }', "", ""),
    "log_rmse": ('metric = "log_rmse"', "", ""),
    "mae": ('metric = "mae"', "", ""),
    "[columns]": ('[columns]\nroot = "sqrt(x0 * x1)"', '"x1"]', '"root"]'),
    "by": ('categories = ["level"]', "a0 = 2", 'a0 = { value = 2, by = "level" }'),
    "test_where": ('test_where = "x0 > 1.75"', "", ""),
    "keep_predictions": ("keep_predictions = true", "", ""),
    "physics = false": ("", '"linear"', '{ method = "linear", physics = false }'),
    "rival prior": ("", "[grid]", '[grid]\nmismatch = { label = "rival", prior = { y = "a0 + b0 * x0" } }'),
}


def keys(physweep: str, folder: Path) -> None:
    """One run of `calibrated` and `linear` on all rows, with each key in turn."""
    for rows in 100, MILLION:
        make_table(folder / "plain.parquet", rows, 2)
        further = "'level ' || (floor(x1 * 997)::INT % 10) AS level, if(x1 < 1.1, NULL, x1) AS gaps"
        duckdb.sql(f"COPY (SELECT *, {further} FROM '{folder}/plain.parquet') TO '{folder}/keys.csv'")
        sweep = make_sweep(folder / "keys.csv", 2, 'method = ["calibrated", "linear"]')
        plain = sweep.read_text()
        for number, (name, (added, old, new)) in enumerate(KEYS.items()):
            sweep.write_text(plain.replace(old, new).replace("[prior]", f"{added}\n[prior]"))
            out = folder / f"{rows}-{number}"
            seconds, memory = measure(physweep, "run", sweep, "--out", out, "--no-report", "--threads", "1")
            print(f"{rows} rows, {name}: {seconds:.3f} s, {memory:.0f} MiB")


def wide(physweep: str, folder: Path) -> None:
    make_table(folder / "wide.csv", 200, 1999)
    seconds = trial_seconds(physweep, make_sweep(folder / "wide.csv", 1999, 'method = "linear"', seeds=3))
    print(f"linear on 150 rows of 1,999 inputs: {seconds['linear']:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in [load, predict, width, formula, keys, wide]}
    for chosen in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[chosen](sys.argv[1], Path(temporary))
