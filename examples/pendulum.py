"""The mismatch × size study on physics of your own: the period of a pendulum that swings wide.

`python examples/pendulum.py`
"""

import numpy as np
import physweep
from numpy.typing import NDArray


def simulate(
    rng: np.random.Generator, rows: int, swing: float = 1.0, noise: float = 0.002
) -> dict[str, NDArray[np.float64]]:
    """The true period comes from an arithmetic-geometric mean. The prior knows only small angles."""
    length, amplitude = rng.uniform(0.2, 2, rows), rng.uniform(0, swing, rows)
    a, b = np.ones(rows), np.cos(amplitude / 2)
    for _ in range(8):
        a, b = (a + b) / 2, np.sqrt(a * b)
    period = 2 * np.pi * np.sqrt(length / 9.8) / a + noise * rng.normal(size=rows)
    return {"length": length, "amplitude": amplitude, "period": period}


SWEEP = {
    "task": "python",
    "simulator": simulate,
    "seeds": 3,
    "data": {"inputs": ["length", "amplitude"], "outputs": ["period"]},
    "prior": {"period": "2 * pi * sqrt(length / g)"},
    "parameters": {"g": 9.8},
    "grid": {
        "method": ["prior", "calibrated", "linear", "gp"],
        "mismatch": [{"label": "narrow", "swing": 0.3}, {"label": "wide", "swing": 2.5}],
        "train_size": [8, 32],
    },
}

if __name__ == "__main__":
    print(physweep.run(SWEEP, name="pendulum"))
