import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

# A shell starts a background job with Ctrl-C ignored, and some tests need it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tank():
    """Drag is 3 speed², and 2 more for a keel."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"speed": rng.uniform(1, 5, 60), "hull": rng.choice(["flat", "keel"], 60)})
    return frame.assign(drag=3 * frame.speed**2 + 2 * (frame.hull == "keel") + rng.normal(0, 0.1, 60))


@pytest.fixture
def program():
    return Path(sys.executable).with_name("physweep")


@pytest.fixture
def command(program):
    def run(*arguments, status=0):
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run
