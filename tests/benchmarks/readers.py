"""How well the marker reads students who read output or draw: `python -m tests.benchmarks.readers`.

These are the students that `accuracy` has not got, held to its targets. They see what a student
sees: the output as it is laid out, the table, and the grid's own picture. Their arithmetic is
written apart from the grader's. No case is left out for anything that the marker says about it.

Reading output (the four bundled exercises, and each program's output with other cells blank)
    A sound student copies a printed figure, or rounds or cuts it as the sheet allows. They fill in
    a blank by any of its routes, from figures taken whole or to the digits asked. A mistake is
    another row of the figure's column, another column of its row, or a wrong formula for a blank,
    and is carried on from. It is left out where it lands within two units of the right value.
Drawing the line
    A sound student fits the line, rounds it or not, and gives its height at two places that are a
    third of the data apart or more: worked out, or read from a pencil line to within 1% of the
    data's height. A mistake is left out where every point is within 3% of that height of the line,
    or is the line's height rounded to a whole number. Only the drawing is scored.
Plotting
    A sound student types the rows, clicks up to 2.5 pixels from each on a grid 400 wide, or reads
    a paper plot to within 0.4 of a small square. A misplaced point is 2 to 5 squares out. A
    mistake is left out where each point is still within a square and a half of a row's, and each
    row of a point.

A random wrong value is 2% to 60% off, and a guess 3% to 15% off and given to two figures, as in
`accuracy`. For a line, they are its heights. For a scatterplot, random points lie anywhere on the
grid, and guesses are at every height. Any name for a random value is false, unless it is a slip
that makes that very number of the right one.
"""

import argparse
import html
import json
import random
import re
import secrets
import sys
from collections import defaultdict
from decimal import ROUND_DOWN, ROUND_HALF_UP
from functools import cache
from inspect import signature
from math import copysign, sqrt
from statistics import linear_regression

from msgspec.structs import replace

from grader.authoring.exercise_files import load_exercise, request_for
from grader.generation.generator import Generator
from grader.marking.problem import mark_problem
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.maths.numerals import Numerals
from grader.rendering.sheet import questions
from grader.rendering.software_output import software_output
from grader.rendering.templates import Templates
from tests.benchmarks.accuracy import (
    CAUGHT,
    COLUMN_TARGETS,
    GUESSES,
    NAMED,
    ONCE,
    RANDOM,
    SOUND,
    TARGETS,
    Tally,
    report_misses,
)
from tests.benchmarks.faults import SLIPS, is_slip
from tests.benchmarks.students import asked_places, places_for_figures, unit, written

ROWS = (SOUND, CAUGHT, NAMED, ONCE, RANDOM, GUESSES)
_TEMPLATES = Templates()
_TRIES = 20

