"""Checks that onnxruntime gives what `physweep predict` gives, for every kind of network.

Usage: check_onnx.py PHYSWEEP
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import onnx
import onnxruntime

TOLERANCE = 1e-4

# Every operation that a graph can hold, whatever a search happens to choose.
WRITTEN = "h1 = fc_relu(x) + fc_relu(both); h2 = skip(h1) + fc_relu(prior); y = physics(h2) + skip(prior)"
REGRESSION = f"""
[grid]
protocol = ["paper", "tuned"]
method = [
  "naive", "fusion", "residual", "embedded", "physics_nas",
  {{ label = "written", method = "graph", architecture = "{WRITTEN}" }},
  {{ label = "ensemble", method = "graph", protocol = "tuned", architecture = "{WRITTEN} | y = physics(x2)" }},
  {{ label = "floored", method = "embedded", protocol = "tuned", operand_fall = 0.001 }},
]
train_size = 32
test_size = 64
hidden = 24
epochs = 200
steps = 200
search_epochs = 20
search_steps = 40
"""
# Each output has one function or operator, so that none can hide behind the others.
UNARY = "abs sign floor ceil round cbrt exp sin cos tan asin acos atan sinh cosh tanh erf"
FORMULAS = [
    *(f"a * {name}(u)" for name in UNARY.split()),
    *(f"{name}(a + v + 2)" for name in ["sqrt", "ln", "log10", "log2"]),
    *(f"a * {name}(u, v)" for name in ["atan2", "min", "max", "hypot"]),
    *(f"a * (u {sign} v)" for sign in ["<", "<=", "==", "!=", "%", "/"]),
    "if(u > 0 and v > 0 or not u > -0.5, -a, (v + 2)^b)",
    "c + round(8 * u + 0.5)",
    "pi",
]
# A step or a difference magnifies the least error in these. The column `constant` holds 1.
FORMULAS += [
    f"a * ({formula})".replace("ONE", "constant")
    for formula in [
        "atan2(u, -0)",
        "atan2(0 * u, -ONE)",
        "atan2(0, if(v > 0, -0 * ONE, 0 * ONE)) + 1",
        "atan2(min(0 * u, 1), -ONE)",
        "floor(log10(1000 * ONE))",
        "ceil(log2(2^29 * ONE))",
        "floor(cbrt(27 * ONE)) + floor(cbrt(1000 * ONE))",
        "1e8 * (1 - erf(4 * ONE))",
        "1e12 * (1 - tanh(14 * ONE))",
        "1e10 * (cosh(1e-5 * ONE) - cos(1e-5 * ONE))",
        "1e-16 * tan(pi / 2 * ONE)",
        "cos(1e15 * v)",
        "1e9 * (pi / 2 - atan(1e9 * ONE))",
        "1e5 * acos(ONE - 1e-10)",
        "1e5 * (pi / 2 - asin(ONE - 1e-10))",
        "1 + round(0.49999999999999994 * ONE)",
        "1 + floor(1 / (49 * ONE) * (48 + ONE))",
        "1e9 * (ONE * 1.000000001 - 1) + 1e50 * (0 * u + 1e-50)",
        "1e-16 / sin(pi * ONE)",
        "1e200 * mod(-1e-200 * ONE, 3e-200)",
        "if(max(sqrt(u), 2) > 1, 1, 2) + if(sign(sqrt(u)) < 2, 4, 8)",
    ]
]


def write_table_sweep(folder: Path) -> str:
    outputs = [f"y{index}" for index in range(len(FORMULAS))]
    random = np.random.default_rng(0)
    u, v = random.integers(-7, 8, 200) / 8, random.choice([-0.75, -0.25, 0.375, 0.875], 200)
    values = np.column_stack([u, v, np.ones(200), random.normal(size=(200, len(outputs)))])
    header = ",".join(["u", "v", "constant", *outputs])
    np.savetxt(folder / "table.csv", values, delimiter=",", header=header)
    priors = "\n".join(f'{output} = "{formula}"' for output, formula in zip(outputs, FORMULAS))
    return f"""task = "table"
