"""An assignment as it was issued. None of this changes once students have their sheets."""

from typing import Literal, TypeVar

from msgspec import Struct

from grader.authoring.exercise import Exercise
from grader.authoring.settings import Settings
from grader.marking.scheme import DecimalMark, Scheme
from grader.regression.stages import COEFFICIENTS, EQUATION

T = TypeVar("T")
Paper = Literal["a4", "letter"]
_PERCENT = {"%", "percent", "per cent", "percentage point", "percentage points"}


class Assignment(Struct, frozen=True, kw_only=True):
    title: str
    exercises: tuple[Exercise, ...]
    decimal_mark: DecimalMark = "."
    paper: Paper = "a4"
    # Whether `grader check` gives hints on these sheets.
    check: bool = True

    def schemes(self, settings: Settings) -> tuple[Scheme, ...]:
        """How each problem is marked under the instructor's present settings."""
        return tuple(
            scheme_of(exercise, settings, number)
            for number, exercise in enumerate(self.exercises, 1)
        )


def scheme_of(exercise: Exercise, settings: Settings, number: int = 1) -> Scheme:
    x, y = exercise.x, exercise.y
    return Scheme(
        ask=exercise.ask,
        precision=exercise.precision,
        stage_precision=_with_coefficients(exercise.stage_precision),
        tolerance=settings.tolerance,
        stage_tolerance=_with_coefficients(_for_problem(settings.stage_tolerance, number)),
        weights=exercise.weights | _for_problem(settings.weights, number),
        credit=settings.credit,
        notation=exercise.notation,
        x_names=(x.name, x.label),
        y_names=(y.name, y.label),
        x_percent=bool(_PERCENT & {x.unit.lower(), x.units.lower()}),
        y_percent=bool(_PERCENT & {y.unit.lower(), y.units.lower()}),
    )


def _for_problem(table: dict[str, T], number: int) -> dict[str, T]:
    """The entries for every problem, overridden by those that carry this one's number."""
    prefix = f"{number}."
    general = {key: value for key, value in table.items() if "." not in key}
    return general | {k.removeprefix(prefix): v for k, v in table.items() if k.startswith(prefix)}


def _with_coefficients(table: dict[str, T]) -> dict[str, T]:
    """An equation is marked as its coefficients, so what is set for it is set for them."""
    return dict.fromkeys(COEFFICIENTS, table[EQUATION]) | table if EQUATION in table else table