# What a student knows of the two tables that the programs print, row by row.
_COEFFICIENTS = (
    ("intercept", "intercept_se", "intercept_t", "intercept_p", "intercept_low", "intercept_high"),
    ("slope", "slope_se", "t", "p_value", "slope_low", "slope_high"),
)
_ANOVA = (("one", "ssr", "msr", "f", "p_of_f"), ("df", "sse", "mse"), ("total_df", "syy"))
_LABELS = {
    **{"Multiple R": "size_of_r", "R Square": "r_squared", "Standard Error": "std_error"},
    **{"S": "std_error", "R-sq": "r_squared", "s": "std_error", "r²": "r_squared"},
    **{"t": "t", "p": "p_value", "df": "df", "a": "intercept", "b": "slope", "r": "r"},
}
_IN_R = {
    "std_error": r"standard error: (\S+)",
    "df": r"on (\S+) degrees",
    "r_squared": r"Multiple R-squared: +([^\s,]+)",
    "f": r"F-statistic: +(\S+)",
}
# The sound ways to a value that is not printed. Parameters name what each starts from.
_ROUTES = {
    "t": (
        lambda slope, slope_se: slope / slope_se,
        lambda slope, f: copysign(sqrt(f), slope),
        lambda slope, r_squared, df: copysign(sqrt(r_squared * df / (1 - r_squared)), slope),
    ),
    "slope": (lambda t, slope_se: t * slope_se,),
    "slope_se": (lambda slope, t: slope / t, lambda slope, f: abs(slope) / sqrt(f)),
    "sse": (
        lambda syy, ssr: syy - ssr,
        lambda std_error, df: std_error**2 * df,
        lambda syy, r_squared: syy * (1 - r_squared),
    ),
    "mse": (lambda sse, df: sse / df, lambda std_error: std_error**2),
    "f": (lambda ssr, mse: ssr / mse, lambda t: t**2),
    "r_squared": (lambda ssr, syy: ssr / syy, lambda sse, syy: 1 - sse / syy, lambda r: r**2),
    "r": (lambda slope, r_squared: copysign(sqrt(r_squared), slope),),
    "prediction": (lambda intercept, slope, predict_at: intercept + slope * predict_at,),
}
_WRONG_ROUTES = {
    "t": {"t_inverted": lambda slope, slope_se: slope_se / slope},
    "slope_se": {"scatter_for_se": lambda std_error: std_error},
    "mse": {
        "mse_divisor": lambda sse, df: sse / (df + 1),
        "mse_from_other_sum": lambda ssr, df: ssr / df,
    },
    "f": {"f_inverted": lambda ssr, mse: mse / ssr, "f_from_sums": lambda ssr, sse: ssr / sse},
    "prediction": {
        "intercept_left_out": lambda slope, predict_at: slope * predict_at,
        "coefficients_misapplied": lambda intercept, slope, predict_at: (
            slope + intercept * predict_at
        ),
    },
}
_LIMITS = {"r": (-1, 1), "r_squared": (0, 1), "p_value": (0, 1)}


class Student:
    """A student with a problem of their own. Each kind has its own three ways to answer."""

    def __init__(self, setting, rng):
        self.text, self.scheme, generator = setting
        self.rng = rng
        self.problem = generator.draw(str(rng.getrandbits(64)))
        self.made, self.typed, self.marks = "no mistake", {}, {}

    def hand_in(self, typed):
        self.typed = typed
        self.marks = self.scored(mark_problem(self.problem, self.scheme, typed).stages)

    def scored(self, marks):
        return {stage: mark for stage, mark in marks.items() if stage.startswith("draw_")}

    def slips_behind(self, typed):
        return set()

    def off(self, value, least, most):
        return value * (1 + self.rng.choice((-1, 1)) * self.rng.uniform(least, most))

    def guess(self, value):
        """A guess that comes to the value is drawn again."""
        for _ in range(_TRIES):
            rough = self.off(value, 0.03, 0.15)
            text = written(rough, places_for_figures(rough, 2))
            if abs(float(text) - value) >= 0.03 * abs(value):
                break
        return text

    def replay(self):
        problem = self.problem
        lines = [f"# {self.text.exercise.name}; {self.made}", f"x={problem.x}, y={problem.y}"]
        lines += [repr(problem.printed)] if problem.printed else []
        lines.append(repr(self.typed))
        lines += (
            f"#   {stage} {mark.typed!r}: {mark.verdict} {mark.credit:g} {mark.mistakes}"
            for stage, mark in self.marks.items()
            if mark.verdict != "correct"
        )
        return "\n".join(lines)


