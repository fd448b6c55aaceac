"""Recomputes a report's numbers from its trials, with DuckDB and scipy."""

import csv
import json
import math
import re
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from scipy import stats

from . import shared_rows

Scores = dict[int, float]
Row = dict[str, Any]
TABLES = [
    "trials",
    "scores",
    "summary",
    "blocks",
    "parameters",
    "predictions",
    "explanations",
    "curves",
    "edges",
    "search",
    "samples",
    "fields",
    "timings",
]
# DuckDB's own median cannot interpolate between infinities.
MEDIAN = "(quantile_disc({0}, 0.5) - quantile_disc(-({0}), 0.5)) / 2"


def query(folder: Path, sql: str) -> list[Row]:
    with duckdb.connect() as database:
        for table in (table for table in TABLES if table in sql):
            database.read_parquet(str(folder / f"{table}.parquet")).create_view(table)
        found = database.sql(sql)
        return [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()]


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def number(value: float | str | None) -> float:
    return math.inf if value is None else float(value)


def p_value(first: Scores, second: Scores) -> tuple[float, bool]:
    """And whether the first is the worse."""
    pairs = [(first[seed], second[seed]) for seed in first.keys() & second.keys()]
    differences = np.array([a - b for a, b in pairs if a != b])
    if not len(differences):
        return 1, False
    signed = np.sign(differences) * stats.rankdata(abs(differences))
    if len(set(abs(signed))) == len(signed):
        return float(stats.wilcoxon(signed, method="exact").pvalue), signed.sum() > 0
    # scipy's exact test does not allow for ties, so count every choice of signs.
    sums = np.zeros(1)
    for rank in signed:
        sums = np.concatenate([sums + rank, sums - rank])
    return float(np.mean(abs(sums) >= abs(signed.sum()))), signed.sum() > 0


def is_best(own: Row, setting: list[Row]) -> bool:
    rivals = [cell for cell in setting if cell is not own and cell["scores"]]
    if not rivals or not math.isfinite(own.get("estimate", math.inf)):
        return False
    if all(
        2 / 2 ** len(own["scores"].keys() & rival["scores"].keys()) * len(rivals) > 0.05 for rival in rivals
    ):
        return bool(own["estimate"] == min(cell["estimate"] for cell in setting if cell["scores"]) < math.inf)
    tests = (
        p_value(own["scores"], rival["scores"])
        if own["sampling"] == "simulated"
        else shared_rows.p_value(own, rival)
        for rival in rivals
    )
    for step, (p, worse) in enumerate(sorted(tests)):
        if p * (len(rivals) - step) > 0.05:
            break
        if worse:
            return False
    return True


def check_interval(cell: Row, line: Row) -> None:
    """Each end must be the resamples' 2.5% point, give or take the noise of resampling."""
    errors = np.array(list(cell["scores"].values()))
    if len(errors) < 2:
        assert line["interval_low"] == line["interval_high"] == ""
        return
    if cell["sampling"] != "simulated":
        ends = [number(cell["interval_low"]), number(cell["interval_high"])]
        assert ends == [float(line["interval_low"]), float(line["interval_high"])]
        if np.isfinite(errors).all() and cell["estimate"] > 0:
            np.testing.assert_allclose(ends, shared_rows.interval(cell), rtol=1e-8)
        return
    resamples = np.random.default_rng(0).choice(errors, (20_000, len(errors)))
    estimates = getattr(np, cell["estimator"])(resamples, axis=1)
    slack = 0.005 if cell["estimator"] == "median" else 0.015
    for end, level in [("interval_low", 0.025), ("interval_high", 0.975)]:
        least, most = np.quantile(estimates, [level - slack, level + slack], method="inverted_cdf")
        assert least * (1 - 1e-12) <= number(cell[end]) <= most * (1 + 1e-12), (cell, end, least, most)
        assert float(line[end]) == number(cell[end])


