"""Checks that Parquet files from DuckDB and workbooks from openpyxl are read as their CSV is.

Usage: check_formats.py PHYSWEEP
"""

import datetime
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import openpyxl

ROOT = Path(__file__).parent.parent
TABLE = duckdb.read_csv(str(ROOT / "data/settling.csv"))


def outcome(physweep: str, table: Path, options: str = "") -> str:
    """The trials of the example's prior on this table, or the refusal."""
    example = (ROOT / "sweeps/examples/settling.toml").read_text().split("[grid]")[0]
    sweep, out = table.with_suffix(".toml"), table.parent / f"results of {table.name}"
    located = example.replace('"../../data/settling.csv"', f'"{table.name}"\n{options}')
    sweep.write_text(f'{located}[grid]\nmethod = "calibrated"\ntrain_size = 32\n')
    run = subprocess.run(
        [physweep, "run", sweep, "--out", out, "--no-report"], check=False, capture_output=True, text=True
    )
    if run.returncode:
        return run.stderr
    return str(duckdb.read_parquet(str(out / "trials.parquet")).select("trial_id, test_error").fetchall())


def check_parquet(physweep: str, folder: Path, expected: str) -> None:
    types = "hash(setup) AS setup, tube_mm::UTINYINT AS tube_mm, speed_mm_s::DECIMAL(9, 2) AS speed_mm_s"
    varied = TABLE.select(f"{{'a': [1]}} AS nested, * REPLACE ({types}, viscosity::TEXT AS viscosity)")
    for compression in ["snappy", "zstd", "gzip", "lz4", "brotli"]:
        varied.write_parquet(str(folder / "table.parquet"), compression=compression)
        assert (found := outcome(physweep, folder / "table.parquet")) == expected, found
    subprocess.run([physweep, "init", "table.parquet"], cwd=folder, check=True, capture_output=True)
    TABLE.select("* REPLACE (nullif(speed_mm_s, 35.39) AS speed_mm_s)").write_parquet(str(folder / "gap.pq"))
    assert "row 2, column `speed_mm_s`: the cell is empty" in outcome(physweep, folder / "gap.pq")
    TABLE.select("* REPLACE (md5(setup::TEXT)::UUID AS setup)").write_parquet(str(folder / "uuid.pq"))
    assert (found := outcome(physweep, folder / "uuid.pq")) == expected, found


def check_workbook(physweep: str, folder: Path, expected: str) -> None:
    book, path = openpyxl.Workbook(), folder / "table.xlsx"
    book.worksheets[0].append(["Notes", "on the first sheet"])
    sheet = book.create_sheet("Drops")
    for row in [[], [], ["Settling speeds"], [], [name.upper() for name in TABLE.columns], *TABLE.fetchall()]:
        sheet.append([None, *row] if row else [])
    sheet.cell(row=30_000, column=1_000, value="a stray note")
    book.save(path)
    assert (found := outcome(physweep, path)) == expected, found

    book.copy_worksheet(sheet)["C7"] = datetime.date(2024, 5, 1)
    book.save(path)
    assert "could be on any of the sheets" in outcome(physweep, path)
    assert outcome(physweep, path, 'sheet = "Drops"') == expected
    assert 'row 7, column `DIAMETER_MM`: "2024-05-01' in outcome(physweep, path, 'sheet = "Drops Copy"')

    sheet["C7"] = "=1+1"
    book.save(path)
    assert "never calculated" in outcome(physweep, path, 'sheet = "Drops"\ndrop_bad_rows = true')


def main(physweep: str, folder: Path) -> None:
    TABLE.write_csv(str(folder / "table.csv"))
    expected = outcome(physweep, folder / "table.csv")
    assert expected.startswith("[("), expected
    check_parquet(physweep, folder, expected)
    check_workbook(physweep, folder, expected)
    print("Parquet files and workbooks give the trials of their CSV")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(str(Path(sys.argv[1]).resolve()), Path(temporary))
