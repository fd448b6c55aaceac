"""Times `physweep run` against the compiled JAX peer: one core each, the same rows and steps.

physweep's time is that of the whole command. The peer's is its `run_s`, which leaves compilation
out, with or without `--vmap`, whichever is less. Runs alternate, and medians are compared.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
TASKS = ("tossing", "collision")
MANUAL = ("naive", "fusion", "residual", "regularized", "embedded")
SEARCH_EPOCHS = {"tossing": 5500, "collision": 5000}
SEEDS = 4
BATCH = 16


@dataclass(frozen=True)
class Case:
    task: str
    method: str
    rows: int
    length: int
    train: Path
    test: Path

    @property
    def epochs(self) -> int:
        return SEARCH_EPOCHS[self.task] if self.method == "search" else self.length * BATCH // self.rows

    @property
    def seeds(self) -> int:
        return 1 if self.method == "search" else SEEDS

    @property
    def steps(self) -> int:
        return self.seeds * self.epochs * self.rows // BATCH


def time_physweep(binary: Path, case: Case) -> float:
    if case.method == "search":
        method = f'method = "physics_nas"\nsearch_epochs = {case.epochs}\nepochs = 1'
    else:
        method = f'method = "{case.method}"\nepochs = {case.epochs}'
    with tempfile.TemporaryDirectory() as folder:
        sweep = Path(folder, "bench.toml")
        sweep.write_text(
            f'task = "{case.task}"\nseeds = {case.seeds}\n'
            f"[data]\ntrain = {json.dumps(str(case.train))}\ntest = {json.dumps(str(case.test))}\n"
            f'[grid]\nprotocol = "paper"\ntrain_size = {case.rows}\nmin_learning_rate = 0\n{method}\n'
        )
        start = time.perf_counter()
        command = [str(binary), "run", str(sweep), "--threads", "1", "--no-report"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start


def time_peer(case: Case, cache: Path, *flags: str) -> float:
    length = "--search-epochs" if case.method == "search" else "--epochs"
    command = [sys.executable, str(SHARED / "peers/jax_peer.py"), case.task, case.method, *flags]
    command += [length, str(case.epochs), "--seeds", str(case.seeds)]
    command += ["--train", str(case.train), "--test", str(case.test)]
    caching = {"JAX_COMPILATION_CACHE_DIR": str(cache), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    done = subprocess.run(command, env=os.environ | caching, check=True, capture_output=True)
    return float(json.loads(done.stdout)["run_s"])


def make_case(binary: Path, folder: Path, task: str, method: str, rows: int, length: int) -> Case:
    """The released rows where they are enough, and simulated ones beyond."""
    train, test = (SHARED / f"data/released/{task}-{part}.csv" for part in ("train", "test"))
    if rows != 32:
        train = folder / f"{task}-{rows}.csv"
        command = [str(binary), "data", task, "--rows", str(rows)]
        train.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return Case(task, method, rows, length, train, test)


def compare(binary: Path, case: Case, cache: Path, rounds: int) -> str:
    timers: list[Callable[[], float]] = [
        # A run is so short that one hitch of the disk would show.
        lambda: statistics.median(time_physweep(binary, case) for _ in range(3)),
        partial(time_peer, case, cache),
    ]
    if case.method != "search":
        timers.append(partial(time_peer, case, cache, "--vmap"))
    runs = [[timer() for timer in timers] for _ in range(rounds)]
    ours, *peers = (statistics.median(seconds) * 1e6 / case.steps for seconds in zip(*runs))
    return f"| {case.task} | {case.method} | {case.rows} | {ours:.1f} | {min(peers):.1f} | {min(peers) / ours:.1f}× |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve())
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--methods", nargs="+", choices=(*MANUAL, "search"), default=(*MANUAL, "search"))
    parser.add_argument("--rows", nargs="+", type=int, default=(32, 256), help="the search takes the first")
    parser.add_argument("--steps", type=int, default=8000, help="of each seed's training")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peer's compiled programs")
    args = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print(
        "| Task | Method | Rows | physweep, µs a step | JAX, µs a step | Ratio |\n|---|---|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for task in args.tasks:
            for method in args.methods:
                for rows in args.rows[:1] if method == "search" else args.rows:
                    case = make_case(args.binary, Path(folder), task, method, rows, args.steps)
                    print(compare(args.binary, case, args.cache or Path(folder), args.rounds), flush=True)


if __name__ == "__main__":
    main()
