"""Measures what Python adds to the library.

Usage: python -P bench.py LIBRARY_CALLS, which is the example of that name, built as the package was.
Times are CPU times, except for the speed-up on two cores, which needs an idle machine.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import physweep


class Zero:
    """An estimator that only burns so many seconds of CPU time."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def fit(self, x: Any, y: Any) -> None:
        self.outputs, end = y.shape[1], time.process_time() + self.seconds
        while time.process_time() < end:
            pass

    def predict(self, x: Any) -> Any:
        return np.zeros((len(x), self.outputs))


def cpu_seconds(call: Callable[[], object], repeats: int = 1) -> float:
    """For one call, with the processes that it starts. It is the least of three measurements."""

    def clock() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def measure() -> float:
        start = clock()
        for _ in range(repeats):
            call()
        return (clock() - start) / repeats

    return min(measure() for _ in range(3))


def program_seconds(*command: object) -> float:
    return cpu_seconds(partial(subprocess.run, list(map(str, command)), check=True))


def compare(library: str, method: str, rows: int, fits: int, predictions: int) -> physweep.Regressor:
    speed = 1 + 4 * (np.arange(rows) * 0.6180343 % 1)
    x, y = speed[:, None], 3 * speed * speed + np.arange(rows) * 0.4142137 % 1
    model = physweep.Regressor("a * x0^b", {"a": 1, "b": 1.5}, method)
    idle = program_seconds(library, method, rows, 0, 0)
    calls: list[tuple[str, Callable[[], object], tuple[int, int]]] = [
        ("fit", partial(model.fit, x, y), (fits, 0)),
        ("predict", partial(model.predict, x), (0, predictions)),
    ]
    for name, call, counts in calls:
        own = (program_seconds(library, method, rows, *counts) - idle) / sum(counts)
        ours = cpu_seconds(call, sum(counts))
        print(
            f"{name}, {method}, {rows} rows: {1e3 * ours:.3f} ms, library {1e3 * own:.3f} ms, {ours / own - 1:+.0%}"
        )
    return model


def sweep(method: object, seeds: int, threads: int = 1) -> None:
    with tempfile.TemporaryDirectory() as folder:
        grid = {"method": method, "test_size": 32}
        physweep.run(
            {"task": "collision", "seeds": seeds, "grid": grid}, folder, threads=threads, report=False
        )


def main(library: str) -> None:
    alone, whole = (
        program_seconds(sys.executable, "-c", f"import numpy, pyarrow{it}") for it in ["", ", physweep"]
    )
    print(f"import, beyond numpy and pyarrow: {1e3 * (whole - alone):.0f} ms")
    for method, fits in [("calibrated", 300), ("auto", 5)]:
        model = compare(library, method, 100, fits, 1000)
        print(f"one row, {method}: {1e6 * cpu_seconds(partial(model.predict, np.ones((1, 1))), 2000):.0f} µs")
    compare(library, "calibrated", 1_000_000, 1, 2)

    python, native = (
        (cpu_seconds(partial(sweep, method, 1001)) - cpu_seconds(partial(sweep, method, 1))) / 1000
        for method in [Zero(0), "prior"]
    )
    print(f"a Python trial, beyond one of `prior`: {1e3 * (python - native):.2f} ms")
    seconds = []
    for threads in [1, 2]:
        start = time.perf_counter()
        sweep(Zero(0.25), 40, threads)
        seconds.append(time.perf_counter() - start)
    print(f"40 trials of 0.25 s, on two cores against one: {seconds[0] / seconds[1]:.2f} times as fast")


if __name__ == "__main__":
    main(sys.argv[1])
