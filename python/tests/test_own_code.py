import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import physweep
import pytest
from physweep import InputError, RunError
from sklearn.ensemble import ExtraTreesRegressor

MINE = """
import ctypes, os, time
import numpy as np
import helper

with open(os.path.join(os.path.dirname(__file__), "imported"), "w"):
    print("what is printed must not disturb the worker")

class Mean:
    def __init__(self, fault="", seed=None):
        self.fault, self.seed = fault, seed

    def fit(self, x, y):
        if self.fault == "raise":
            raise ValueError("no luck")
        if self.fault == "crash":
            ctypes.string_at(0)
        if self.fault == "slow":
            time.sleep(0.1)
        self.mean = y.mean(axis=0) + helper.SHIFT * np.random.default_rng(self.seed).normal()

    def predict(self, x):
        return np.tile(self.mean, (len(x), 1))

def simulate(rng, rows, drag=0, noise=0.0):
    speed = rng.uniform(1, 2, rows)
    return {"speed": speed, "force": 3 * speed + drag + noise * rng.normal(size=rows)}
"""
SIMULATED = """
task = "python"
simulator = "mine:simulate"
seeds = 3
[data]
inputs = "speed"
outputs = "force"
[prior]
force = "a * speed"
[parameters]
a = 3
[grid]
method = ["prior", "calibrated", { label = "mean", method = "python", estimator = "mine:Mean", learns = "residual" }]
train_size = [8, 16]
mismatch = [{ label = "none" }, { label = "some", drag = 0.5 }]
"""


@pytest.fixture(autouse=True)
def mine(in_empty_folder):
    Path("mine.py").write_text(MINE)
    Path("helper.py").write_text("SHIFT = 0")
    Path("sweep.toml").write_text(SIMULATED)


def mean(fault):
    return {"label": fault, "method": "python", "estimator": "mine:Mean", "options": {"fault": fault}}


def errors(results):
    return {(it["label"], it["mismatch"]): it["test_error"] for it in results.trials.to_pylist()}


