"""Measures what a sweep costs around its training: overhead, scaling, start-up and memory.

Usage: bench_sweep.py PHYSWEEP [overhead] [threads] [memory], on an idle machine.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from timing import measure

PRIORS = 'task = "tossing"\nseeds = {seeds}\n[grid]\nmethod = "prior"\ntest_size = 16\n'
NETWORKS = """
task = "{task}"
seeds = {seeds}
[grid]
protocol = "paper"
method = ["naive", "fusion", "residual", "regularized", "embedded", "physics_nas"]
train_size = {sizes}
epochs = {epochs}
search_epochs = {epochs}
"""


def fresh_run(physweep: Path, scratch: Path, sweep: str, threads: int, *more: str) -> tuple[float, float]:
    shutil.rmtree(scratch / "out", ignore_errors=True)
    (scratch / "sweep.toml").write_text(sweep)
    options = ["--no-report", f"--threads={threads}", f"--out={scratch / 'out'}"]
    return measure(physweep, "run", scratch / "sweep.toml", *options, *more)


def overhead(physweep: Path, scratch: Path) -> None:
    start_up = statistics.median(measure(physweep, "--version")[0] for _ in range(21))
    print(f"start-up: {start_up * 1e3:.1f} ms")
    times = []
    for trials in (100_000, 1_000_000):
        seconds, peak = fresh_run(physweep, scratch, PRIORS.format(seeds=trials), 1)
        print(
            f"{trials:,} prior trials: {seconds:.2f} s, {seconds / trials * 1e6:.0f} µs each, {peak:.0f} MiB"
        )
        times.append(seconds)
    print(f"ten times the trials take {times[1] / times[0]:.1f} times as long")


def threads(physweep: Path, scratch: Path) -> None:
    sweep = NETWORKS.format(task="tossing", seeds=6, sizes=[32, 64], epochs=600)
    pairs = [[fresh_run(physweep, scratch, sweep, count)[0] for count in (1, 2)] for _ in range(3)]
    one, two = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"one thread {one:.2f} s, two threads {two:.2f} s: {one / two:.2f} times as fast")


def memory(physweep: Path, scratch: Path) -> None:
    for task in ("tossing", "collision"):
        sweep = NETWORKS.format(task=task, seeds=2, sizes=[256], epochs=10)
        one, nine = (fresh_run(physweep, scratch, sweep, count, "--shard=0/1")[1] for count in (1, 9))
        _, whole = fresh_run(physweep, scratch, sweep, 1)
        print(f"{task}: a worker process {one:.1f} MiB, each further thread {(nine - one) / 8:.1f} MiB")
        print(f"{task}: a run that also writes the tables {whole:.1f} MiB")


def main() -> None:
    benchmarks = {benchmark.__name__: benchmark for benchmark in (overhead, threads, memory)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or benchmarks:
            benchmarks[name](Path(sys.argv[1]).resolve(), Path(scratch))


if __name__ == "__main__":
    main()
