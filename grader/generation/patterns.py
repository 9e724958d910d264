"""What anyone would see in a scatterplot.

Each judgement is made from the points alone, and is None where two careful readers could differ.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import exp, inf, log, sqrt
from operator import mul

from grader.regression.problem import Figure, Problem
from grader.regression.stages import CENTRED

CURVES = ("quadratic", "exponential", "logarithmic")
# Fewer points than this can suggest any shape, and make any one of them look odd.
_FEWEST_FOR_A_SHAPE = 5
_FEWEST_FOR_NO_SHAPE = 10
# Studentised residuals: an outlier's is beyond the first, and ordinary ones are within the second.
_OUTLYING, _ORDINARY = 6.0, 2.5
_GRAPH, _TERMS = Problem().graph, Problem().known(float)


class Pattern:
    """The least-squares line through some points, and how they lie about it."""

    def __init__(self, xs: Sequence[Figure | float], ys: Sequence[Figure | float]) -> None:
        self.xs, self.ys, self.n = tuple(map(float, xs)), tuple(map(float, ys)), len(xs)
        # Only the sums come from the graph: the points fitted here may be too flat to have an r.
        sums = _GRAPH.evaluate(_TERMS | {"xs": self.xs, "ys": self.ys, "n": self.n}, CENTRED)
        self.mean_x: float = sums["mean_x"]
        self.sxx: float = sums["sxx"]
        self.syy: float = sums["syy"]
        self.slope: float = sums["sxy"] / self.sxx if self.sxx else 0.0
        self.intercept: float = sums["mean_y"] - self.slope * self.mean_x
        self.r = self.slope * sqrt(self.sxx / self.syy) if self.syy else 0.0
        points = zip(self.xs, self.ys, strict=True)
        self.residuals = [y - self.intercept - self.slope * x for x, y in points]
        self.sse: float = sum(map(mul, self.residuals, self.residuals))

    def without(self, row: int) -> "Pattern":
        return Pattern(self.xs[:row] + self.xs[row + 1 :], self.ys[:row] + self.ys[row + 1 :])

    @cached_property
    def leverages(self) -> list[float]:
        return [1 / self.n + (x - self.mean_x) ** 2 / self.sxx for x in self.xs]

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
        size, row = self._oddest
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
        return self._oddest[0] <= _ORDINARY and max(gaps[0], gaps[-1]) <= 0.4 * sum(gaps)

    @cached_property
    def _oddest(self) -> tuple[float, int]:
        """The largest residual, measured against the scatter of the other points, and its row."""
        if self._exact or self.n < _FEWEST_FOR_A_SHAPE:
            return (0.0 if self._exact else (_OUTLYING + _ORDINARY) / 2), 0
        points = zip(self.residuals, self.leverages, strict=True)
        own, row = max((e * e / max(1 - h, 1e-9), row) for row, (e, h) in enumerate(points))
        others = (self.sse - own) / (self.n - 3)
        return (sqrt(own / others) if others > 0 else inf), row

    @property
    def _exact(self) -> bool:
        return self.sse <= 1e-12 * self.syy

    @cached_property
    def _bend(self) -> "Pattern":
        """The residuals against what x² adds to x. Its r² is the share that a parabola removes."""
        squares = Pattern(self.xs, [(x - self.mean_x) ** 2 for x in self.xs])
        return Pattern(squares.residuals, self.residuals)

    @property
    def bend_share(self) -> float:
        """The share of the variation in y that a parabola explains and the line does not."""
        return self._bend.r**2 * self.sse / self.syy

    @property
    def straight(self) -> bool:
        return self.bend_share <= 0.005 or (self._bend.r**2 <= 0.25 and self.bend_share <= 0.04)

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
            enough and self._bend.r**2 >= 0.7 and self.bend_share >= 0.06 and self.outlier is None
        )

    def _curve(self) -> str | None:
        ys = [y for _, y in sorted(zip(self.xs, self.ys, strict=True))]
        height, convex = max(ys) - min(ys), self._bend.slope > 0
        turn = min(ys) if convex else max(ys)
        comes_back = min(abs(turn - ys[0]), abs(turn - ys[-1])) / height
        if comes_back >= 0.25:
            return "quadratic" if self.r**2 + self.bend_share >= 0.92 else None
        if comes_back > 0.02:
            return None
        if convex and min(ys) > 0:
            logs = Pattern(self.xs, list(map(log, self.ys)))
            fitted = [exp(logs.intercept + logs.slope * x) for x in self.xs]
            return "exponential" if Pattern(fitted, self.ys).r ** 2 >= 0.97 else None
        if not convex and self.r > 0 and min(self.xs) > 0:
            close = Pattern(list(map(log, self.xs)), self.ys).r ** 2 >= 0.97
            return "logarithmic" if close else None
        return None

    @property
    def patternless(self) -> bool:
        """Whether a residual plot shows no curve, wave, fan or stray point."""
        if self._exact or self.n <= _FEWEST_FOR_A_SHAPE or self._bend.r**2 > 0.15:
            return False
        residuals = [e for _, e in sorted(zip(self.xs, self.residuals, strict=True))]
        crossings = sum(one * other < 0 for one, other in pairwise(residuals))
        half = self.n // 2
        left, right = (sum(e * e for e in part) for part in (residuals[:half], residuals[-half:]))
        level = max(left, right) <= 2 * min(left, right)
        return self.ordinary and level and crossings >= 0.4 * self.n
