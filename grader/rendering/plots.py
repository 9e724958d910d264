"""Scatterplots and residual plots, as SVG."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from grader.generation.patterns import Pattern
from grader.regression.problem import Problem
from grader.rendering.document import Plot
from grader.rendering.kit import Kit
from grader.rendering.voice import Voice

WIDTH, HEIGHT = 400, 300
_RIGHT, _TOP, _BOTTOM = WIDTH - 16, 12, HEIGHT - 48
_MOST_TICKS = 7
_MOST_POINTS_LISTED = 30

# A slope and an intercept.
Line = tuple[float, float]


class Axis(NamedTuple):
    """Round numbers that enclose some values."""

    ticks: list[float]

    @classmethod
    def around(cls, values: Sequence[float], most: int = _MOST_TICKS) -> "Axis":
        low, high = min(values), max(values)
        pad = (high - low) * 0.04 or 1.0
        low, high = (0 if 0 <= low < pad else low - pad), high + pad
        decade = 10.0 ** floor(log10((high - low) / most))
        step = next(m * decade for m in (1, 2, 5, 10, 20) if (high - low) / (m * decade) <= most)
        return cls([k * step for k in range(floor(low / step), ceil(high / step) + 1)])

    def place(self, value: float, start: float, end: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(start + share * (end - start), 1)


def stated_line(problem: Problem) -> Line | None:
    given = problem.given
    return (float(given["slope"]), float(given["intercept"])) if "slope" in given else None


def best_line(problem: Problem) -> Line:
    """Fitted to the pairs, whether or not the sheet lists them."""
    fit = Pattern(problem.x, problem.y)
    return fit.slope, fit.intercept


def scatterplot(kit: Kit, voice: Voice, problem: Problem, line: Line | None = None) -> Plot:
    """Its description lists the points where no table does, and says nothing of their pattern."""
    xs, ys = list(map(float, problem.x)), list(map(float, problem.y))
    description = voice.text("plot.with_line" if line else "plot.scatter", n=str(len(xs)))
    points = voice.text("plot.see_table") if problem.table else _listed(voice, xs, ys)
    return _plot(kit, voice, xs, ys, voice.axis(voice.exercise.y), line, f"{description} {points}")


def residual_plot(kit: Kit, voice: Voice, problem: Problem, *, readable: bool) -> Plot:
    """Unless it is `readable`, the plot has no scale and lists no residuals: they are answers."""
    xs, residuals = list(map(float, problem.x)), Pattern(problem.x, problem.y).residuals
    description = voice.text("plot.residuals", n=str(len(xs)))
    if readable:
        points = _listed(voice, xs, [round(residual, 1) for residual in residuals])
    else:
        sides = (voice.text("plot.above" if e > 0 else "plot.below") for e in residuals)
        by_x = [side for _, side in sorted(zip(xs, sides, strict=True))]
        points = voice.text("plot.sides", sides=", ".join(by_x))
    label = voice.text("plot.residual_axis")
    return _plot(kit, voice, xs, residuals, label, (0, 0), f"{description} {points}", readable)


def _listed(voice: Voice, xs: list[float], ys: list[float]) -> str:
    short = voice.numerals.short
    between = ", " if voice.numerals.mark == "." else "; "
    pairs = [f"({short(x)}{between}{short(y)})" for x, y in zip(xs, ys, strict=True)]
    return (
        voice.text("plot.points", points=" ".join(pairs)) if len(xs) <= _MOST_POINTS_LISTED else ""
    )


def _plot(
    kit: Kit,
    voice: Voice,
    xs: list[float],
    ys: list[float],
    y_label: str,
    line: Line | None,
    description: str,
    scaled: bool = True,
) -> Plot:
    # The line is drawn across the data only: beyond them it says nothing.
    ends = [(x, line[1] + line[0] * x) for x in (min(xs), max(xs))] if line else []
    short = voice.numerals.short
    widest = max(len(short(x, 6)) for x in (min(xs), max(xs)))
    across = Axis.around(xs, _MOST_TICKS if widest <= 4 else 4)
    up = Axis.around([*ys, *(y for _, y in ends)])
    y_ticks = {tick: short(tick) for tick in up.ticks if scaled or tick == 0}
    left = 34 + 7.5 * max(map(len, y_ticks.values()))

    def at(x: float, y: float) -> tuple[float, float]:
        return across.place(x, left, _RIGHT), up.place(y, _BOTTOM, _TOP)

    svg = kit.render(
        "plot.svg",
        size=(WIDTH, HEIGHT),
        frame=(left, _TOP, _RIGHT, _BOTTOM),
        x_ticks=[(across.place(tick, left, _RIGHT), short(tick)) for tick in across.ticks],
        y_ticks=[(up.place(tick, _BOTTOM, _TOP), text) for tick, text in y_ticks.items()],
        points=list(map(at, xs, ys)),
        line=[at(*end) for end in ends],
        x_label=voice.axis(voice.exercise.x),
        y_label=y_label,
        description=description.strip(),
    )
    return Plot(svg, description.strip())
