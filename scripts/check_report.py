"""Checks a sweep's tables and report against DuckDB, scipy, pdflatex, Chromium and axe-core.

Usage: check_report.py PHYSWEEP [RESULTS_FOLDER...]

With folders, it only recomputes their numbers. Without, it runs small sweeps of its own and checks everything.
That needs `npm install --prefix target/node --no-save axe-core`.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from report_checks import browser, formats, manual, numbers, sweeps


def files(folder: Path) -> dict[Path, bytes]:
    paths = [folder / "report.html", *folder.glob("tables/*"), *folder.glob("figures/**/*.*")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def check_rebuild(physweep: str, folder: Path) -> None:
    """The Parquet files alone give the same bytes again."""
    copy = folder.with_name(f"{folder.name} again")
    copy.mkdir()
    for table in folder.glob("*.parquet"):
        shutil.copy(table, copy)
    subprocess.run([physweep, "report", copy], check=True, capture_output=True)
    first, second = files(folder), files(copy)
    different = [name for name in first | second if first.get(name) != second.get(name)]
    assert not different, different
    print(f"{folder.name}: {len(first)} files are the same when built twice")


def main() -> None:
    physweep, given = str(Path(sys.argv[1]).resolve()), [Path(folder) for folder in sys.argv[2:]]
    for folder in given:
        numbers.check(folder)
    if given:
        return
    with tempfile.TemporaryDirectory() as scratch:
        results = sweeps.run_all(physweep, Path(scratch))
        for folder in results.iterdir():
            numbers.check(folder)
        manual.check_types(results)
        manual.check_queries(results)
        formats.check(results)
        browser.check(results)
        check_rebuild(physweep, results / "hulls")


if __name__ == "__main__":
    main()
