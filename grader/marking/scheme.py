"""Everything that marking needs to know about a problem, besides its numbers."""

from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from grader.marking.precision import Precision, Tolerance
from grader.regression.stages import DEFAULT_STAGES

Notation = Literal["b0+b1x", "a+bx", "ax+b", "mx+b", "mx+c"]
DecimalMark = Literal[".", ","]
Share = Annotated[float, Meta(ge=0, le=1)]

# An unexplained value this close to the right one is a slip, and not an invention.
_A_SLIP = 0.1
_HALF_CREDIT = ("too_few_digits", "rounded_too_early")


class Credit(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The share of a stage's weight that an answer earns when it is not correct."""

    follow_through: Share = 1.0
    # After a wrong value that has no name and is over 10% out: an invented one looks the same.
    follow_through_unexplained: Share = 0.5
    mistakes: dict[str, Share] = {}

    def after(self, value: float, key: float, named: bool) -> float:
        """The credit for following through from a wrong value."""
        slip = abs(value - key) <= _A_SLIP * abs(key) * (1 + 1e-9)
        return self.follow_through if named or slip else self.follow_through_unexplained

    def for_mistake(self, mistake: str) -> float:
        return self.mistakes.get(mistake, 0.5 if mistake in _HALF_CREDIT else 0.0)


class Scheme(Struct, frozen=True, kw_only=True, dict=True):
    """`precision` was asked on the sheet; `tolerance` can only add to what that accepts."""

    ask: tuple[str, ...] = DEFAULT_STAGES
    precision: Precision = Precision()
    stage_precision: dict[str, Precision] = {}
    tolerance: Tolerance = Tolerance()
    stage_tolerance: dict[str, Tolerance] = {}
    weights: dict[str, float] = {}
    credit: Credit = Credit()
    notation: Notation = "b0+b1x"
    # The words that students may use for each variable, in labels and equations.
    x_names: tuple[str, ...] = ()
    y_names: tuple[str, ...] = ()
    # Whether each variable is measured in percent, so that "81%" means 81.
    x_percent: bool = False
    y_percent: bool = False

    @cached_property
    def as_default(self) -> bool:
        """Whether every stage has the default precision, and no wider tolerance."""
        plain = self.precision == Precision() and self.tolerance == Tolerance()
        return plain and not self.stage_precision and not self.stage_tolerance

    @cached_property
    def weighted(self) -> list[tuple[str, float]]:
        return [(stage, self.weight_of(stage)) for stage in self.ask]

    @cached_property
    def out_of(self) -> float:
        return round(sum(weight for _, weight in self.weighted), 9)

    def precision_of(self, stage: str) -> Precision:
        return self.stage_precision.get(stage, self.precision)

    def tolerance_of(self, stage: str) -> Tolerance:
        return self.stage_tolerance.get(stage, self.tolerance)

    def weight_of(self, stage: str) -> float:
        return self.weights.get(stage, 1.0)
