"""Times training on shapes away from the paper's, through `physweep run` on one thread.

Each line gives the time of a step, and that time over the step's multiply-adds as a ratio to the first line's.
"""

import argparse
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb

ROUNDS = 3


@dataclass(frozen=True)
class Shape:
    name: str
    epochs: int
    hidden: int = 128
    batch: int = 16
    rows: int = 256
    more: str = 'protocol = "paper"\nmin_learning_rate = 0'

    @property
    def steps(self) -> int:
        return self.epochs * -(-self.rows // self.batch)


SHAPES = (
    Shape("the paper's", 500),
    Shape("the paper's, 32 rows, 2,000 epochs", 2000, rows=32),
    Shape("the paper's, 32 rows, 30,000 epochs", 30_000, rows=32),
    Shape("hidden 16", 3000, hidden=16),
    Shape("hidden 100", 500, hidden=100),
    Shape("hidden 512", 40, hidden=512),
    Shape("batch 1", 50, batch=1),
    Shape("batch 10", 300, batch=10),
    Shape("batch 64", 600, batch=64),
    Shape("batch 256", 600, batch=256),
    Shape("10,000 rows", 20, rows=10_000),
    Shape("100,000 rows", 2, rows=100_000),
    Shape("tuned", 500, more='protocol = "tuned"'),
)


def measure(binary: Path, shape: Shape) -> tuple[float, int]:
    """The job's seconds, and its weights."""
    length = f"steps = {shape.steps}" if "tuned" in shape.more else f"epochs = {shape.epochs}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shape.toml").write_text(
            f'task = "collision"\nseeds = [1000]\n[grid]\nmethod = "residual"\ncurve_points = 0\n{shape.more}\n'
            f"{length}\nhidden = {shape.hidden}\nbatch_size = {shape.batch}\ntrain_size = {shape.rows}\n"
        )
        command = [str(binary), "run", "shape.toml", "--out", "out", "--threads", "1", "--no-report"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        query = f"SELECT seconds, parameter_count FROM '{folder}/out/timings.parquet', '{folder}/out/trials.parquet'"
        [(seconds, weights)] = duckdb.execute(query).fetchall()
        return seconds, weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve())
    binary = parser.parse_args().binary
    rounds = [[measure(binary, shape) for shape in SHAPES] for _ in range(ROUNDS)]
    print("| Shape | µs a step | Time a multiply-add |\n|---|--:|--:|")
    first = 0.0
    for shape, runs in zip(SHAPES, zip(*rounds)):
        step = statistics.median(seconds for seconds, _ in runs) / shape.steps
        each = step / runs[0][1] / shape.batch
        first = first or each
        print(f"| {shape.name} | {step * 1e6:.1f} | {each / first:.2f}× |")


if __name__ == "__main__":
    main()
