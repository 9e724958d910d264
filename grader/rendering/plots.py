"""Scatterplots and residual plots, as SVG."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import floor, log10
from string import ascii_uppercase

from grader.generation.patterns import FEWEST_FOR_A_FAN, Pattern
from grader.regression.axes import MOST_TICKS, Axis, Grid, Ruling, ticks_across
from grader.regression.problem import Figure, Points, Problem
from grader.rendering.document import Plot, Scatter, plain
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.templates import Templates

WIDTH, HEIGHT = 400, 300
SMALL_SIZE = 320, 240
_TOP = 12
_MOST_POINTS_LISTED, _MOST_LISTED_IN_AN_OPTION = 30, 20
_STRIPS = 5
_MOST_LARGE_POINTS = 40
# The axes stretch to hold a student's point that is this many spans of the data beyond them.
_FURTHEST_SHOWN = 4

Point = tuple[float, float]
# A slope and an intercept.
Line = tuple[float, float]


def stated_line(problem: Problem) -> Line | None:
    given = problem.given
    return (float(given["slope"]), float(given["intercept"])) if "slope" in given else None


def best_line(problem: Problem) -> Line:
    """Fitted to the pairs, whether or not the sheet lists them."""
    fit = Pattern(problem.x, problem.y)
    return fit.slope, fit.intercept


def scatterplot(
    templates: Templates | None,
    exercise_text: ExerciseText,
    problem: Problem,
    line: Line | None = None,
    drawn: Sequence[Point] = (),
) -> Plot:
    """Its description lists the points where no table does, and says nothing of their pattern.

    `drawn` holds the points of a student's own line.
    """
    scatter = replace(_of_pairs(exercise_text, problem.x, problem.y), line=line, drawn=drawn)
    if drawn:
        points = plain(exercise_text.listed([(point_text(exercise_text, p),) for p in drawn]))
        entries = ("both_lines", "legend_both") if line else ("own_line", "legend")
        description, legend = (exercise_text.text(f"drawing.{e}", points=points) for e in entries)
        return _plot(templates, scatter, description, legend)
    count = str(len(problem.x))
    description = exercise_text.text("plot.with_line" if line else "plot.scatter", n=count)
    where = (
        exercise_text.text("plot.see_table") if problem.table else _listed(exercise_text, scatter)
    )
    return _plot(templates, scatter, f"{description} {where}")


def on_grid(
    templates: Templates | None,
    exercise_text: ExerciseText,
    problem: Problem,
    points: Sequence[Point] = (),
) -> Plot:
    """The grid on which the table is plotted: blank, or with these points already on it."""
    grid, short = Grid.for_table(problem.x, problem.y), exercise_text.numerals.short
    xs, ys = [x for x, _ in points], [y for _, y in points]
    scatter = replace(_of_pairs(exercise_text, xs, ys), grid=grid)
    across, up = (
        exercise_text.text("pictures.strip", low=short(ticks[0]), high=short(ticks[-1]))
        for ticks in (grid.across.axis.ticks, grid.up.axis.ticks)
    )
    description = exercise_text.text("plotting.grid", across=across, up=up)
    listed = _listed(exercise_text, scatter) if points else ""
    return _plot(templates, scatter, f"{description} {listed}")


def plotted_points(
    templates: Templates | None,
    exercise_text: ExerciseText,
    problem: Problem,
    plotted: Sequence[Point],
    compared: bool,
) -> Plot:
    """A student's own scatterplot and, if it is `compared`, the table's points under it."""
    grid = Grid.for_table(problem.x, problem.y)
    fits = all(grid.across.axis.holds(x) and grid.up.axis.holds(y) for x, y in plotted)
    scatter = _of_pairs(exercise_text, problem.x, problem.y)
    if not compared:
        scatter = replace(scatter, xs=(), ys=())
    # Beside the table's points, the axes stretch to show those that are off the grid.
    scatter = replace(scatter, plotted=plotted, grid=grid if fits or not compared else None)
    points = " ".join(point_text(exercise_text, point) for point in plotted)
    which = "both" if scatter.xs else "own"
    description = exercise_text.text(f"plotting.{which}", points=points)
    return _plot(templates, scatter, description, exercise_text.text(f"plotting.legend_{which}"))


def residual_plot(
    templates: Templates | None, exercise_text: ExerciseText, problem: Problem, *, readable: bool
) -> Plot:
    """Unless it is `readable`, the plot has no scale and lists no residuals: they are answers."""
    residuals = Pattern(problem.x, problem.y).residuals
    scatter = replace(
        _of_pairs(exercise_text, problem.x, residuals),
        y_label=exercise_text.text("plot.residual_axis"),
        line=(0, 0),
        is_baseline=True,
        scaled=readable,
    )
    description = exercise_text.text("plot.residuals", n=str(len(residuals)))
    largest = max(map(abs, residuals)) or 1.0
    if readable:
        places = max(1, 1 - floor(log10(largest)))
        points = _listed(exercise_text, replace(scatter, ys=[round(e, places) for e in residuals]))
    elif len(residuals) >= FEWEST_FOR_A_FAN:
        # Sides alone cannot show a fan, and shares of the largest give no residual away.
        shares = replace(scatter, ys=[round(e / largest, 1) for e in residuals])
        points = f"{exercise_text.text('pictures.relative')} {_in_strips(exercise_text, shares)}"
    else:
        sides = (exercise_text.text("plot.above" if e > 0 else "plot.below") for e in residuals)
        by_x = [side for _, side in sorted(zip(scatter.xs, sides, strict=True))]
        points = exercise_text.text("plot.sides", sides=", ".join(by_x))
    return _plot(templates, scatter, f"{description} {points}")


def option_plots(
    templates: Templates | None, exercise_text: ExerciseText, pictures: Sequence[Points]
) -> list[Plot]:
    """The plots that a choice offers. Each is described alike, by where its points are."""
    plots = []
    for letter, points in zip(ascii_uppercase, pictures, strict=False):
        scatter = replace(_of_pairs(exercise_text, *zip(*points, strict=True)), small=True)
        opening = exercise_text.text("pictures.described", letter=letter)
        description = f"{opening} {_listed(exercise_text, scatter, _MOST_LISTED_IN_AN_OPTION)}"
        title = exercise_text.text("pictures.title", letter=letter)
        plots.append(_plot(templates, scatter, description, title))
    return plots


def point_text(exercise_text: ExerciseText, point: Point) -> str:
    between = ", " if exercise_text.numerals.mark == "." else "; "
    return f"({between.join(map(exercise_text.numerals.short, point))})"


def _of_pairs(
    exercise_text: ExerciseText, xs: Sequence[Figure | float], ys: Sequence[Figure | float]
) -> Scatter:
    labels = map(exercise_text.axis, (exercise_text.exercise.x, exercise_text.exercise.y))
    x_label, y_label = labels
    return Scatter(
        list(map(float, xs)), list(map(float, ys)), x_label, y_label, exercise_text.numerals
    )


def _listed(exercise_text: ExerciseText, scatter: Scatter, most: int = _MOST_POINTS_LISTED) -> str:
    if len(scatter.xs) > most:
        return _in_strips(exercise_text, scatter)
    points = (point_text(exercise_text, p) for p in zip(scatter.xs, scatter.ys, strict=True))
    return exercise_text.text("plot.points", points=" ".join(points))


def _in_strips(exercise_text: ExerciseText, scatter: Scatter) -> str:
    """For more points than a listener can follow: how high they lie in each part of the plot."""
    short = exercise_text.numerals.short
    ys = [y for _, y in sorted(zip(scatter.xs, scatter.ys, strict=True))]
    edges = (len(ys) * part // _STRIPS for part in range(_STRIPS + 1))
    strips = (
        exercise_text.text("pictures.strip", low=short(min(ys[a:b])), high=short(max(ys[a:b])))
        for a, b in pairwise(edges)
    )
    return exercise_text.text("pictures.strips", strips="; ".join(strips))


def axes_of(scatter: Scatter, most_across: int, most_up: int) -> tuple[Axis, Axis]:
    """Axes that hold the data, and a student's points unless these would squash the data flat."""
    if scatter.grid:
        return scatter.grid.across.axis, scatter.grid.up.axis
    xs, ys = list(scatter.xs), list(scatter.ys)
    if scatter.line:
        ys += (scatter.line[1] + scatter.line[0] * x for x in (min(xs), max(xs)))
    own = (*scatter.drawn, *scatter.plotted)
    near = [(x, y) for x, y in own if _is_near(x, xs) and _is_near(y, ys)]
    across = Axis.around([*xs, *(x for x, _ in near)], most_across)
    return across, Axis.around([*ys, *(y for _, y in near)], most_up)


