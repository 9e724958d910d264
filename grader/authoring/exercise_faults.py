"""What can be wrong with an exercise whose every key and value is of the right kind."""

from collections.abc import Iterator
from decimal import Decimal

from grader.authoring.exercise import Exercise
from grader.authoring.toml_files import Fault, no_such
from grader.errors import DataError
from grader.generation.choices import QUESTIONS
from grader.generation.givens import given_names
from grader.generation.recipe import Recipe
from grader.regression.problem import FEWEST_PAIRS, Problem, require_fit
from grader.regression.stages import NUMERIC_STAGES, STAGES, numeric_stages

MOST_PAIRS = 200
_LARGEST = 10**9
_MOST_DECIMALS = 9
_TOO_LARGE = "values are limited to a thousand million; use larger units"
_COUNT = f"a dataset has from {FEWEST_PAIRS} to {MOST_PAIRS} pairs"


def faults_in(exercise: Exercise) -> Iterator[Fault]:
    recipe = exercise.data
    yield from _in_figures(recipe)
    yield from _in_own_table(recipe) if recipe.x or recipe.y else _in_recipe(recipe)
    yield from _in_words(exercise)
    for key in ("ask", "stage_precision", "weights"):
        for stage in getattr(exercise, key):
            if stage not in STAGES:
                yield (key,) if key == "ask" else (key, stage), no_such("stage", stage, STAGES)
    if not exercise.ask or len(set(exercise.ask)) < len(exercise.ask):
        yield ("ask",), "ask at least one stage, and each stage once"
    yield from _in_numeric_stages(exercise)
    yield from _in_choice_stages(exercise)


def _in_words(exercise: Exercise) -> Iterator[Fault]:
    if not exercise.title.strip():
        yield ("title",), "this cannot be empty"
    for key in ("name", "label"):
        x, y = (getattr(each, key).strip().casefold() for each in (exercise.x, exercise.y))
        if not x or not y or x == y:
            yield ("y" if x else "x", key), f"x and y each need a {key} of their own"


def _in_numeric_stages(exercise: Exercise) -> Iterator[Fault]:
    given = dict.fromkeys(given_names(exercise.gives, exercise.ask), 0)
    graph = Problem(given=dict(given), table="data" in exercise.gives).graph
    for stage in numeric_stages(exercise.ask):
        if stage in NUMERIC_STAGES and stage not in graph.definitions:
            why = "is stated on the sheet" if stage in given else "cannot be worked out"
            yield ("ask",), f"{stage} {why} when the exercise gives {_given(exercise)}"


def _in_choice_stages(exercise: Exercise) -> Iterator[Fault]:
    for stage in filter(QUESTIONS.__contains__, exercise.ask):
        shown = QUESTIONS[stage].shown
        if shown and set(shown).isdisjoint(exercise.gives):
            needs = f"{stage} needs {' or '.join(shown)} in `gives`"
            yield ("ask",), f"{needs}, and the exercise gives {_given(exercise)}"
    if "causation" in exercise.ask and exercise.data.design == "unstated":
        yield ("ask",), 'causation needs data.design to be "observed" or "experiment"'
    x, y = ((each.units or each.unit).casefold() for each in (exercise.x, exercise.y))
    if "units" in exercise.ask and (not x or not y or x == y):
        yield ("ask",), "units needs x and y to have units, and different ones"


def _given(exercise: Exercise) -> str:
    return ", ".join(exercise.gives) or "nothing"


def _in_figures(recipe: Recipe) -> Iterator[Fault]:
    points = {key: (getattr(recipe, key) or 0,) for key in ("predict_at", "residual_at")}
    for key, figures in ({"x": recipe.x, "y": recipe.y} | points).items():
        for figure in map(Decimal, figures):
            if not figure.is_finite():
                yield ("data", key), f"{figure} is not a number that can be used"
            elif figure.copy_abs() > _LARGEST:
                yield ("data", key), _TOO_LARGE
            elif -int(figure.as_tuple().exponent) > _MOST_DECIMALS:
                yield ("data", key), f"{figure} has over {_MOST_DECIMALS} decimals; round it"


def _in_own_table(recipe: Recipe) -> Iterator[Fault]:
    try:
        require_fit(recipe.x, recipe.y, "")
    except DataError as error:
        yield ("data", "x" if recipe.x else "y"), str(error).removeprefix(": ")
    if len(recipe.x) > MOST_PAIRS:
        yield ("data", "x"), _COUNT
    if recipe.residual_at is not None and recipe.x.count(recipe.residual_at) != 1:
        yield ("data", "residual_at"), "this has to be the x of exactly one pair"


def _in_recipe(recipe: Recipe) -> Iterator[Fault]:
    for key in ("pairs", "x_range", "y_range", "r", *recipe.line_bands):
        low, high = getattr(recipe, key)
        if not low <= high or (low == high and key != "pairs"):
            yield ("data", key), "give the lowest value and then a higher one"
    if recipe.pairs[0] < FEWEST_PAIRS or recipe.pairs[1] > MOST_PAIRS:
        yield ("data", "pairs"), _COUNT
    if recipe.x_range[1] - recipe.x_range[0] + 1 < recipe.pairs[1]:
        yield ("data", "x_range"), f"too narrow for {recipe.pairs[1]} different x values"
    if max(map(abs, recipe.r)) > 1:
        yield ("data", "r"), "r lies between -1 and 1"
    for key in ("x_range", "y_range"):
        if max(map(abs, getattr(recipe, key))) > _LARGEST:
            yield ("data", key), _TOO_LARGE
    if recipe.residual_at is not None:
        yield ("data", "residual_at"), "this needs a table of your own, in data.x and data.y"
    yield from _in_shapes(recipe)


def _in_shapes(recipe: Recipe) -> Iterator[Fault]:
    shapes = set(recipe.shapes)
    if not shapes:
        yield ("data", "shape"), "give at least one shape"
    for key in ("r", "slope", "intercept", "either_sign", "outlier"):
        if "linear" not in shapes and getattr(recipe, key) != getattr(Recipe(), key):
            yield ("data", key), 'this is only for the shape "linear"'
    if recipe.either_sign and recipe.slope:
        yield ("data", "slope"), "this cannot go with either_sign"
    fewest = (
        10 if "none" in shapes else 7 if shapes - {"linear"} or recipe.outlier != "never" else 0
    )
    if recipe.pairs[1] < fewest:
        yield ("data", "pairs"), f"this shape or outlier needs at least {fewest} pairs to show"
    if "logarithmic" in shapes and not 0 < 8 * recipe.x_range[0] <= recipe.x_range[1]:
        yield ("data", "x_range"), "a logarithm needs x above 0, over at least an eightfold range"
    low, high = recipe.y_range
    if shapes & {"exponential", "decay"} and (low < 0 or high < 20 * max(low, 1)):
        yield ("data", "y_range"), "an exponential needs y above 0, over at least a 20-fold range"