class OutputReader(Student):
    """A student who answers from what a program has printed."""

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.ask = self.scheme.numeric
        self.page = _figures_on(*software_output(self.text, self.problem))
        self.cuts, self.copies, self.shortens = (rng.random() < p for p in (0.25, 0.5, 0.3))
        self.preferences = {stage: rng.sample(ways, len(ways)) for stage, ways in _ROUTES.items()}

    def scored(self, marks):
        parts = (marks["equation"].parts or {}) if "equation" in marks else {}
        return parts | {stage: marks[stage] for stage in self.ask if stage in marks}

    def hand_in(self, typed):
        if "equation" in self.scheme.ask:
            line = f"y = {typed['intercept']} + {typed['slope']}x".replace("+ -", "- ")
            typed = typed | {"equation": line}
        super().hand_in(typed)

    def slips_behind(self, typed):
        """The slips that really would turn a right answer into the one typed."""
        sound = self.work()
        return {
            name
            for stage, text in typed.items()
            for name in SLIPS
            if text and is_slip(name, _number(text), _number(sound[stage]))
        }

    def rounded(self, value):
        return written(value, asked_places(value), ROUND_DOWN if self.cuts else ROUND_HALF_UP)

    def read(self, name):
        text = self.page[name]
        if text.startswith("<"):
            return "< 0.001"
        return text if self.copies else self.rounded(_number(text))

    def work(self, stage_at_fault=None, fault=None):
        """The typed answers. The `fault` is a text, or a formula, and is carried on from."""
        known = {name: _number(text) for name, text in self.page.items()}
        if self.shortens:
            known = {name: float(self.rounded(value)) for name, value in known.items()}
        known["predict_at"] = float(self.problem.given.get("predict_at", 0))
        typed = {}
        if isinstance(fault, str):
            typed[stage_at_fault], known[stage_at_fault] = fault, _number(fault)
        waiting = [stage for stage in self.ask if stage not in typed]
        for _ in self.ask:
            for stage in list(waiting):
                if stage in self.page:
                    typed[stage] = self.read(stage)
                    waiting.remove(stage)
                    continue
                for route in [fault] if stage == stage_at_fault else self.preferences[stage]:
                    if (value := _result(route, known)) is not None:
                        typed[stage] = self.rounded(value)
                        known[stage] = float(typed[stage]) if self.shortens else value
                        waiting.remove(stage)
                        break
        return typed | dict.fromkeys(waiting, "")

    def sound(self):
        return self.work()

    def mistaken(self):
        faults = [
            (stage, mistake, self.read(other))
            for stage in self.ask
            for mistake, other in _neighbours(stage)
            if other in self.page and self.has_a_cell_for(stage) and "<" not in self.page[other]
        ]
        faults += (
            (stage, mistake, route)
            for stage in self.ask
            if stage not in self.page
            for mistake, route in _WRONG_ROUTES.get(stage, {}).items()
        )
        stage, mistake, fault = self.rng.choice(faults)
        typed, right = self.work(stage, fault), _number(self.work()[stage])
        if not typed[stage] or abs(_number(typed[stage]) - right) <= 2 * unit(right):
            return None
        self.made = f"{mistake} at {stage}"
        return mistake, typed

    def has_a_cell_for(self, stage):
        """Whether it stands in a table: R's df and F do not, and the TI has no tables."""
        in_anova = any(stage in row for row in _ANOVA)
        return "syy" in self.page if in_anova else "intercept_t" in self.page

    def is_possible(self, typed):
        squares = ("slope_se", "std_error", "sse", "mse", "f")
        limits = _LIMITS | dict.fromkeys(squares, (0, float("inf")))
        return all(
            text and (stage not in limits or limits[stage][0] <= _number(text) <= limits[stage][1])
            for stage, text in typed.items()
        )

    def random(self):
        sound = self.work()
        stage = self.rng.choice([stage for stage in self.ask if stage != "df"])
        right = _number(sound[stage])
        scale = max(abs(right), stage not in _LIMITS)
        for _ in range(_TRIES):
            text = self.rounded(right + self.off(scale, 0.02, 0.6) - scale)
            if self.is_possible({stage: text}) and float(text) != right:
                self.made = f"a random value at {stage}"
                return self.work(stage, text) if self.rng.random() < 0.5 else sound | {stage: text}
        return None

    def guesses(self):
        sound = {stage: _number(text) for stage, text in self.work().items()}
        # A p-value that is printed as 0.000 cannot be missed by a share of itself.
        return {stage: self.guess(value) if value else "" for stage, value in sound.items()}


