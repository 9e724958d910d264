"""The one setting behind both the instruction on a sheet and the tolerance."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from math import floor, log10, sqrt
from typing import Annotated

from msgspec import Meta, Struct

from grader.regression.formula import Number

DEFAULT_DECIMALS = 3
# However coarse the asked precision, sound work carries at least this many figures.
FIGURES_CARRIED = 3
_DECIMALS_OF_A_SHARE = 2
_MILLION = 10**6


class Tolerance(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A margin round the key: `absolute` in the answer's units, `relative` as a share of it."""

    absolute: Annotated[float, Meta(gt=0, le=1e12)] | None = None
    relative: Annotated[float, Meta(gt=0, lt=1)] | None = None

    def margin(self, key: float) -> float:
        return max(self.absolute or 0.0, (self.relative or 0.0) * abs(key))

    def exact_margin(self, key: Fraction) -> Fraction:
        # Through str, so that the 0.2 which an instructor wrote is 1/5 and not its nearest float.
        absolute, relative = (Fraction(str(part or 0)) for part in (self.absolute, self.relative))
        return max(absolute, relative * abs(key))


class Precision(Tolerance, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a sheet asks for. With nothing set: 3 decimals, or 3 figures below 0.1."""

    decimals: Annotated[int, Meta(ge=0, le=20)] | None = None
    figures: Annotated[int, Meta(ge=1, le=20)] | None = None

    def __post_init__(self) -> None:
        if self.decimals is not None and self.figures is not None:
            raise ValueError("set decimals or figures, not both")

    @property
    def by_margin(self) -> bool:
        """Whether the sheet asks for an answer within a margin, and not to some digit."""
        return self.decimals is None and not self.figures and bool(self.absolute or self.relative)

    @property
    def is_coarse(self) -> bool:
        """Whether sound work may round a value such as 12.345 to fewer places than by default."""
        return self.carried_places(12.345) < DEFAULT_DECIMALS

    def places(self, value: Number) -> int:
        """The last decimal place asked for in an answer of this size."""
        if self.decimals is not None:
            return self.decimals
        if self.figures:
            return self.figures - 1 - magnitude(value) if value else self.figures
        if self.absolute or (self.relative and value):
            return -magnitude(self.margin(float(value)))
        return 2 - magnitude(value) if 0 < abs(value) < 0.1 else DEFAULT_DECIMALS

    def carried_places(self, value: Number) -> int:
        """The coarsest place to which sound work rounds a value that it goes on to use."""
        places = self.places(value)
        if not value or (places >= DEFAULT_DECIMALS and abs(value) >= 0.1):
            return places
        return max(places, FIGURES_CARRIED - 1 - magnitude(value))

    def for_a_share(self) -> Precision:
        """The same, or two decimals where it is coarser: 0.9 says too little of an r."""
        too_coarse = self.places(0.5) < _DECIMALS_OF_A_SHARE
        return Precision(decimals=_DECIMALS_OF_A_SHARE) if too_coarse else self

    def allowance(self, key: float) -> float:
        """How far from the key an answer may lie."""
        if self.absolute is None and self.relative is None:
            return 10.0 ** -self.places(key)
        margin = self.margin(key)
        return margin if margin and self.by_margin else max(margin, 10.0 ** -self.places(key))

    def exact_allowance(self, key: Fraction) -> Fraction:
        margin = self.exact_margin(key)
        unit = Fraction(10) ** -self.places(key)
        return margin if margin and self.by_margin else max(margin, unit)


def magnitude(value: Number) -> int:
    """The power of ten of the leading digit. A float just short of 0.1 counts as 0.1."""
    return floor(log10(abs(value)) + 1e-12)


def neighbours(value: Number, places: int) -> tuple[Number, Number]:
    """The value rounded, with a tie broken down and broken up. Works on floats and Decimals."""
    scale = 10.0**places if type(value) is float else Decimal(10) ** places
    # Counting in millionths of a unit sheds the noise that would hide a tie.
    steps = round(value * scale * _MILLION)
    return (steps + 499_999) // _MILLION / scale, (steps + 500_000) // _MILLION / scale


def cut(value: Number, places: int) -> Number:
    """The value with its later digits dropped."""
    down, up = bracket(value, places)
    return up if value < 0 else down


def bracket(value: Number, places: int) -> tuple[Number, Number]:
    """The value rounded down and rounded up."""
    scale = 10.0**places if type(value) is float else Decimal(10) ** places
    steps = round(value * scale * _MILLION)
    return steps // _MILLION / scale, -(-steps // _MILLION) / scale


def room_for_rounded_residuals(sse: float, n: float, precision: Precision) -> float:
    """How far SSE moves when each fitted value and each square is rounded, whichever the line."""
    # Half a unit moves e² by |e| units, and Σ|e| is at most √(n·SSE).
    return 10.0 ** -precision.carried_places(1.0) * (sqrt(n * sse) + n / 2)
