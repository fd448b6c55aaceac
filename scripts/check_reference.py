"""Runs the paper's methods on the released rows, and compares them with the JAX peer's errors.

Each method's median over 30 seeds must lie within the range of the peer's ten values, and the
best quarter of the search's seeds on tossing must be under 0.33.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
METHODS = ["naive", "fusion", "residual", "regularized", "embedded", "physics_nas"]
SEEDS = 30

COMPARISON = """
WITH ours AS (
  SELECT task, method, count(*) AS seeds, median(error) AS median, quantile_disc(error, 0.25) AS quarter
  FROM (SELECT task, method, coalesce(test_error, 'inf') AS error FROM read_parquet($trials))
  GROUP BY ALL
), peer AS (
  SELECT task, method, min(test_error) AS least, max(test_error) AS most FROM read_csv($peer) GROUP BY ALL
)
SELECT task, method, seeds, median, quarter, least, most FROM ours JOIN peer USING (task, method) ORDER BY ALL
"""


def run(binary: Path, task: str, folder: Path) -> str:
    train, test = (json.dumps(str(DATA / f"released/{task}-{part}.csv")) for part in ("train", "test"))
    sweep = folder / f"{task}.toml"
    sweep.write_text(
        f'task = "{task}"\nseeds = {SEEDS}\n[data]\ntrain = {train}\ntest = {test}\n'
        f'[grid]\nprotocol = "paper"\nmethod = {json.dumps(METHODS)}\ntrain_size = 32\n'
    )
    subprocess.run(
        [binary, "run", sweep, "--out", folder / task, "--no-report"], check=True, stdout=sys.stderr
    )
    return str(folder / task / "trials.parquet")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--out", type=Path, help="a folder that keeps the results")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trials = [run(args.binary, task, args.out or Path(scratch)) for task in ("tossing", "collision")]
        rows = duckdb.execute(
            COMPARISON, {"trials": trials, "peer": str(DATA / "reference-errors.csv")}
        ).fetchall()
    passed = 0
    for task, method, seeds, median, quarter, least, most in rows:
        good = seeds == SEEDS and least <= median <= most
        if (task, method) == ("tossing", "physics_nas"):
            good = good and quarter < 0.33
        passed += good
        print(
            f"{task:10}{method:13}median {median:.3f}, first quartile {quarter:.3f};"
            f" peer {least:.3f} to {most:.3f}: {'ok' if good else 'FAILED'}"
        )
    return int(passed != 2 * len(METHODS))


if __name__ == "__main__":
    sys.exit(main())