def check_shown(folder: Path, lines: list[Row]) -> None:
    """Markdown and LaTeX show the CSV's values and intervals, rounded, with the same ones in bold."""

    def rounded(text: str) -> float:
        value = float(text.replace("∞", "inf").replace("$\\infty$", "inf"))
        return round(value) if 999.5 <= value < 99_950 else float(f"{value:.2e}")

    figure = r"(\d[\d.e-]*|∞|\$\\infty\$)"
    dialects = {
        "errors.md": (rf"\*\*{figure}\*\*", rf"\[{figure}, {figure}\]"),
        "errors*.tex": (rf"\\textbf\{{{figure}\}}", rf"\{{\[\}}{figure}, {figure}\{{\]\}}"),
    }
    bold = sorted(rounded(line["value"]) for line in lines if line["best"] == "true")
    ends = [(line["interval_low"], line["interval_high"]) for line in lines if line["interval_low"]]
    for pattern, (in_bold, in_brackets) in dialects.items():
        text = "".join(path.read_text() for path in folder.glob(f"tables/{pattern}"))
        assert sorted(map(rounded, re.findall(in_bold, text))) == bold, pattern
        found, wanted = (
            [(rounded(a), rounded(b)) for a, b in it] for it in (re.findall(in_brackets, text), ends)
        )
        assert sorted(found) == sorted(wanted), pattern


def check(folder: Path) -> None:
    error = "if(status = 'diverged', 'inf'::DOUBLE, test_error)"
    seeds = query(
        folder,
        f"""SELECT grid_index, seed, {MEDIAN.format(error)} AS error, bool_or(status = 'failed') AS failed,
                   bool_or(status = 'pending') AS pending
            FROM trials GROUP BY ALL""",
    )
    stored = {(row["grid_index"], row["seed"]): row for row in query(folder, "FROM scores")}
    cells: dict[int, Row] = {
        row["grid_index"]: row | {"scores": {}, "statuses": [], "blocks": {}}
        for row in query(folder, "FROM summary")
    }
    for row in query(folder, "FROM blocks"):
        cells[row["grid_index"]]["blocks"][row["block"]] = (row["share"], row["excess"])
    for seed in seeds:
        status = next(
            (it for it in ["failed", "pending"] if seed[it]),
            "diverged" if seed["error"] == math.inf else "ok",
        )
        cell, score = cells[seed["grid_index"]], stored.pop((seed["grid_index"], seed["seed"]))
        cell["statuses"].append(status)
        assert score["status"] == status
        if status in ("ok", "diverged"):
            cell["scores"][seed["seed"]] = seed["error"]
            assert math.isclose(number(score["test_error"]), seed["error"], rel_tol=1e-12)
    assert not stored

    lines = read_csv(folder / "tables/errors.csv")
    axes = [name for name in list(lines[0])[: list(lines[0]).index("value")] if name != "method"]
    settings: dict[tuple[str, ...], list[Row]] = {}
    for line, (_, cell) in zip(lines, sorted(cells.items()), strict=True):
        cell["line"] = line
        settings.setdefault(tuple(line[axis] for axis in axes), []).append(cell)
        assert line["method"].removeprefix("'") == cell["label"]
        for column, status in [
            ("ok", "ok"),
            ("diverged", "diverged"),
            ("failed", "failed"),
            ("missing", "pending"),
        ]:
            assert int(line[column]) == cell[status] == cell["statuses"].count(status)
        if cell["scores"]:
            errors = list(cell["scores"].values())
            cell["estimate"] = getattr(np, cell["estimator"])(errors)
            assert math.isclose(float(line["value"]), cell["estimate"], rel_tol=1e-12)
            assert math.isclose(number(cell["median"]), np.median(errors), rel_tol=1e-12)
            assert math.isclose(number(cell["mean"]), np.mean(errors), rel_tol=1e-12)
        check_interval(cell, line)
    for setting in settings.values():
        for cell in setting:
            assert (cell["line"]["best"] == "true") == is_best(cell, setting), cell
    check_shown(folder, lines)
    others = check_other_measures(folder, list(settings.values()))
    best, diverged = sum(it["best"] == "true" for it in lines), sum(int(it["diverged"]) for it in lines)
    print(
        f"{folder.name}: {len(lines)} cells agree ({best} best, {diverged} seeds diverged), and {others} other numbers"
    )


