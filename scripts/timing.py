"""How the benchmarks measure a command."""

import subprocess
import time
from pathlib import Path


def measure(*command: str | Path) -> tuple[float, float]:
    """Seconds, and peak MiB by GNU time, since a child of Python would start from Python's own peak."""
    start = time.perf_counter()
    timed = ["/usr/bin/time", "--format=%M", *command]
    done = subprocess.run(timed, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024
