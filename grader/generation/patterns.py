"""What anyone would see in a scatterplot.

Each judgement is made from the points alone, and is None where two careful readers could differ.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import exp, inf, log, sqrt
from operator import mul

from grader.regression.problem import Figure

CURVES = ("quadratic", "exponential", "logarithmic")
# Fewer points than this can suggest any shape, and make any one of them look odd.
_FEWEST_FOR_A_SHAPE = 5
_FEWEST_FOR_NO_SHAPE = 10
FEWEST_FOR_A_FAN = 20
# Studentised residuals: an outlier's is beyond the first, and ordinary ones are within the second.
_OUTLYING, _ORDINARY = 6.0, 2.5


def t_of(r: float, n: float) -> float:
    """The size of the slope's t statistic."""
    return abs(r) * sqrt((n - 2) / (1 - r * r)) if r * r < 1 else inf


class Pattern:
    """The least-squares line through some points, and how they lie about it."""

    def __init__(self, xs: Sequence[Figure | float], ys: Sequence[Figure | float]) -> None:
        self.xs, self.ys, self.n = tuple(map(float, xs)), tuple(map(float, ys)), len(xs)
        # Not through the formula graph: this runs several times for each dataset that is tried,
        # and on points that may be too flat to have an r.
        self.mean_x, mean_y = sum(self.xs) / self.n, sum(self.ys) / self.n
        dx, dy = [x - self.mean_x for x in self.xs], [y - mean_y for y in self.ys]
        self.sxx: float = sum(map(mul, dx, dx))
        self.syy: float = sum(map(mul, dy, dy))
        # Equal decimals can leave a trace of noise about their mean.
        varies = self.sxx > 1e-24 * self.mean_x**2
        self.slope: float = sum(map(mul, dx, dy)) / self.sxx if varies else 0.0
        self.intercept = mean_y - self.slope * self.mean_x
        self.r = self.slope * sqrt(self.sxx / self.syy) if self.syy else 0.0
        points = zip(self.xs, self.ys, strict=True)
        self.residuals = [y - self.intercept - self.slope * x for x, y in points]
        self.sse: float = sum(map(mul, self.residuals, self.residuals))

    def without(self, row: int) -> "Pattern":
        return Pattern(self.xs[:row] + self.xs[row + 1 :], self.ys[:row] + self.ys[row + 1 :])

    @cached_property
    def leverages(self) -> list[float]:
        return [1 / self.n + (x - self.mean_x) ** 2 / (self.sxx or 1.0) for x in self.xs]

    @property
    def high_leverage(self) -> float:
        """The leverage beyond which a point's x is far from the others, by the stricter rule."""
        return min(6 / self.n, 0.6)

    @property
    def t(self) -> float:
        return t_of(self.r, self.n)

    def beyond(self, x: float) -> float:
        """How far an x lies outside the data, in widths of the data."""
        low, high = min(self.xs), max(self.xs)
        return max(low - x, x - high, 0) / (high - low)

    @property
    def believable_at_zero(self) -> bool:
        """Whether the intercept could be a value of y, as a negative price or count could not."""
        return self.intercept > 0 or min(self.ys) < 0

    @property
    def dominated(self) -> bool:
        """Whether a Cook's distance is over 1, as one nearly always is among under five points."""
        variance = self.sse / (self.n - 2)
        return self.n >= _FEWEST_FOR_A_SHAPE and any(
            residual**2 * leverage > 2 * variance * (1 - leverage) ** 2 + 1e-9
            for residual, leverage in zip(self.residuals, self.leverages, strict=True)
        )

    @cached_property
    def outlier(self) -> int | None:
        """The row of the one point that lies far from a clear line through the others."""
        size, row = self.oddest
        if size < _OUTLYING or self.n <= _FEWEST_FOR_A_SHAPE + 1:
            return None
        rest = self.without(row)
        gap = abs(self.ys[row] - rest.intercept - rest.slope * self.xs[row])
        far = gap >= 0.3 * (max(self.ys) - min(self.ys))
        return row if far and abs(rest.r) >= 0.8 and rest.straight and rest.ordinary else None

    @property
    def ordinary(self) -> bool:
        """Whether it is plain that no point stands apart, either upwards or sideways."""
        gaps = [right - left for left, right in pairwise(sorted(self.xs))]
        return self.oddest[0] <= _ORDINARY and max(gaps[0], gaps[-1]) <= 0.4 * sum(gaps)

    @cached_property
    def oddest(self) -> tuple[float, int]:
        """The largest residual, measured against the scatter of the other points, and its row."""
        if self.exact or self.n < _FEWEST_FOR_A_SHAPE:
            return (0.0 if self.exact else (_OUTLYING + _ORDINARY) / 2), 0
        return max(zip(self.studentised, range(self.n), strict=True))

    @cached_property
    def studentised(self) -> list[float]:
        """The size of each residual, measured against the scatter of the other points."""
        if self.exact or self.n <= 3:
            return [0.0] * self.n
        points = zip(self.residuals, self.leverages, strict=True)
        shares = (e * e / max(1 - h, 1e-9) for e, h in points)
        return [
            sqrt(own * (self.n - 3) / (self.sse - own)) if own < self.sse else inf for own in shares
        ]

    @property
    def exact(self) -> bool:
        return self.sse <= 1e-12 * self.syy

    @cached_property
    def _bend(self) -> "Pattern":
        """The residuals against what x² adds to x. Its r² is the share that a parabola removes."""
        squares = Pattern(self.xs, [(x - self.mean_x) ** 2 for x in self.xs])
        return Pattern(squares.residuals, self.residuals)

    @property
    def bend_of_residuals(self) -> float:
        """The share of the scatter about the line that a parabola removes."""
        # With only two different x values there is no telling a parabola from a line.
        return self._bend.r**2 if len(set(self.xs)) > 2 and not self.exact else 0.0

    @property
    def convex(self) -> bool:
        return self._bend.slope > 0

    @property
    def comes_back(self) -> float:
        """How far the points return after their turn, as a share of their whole height."""
        ys = [y for _, y in sorted(zip(self.xs, self.ys, strict=True))]
        turn = min(ys) if self.convex else max(ys)
        # Where there are many points, one at the end says little about where the path ends.
        few = max(1, self.n // 8)
        ends = (sum(ys[:few]) / few, sum(ys[-few:]) / few)
        scatter = 0.0 if few == 1 else 2 * sqrt(self._bend.sse / self.n)
        return max(min(abs(turn - end) for end in ends) - scatter, 0.0) / (max(ys) - min(ys))

    @property
    def spread_ratio(self) -> float:
        """The larger sum of squared residuals of the left and right halves, over the smaller."""
        squares = [e * e for _, e in sorted(zip(self.xs, self.residuals, strict=True))]
        smaller, larger = sorted((sum(squares[: self.n // 2]), sum(squares[-(self.n // 2) :])))
        return larger / smaller if smaller else inf

    @cached_property
    def bend_share(self) -> float:
        """The share of the variation in y that a parabola explains and the line does not."""
        return self.bend_of_residuals * self.sse / (self.syy or 1.0)

    @property
    def straight(self) -> bool:
        return self.bend_share <= 0.005 or (
            self.bend_of_residuals <= 0.25 and self.bend_share <= 0.04
        )

    @cached_property
    def form(self) -> str | None:
        """One of CURVES, "linear" or "none"."""
        if self.n < _FEWEST_FOR_A_SHAPE:
            return None
        if self.bent:
            return self._curve()
        if not self.straight or not self.ordinary:
            return None
        if abs(self.r) >= (0.85 if self.n < 15 else 0.55):
            return "linear"
        return "none" if abs(self.r) <= 0.15 and self.n >= _FEWEST_FOR_NO_SHAPE else None

    @property
    def bent(self) -> bool:
        """Whether the points follow some curve, though it may be hard to say which."""
        enough = self.n > _FEWEST_FOR_A_SHAPE
        return (
            enough
            and self.bend_of_residuals >= 0.7
            and self.bend_share >= 0.06
            and self.outlier is None
        )

    def _curve(self) -> str | None:
        comes_back = self.comes_back
        if comes_back >= 0.25:
            return "quadratic" if self.r**2 + self.bend_share >= 0.92 else None
        if comes_back > 0.02:
            return None
        name, share = self.one_way_curve
        return name if share >= 0.97 else None

    @property
    def one_way_curve(self) -> tuple[str | None, float]:
        """The curve with no turn that bends as the points do, and the share that it explains."""
        name = "exponential" if self.convex else "logarithmic"
        path = self._one_way_paths.get(name)
        return (name, Pattern(path, self.ys).r ** 2) if path else (None, 0.0)

    @cached_property
    def _one_way_paths(self) -> dict[str, list[float]]:
        """The heights, up to a scale, of each curve with no turn that these points allow."""
        paths = {}
        if min(self.ys) > 0:
            logs = Pattern(self.xs, list(map(log, self.ys)))
            paths["exponential"] = [exp(logs.intercept + logs.slope * x) for x in self.xs]
        if self.r > 0 and min(self.xs) > 0:
            paths["logarithmic"] = list(map(log, self.xs))
        return paths

    @cached_property
    def rival_curves(self) -> tuple[str, ...]:
        """The curves that someone could see in points whose form is "linear" or "none"."""
        if self.form == "none":
            # One stray point can hide a turn from the arithmetic, but not from the eye.
            turns = any(self.without(row).bend_share >= 0.45 for row in range(self.n))
            return ("quadratic",) if turns else ()
        return tuple(
            name
            for name, path in self._one_way_paths.items()
            # It has a bend that shows, and fits about as well as the line.
            if self.form == "linear" and Pattern(self.xs, path).r ** 2 <= 0.93
            if Pattern(path, self.ys).r ** 2 >= self.r**2 - 0.03
        )

    @property
    def outlier_could_be_a_bend(self) -> bool:
        """Whether the outlier is the first or last point, which a curve could take in."""
        return self.outlier is not None and self.xs[self.outlier] in (min(self.xs), max(self.xs))

    @property
    def patternless(self) -> bool:
        """Whether a residual plot shows no curve, wave, fan or stray point."""
        if self.exact or self.n <= _FEWEST_FOR_A_SHAPE or self.bend_of_residuals > 0.15:
            return False
        residuals = [e for _, e in sorted(zip(self.xs, self.residuals, strict=True))]
        crossings = sum(one * other < 0 for one, other in pairwise(residuals))
        return self.ordinary and self.spread_ratio <= 2 and crossings >= 0.4 * self.n

    @property
    def fans(self) -> bool:
        """Whether the residuals plainly widen, or narrow, from each third to the next."""
        if self.n < FEWEST_FOR_A_FAN or self.exact or self.bend_of_residuals > 0.1:
            return False
        residuals = [e for _, e in sorted(zip(self.xs, self.residuals, strict=True))]
        third = self.n // 3
        parts = (residuals[:third], residuals[third:-third], residuals[-third:])
        spreads = [sqrt(sum(e * e for e in part) / len(part)) for part in parts]
        narrow, middle, wide = spreads if spreads[0] < spreads[-1] else spreads[::-1]
        # The wide end reaches out on both sides, and so is not one stray point.
        widest, narrowest = parts[spreads.index(wide)], parts[spreads.index(narrow)]
        reach = min(max(widest), -min(widest))
        both_sides = reach >= max(wide, 2.5 * max(map(abs, narrowest)))
        return wide >= 3.5 * narrow and 1.5 * narrow <= middle <= wide / 1.3 and both_sides

    @property
    def could_fan(self) -> bool:
        """Whether someone could see a fan: the spread is uneven, or too few points rule one out."""
        return self.n < FEWEST_FOR_A_FAN or self.spread_ratio > 2