def reach_of_line(scatter: Scatter, across: Axis) -> tuple[float, float]:
    """A fitted line is drawn across the data only: beyond them it says nothing."""
    xs = across.ticks if scatter.is_baseline else scatter.xs
    return min(xs, default=0), max(xs, default=0)


def _is_near(value: float, values: Sequence[float]) -> bool:
    reach = _FURTHEST_SHOWN * (max(values) - min(values))
    return min(values) - reach <= value <= max(values) + reach


def _within(line: Line, across: Axis, up: Axis) -> list[Point]:
    """The ends of the part of a line that is inside the axes, if any is."""
    slope, intercept = line
    left, right = across.ticks[0], across.ticks[-1]
    if slope:
        enters, leaves = sorted((edge - intercept) / slope for edge in (up.ticks[0], up.ticks[-1]))
        left, right = max(left, enters), min(right, leaves)
    inside = left < right if slope else up.holds(intercept)
    return [(x, intercept + slope * x) for x in (left, right)] if inside else []


def _plot(
    templates: Templates | None, scatter: Scatter, description: str, caption: str = ""
) -> Plot:
    description = description.strip()
    svg = _svg(templates, scatter, description) if templates else ""
    return Plot(svg, description, scatter, caption)


def _svg(templates: Templates, scatter: Scatter, description: str) -> str:
    xs, line, short = scatter.xs, scatter.line, scatter.numerals.short
    # A small plot is drawn on a smaller canvas, so that its text comes out the usual size.
    width, height = SMALL_SIZE if scatter.small else (WIDTH, HEIGHT)
    right, bottom = width - 16, height - 48
    most = MOST_TICKS - 2 * scatter.small
    widest = max(len(short(x, 6)) for x in (min(xs, default=0), max(xs, default=0)))
    across, up = axes_of(scatter, ticks_across(widest, most), most)
    y_ticks = {tick: short(tick) for tick in up.ticks if scatter.scaled or tick == 0}
    left = 34 + 7.5 * max(map(len, y_ticks.values()))

    def at(x: float, y: float) -> Point:
        return across.place(x, left, right), up.place(y, bottom, _TOP)

    ends = [(x, line[1] + line[0] * x) for x in reach_of_line(scatter, across)] if line else []
    own_ends = _within(scatter.drawn_line, across, up) if scatter.drawn_line else []
    grid = scatter.grid
    return templates.render(
        "plot.svg",
        size=(width, height),
        frame=(left, _TOP, right, bottom),
        x_ticks=[(across.place(tick, left, right), short(tick)) for tick in across.ticks],
        y_ticks=[(up.place(tick, bottom, _TOP), text) for tick, text in y_ticks.items()],
        points=list(map(at, xs, scatter.ys)),
        radius=(4 if len(xs) <= _MOST_LARGE_POINTS else 2.5) * (0.85 if scatter.small else 1),
        line=[at(*end) for end in ends],
        drawn_line=[at(*end) for end in own_ends],
        drawn_points=[at(x, y) for x, y in scatter.drawn if across.holds(x) and up.holds(y)],
        plotted=[at(x, y) for x, y in scatter.plotted if across.holds(x) and up.holds(y)],
        x_squares=[across.place(x, left, right) for x in grid.across.lines] if grid else [],
        y_squares=[up.place(y, bottom, _TOP) for y in grid.up.lines] if grid else [],
        grid=grid
        and {
            "across": _for_script(grid.across, left, right),
            "up": _for_script(grid.up, bottom, _TOP),
            "mark": scatter.numerals.mark,
        },
        x_label=scatter.x_label,
        y_label=scatter.y_label,
        description=description,
    )


def _for_script(ruling: Ruling, start: float, end: float) -> dict[str, float]:
    """What grid.js needs to turn a place in the picture into a value."""
    ticks = ruling.axis.ticks
    values = {"low": ticks[0], "high": ticks[-1], "tick": ticks[1] - ticks[0], "step": ruling.step}
    return {name: float(f"{v:.12g}") for name, v in values.items()} | {"start": start, "end": end}
