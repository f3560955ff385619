"""What there is to eat, and what each simulated customer will want."""

import random
from typing import NamedTuple

MENU = {"coffee": 3.0, "lemonade": 2.0, "soup": 5.0, "pie": 6.0, "noodles": 8.0}  # seconds to make
WANTS_MORE = 0.45  # the chance, after each course


class Course(NamedTuple):
    dish: str
    choosing: float  # seconds
    eating: float


class Visit(NamedTuple):
    away: float  # seconds before coming in
    courses: list[Course]


def plan_visit(seed: int, customer: str, number: int, meal: float) -> Visit:
    """Draw a customer's visit. It does not depend on what anybody else does."""
    rng = random.Random(f"{seed} {customer} {number}")
    courses: list[Course] = []
    while not courses or (len(courses) < 3 and rng.random() < WANTS_MORE):
        dish = rng.choice(list(MENU))
        courses.append(Course(dish, rng.uniform(4, 12), meal * rng.uniform(0.7, 1.3)))
    return Visit(rng.triangular(0, 180, 0), courses)