def _figures_on(output):
    """The text of each figure that is not blank, found by its row and column or by its label."""
    figures = {}
    lines = output.as_text.replace("< ", "<").splitlines()
    starts = {"(Intercept)": 0, "Intercept": 0, "Constant": 0}
    for at, (label, *cells) in enumerate(line.split() or [""] for line in lines):
        if label in starts:
            below = lines[at + 1].split()[1:]
            # Minitab's last column is the VIF, and R's is its stars.
            width = 6 if label == "Intercept" else 4
            for names, row in zip(_COEFFICIENTS, (cells, below), strict=True):
                figures |= zip(names[:width], row, strict=False)
        row = {"Regression": 0, "Residual": 1, "Error": 1, "Total": 2}.get(label)
        if row is not None and cells and re.fullmatch(r"[\d_]+", cells[0]):
            figures |= zip(_ANOVA[row], cells, strict=False)
    for panel in output.panels:
        pairs = [row for row in panel.rows if len(row) == 2]
        pairs += zip(*panel.rows, strict=True) if panel.title == "Model Summary" else ()
        pairs += (line.strip().split("=") for line in panel.lines if line.count("=") == 1)
        figures |= {_LABELS[label]: text for label, text in pairs if label in _LABELS}
    for name, pattern in _IN_R.items():
        if found := re.search(pattern, output.as_text):
            figures[name] = found[1]
    return {name: text for name, text in figures.items() if "_" not in text}


def _neighbours(stage):
    """The other figures in a stage's column and in its row, each with the mistake of taking it."""
    for table in (_COEFFICIENTS, _ANOVA):
        for row in table:
            if stage in row:
                column = row.index(stage)
                above_or_below = (r[column] for r in table if r is not row and column < len(r))
                yield from (("wrong_row", name) for name in above_or_below if name != "one")
                yield from (("wrong_column", name) for name in row if name not in (stage, "one"))


def _number(text):
    return float(text.strip("< %")) / (100 if "%" in text else 1)


def _result(route, known):
    """None where a figure is lacking, or the calculator shows an error."""
    try:
        return route(*(known[name] for name in signature(route).parameters))
    except (KeyError, ValueError, ZeroDivisionError):
        return None


class LineDrawer(Student):
    """A student who fits the line, and gives two of its points."""

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.xs, self.ys = (list(map(float, each)) for each in (self.problem.x, self.problem.y))
        self.exact = linear_regression(self.xs, self.ys)
        self.stated = {
            name: written(v, asked_places(v)) for name, v in self.exact._asdict().items()
        }
        rounds = rng.random() < 0.7
        self.slope, self.intercept = map(float, self.stated.values()) if rounds else self.exact
        self.height = max(self.ys) - min(self.ys)
        low, high = min(self.xs), max(self.xs)
        places = [*self.xs, *range(int(low) + 1, int(high), int((high - low) / 10) + 1)]
        places += [0] * 3 * (low < high - low)
        first = rng.choice(places)
        self.at = [first, rng.choice([x for x in places if abs(x - first) >= (high - low) / 3])]

    def on_line(self, x):
        return self.intercept + self.slope * x

    def answers(self, points, places=None):
        places = self.rng.choice((1, 2, 3)) + (self.height < 3) if places is None else places
        pattern = self.rng.choice(("({}, {})", "({},{})", "x = {}, y = {}"))
        texts = (pattern.format(written(x, 6), written(y, places)) for x, y in points)
        return self.stated | {"draw_line": " and ".join(texts)}

    def sound(self):
        reach = self.rng.choice((0, 0, 0.01)) * self.height
        return self.answers((x, self.on_line(x) + self.rng.uniform(-reach, reach)) for x in self.at)

    def mistaken(self):
        slope, intercept, rng = self.slope, self.intercept, self.rng
        step = max(self.at, key=abs)
        ways = {
            "intercept_left_out": [(x, slope * x) for x in self.at],
            "coefficients_misapplied": [(x, slope + intercept * x) for x in self.at],
            "coordinates_reversed": [(round(self.on_line(x), 3), x) for x in self.at],
            "rise_for_height": [(0, intercept), (step, slope * step)],
            "data_points_joined": rng.sample(list(zip(self.xs, self.ys, strict=True)), 2),
        }
        if slope < 0:
            ways["slope_sign_dropped"] = [(x, intercept - slope * x) for x in self.at]
        self.made = rng.choice(sorted(ways))
        gaps = [y - self.exact.intercept - self.exact.slope * x for x, y in ways[self.made]]
        whole = self.made == "data_points_joined" and all(y == int(y) for y in self.ys)
        if all(abs(gap) <= max(0.03 * self.height, 0.5 * whole) for gap in gaps):
            return None
        return self.made, self.answers(ways[self.made], 3)

    def random(self):
        one, other = self.rng.sample(self.at, 2)
        points = [(one, self.off(self.on_line(one), 0.02, 0.6)), (other, self.on_line(other))]
        return self.answers(points, 3)

    def guesses(self):
        points = (f"({written(x, 6)}, {self.guess(self.on_line(x))})" for x in self.at)
        return {"draw_line": " ".join(points)}