def check_other_measures(folder: Path, settings: list[list[Row]]) -> int:
    estimator = settings[0][0]["estimator"]

    def of_searches(condition: str) -> str:
        return f"""SELECT avg(({condition})::INT) AS value FROM trials WHERE retrain = 0 AND collapsed IS NOT NULL
                   GROUP BY grid_index ORDER BY grid_index"""

    def of_seeds(column: str) -> str:
        return f"""SELECT {estimator}(it) AS value
                   FROM (SELECT grid_index, seed, median({column}) AS it FROM trials GROUP BY ALL)
                   WHERE it IS NOT NULL GROUP BY grid_index ORDER BY grid_index"""

    queries = {
        "collapsed": of_searches("NOT regexp_matches(architecture, 'h[0-9]')"),
        "uses-prior": of_searches("regexp_matches(architecture, 'prior|both')"),
        "uses-physics": of_searches("contains(architecture, 'physics')"),
        "coverage": of_seeds("coverage"),
        "fitted1": of_seeds("map_values(fitted)[1]"),
        "output2": of_seeds("map_values(output_errors)[2]"),
    }
    wanted = {name: [row["value"] for row in query(folder, sql)] for name, sql in queries.items()}

    path = str(folder / "summary.parquet")
    [(about,)] = duckdb.execute(
        "SELECT decode(value) FROM parquet_kv_metadata(?) WHERE key = 'physweep'", [path]
    ).fetchall()
    labels = {cell["method"]: cell["label"] for setting in settings for cell in reversed(setting)}
    usual = [cell["label"] for cell in settings[0] if cell.get("physics") is False]
    usual += [labels[method] for method in ["naive", "raw_mlp", "prior"] if method in labels]
    baseline = json.loads(about)["report"]["baseline"] or [*usual, settings[0][0]["label"]][0]
    gains = {}
    for setting in settings:
        scored = [cell for cell in setting if cell["scores"] and len(setting) > 1]
        for base in (cell["estimate"] for cell in scored if cell["label"] == baseline):
            for cell in (cell for cell in scored if min(cell["estimate"], base) < math.inf):
                with np.errstate(divide="ignore"):
                    gains[cell["grid_index"]] = 1 if base == cell["estimate"] else base / cell["estimate"]
    wanted["gains"] = [gain for _, gain in sorted(gains.items())]

    for name, values in wanted.items():
        file = folder / f"tables/{name}.csv"
        found = [float(line["value"]) for line in read_csv(file)] if file.exists() else []
        np.testing.assert_allclose(found, values, rtol=1e-12, err_msg=name)
    return sum(map(len, wanted.values())) + check_rows_needed(folder, settings, baseline)


def check_rows_needed(folder: Path, settings: list[list[Row]], baseline: str) -> int:
    file = folder / "tables/rows-needed.csv"
    lines = read_csv(file) if file.exists() else []
    scored = sorted(
        (cell for it in settings for cell in it if cell["scores"]), key=lambda cell: cell["train_size"]
    )
    for line in lines:
        axes = line.keys() - {"method", "value", "text"}
        near = [cell for cell in scored if all(cell["line"][axis] == line[axis] for axis in axes)]
        target = [cell["estimate"] for cell in near if cell["label"] == baseline][-1]
        own = [
            (cell["train_size"], cell["estimate"])
            for cell in near
            if cell["line"]["method"] == line["method"]
        ]
        misses = [index for index, (_, error) in enumerate(own) if error > target]
        if not misses:
            assert line["text"] == f"≤ {own[0][0]}"
        elif misses[-1] == len(own) - 1:
            assert line["text"] == f"> {own[-1][0]}"
        else:
            (few, high), (many, low) = own[misses[-1] : misses[-1] + 2]
            usable = low > 0 and high < math.inf
            rows = (
                np.exp(np.interp(np.log(target), np.log([low, high]), np.log([many, few])))
                if usable
                else many
            )
            assert math.isclose(float(line["value"]), rows, rel_tol=1e-9), line
    return len(lines)
