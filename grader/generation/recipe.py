"""What an exercise asks of its data: the `[data]` table of its file."""

from typing import Literal

from msgspec import Struct

from grader.marking.scheme import Scheme
from grader.regression.problem import Divisor, Figure

Numbers = Literal["rational", "tidy", "free"]


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Ranges are inclusive. With `x` and `y` set, every student gets that table."""

    pairs: tuple[int, int] = (6, 8)
    x_range: tuple[int, int] = (1, 20)
    y_range: tuple[int, int] = (1, 100)
    r: tuple[float, float] = (0.7, 0.97)
    numbers: Numbers = "rational"
    # Where `prediction` is asked for, relative to the student's x values.
    predict: Literal["inside", "outside", "either"] = "inside"
    x: tuple[Figure, ...] = ()
    y: tuple[Figure, ...] = ()


class Request(Struct, frozen=True):
    """All that the generator needs to know of an exercise. `name` is for messages."""

    name: str
    recipe: Recipe
    scheme: Scheme
    gives: tuple[str, ...] = ("data", "plot")
    sd_divisor: Divisor = "n-1"