def tables(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.parquet") if path.stem != "timings"}


def test_a_simulators_keywords_are_axes_and_a_residual_is_learnt(command):
    results = physweep.run("sweep.toml")
    found = errors(results)
    assert [found["prior", "none"], found["prior", "some"], found["mean", "some"]] == pytest.approx(
        [0, 0.5, 0]
    )
    assert set(results.trials["drag"].to_pylist()) == {0, 0.5}
    assert results.samples.num_rows > 0
    command("verify", "results/sweep")
    trial = {(it["label"], it["mismatch"]): it["trial_id"] for it in results.trials.to_pylist()}
    command("export", "results/sweep", "--trial", trial["calibrated", "none"], "--out", "force.model")
    assert physweep.load("force.model").predict({"speed": [1.5]}) == pytest.approx([4.5])
    assert "no model file" in command(
        "export", "results/sweep", "--trial", trial["mean", "none"], "--out", "m", status=2
    )


def test_an_edit_makes_new_trials():
    physweep.run("sweep.toml", report=False)
    assert physweep.plan("sweep.toml").pending == 0
    Path("helper.py").write_text("SHIFT = 9")
    assert physweep.plan("sweep.toml").done == 0
    assert errors(physweep.run("sweep.toml", report=False))["mean", "some"] > 0.01


def test_shards_give_the_same_tables_and_reading_them_imports_nothing(command):
    physweep.run("sweep.toml", "whole", report=False)
    for shard in ["0/2", "1/2"]:
        physweep.run("sweep.toml", "parts", shard=shard)
    Path("imported").unlink()
    command("status", "parts")
    command("gather", "parts", "--no-report")
    command("report", "parts")
    assert not Path("imported").exists()
    assert tables("parts") == tables("whole") != {}


def test_an_exception_or_a_crash_is_one_failed_trial():
    methods = [mean("raise"), mean("crash"), mean("none")]
    with pytest.raises(RunError, match="of 6 trials, 4 failed"):
        physweep.run({"task": "tossing", "seeds": 2, "grid": {"method": methods}}, threads=1, report=False)
    messages = {it["label"]: it["message"] for it in physweep.open("results/sweep").trials.to_pylist()}
    assert messages["raise"].startswith("ValueError: no luck") and 'mine.py", line' in messages["raise"]
    assert "SIGSEGV" in messages["crash"] and 'mine.py", line' in messages["crash"]
    assert messages["none"] is None


def test_a_killed_run_goes_on_to_the_same_tables(program, command):
    Path("helper.py").write_text("SHIFT = 1")
    Path("sweep.toml").write_text(SIMULATED.replace("learns", 'options = { fault = "slow" }, learns'))
    for stop in [signal.SIGKILL, signal.SIGINT]:
        before = sum(path.stat().st_size for path in Path("killed").glob("journal/*.log"))
        with subprocess.Popen([program, "run", "-j1", "--out", "killed"], stderr=subprocess.PIPE) as process:
            while sum(path.stat().st_size for path in Path("killed").glob("journal/*.log")) == before:
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(stop)
            # The pipe closes only once the workers have ended too.
            process.communicate(timeout=30)
        assert process.returncode == -stop
    for folder in ["killed", "whole"]:
        command("run", "--out", folder, "--no-report")
    assert tables("killed") == tables("whole") != {}


def test_an_estimator_gets_the_training_rows_and_weights_alone(tank):
    class Spy:
        def fit(self, x, y, sample_weight):
            np.save(seen, np.column_stack([x, y, sample_weight]))

        def predict(self, x):
            return np.zeros(len(x))

    seen = os.path.abspath("seen.npy")
    data = {
        "inputs": "speed",
        "outputs": "drag",
        "sigma": {"drag": "speed"},
        "train": tank[:40],
        "test": tank[40:],
    }
    methods = [Spy(), ExtraTreesRegressor(5), {"label": "again", "method": "python", "estimator": Spy}]
    sweep = {"task": "table", "data": data, "prior": {"drag": "0"}, "grid": {"method": methods}}
    first = physweep.run(sweep, "first", threads=1, report=False)
    speed, drag, weight = np.load(seen).T
    assert sorted(drag) == sorted(tank.drag[:40])
    assert weight * speed**2 == pytest.approx(weight[0] * speed[0] ** 2)
    assert first.trials == physweep.run(sweep, "second", report=False).trials
    methods[1].set_params(n_estimators=6)
    assert physweep.plan(sweep, "first").pending == 1


def test_a_scripts_objects_resume_in_another_session_unless_they_were_edited():
    script = """
import dataclasses, enum, functools, numpy as np, physweep
POWER = {power}
mean = np.random.rand()  # It only shares its name with an attribute.
class Sign(enum.Enum): UP = 1
@functools.cache
def power(): return POWER * Sign.UP.value
def law(speed): return speed**power()
def simulate(rng, rows, shift=0.0):
    speed = rng.uniform(1, 2, rows)
    return dict(speed=speed, force=law(speed) + shift)
class Base:
    def fit(self, x, y): self.mean = y.mean()
@dataclasses.dataclass
class Mean(Base):
    scale: float = 1
    def fit(self, x, y): super().fit(x, y * dataclasses.asdict(self)["scale"])
    def predict(self, x): return np.full(len(x), self.mean)
sweep = dict(task="python", simulator=simulate, data=dict(inputs="speed", outputs="force"), prior=dict(force="0"))
sweep["grid"] = dict(method=Mean(), shift=np.arange(2.0))
print(physweep.plan(sweep).pending)
physweep.run(sweep, report=False)
"""
    codes = [script.format(power=2), "\n\n" + script.format(power=2), script.format(power=3)]
    assert [int(subprocess.check_output([sys.executable, "-c", code])) for code in codes] == [2, 0, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mine:Mean", "mien:Mean", "No module named 'mien'"),
        ("mine:Mean", "mine.Mean", "a module and a name"),
        ("drag = 0.5", "darg = 0.5", "drag"),
        ('"residual"', '"resdual"', "residual"),
        ('simulator = "mine:simulate"', "", "needs a line"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(old, new, message):
    Path("sweep.toml").write_text(SIMULATED.replace(old, new))
    with pytest.raises(InputError, match=message):
        physweep.run("sweep.toml")
    assert not Path("results").exists()


@pytest.mark.skipif(
    not os.environ.get("PHYSWEEP_TEST_SLURM"), reason="it submits jobs, so it needs a test cluster"
)
def test_slurm_gives_the_same_tables(command):
    command("run", "--out", "cluster", "--slurm", "--shards", "2", "--wait", "--no-report")
    command("run", "--out", "whole", "--no-report")
    assert tables("cluster") == tables("whole") != {}


def test_an_estimator_runs_freely_on_equations_of_motion(command):
    class Line:
        def fit(self, x, y):
            self.slopes = np.linalg.lstsq(x, y)[0]

        def predict(self, x):
            return x @ self.slopes

    def runs(*starts):
        steps = np.tile(np.arange(20), len(starts))
        start = np.repeat(starts, 20)
        return {"run": start, "t": steps / 2, "level": start * 0.9**steps}

    data = {"train": runs(1.0, 2.0), "test": runs(3.0, 4.0), "run": "run", "time": "t", "outputs": "level"}
    methods = ["prior", "calibrated", Line, {"method": "python", "estimator": Line, "learns": "residual"}]
    sweep = {"task": "ode", "data": data, "equations": {"level": "-k * level"}, "parameters": {"k": 0.5}}
    found = errors(physweep.run(sweep | {"grid": {"method": methods}}, report=False))
    assert found["prior", "default"] > 0.1
    assert max(found["Line", "default"], found["python", "default"]) < 1e-4

    command("export", "results/sweep", "--label", "calibrated", "--out", "level.model")
    assert physweep.load("level.model").predict(runs(5.0)) == pytest.approx(runs(5.0)["level"], rel=1e-3)
