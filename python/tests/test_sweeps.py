import _thread
import subprocess
import sys
import threading
from pathlib import Path

import physweep
import polars as pl
import pytest
from physweep import InputError

FILE = """
task = "table"
seeds = 2
[data]
path = "tank.parquet"
inputs = ["speed"]
categories = ["hull"]
outputs = ["drag"]
[prior]
drag = "a * speed^2"
[parameters]
a = 1
[grid]
method = ["calibrated", "linear"]
"""


def test_a_dict_with_a_frame_gives_the_trials_of_the_file(tank, command):
    import tomllib

    tank.to_parquet("tank.parquet")
    Path("tank.toml").write_text(FILE)
    command("run", "tank.toml", "--no-report")
    sweep = tomllib.loads(FILE)
    sweep["data"]["path"] = pl.from_pandas(tank)
    assert physweep.plan(sweep, "out").pending == 4
    assert not Path("out").exists()
    results = physweep.run(sweep, "out", name="tank")
    assert results.trials == physweep.open("results/tank").trials
    assert physweep.plan("tank.toml").done == 4
    assert "calibrated" in repr(results)
    assert "<img" in results._repr_html_()

    command("export", "out", "--label", "calibrated", "--all-rows", "--out", "drag.model")
    fitted = physweep.Regressor("a * speed^2", {"a": 1}, "calibrated").fit(tank, "drag")
    assert physweep.load("drag.model").parameters_ == fitted.parameters_


def test_errors_are_those_of_the_command_line(command):
    Path("bad.toml").write_text("task = 'tossing'\n[grid]\nmethod = 'linaer'")
    with pytest.raises(InputError) as raised:
        physweep.run("bad.toml")
    assert command("run", "bad.toml", status=2) == f"error: {raised.value}\n"
    with pytest.raises(InputError):
        physweep.open(".")


def test_ctrl_c_stops_a_run_and_the_next_goes_on():
    grid = {"method": ["prior", {"method": "naive", "protocol": "paper", "epochs": 1_000_000}]}
    sweep, stopped = {"task": "tossing", "grid": grid}, threading.Event()

    def interrupt():
        while not (stopped.wait(0.05) or physweep.plan(sweep).done):
            pass
        _thread.interrupt_main()

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        physweep.run(sweep, threads=2)
    stopped.set()
    assert physweep.plan(sweep)[5:9] == (2, 1, 0, 1)
    grid["method"].pop()
    assert physweep.run(sweep, report=False).trials.num_rows == 1


def test_a_terminal_shows_progress():
    code = """if True:
        import physweep, sys
        sys.stderr.isatty = lambda: True
        class Slow:
            def fit(self, x, y):
                import time
                time.sleep(0.5)
            def predict(self, x):
                return [[0] * 4] * len(x)
        physweep.run({"task": "projectile", "grid": {"method": Slow}}, report=False)
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "0/1 jobs" in done.stderr