seeds = 1
data = {{ path = "table.csv", inputs = ["u", "constant"], outputs = {json.dumps(outputs)}, test_fraction = 0.5 }}
[prior]
{priors}
[parameters]
a = {{ value = 1.5, min = 0, max = 4 }}
b = {{ value = 1, min = 1 }}
c = -2
{REGRESSION}"""


def pipes_sweep() -> str:
    """Categories, gaps, a derived column, logarithms, and a network without physics."""
    example = Path(__file__).parent.parent / "sweeps/examples/pipes.toml"
    problem = example.read_text().split("[grid]")[0].replace("seeds = 8", "seeds = 1")
    bare = '{ label = "bare", method = "fusion", physics = false }, "naive",'
    # The paper's protocol scales nothing, and diverges on Reynolds numbers.
    grid = REGRESSION.replace('"naive",', bare).replace('["paper", "tuned"]', '"tuned"')
    grid = "\n".join(line for line in grid.splitlines() if "epochs" not in line)
    # Training never sees one of the materials.
    problem = problem.replace('"speed > 2.5"', "'speed > 3 or material == \"steel\"'")
    return problem.replace("../..", str(example.parents[2].resolve())) + grid


def disagreement(physweep: str, folder: Path, trial: str) -> float:
    """The largest difference in any output, relative to that output's largest size."""
    model, exported, rows, predictions = (
        folder / f"{trial}{ending}" for ending in [".model", ".onnx", ".csv", ".parquet"]
    )
    export: list[str | Path] = [physweep, "export", folder / "results", "--trial", trial, "--out"]
    for command in [*export, model, "--test-rows", rows], [*export, exported]:
        subprocess.run(command, check=True, capture_output=True)
    subprocess.run([physweep, "predict", model, rows, "--out", predictions], check=True)
    onnx.checker.check_model(exported, full_check=True)
    session = onnxruntime.InferenceSession(exported)
    names = session.get_modelmeta().custom_metadata_map
    table = duckdb.read_parquet(str(predictions)).fetchnumpy()
    for name, levels in json.loads(names["categories"]).items():
        table[name] = np.array([levels.index(level) for level in table[name]], dtype=float)
    inputs, prior, predicted = (
        np.column_stack([np.ma.filled(table[prefix + name], np.nan) for name in json.loads(names[key])])
        for prefix, key in [("", "inputs"), ("prior_", "outputs"), ("predicted_", "outputs")]
    )
    (prediction,) = session.run(["prediction"], {"inputs": inputs, "prior": prior})
    return float(np.max(np.abs(prediction - predicted).max(axis=0) / np.abs(predicted).max(axis=0)))


def main(physweep: str, scratch: Path) -> None:
    sweeps = {
        "tossing": f'task = "tossing"\nseeds = 1\n{REGRESSION}',
        "collision": f'task = "collision"\nseeds = 1\n{REGRESSION}',
        "projectile": 'task = "projectile"\nseeds = 1\n[grid]\nmethod = ["physics_feature", "raw_mlp"]',
        "table": write_table_sweep(scratch),
        "pipes": pipes_sweep(),
    }
    for task, text in sweeps.items():
        sweep, folder = scratch / f"{task}.toml", scratch / task
        sweep.write_text(text)
        run: list[str | Path] = [physweep, "run", sweep, "--out", folder / "results", "--no-report"]
        subprocess.run(run, check=True, stdout=subprocess.DEVNULL)
        trials = duckdb.read_parquet(str(folder / "results/trials.parquet"))
        # Labels share a trial where they differ only in a setting that the task ignores.
        names = dict(trials.select("trial_id, concat_ws(' ', label, protocol)").fetchall())
        found = {name: disagreement(physweep, folder, trial) for trial, name in names.items()}
        assert all(value < TOLERANCE for value in found.values()), f"{task}: {found}"
        print(f"{task}: {len(found)} networks agree to {max(found.values()):.1e}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
