"""An exercise: a story, how its data are made, and what it asks."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from grader.generation.recipe import Recipe
from grader.marking.precision import Precision
from grader.marking.scheme import Notation
from grader.regression.problem import Divisor
from grader.regression.stages import DEFAULT_STAGES

Weight = Annotated[float, Meta(ge=0, le=1e6)]
# What a sheet can put before the student.
Given = Literal["data", "plot", "summaries", "r", "line", "residual_plot"]


class Variable(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a story speaks of x or y: "hours", "study time", "hour", "hours"."""

    name: str
    label: str
    unit: str = ""
    units: str = ""


class Exercise(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`name` comes from the file's name. In `story`, `{n}` stands for the number of pairs."""

    name: str = ""
    title: str
    story: str
    # What one pair describes, singular and plural: "student", "students".
    case: str = "case"
    cases: str = "cases"
    x: Variable
    y: Variable
    data: Recipe
    gives: tuple[Given, ...] = ("data", "plot")
    ask: tuple[str, ...] = DEFAULT_STAGES
    # How the worked solution finds the centred sums.
    method: Literal["deviations", "totals"] = "deviations"
    notation: Notation = "b0+b1x"
    sd_divisor: Divisor = "n-1"
    precision: Precision = Precision()
    stage_precision: dict[str, Precision] = {}
    weights: dict[str, Weight] = {}
