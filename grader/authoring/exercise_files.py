"""Finding exercise files, reading them, and checking that they make sense."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.assignment import scheme_of
from grader.authoring.exercise import Exercise
from grader.authoring.settings import Settings
from grader.authoring.toml_files import TomlFile, no_such
from grader.errors import AuthorError, DataError
from grader.files.text import read_text
from grader.generation.givens import given_names
from grader.generation.recipe import Recipe, Request
from grader.regression.problem import FEWEST_PAIRS, Problem, require_fit
from grader.regression.stages import NUMERIC_STAGES, STAGES, numeric_stages

MOST_PAIRS = 200
# The keys at which something is wrong, and what.
Fault = tuple[tuple[str, ...], str]


def bundled_names() -> list[str]:
    names = (entry.name for entry in files("grader.exercises").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def bundled_text(name: str) -> str:
    return files("grader.exercises").joinpath(f"{name}.toml").read_text(encoding="utf-8")


def open_source(source: str, beside: Path = Path()) -> TomlFile:
    """The file at a path, or else the bundled exercise of that name."""
    path = beside / source
    if path.is_file() or path.suffix == ".toml":
        return TomlFile(read_text(path), str(path))
    if source not in bundled_names():
        raise AuthorError(no_such("exercise or file", source, bundled_names()))
    return TomlFile(bundled_text(source), f"{source}.toml")


def load_exercise(source: str, ask: tuple[str, ...] | None = None) -> Exercise:
    """A bundled exercise by name, or an exercise file; asking other stages if `ask` is given."""
    return read_exercise(open_source(source), ask)


def read_exercise(file: TomlFile, ask: tuple[str, ...] | None = None) -> Exercise:
    exercise = replace(file.convert(Exercise), name=Path(file.source).stem)
    for keys, cause in faults_in(exercise):
        raise file.error(keys, cause)
    if ask is None:
        return exercise
    exercise = replace(exercise, ask=ask)
    for _, cause in faults_in(exercise):
        raise AuthorError(f"--ask, for {exercise.name}: {cause}")
    return exercise


def request_for(exercise: Exercise) -> Request:
    scheme = scheme_of(exercise, Settings())
    return Request(exercise.name, exercise.data, scheme, exercise.gives, exercise.sd_divisor)


def faults_in(exercise: Exercise) -> Iterator[Fault]:
    yield from _faults_in_data(exercise.data)
    for key in ("ask", "stage_precision", "weights"):
        for stage in getattr(exercise, key):
            if stage not in STAGES:
                yield (key,), no_such("stage", stage, STAGES)
    if not exercise.ask or len(set(exercise.ask)) < len(exercise.ask):
        yield ("ask",), "ask at least one stage, and each stage once"
    given = dict.fromkeys(given_names(exercise.gives, exercise.ask), 0)
    graph = Problem(given=dict(given), table="data" in exercise.gives).graph
    for stage in numeric_stages(exercise.ask):
        if stage in NUMERIC_STAGES and stage not in graph.definitions:
            why = "is stated on the sheet" if stage in given else "cannot be worked out"
            yield ("ask",), f"{stage} {why} when the exercise gives {', '.join(exercise.gives)}"


def _faults_in_data(recipe: Recipe) -> Iterator[Fault]:
    if recipe.x or recipe.y:
        try:
            require_fit(recipe.x, recipe.y, "")
        except DataError as error:
            yield ("data", "x"), str(error).removeprefix(": ")
        return
    for key in ("pairs", "x_range", "y_range", "r"):
        low, high = getattr(recipe, key)
        if low > high or (low == high and key != "pairs"):
            yield ("data", key), "give the lowest value and then a higher one"
    if recipe.pairs[0] < FEWEST_PAIRS or recipe.pairs[1] > MOST_PAIRS:
        yield ("data", "pairs"), f"a dataset has from {FEWEST_PAIRS} to {MOST_PAIRS} pairs"
    if recipe.x_range[1] - recipe.x_range[0] + 1 < recipe.pairs[1]:
        yield ("data", "x_range"), f"too narrow for {recipe.pairs[1]} different x values"
    if max(map(abs, recipe.r)) > 1:
        yield ("data", "r"), "r lies between -1 and 1"
    for key in ("x_range", "y_range"):
        if max(map(abs, getattr(recipe, key))) > 10**9:
            yield ("data", key), "values are limited to a thousand million; use larger units"
