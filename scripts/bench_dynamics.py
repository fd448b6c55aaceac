"""Free-run errors and times on measured dynamical systems, beside those of their peer.

    bench_dynamics.py PHYSWEEP FOLDER [--methods calibrated residual auto] [--systems NAME ...] [--seeds 5] [--check]
    bench_dynamics.py PHYSWEEP FOLDER --peer trajectory_peer.py [--systems NAME ...] [--seeds 5]

FOLDER has `peer-errors.json`, and for each system a folder with `about.json`, `train.csv` and `test.csv`.
With `--peer`, which needs jax and optax, the peer is run too, and both have the same single core.
"""

import argparse
import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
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


def compare(program: str, folder: Path, script: Path, seeds: int) -> None:
    """Sets `calibrated` against the peer's least squares, and `residual` against its network."""
    sys.path.insert(0, str(script.parent))
    peer, about = importlib.import_module(script.stem), json.loads((folder / "about.json").read_text())
    train, test = (peer.padded(pd.read_csv(folder / f"{part}.csv")) for part in ("train", "test"))
    fitted = peer.fit_parameters(about, peer.jnp.array(list(about["parameters"].values()), float), train)
    own, theirs = (
        trials(program, sweep_text(folder, "calibrated", 1))[0],
        peer.error(about, fitted, None, train),
    )
    # The peer's few fixed steps are part of its model, so its parameters are also scored on converged runs.
    converged = peer.error(about | {"substeps": 64 * about["substeps"]}, fitted, None, train)
    print(
        f"  training error: calibrated {own['train_error'][0]:.7g}, peer {theirs:.7g}, converged {converged:.7g}"
    )

    began, clock = time.process_time(), time.perf_counter()
    values, correction, loop_seconds = peer.fit_network(about, fitted, train, 0)
    # The peer times its loop by the wall clock, which also counts other work on the core.
    loop_seconds *= (time.process_time() - began) / (time.perf_counter() - clock)
    own, seconds = trials(program, sweep_text(folder, "residual", seeds))
    error = peer.error(about, values, correction, test)
    print(f"  test error: residual {own['test_error'].fillna(float('inf')).median():.4g}, peer {error:.4g}")
    print(
        f"  CPU seconds: whole trial {seconds:.3g}, peer's loop {loop_seconds:.3g}: {loop_seconds / seconds:.1f} times"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", default=["prior", "calibrated", "residual", "auto"])
    parser.add_argument("--systems", nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--check", action="store_true", help="fail if `auto` is above its limit")
    parser.add_argument("--peer", type=Path, help="the peer's script")
    args = parser.parse_args()
    if args.peer:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    peers, missed = json.loads((args.folder / "peer-errors.json").read_text()), []
    for name in args.systems or peers:
        print(f"{name}: the peer has {peers.get(name)}")
        if args.peer:
            compare(args.program, args.folder / name, args.peer, args.seeds)
            continue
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
