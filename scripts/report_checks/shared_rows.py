"""Recomputes the intervals and tests of seeds that share their rows, with scipy."""

from typing import Any

import numpy as np
from scipy import stats

Cell = dict[str, Any]
Blocks = dict[int, tuple[float, float]]


def log_ratio(a: float, b: float) -> float:
    with np.errstate(divide="ignore"):
        return 0 if a == b else float(np.clip(np.log(np.divide(a, b)), -3, 3))


def overlap(cell: Cell) -> float:
    train, test, rows = cell["mean_train_rows"], cell["mean_test_rows"], cell["train_file_rows"]
    if cell["sampling"] == "resplit":
        return float(2 * max(test / (rows - test), min(train / (rows - train), test / train)))
    return 0 if train == rows else float(min(train / (rows - train), 1))


def spread(
    cell: Cell, values: list[float], distinct: int, factor: float, blocks: Blocks
) -> tuple[float, int]:
    """The standard error of a logarithm, and its degrees of freedom."""
    of_seeds = np.var(values, ddof=1) * (factor / distinct + overlap(cell)) if distinct > 1 else 0
    of_rows = sum((excess / (1 - share)) ** 2 for share, excess in blocks.values()) * (1 - 1 / len(blocks))
    degrees = min(2 + len(blocks) // 4, len(blocks) - 1)
    if cell["sampling"] == "resplit" and distinct > 1:
        return max(of_seeds, of_rows) ** 0.5, min(degrees, distinct - 1)
    noise = of_seeds**2 / max(distinct - 1, 1) + of_rows**2 / degrees
    return (of_seeds + of_rows) ** 0.5, min(round((of_seeds + of_rows) ** 2 / noise), 200) if noise else 1


def interval(cell: Cell) -> list[float]:
    errors, centre, median = list(cell["scores"].values()), cell["estimate"], cell["estimator"] == "median"
    deviations = [log_ratio(error, centre) if median else error / centre - 1 for error in errors]
    error, degrees = spread(cell, deviations, len(set(errors)), np.pi / 2 if median else 1, cell["blocks"])
    return [centre * np.exp(stats.t.ppf(level, degrees) * error) for level in (0.025, 0.975)]


def p_value(own: Cell, rival: Cell) -> tuple[float, bool]:
    """And whether the first is the worse."""
    pairs = [
        (error, rival["scores"][seed]) for seed, error in own["scores"].items() if seed in rival["scores"]
    ]
    logs = [log_ratio(a, b) for a, b in pairs]
    if not any(logs):
        return 1, False
    limit = 4 * np.median([abs(log) for log in logs if log])
    logs = list(np.clip(logs, -limit, limit))
    blocks = {
        block: (share, own["blocks"].get(block, (0, 0))[1] - rival["blocks"].get(block, (0, 0))[1])
        for block, (share, _) in (rival["blocks"] | own["blocks"]).items()
    }
    error, degrees = spread(own, logs, len(set(pairs)), 1, blocks)
    gap = float(np.mean(logs))
    return float(2 * stats.t.sf(abs(gap) / error, degrees)), gap > 0
