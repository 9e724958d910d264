"""What an exercise asks of its data: the `[data]` table of its file.

Students' files never hold this table, so it also keeps the facts that settle choice stages.
"""

from typing import Literal

from msgspec import Struct

from grader.marking.scheme import Scheme
from grader.regression.problem import Divisor, Figure

Numbers = Literal["rational", "tidy", "free"]
Shape = Literal["linear", "none", "quadratic", "valley", "exponential", "decay", "logarithmic"]
# What a student would call each shape.
FORMS: dict[Shape, str] = {
    "linear": "linear",
    "none": "none",
    "quadratic": "quadratic",
    "valley": "quadratic",
    "exponential": "exponential",
    "decay": "exponential",
    "logarithmic": "logarithmic",
}


class Recipe(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Ranges are inclusive. With `x` and `y` set, every student gets that table."""

    pairs: tuple[int, int] = (6, 8)
    x_range: tuple[int, int] = (1, 20)
    y_range: tuple[int, int] = (1, 100)
    spacing: Literal["any", "even", "uneven"] = "any"
    # Given several, each student gets one of them.
    shape: Shape | tuple[Shape, ...] = "linear"
    # These five are about linear data. The bands are for the points other than an outlier.
    r: tuple[float, float] = (0.7, 0.97)
    slope: tuple[float, float] | None = None
    intercept: tuple[float, float] | None = None
    either_sign: bool = False
    outlier: Literal["never", "sometimes", "always"] = "never"
    numbers: Numbers = "rational"
    x: tuple[Figure, ...] = ()
    y: tuple[Figure, ...] = ()
    # Where `prediction` is asked for, relative to the student's x values.
    predict: Literal["inside", "outside", "either"] = "inside"
    predict_at: Figure | None = None
    residual_at: Figure | None = None
    # Whether x was only recorded, or was assigned at random.
    design: Literal["unstated", "observed", "experiment"] = "unstated"
    zero_x_makes_sense: bool = False

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return (self.shape,) if isinstance(self.shape, str) else self.shape

    @property
    def line_bands(self) -> dict[str, tuple[float, float]]:
        """The coefficients that have to be believable in the story, with their limits."""
        bands = {"slope": self.slope, "intercept": self.intercept}
        return {name: band for name, band in bands.items() if band}


class Request(Struct, frozen=True):
    """All that the generator needs to know of an exercise. `name` is for messages."""

    name: str
    recipe: Recipe
    scheme: Scheme
    gives: tuple[str, ...] = ("data", "plot")
    sd_divisor: Divisor = "n-1"

    @property
    def shows_points(self) -> bool:
        return "data" in self.gives or "plot" in self.gives
