"""Prints the tables of docs/beyond.md from the results of sweeps/beyond and sweeps/measured.

Usage: beyond.py RESULTS

Figures are medians over seeds, and a diverged trial counts as infinitely bad. Where a run is
unfinished, each cell uses the seeds that all of its methods have.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from math import inf
from pathlib import Path
from statistics import geometric_mean, median

import duckdb

TASKS = "tossing", "collision"
PAPER = "naive", "fusion", "residual", "regularized", "embedded", "physics_nas"
NEW = "linear", "gp", "auto"
TUNED = [
    f"tuned {method}" for method in ("residual", "physics_nas", "adaptive_nas", "random_nas", "random_search")
]
# A tuned network is named as such, whether or not its sweep labels it.
LABEL = "if(protocol = 'tuned', 'tuned ' || method, label)"

# Each label's errors, seed by seed.
Cell = dict[str, list[float]]


def trials(folder: Path, columns: str) -> duckdb.DuckDBPyRelation:
    finished = duckdb.read_parquet(str(folder / "trials.parquet")).filter("status <> 'pending'")
    return finished.order("mismatch_level, train_size, noise, seed").select(columns)


def cells(folder: Path, name: str = "mismatch || ', ' || train_size") -> dict[str, Cell]:
    if not (folder / "trials.parquet").exists():
        print(f"{folder} has no results", file=sys.stderr)
        return {}
    errors: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for cell, label, seed, status, error in trials(
        folder, f"{name}, {LABEL}, seed, status, test_error"
    ).fetchall():
        errors[str(cell)][label][seed] = error if status == "ok" else inf
    found = {}
    for cell, labels in errors.items():
        seeds = sorted(set.intersection(*(set(own) for own in labels.values())))
        if seeds:
            found[cell] = {label: [own[seed] for seed in seeds] for label, own in labels.items()}
    return found


def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in header, ["---"] * len(header), *rows:
        print(
            "|", " | ".join(f"{value:.3g}" if isinstance(value, float) else str(value) for value in row), "|"
        )


def against_the_paper(title: str, found: dict[str, Cell]) -> None:
    rows, gains = [], []
    for name, cell in found.items():
        if all(label in cell for label in ("prior", *PAPER, *NEW)):
            error, best = min((median(cell[label]), label) for label in PAPER)
            gains.append(min(error, median(cell["prior"])) / median(cell["auto"]))
            own = [median(cell[label]) for label in NEW]
            rows.append(
                [name, len(cell["auto"]), median(cell["prior"]), f"{error:.3g} `{best}`", *own, gains[-1]]
            )
    if rows:
        show(
            title,
            ["", "Seeds", "`prior`", "Best under `paper`", *(f"`{label}`" for label in NEW), "Gain"],
            rows,
        )
        print(
            f"\nGain of `auto`: {geometric_mean(gains):.3g}× as a geometric mean, and {min(gains):.3g}× at least."
        )


def searches(title: str, found: dict[str, Cell]) -> None:
    labels, adaptive = ["physics_nas", *TUNED], "tuned adaptive_nas"
    found = {name: cell for name, cell in found.items() if all(label in cell for label in ("prior", *labels))}
    if not found:
        return
    rows: list[list[object]] = [
        [name, len(cell["prior"]), *(median(cell[label]) for label in labels)] for name, cell in found.items()
    ]
    ratios = [[median(cell[label]) / median(cell[adaptive]) for cell in found.values()] for label in labels]
    rows.append(["Over `adaptive_nas`, geometric mean", "", *map(geometric_mean, ratios)])
    show(title, ["", "Seeds", *labels], rows)
    pairs = [pair for cell in found.values() for pair in zip(cell[adaptive], cell["prior"], strict=True)]
    print(
        f"\n`adaptive_nas` is worse than the prior in {sum(own > prior for own, prior in pairs)} of {len(pairs)} trials."
    )


def real_rows(results: Path) -> None:
    sizes = {"tossing-released": 32, "collision-released": 32, "nuclear": 128, "concrete": 128}
    found = {
        name: cell
        for name, size in sizes.items()
        if (cell := cells(results / name, "train_size").get(str(size)))
    }
    rows: list[list[object]] = [["Seeds", *(len(cell["auto"]) for cell in found.values())]]
    for label in "prior", "calibrated", *PAPER, "tuned naive", "tuned embedded", *TUNED, *NEW:
        if any(label in cell for cell in found.values()):
            rows.append(
                [f"`{label}`", *(median(cell[label]) if label in cell else "" for cell in found.values())]
            )
    for label in "gp", "auto":
        own = [
            trials(results / name, "*").filter(f"label = '{label}' AND train_size = {sizes[name]}")
            for name in found
        ]
        rows.append(
            [f"90% coverage, `{label}`", *(f"{each.median('coverage').fetchall()[0][0]:.0%}" for each in own)]
        )
    show("Released rows (32) and measured tables (128 rows)", ["", *found], rows)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for task in TASKS:
        against_the_paper(f"{task}, by mismatch and rows", cells(root / task))
    for task in TASKS:
        against_the_paper(f"{task}, by noise", cells(root / f"{task}-noise", "noise"))
    for task in TASKS:
        searches(f"{task}, the searches", cells(root / f"{task}-search"))
    real_rows(root)
