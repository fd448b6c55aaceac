"""Times the Parquet tables and the report, on large grids of three shapes and on given results folders.

Usage: bench_report.py PHYSWEEP [TRIALS] [RESULTS_FOLDER...]

"tables" is a run with nothing left to compute: it plans, reads the journal, writes the Parquet files and prints the
table. That bounds the cost of the Parquet files from above.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import measure


def main() -> None:
    physweep, trials = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 100_000
    with tempfile.TemporaryDirectory() as scratch:
        for seeds in [trials // 2, 20, 1]:
            cells, sweep, out = trials // seeds, Path(scratch, "sweep.toml"), Path(scratch, str(seeds))
            sweep.write_text(
                f'task = "tossing"\nseeds = {seeds}\n[grid]\nmethod = "prior"\ntest_size = 16\n'
                f"wind = {{ from = 0, to = 3, steps = {cells} }}\n"
            )
            run: list[str | Path] = [physweep, "run", sweep, "--out", out, "--threads", "1", "--no-report"]
            (whole, _), tables, report = measure(*run), measure(*run), measure(physweep, "report", out)
            print(
                f"{cells} cells × {seeds} seeds: tables {1e6 * tables[0] / trials:.1f} µs a trial "
                f"({tables[0] / whole:.0%} of the first run), {tables[1]:.0f} MiB; "
                f"report {report[0]:.2f} s, {report[1]:.0f} MiB"
            )
        for folder in map(Path, sys.argv[3:]):
            copy = shutil.copytree(
                folder, Path(scratch, "copies", folder.name), ignore=shutil.ignore_patterns("journal")
            )
            seconds, memory = measure(physweep, "report", copy)
            print(f"{folder.name}: report {seconds:.2f} s, {memory:.0f} MiB")


if __name__ == "__main__":
    main()