class Plotter(Student):
    """A student who plots the table on the sheet's grid."""

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.rows = [
            (float(x), float(y)) for x, y in zip(self.problem.x, self.problem.y, strict=True)
        ]
        [svg] = (each.grid.svg for each in questions(self.text, self.problem, _TEMPLATES))
        grid = json.loads(html.unescape(re.search(r'data-grid="(.*?)"', svg)[1]))
        self.axes = grid["across"], grid["up"]
        ruled = re.search(r'stroke-width=".5" d="(.*?)"', svg)[1]
        self.squares = [
            (axis["high"] - axis["low"]) / (ruled.count(line) - 1)
            for axis, line in zip(self.axes, "VH", strict=True)
        ]
        self.put = rng.choice((self.type, self.click, self.read_from_paper))

    def type(self, value, side):
        return value

    def click(self, value, side):
        axis = self.axes[side]
        pixel = (axis["high"] - axis["low"]) / abs(axis["end"] - axis["start"])
        return round((value + self.rng.uniform(-2.5, 2.5) * pixel) / axis["step"]) * axis["step"]

    def read_from_paper(self, value, side):
        return value + self.rng.uniform(-0.4, 0.4) * self.squares[side]

    def answers(self, points):
        placed = []
        for point in self.rng.sample(points, len(points)):
            # Someone who sees no new cross appear aims again.
            tries = ([self.put(v, side) for side, v in enumerate(point)] for _ in range(_TRIES))
            placed.append(next((each for each in tries if each not in placed), list(point)))
        between = self.rng.choice((" ", ", ", "\n"))
        return {"draw_scatterplot": between.join(f"({x:.10g}, {y:.10g})" for x, y in placed)}

    def sound(self):
        return self.answers(self.rows)

    def mistaken(self):
        rng, (xs, ys) = self.rng, zip(*self.rows, strict=True)
        row, *others = rng.sample(self.rows, len(self.rows))
        moved, side = list(row), rng.randrange(2)
        moved[side] += rng.choice((-1, 1)) * rng.uniform(2, 5) * self.squares[side]
        falls = linear_regression(xs, ys).slope < 0 and rng.random() < 0.5
        ways = {
            "axes_exchanged": list(zip(ys, xs, strict=True)),
            "unpaired_sort": list(zip(sorted(xs), sorted(ys, reverse=falls), strict=True)),
            "points_missed": others,
            "points_misplaced": [*others, tuple(moved)],
        }
        self.made = rng.choice(sorted(ways))
        points = ways[self.made]
        if self.covers(points, self.rows) and self.covers(self.rows, points):
            return None
        if self.made == "axes_exchanged":
            self.put = self.type  # most of these points are off the grid
        return self.made, self.answers(points)

    def covers(self, points, others):
        across, up = (1.5 * square for square in self.squares)
        return all(
            any(abs(x - a) <= across and abs(y - b) <= up for x, y in points) for a, b in others
        )

    def random(self):
        anywhere = [[self.rng.uniform(a["low"], a["high"]) for a in self.axes] for _ in self.rows]
        return self.answers(anywhere)

    def guesses(self):
        self.put = self.type
        return self.answers([(x, float(self.guess(y))) for x, y in self.rows])


# Each trial has a student hand in a sheet, and says for each of its rows whether the marker met it.


def sound_method(student):
    student.hand_in(student.sound())
    return {SOUND: all(mark.verdict == "correct" for mark in student.marks.values())}


def one_mistake(student):
    if not (made := student.mistaken()):
        return {}
    mistake, typed = made
    student.hand_in(typed)
    charged = sum(mark.credit < 1 for mark in student.marks.values())
    met = {CAUGHT: charged > 0, NAMED: mistake in _names(student)}
    if isinstance(student, OutputReader) and student.is_possible(typed):
        met[ONCE] = charged == 1
    return met


