"""Small sweeps that between them reach every part of the report."""

import json
import math
import subprocess
from pathlib import Path

LABELS = [
    'a_b 5% & <i>"c"</i> | \\d',
    "=1+1",
    "[é] *ñ* ß {$x^2#~} --",
    "</script><script>throw 1</script>",
    "λ Ω 水",
]
METHODS = ", ".join(
    f'{{ label = {json.dumps(label, ensure_ascii=False)}, method = "naive", hidden = {4 + index} }}'
    for index, label in enumerate(LABELS)
)
# Every letter that the LaTeX writer passes through.
LETTERS = (
    "".join(map(chr, [*range(0xA1, 0x180), *range(0x391, 0x3A2), *range(0x3A3, 0x3CA)])) + "–—‘’“”…€→ȘșȚț≤≥−"
)

NAMES = {
    "auto": "Gaussian process on the fitted power law",
    "train_size": "Towing runs",
    "metric": "RMS error of the drag (N)",
}

SWEEPS = {
    "quick": """
        task = "tossing"
        seeds = 10
        [grid]
        protocol = "paper"
        method = ["prior", "naive", "residual", "physics_nas"]
        train_size = [8, 16]
        mismatch = [{ label = "low", wind = 1 }, { label = "high", wind = 3 }]
        test_size = 16
        hidden = 8
        epochs = 40
        search_epochs = 10
        retrains = 3
        curve_points = 6
        learning_rate = 0.02
    """,
    "labels": f"""
        task = "collision"
        seeds = 9
        [grid]
        protocol = "paper"
        method = [{METHODS}, {{ label = "wild", method = "embedded", learning_rate = 1e6 }}]
        mismatch = [{{ label = {json.dumps(LABELS[0])} }}]
        train_size = [8, 16]
        test_size = 8
        epochs = 30
        curve_points = 0
        [report]
        estimator = "mean"
        baseline = "=1+1"
    """,
    "projectile": """
        task = "projectile"
        seeds = 2
        [grid]
        method = ["physics_feature", "raw_mlp"]
        noisy_prior = [false, true]
        steps = 200
        curve_points = 8
    """,
    "table": f"""
        task = "table"
        seeds = 8
        [data]
        path = "table.csv"
        inputs = ["x"]
        outputs = ["up", "down"]
        [prior]
        up = "a * x"
        down = "-x"
        [parameters]
        a = 1
        [grid]
        method = [{{ label = "{LETTERS}", method = "prior" }}, "calibrated", "auto"]
        train_size = 16
        [report]
        rows = ["train_size"]
        columns = ["method"]
        width = "one-column"
    """,
    "hulls": f"""
        task = "table"
        seeds = 8
        [data]
        path = "hulls.csv"
        inputs = ["speed", "trim"]
        categories = ["hull"]
        outputs = ["drag"]
        keep_predictions = true
        [prior]
        drag = "a * speed^2"
        [parameters]
        a = {{ value = 1, by = "hull" }}
        [grid]
        method = ["prior", "calibrated", "auto", {{ label = "no physics", method = "auto", physics = false }}]
        train_size = [24, 48]
        [report]
        names = {{ {", ".join(f'{key} = "{name}"' for key, name in NAMES.items())} }}
        column_names = {{ speed = "Speed (m/s)" }}
    """,
    "alone": """
        task = "tossing"
        [grid]
        method = "linear"
    """,
}
HULLS = ["round bilge with a long keel", "hard chine", "catamaran"]


def run_all(physweep: str, scratch: Path) -> Path:
    """Returns the folder that holds each sweep's results."""
    rows = (f"{x},{2 * x + x * 7 % 5},{x * 3 % 4 - x}\n" for x in range(40))
    (scratch / "table.csv").write_text("x,up,down\n" + "".join(rows))
    lines = ["speed,trim,hull,drag\n"]
    for row in range(240):
        speed, trim, noise = 1 + row * 0.618 % 4, row * 0.414 % 2 - 1, 0.1 * math.sin(row * row)
        drag = (2 + row % 3) * speed**2 + 3 * math.sin(2 * speed) + 2 * trim + 8 * (row % 3 == 0) + noise
        lines.append(f"{speed:.3f},{trim:.3f},{HULLS[row % 3]},{drag:.3f}\n")
    (scratch / "hulls.csv").write_text("".join(lines))
    for name, text in SWEEPS.items():
        (scratch / f"{name}.toml").write_text(text)
    run = subprocess.run(
        [physweep, "run", *(f"{name}.toml" for name in SWEEPS)],
        cwd=scratch,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stderr
    assert all(label in run.stdout for label in LABELS), run.stdout
    (scratch / "terminal.txt").write_text(run.stdout)
    return scratch / "results"
