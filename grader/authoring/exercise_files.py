"""Finding exercise files and reading them."""

from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.assignment import scheme_of
from grader.authoring.exercise import Exercise
from grader.authoring.exercise_faults import faults_in
from grader.authoring.settings import Settings
from grader.authoring.toml_files import Fault as Fault
from grader.authoring.toml_files import TomlFile, no_such
from grader.errors import AuthorError
from grader.files.text import read_text
from grader.generation.recipe import Request

_READ_FROM_A_PLOT = {"direction", "strength", "form", "outlier", "outlier_effect", "line_suitable"}


def bundled_names() -> list[str]:
    names = (entry.name for entry in files("grader.exercises").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def bundled_text(name: str) -> str:
    return files("grader.exercises").joinpath(f"{name}.toml").read_text(encoding="utf-8")


def open_source(source: str, beside: Path = Path()) -> TomlFile:
    """The file at a path, or else the bundled exercise of that name."""
    path = beside / source
    if path.is_file() or path.suffix.lower() == ".toml":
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
    return with_ask_option(exercise, ask)


def with_ask_option(exercise: Exercise, ask: tuple[str, ...] | None) -> Exercise:
    if ask is None:
        return exercise
    exercise = asking(exercise, ask)
    for _, cause in faults_in(exercise):
        raise AuthorError(f"--ask, for {exercise.name}: {cause}")
    return exercise


def asking(exercise: Exercise, ask: tuple[str, ...]) -> Exercise:
    """The exercise with other questions, and the plots that suit them."""
    gives = exercise.gives
    if "residual_pattern" in ask and {"data", "plot"} & set(gives) and "residual_plot" not in gives:
        gives = (*gives, "residual_plot")
    # A scatterplot's axes say which variable explains.
    if "roles" in ask and "data" in gives and _READ_FROM_A_PLOT.isdisjoint(ask):
        gives = tuple(each for each in gives if each != "plot")
    return replace(exercise, ask=ask, gives=gives)


def request_for(exercise: Exercise) -> Request:
    scheme = scheme_of(exercise, Settings())
    return Request(exercise.name, exercise.data, scheme, exercise.gives, exercise.sd_divisor)
