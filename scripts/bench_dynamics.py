"""Free-run errors and times on measured dynamical systems, beside those of their peer.

    bench_dynamics.py PHYSWEEP FOLDER [--methods calibrated residual auto] [--systems NAME ...] [--seeds 5] [--check]

FOLDER has `peer-errors.json`, and for each system a folder with `about.json`, `train.csv` and `test.csv`.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

# The highest median test error that `--check` allows `auto`.
LIMITS = {"cascaded_tanks": 0.30, "emps": 0.0049, "silverbox": 0.004, "theophylline": 1.85}


def sweep_text(folder: Path, method: str, seeds: int) -> str:
    about = json.loads((folder / "about.json").read_text())
    files = {part: str((folder / f"{part}.csv").resolve()) for part in ("train", "test")}
    tables: dict[str, dict[str, Any]] = {
        "data": files | {"run": "run", "time": "t", "inputs": about["inputs"], "outputs": about["outputs"]},
        **{name: about[name] for name in ("equations", "initial", "parameters")},
        "grid": {"method": method},
    }
    lines = ['task = "ode"', f"seeds = {seeds}"]
    for name, table in tables.items():
        lines += [f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    return "\n".join(lines)


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def trials(program: str, text: str) -> tuple[pd.DataFrame, float]:
    """A sweep's trials, and the CPU seconds of the whole command for each."""
    with tempfile.TemporaryDirectory() as scratch:
        sweep, out = Path(scratch, "sweep.toml"), Path(scratch, "out")
        sweep.write_text(text)
        command = [program, "run", str(sweep), "--out", str(out), "--threads", "1", "--no-report"]
        before = child_seconds()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        table = pd.read_parquet(out / "trials.parquet")
    return table, (child_seconds() - before) / len(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", default=["prior", "calibrated", "residual", "auto"])
    parser.add_argument("--systems", nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--check", action="store_true", help="fail if `auto` is above its limit")
    args = parser.parse_args()
    peers, missed = json.loads((args.folder / "peer-errors.json").read_text()), []
    for name in args.systems or peers:
        print(f"{name}: the peer has {peers.get(name)}")
        for method in args.methods:
            own, seconds = trials(args.program, sweep_text(args.folder / name, method, args.seeds))
            own["test_error"] = own["test_error"].fillna(float("inf"))
            train, test = (own[it].median() for it in ("train_error", "test_error"))
            each = " ".join(f"{error:.4g}" for error in own["test_error"])
            print(f"  {method:12} train {train:.6g}  test {test:.4g} ({each})  {seconds:.2f} s")
            for remark in sorted({*own["choice"].dropna(), *own["message"].dropna()}):
                print(f"    {remark}")
            if method == "auto" and test > LIMITS.get(name, float("inf")):
                missed.append(name)
    if args.check and missed:
        sys.exit(f"`auto` is above its limit on {', '.join(missed)}")


if __name__ == "__main__":
    main()
