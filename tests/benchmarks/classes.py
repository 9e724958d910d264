"""The sheets that a simulated class is set, and what such a class hands in."""

from functools import cache
from itertools import product

from msgspec.structs import replace

from grader.authoring.exercise_files import load_exercise, request_for
from grader.generation.generator import Generator
from tests.benchmarks.faults import draw_starred, work
from tests.benchmarks.students import draw_habits

_FIVE = ("mean_x", "mean_y", "r", "slope", "intercept")
_TEN = ("mean_x", "mean_y", "sxx", "syy", "sxy", "sd_x", "sd_y", "r", "slope", "intercept")
SHEETS = {
    "five": _FIVE,
    "ten": _TEN,
    "fifteen": (*_TEN, "prediction", "residual", "sse", "r_squared", "std_error"),
}
# None keeps the exercise's own range. The others are heights and calendar years.
X_RANGES = {"usual x": (None,), "large x": ((150, 195), (1995, 2024))}


@cache
def settings(sheet, size):
    """A (label, scheme, generator) for each exercise, kind of numbers and range of x."""
    found = []
    for name, numbers, x_range in product(
        ("study-hours", "car-value"), ("rational", "tidy", "free"), X_RANGES[size]
    ):
        exercise = load_exercise(name, SHEETS[sheet])
        data = replace(exercise.data, numbers=numbers, x_range=x_range or exercise.data.x_range)
        request = request_for(replace(exercise, data=data))
        found.append((f"{name}, {numbers}", request.scheme, Generator(request)))
    return found


def class_answers(problems, ask, rng, faulty=0.3):
    """Typed answers for each problem. That share of the students make a ★ mistake."""
    handed_in = []
    for problem in problems:
        faults = [draw_starred(problem, ask, rng)] if rng.random() < faulty else []
        handed_in.append(work(problem, draw_habits(rng), faults).answers(ask))
    return handed_in
