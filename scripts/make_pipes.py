"""Prints data/pipes.csv: the simulated loss of pressure along pipes of four materials that carry water."""

import math
import random

DENSITY = 998.0
ROUGHNESS_MM = {"plastic": 0.0015, "steel": 0.045, "galvanised": 0.15, "cast iron": 0.26}
PIPES, FLOWS = 40, 8


def friction_factor(reynolds: float, relative_roughness: float) -> float:
    """Darcy's, from Colebrook's equation."""
    inverse_root = 7.0
    for _ in range(50):
        inverse_root = -2 * math.log10(relative_roughness / 3.7 + 2.51 * inverse_root / reynolds)
    return inverse_root**-2


def main() -> None:
    draw = random.Random(0)
    print("pipe,material,diameter_mm,age_years,speed,viscosity,loss_pa_m,loss_error")
    for pipe in range(PIPES):
        material = list(ROUGHNESS_MM)[pipe % len(ROUGHNESS_MM)]
        diameter, age = draw.choice([25, 40, 65, 100, 150]), draw.randrange(30)
        roughness = ROUGHNESS_MM[material] * (1 + age / 15)
        recorded_age = age if draw.random() < 0.85 else ""
        for _ in range(FLOWS):
            speed, viscosity = round(draw.uniform(0.4, 3.2), 2), round(draw.uniform(0.55e-3, 1.3e-3), 6)
            factor = friction_factor(DENSITY * speed * diameter / 1000 / viscosity, roughness / diameter)
            loss = factor * DENSITY * speed**2 / (2 * diameter / 1000)
            error = math.hypot(0.015 * loss, 1)
            setup = f"p{pipe + 1},{material},{diameter},{recorded_age},{speed},{viscosity}"
            print(f"{setup},{draw.gauss(loss, error):.1f},{error:.1f}")


if __name__ == "__main__":
    main()
