"""Runs a sweep on real Slurm, and compares its tables with those of one plain run.

Usage: check_slurm.py PHYSWEEP, where `sbatch` reaches a test cluster whose MaxArraySize is under 7.
One job is requeued midway, and the binary, the sweep file and the data are spoilt after submission.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SHARDS = 7
SWEEP = """
task = "tossing"
seeds = 7
[data]
path = "it's data.csv"
[grid]
protocol = "paper"
method = ["prior", { label = "a $b 'c'", method = "naive" }, "physics_nas"]
train_size = [16, 32]
epochs = 1500
search_epochs = 100
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def tables(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*.parquet") if path.stem != "timings"}


def requeue_midway(out: Path) -> str:
    """Requeues the one running shard once it has finished a job, and gives its ID."""
    wait_for(lambda: any(path.stat().st_size for path in out.glob("journal/*.log")))
    job = output("squeue", "--noheader", "--states=RUNNING", "--format=%i").split()[0]
    output("scontrol", "requeue", job)
    wait_for(lambda: "PENDING" in output("squeue", "--noheader", "--format=%T", "--jobs", job))
    # Slurm would hold it back for two minutes.
    output("scontrol", "update", f"JobId={job}", "StartTime=now")
    return job


def check_requeue(physweep: Path, sweep: Path, out: Path) -> None:
    copy = Path(shutil.copy(physweep, sweep.parent))
    command: list[str | Path] = [copy, "run", sweep, "--out", out, "--slurm", f"--shards={SHARDS}"]
    with subprocess.Popen([*command, "--sbatch=--hold", "--wait"], stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout
        *arrays, gather = run.stdout.readline().split("as jobs")[1].split()
        assert len(arrays) > 1, "the shards should need several arrays"
        copy.unlink()
        for path in [sweep, *sweep.parent.glob("*.csv")]:
            path.write_text("spoilt")
        output("scontrol", "release", f"{arrays[0]}_0")
        job = requeue_midway(out)
        output("scontrol", "release", ",".join([*arrays, gather]))
        assert "physics_nas" in run.stdout.read()
    assert run.returncode == 0

    (log,) = out.glob(f"slurm/*/{job}.log")
    starts = re.findall(r"running (.*) on ", log.read_text())
    first, second = (sum(int(jobs) for jobs in re.findall(r"\d+", start)) for start in starts)
    assert second < first, "the requeued job should go on, not start again"
    assert (out / "report.html").exists()


def check_shards_that_die(physweep: Path, sweep: Path, out: Path) -> None:
    """The last job still runs, and says that the sweep is incomplete."""
    command: list[str | Path] = [physweep, "run", sweep, "--out", out, "--slurm", "--no-report", "--wait"]
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, "--sbatch=--hold"], stdout=pipe, stderr=pipe, text=True) as run:
        assert run.stdout and run.stderr
        *arrays, gather = run.stdout.readline().split("as jobs")[1].split()
        output("scancel", *arrays)
        output("scontrol", "release", gather)
        assert "incomplete" in run.stderr.read()
    assert run.returncode == 1
    assert "incomplete" in next(out.glob("slurm/*/gather.log")).read_text()


def check_throttle_and_memory(physweep: Path, sweep: Path, out: Path) -> None:
    """Shards run one at a time, keep within their memory, and are followed whatever squeue would hide."""
    sweep.write_text('task = "tossing"\nseeds = 2\n[grid]\nmethod = "prior"\ntest_size = 200_000')
    command: list[str | Path] = [physweep, "run", sweep, "--out", out, "--slurm", "--no-report", "--wait"]
    hiding = os.environ | {"SQUEUE_NAMES": "other", "SQUEUE_USERS": "nobody", "SQUEUE_LICENSES": "other"}
    small = subprocess.run(
        [*command, "--sbatch=--mem=8M"], check=False, capture_output=True, text=True, env=hiding
    )
    assert small.returncode == 1 and "incomplete" in small.stderr
    assert "this Slurm job has" in next(out.glob("slurm/*/*_0.log")).read_text()

    command += ["--shards=2", "--throttle=1", "--sbatch=--mem-per-cpu=1G", "--sbatch=--hold"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=hiding) as run:
        assert run.stdout
        array, gather = run.stdout.readline().split("as jobs")[1].split()
        assert "ArrayTaskThrottle=1" in output("scontrol", "show", "job", array)
        output("scontrol", "release", f"{array},{gather}")
        assert "prior" in run.stdout.read()
    assert run.returncode == 0


def main() -> None:
    physweep = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch) / 'it\'s "a" $HOME `id` 100%j'
        home.mkdir()
        sweep, plain, out = home / "my $weep.toml", home / "plain", home / "on slurm"
        sweep.write_text(SWEEP)
        output(physweep, "data", "tossing", "--rows=64", "--out", home / "it's data.csv")
        output(physweep, "run", sweep, "--out", plain, "--no-report")

        check_shards_that_die(physweep, sweep, home / "back\\slash")
        check_throttle_and_memory(physweep, home / "small.toml", home / "one\\at a time")
        check_requeue(physweep, sweep, out)
        assert json.loads(output(physweep, "status", out, "--json"))["complete"]
        assert len(tables(plain)) > 5 and tables(out) == tables(plain)
    print(f"{SHARDS} shards on Slurm, one of them requeued, gave the tables of a plain run")


if __name__ == "__main__":
    main()
