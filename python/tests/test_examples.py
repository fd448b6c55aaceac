import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import physweep

CHECKOUT = Path(__file__).parents[2]


def test_the_notebook_runs_and_shows_its_progress_and_results():
    for folder in ["data", "examples"]:
        Path(folder).mkdir()
    shutil.copy(CHECKOUT / "data/settling.csv", "data")
    notebook = nbformat.read(CHECKOUT / "examples/settling.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": "examples"}}).execute()
    *progress, results = next(cell.outputs for cell in notebook.cells if "physweep.run" in cell.source)
    assert "display_data" in [output.output_type for output in progress]
    assert all(part in results.data["text/html"] for part in ["law + forest", "<img"])
    assert "forest" in notebook.cells[-1].outputs[0].data["text/plain"]


def test_the_pendulums_prior_fails_where_it_swings_wide():
    subprocess.run([sys.executable, CHECKOUT / "examples/pendulum.py"], check=True)
    trials = physweep.open("results/pendulum").trials.to_pandas()
    error = trials[trials.train_size == 32].groupby(["label", "mismatch"]).test_error.median()
    assert error["prior", "wide"] > 10 * error["prior", "narrow"]
    assert error["prior", "wide"] > 3 * error["gp", "wide"]
