"""A numeric answer under diagnosis, and which results could have been written down as it."""

from grader.marking.precision import Precision, magnitude
from grader.marking.reading import Reading
from grader.marking.spans import Points, Span
from grader.regression.stages import STEPS

_MANY_FIGURES = 10**4
BEFORE_R = frozenset(STEPS[: STEPS.index("r")])
# Up to the slope, rounding moves a value by less than this share of it. Later steps subtract.
_ROUGHLY = 0.025
STEADY_STAGES = frozenset(STEPS[: STEPS.index("slope") + 1])


class Answer:
    """`follows` and `names` are the results that this answer is taken to be.

    Credit for following through is as generous as the tolerance. A name has to be surer, so it
    goes by the digits typed: more of them narrow it, and fewer widen it if enough are left.
    """

    __slots__ = ("correct", "follows", "half_unit", "names", "places", "value")

    def __init__(self, reading: Reading, precision: Precision, correct: bool) -> None:
        value = self.value = reading.value
        self.places = reading.places
        self.correct = correct
        asked, carried = precision.places(value), precision.carried_places(value)
        self.half_unit = 0.5 * 10.0**-carried
        margin = precision.absolute or precision.relative
        allowance = (precision.allowance(value) if margin else 10.0**-asked) * (1 + 1e-6)
        # A wild earlier value magnifies roundings finer than the trail keeps track of.
        allowance += 1e-5 * abs(value)
        self.follows: Span = (value - allowance, value + allowance)
        places = carried if reading.places is None else min(reading.places, carried)
        if places < asked and not _telling(value, places):
            places = asked
        unit = 10.0**-places
        # Rounded to this, or cut to it.
        inward, outward = 0.500001 * unit, 0.999999 * unit
        if not value:
            inward = outward = 1e-9  # a small value has figures of its own, and is not written 0
        self.names: Span = (
            (value - inward, value + outward) if value >= 0 else (value - outward, value + inward)
        )

    @property
    def telling(self) -> bool:
        return self.places is not None and _telling(self.value, self.places)

    @property
    def rounded_from(self) -> Span:
        """Like `names`, but with few figures it allows for no cut: too much would fit by chance."""
        value, (low, high) = self.value, self.names
        half = min(value - low, high - value)
        return (
            self.names if abs(value) >= _MANY_FIGURES * 2 * half else (value - half, value + half)
        )

    @property
    def as_asked(self) -> Span:
        """Like `rounded_from`, but never widened for having too few digits."""
        low, high = self.rounded_from
        return max(low, self.follows[0]), min(high, self.follows[1])

    def roughly(self, result: float) -> bool:
        """Whether rounding could have turned the result into this, at one of the steady stages."""
        slack = _ROUGHLY * abs(self.value) + 4 * self.half_unit
        return bool(self.names[0] - slack <= result <= self.names[1] + slack)

    def is_singled_out_by(self, span: Points) -> bool:
        """Whether a span is narrow enough that finding the answer in it means something."""
        return bool(span[-1] - span[0] <= 0.02 * abs(self.value) + 60 * self.half_unit)


def _telling(value: float, places: int) -> bool:
    """Whether so few digits are still unlikely to match a mistake by chance."""
    figures = magnitude(value) + 1 + places if value else 0
    return (places >= 2 and figures >= 2) or (places >= 1 and figures >= 3)
