"""Prints data/settling.csv: the simulated speeds of spheres that sink in tubes of liquid."""

import math
import random

GRAVITY = 9.81
SETUPS, DROPS = 200, 2
TIMING_ERROR = 0.01


def terminal_speed(diameter: float, tube: float, sphere: float, liquid: float, viscosity: float) -> float:
    """In SI units, with Schiller and Naumann's drag, and Francis's wall effect fading as inertia grows."""
    stokes = GRAVITY * diameter**2 * (sphere - liquid) / (18 * viscosity)
    ratio = diameter / tube
    wall = ((1 - 0.475 * ratio) / (1 - ratio)) ** 4
    speed = stokes
    for _ in range(200):
        reynolds = liquid * speed * diameter / viscosity
        speed = stokes / (0.15 * math.pow(reynolds, 0.687) + 1 + (wall - 1) / (1 + reynolds / 10))
    return speed


def main() -> None:
    draw = random.Random(0)
    print("setup,diameter_mm,tube_mm,sphere_density,liquid_density,viscosity,speed_mm_s")
    for setup in range(1, SETUPS + 1):
        diameter, tube = round(draw.uniform(2, 6), 2), draw.choice([25, 40, 60])
        sphere, liquid = round(draw.uniform(2200, 7900)), round(draw.uniform(900, 1260))
        viscosity = round(0.15 * 6 ** draw.random(), 3)
        speed = 1000 * terminal_speed(diameter / 1000, tube / 1000, sphere, liquid, viscosity)
        for _ in range(DROPS):
            timed = speed * draw.gauss(1, TIMING_ERROR)
            print(f"s{setup},{diameter},{tube},{sphere},{liquid},{viscosity},{timed:.2f}")


if __name__ == "__main__":
    main()