def random_value(student):
    if not (typed := student.random()):
        return {}
    student.hand_in(typed)
    return {RANDOM: _names(student) <= {"impossible_value", *student.slips_behind(typed)}}


def guesses(student):
    student.hand_in(student.guesses())
    return {GUESSES: 1 - sum(mark.credit for mark in student.marks.values()) / len(student.marks)}


def _names(student):
    return {name for mark in student.marks.values() for name in mark.mistakes}


def _setting(name, ask=None, x_range=None, **changes):
    exercise = replace(load_exercise(name, ask), **changes)
    if x_range:
        exercise = replace(exercise, data=replace(exercise.data, x_range=x_range, numbers="free"))
    request = request_for(exercise)
    text = ExerciseText(exercise, _TEMPLATES.wording, Numerals())
    return text, request.scheme, Generator(request)


def _output(name, ask, blank):
    return [_setting(name), _setting(name, ask, blank=blank)]


def _drawing(stages, *names):
    """With heights, calendar years and x in tens of thousands as well."""
    wide = ((150, 195), (1995, 2024), (9000, 90000))
    return [
        *(_setting(name, stages) for name in (*names, "study-hours", "spring-stretch")),
        *(_setting("car-value", stages, x_range) for x_range in wide),
    ]


_READ = ("slope", "intercept", "slope_se", "t", "p_value", "r_squared")
COLUMNS = {
    "R": (OutputReader, lambda: _output("commute-r", (*_READ, "f", "r"), ("slope_se", "f"))),
    "Excel": (OutputReader, lambda: _output("advertising-excel", _READ, ("t", "r_squared"))),
    "Minitab": (
        OutputReader,
        lambda: _output("phone-prices-minitab", (*_READ, "sse", "mse"), ("t", "sse", "mse")),
    ),
    "TI-84": (
        OutputReader,
        lambda: _output("exercise-pulse-ti", (*_READ, "prediction"), ("r_squared",)),
    ),
    "Drawing the line": (
        LineDrawer,
        lambda: _drawing(("slope", "intercept", "draw_line"), "candle-burning"),
    ),
    "Plotting": (Plotter, lambda: _drawing(("draw_scatterplot",), "kayak-rentals")),
}


@cache
def _settings(column):
    return COLUMNS[column][1]()


def measure(seed, students, columns=tuple(COLUMNS)):
    """Tallies by row, then by column. So many students try each trial in each column."""
    rows = {row: defaultdict(Tally) for row in ROWS}
    for column in columns:
        for trial in (sound_method, one_mistake, random_value, guesses):
            for place in range(students):
                rng = random.Random(f"{seed} {column} {trial.__name__} {place}")
                student = COLUMNS[column][0](rng.choice(_settings(column)), rng)
                for row, met in trial(student).items():
                    rows[row][column] += Tally(1, met, [student.replay()] if met < 1 else [])
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=300, help="for each cell")
    parser.add_argument("--seed", default=secrets.token_hex(4), help="fresh unless given")
    parser.add_argument("--show", type=int, default=0, metavar="K", help="misses for each cell")
    options = parser.parse_args()
    print(f"Seed {options.seed}\n", flush=True)
    rows = measure(options.seed, options.students)
    totals = {row: sum(tallies.values(), Tally()) for row, tallies in rows.items()}
    lines = [["Simulated students", "Target", "All", *COLUMNS], ["---"] * (3 + len(COLUMNS))]
    for row, tallies in rows.items():
        cells = (str(tallies[column]).partition(" of ")[0] for column in COLUMNS)
        lines.append([row, f"{100 * TARGETS[row]:g}%", str(totals[row]), *cells])
    print("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    missed = [row for row in ROWS if totals[row].rate < TARGETS[row] - 1e-12]
    for row, target in COLUMN_TARGETS.items():
        missed += (f"{row} ({name})" for name, tally in rows[row].items() if tally.rate < target)
    return report_misses(rows, options.show, missed)


if __name__ == "__main__":
    sys.exit(main())
