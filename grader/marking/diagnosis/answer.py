"""A numeric answer under diagnosis, and which results could have been written down as it."""

from grader.marking.diagnosis.branches import Branch
from grader.marking.precision import Precision, magnitude
from grader.marking.spans import Span
from grader.parsing.reading import Reading

# Up to the slope, rounding moves a value by less than this share of it. Later steps subtract.
_ROUGHLY = 0.03
# A span singles an answer out if it is no wider than this share of it, and so many units.
_NARROW_SHARE = 0.015
_NARROW_UNITS = 4


class NumericAnswer:
    """One number that a student typed, with the results that it can be taken for.

    `follows` holds those that it follows from, `names` those that it is named after, and `fuller`
    the values that it may have been rounded or cut from, for later steps to use. Credit for
    following through is as generous as the tolerance. A name has to be surer, so it goes by the
    digits typed: more of them narrow it, and fewer widen it if enough are left.
    """

    __slots__ = (
        "correct",
        "follows",
        "fuller",
        "half_unit",
        "is_bound",
        "names",
        "places",
        "value",
    )

    def __init__(
        self, reading: Reading, precision: Precision, correct: bool, *, as_printed: bool = False
    ) -> None:
        """It is `as_printed` if `precision` is not the one asked, but a table's coarser one."""
        value = self.value = reading.value
        self.places = reading.places
        self.correct = correct
        self.is_bound = reading.is_bound
        asked, carried = precision.places(value), precision.carried_places(value)
        self.half_unit = 0.5 * 10.0**-carried
        margin = precision.absolute or precision.relative
        allowance = (precision.allowance(value) if margin else 10.0**-asked) * (1 + 1e-6)
        # A wild earlier value magnifies roundings finer than the trail keeps track of.
        allowance += 1e-5 * abs(value)
        self.fuller = _written_as(value, 10.0**-carried)
        self.follows = Span(value - allowance, value + allowance)
        if as_printed and value:
            self.follows = _written_as(value, 10.0**-asked)
        places = carried if reading.places is None else min(reading.places, carried)
        if places < asked and not _telling(value, places):
            places = asked
        self.names = _written_as(value, 10.0**-places)
        if reading.is_bound:
            self.follows = self.names = Span(0, value)

    @property
    def telling(self) -> bool:
        return self.places is not None and _telling(self.value, self.places)

    @property
    def as_asked(self) -> Span:
        """Like `names`, but never widened for having too few digits."""
        return Span(max(self.names.low, self.follows.low), min(self.names.high, self.follows.high))

    @property
    def to_the_digit(self) -> Span:
        """Like `as_asked`, but narrowed by every digit that was typed beyond those asked."""
        if self.places is None or self.is_bound or 10.0**-self.places > 2 * self.half_unit:
            return self.as_asked
        return _written_as(self.value, 10.0**-self.places)

    def roughly(self, result: float) -> bool:
        """Whether rounding could have turned the result into this, at one of the steady stages."""
        slack = _ROUGHLY * abs(self.value) + 4 * self.half_unit
        return bool(self.names.low - slack <= result <= self.names.high + slack)

    def is_singled_out_by(self, branch: Branch) -> bool:
        """Whether a branch is narrow enough that finding the answer in it means something."""
        return is_narrow(branch.high - branch.low, self.value, 2 * self.half_unit)


def is_narrow(width: float, value: float, unit: float) -> bool:
    """Whether a span of this width says something of a value that is kept to this unit."""
    return width <= _NARROW_SHARE * abs(value) + _NARROW_UNITS * unit


def _written_as(value: float, unit: float) -> Span:
    """The results that come to the value once they are rounded, or cut, to the unit."""
    if not value:
        return Span(-1e-9, 1e-9)  # a small value has figures of its own, and is not written 0
    inward, outward = 0.500001 * unit, 0.999999 * unit
    if value > 0:
        return Span(value - inward, value + outward)
    return Span(value - outward, value + inward)


def _telling(value: float, places: int) -> bool:
    """Whether so few digits are still unlikely to match a mistake by chance."""
    figures = magnitude(value) + 1 + places if value else 0
    return (places >= 2 and figures >= 2) or (places >= 1 and figures >= 3)
