"""Times loading and predicting on large and wide tables beside DuckDB, and a formula inside training.

Usage: bench_tables.py PHYSWEEP [load|predict|width|formula]...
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


if __name__ == "__main__":
    parts = {part.__name__: part for part in [load, predict, width, formula]}
    for chosen in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[chosen](sys.argv[1], Path(temporary))
