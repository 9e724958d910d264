"""Simulated students, who work a problem by hand, by any sound route, and may go wrong.

Their arithmetic is written apart from the grader's, on purpose: nothing here may import the
grader's formulas. They round to the default precision, 3 decimals or 3 figures below 0.1.
"""

from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from math import floor, log10, sqrt

TOTALS = ("sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy")
STEPS = (
    *TOTALS,
    *("mean_x", "mean_y", "sxx", "syy", "sxy", "sd_x", "sd_y", "r", "slope", "intercept"),
    *("prediction", "residual", "sse", "r_squared", "std_error"),
)
ROUTES = {
    "sums": ("deviations", "totals", "means"),
    "r": ("sums", "sds", "z_scores", "slope"),
    "slope": ("sums", "r"),
    "fitted": ("line", "centred"),
    "sse": ("residuals", "slope", "r"),
    "r_squared": ("sse", "r"),
}


def asked_places(value):
    return 3 if abs(value) < 1e-9 else max(3, 2 - floor(log10(abs(value)) + 1e-12))


def unit(value):
    """One unit of the last place asked."""
    return 10.0 ** -asked_places(value)


def written(value, places, ties=ROUND_HALF_UP):
    # Thirteen figures shed the float noise that would hide a tie, or make 1e-15 of a zero.
    shown = Decimal(f"{value:.13g}" if abs(value) > 1e-11 else 0)
    if -shown.as_tuple().exponent > places:
        shown = shown.quantize(Decimal(1).scaleb(-places), ties)
    return f"{shown.normalize():f}" if shown else "0"


@dataclass(frozen=True)
class Habits:
    """`typed` and `carried` give each step's places beyond those asked.

    A step that is carried as None stays in the calculator. `cells` is the same for the cells of
    a working table. `recalled` gives, for a step, the earlier ones that it takes unrounded from the
    calculator's memory, though other steps take them from the page.
    """

    routes: dict
    typed: dict = field(default_factory=dict)
    carried: dict = field(default_factory=dict)
    cells: int | None = None
    ties: str = ROUND_HALF_UP
    recalled: dict = field(default_factory=dict)
    # Whether the squares and products that are added up get rounded like the other cells.
    terms: bool = True

    def by(self, **routes):
        return replace(self, routes=self.routes | routes)


CALCULATOR = Habits({step: routes[0] for step, routes in ROUTES.items()})


def _draw_routes(rng):
    routes = {step: rng.choice(options) for step, options in ROUTES.items()}
    if routes["r"] == "slope":
        routes["slope"] = "sums"
    return routes


def _draw_recalled(rng):
    return {step: rng.sample(STEPS, 8) for step in STEPS[STEPS.index("sxx") :]}


def _coarsest_habits(rng):
    """Every value is carried at no more places than asked, or else exactly."""
    carried = {step: rng.choice((None, 0, 0, 0, 0)) for step in STEPS}
    ties = rng.choice((ROUND_HALF_UP, ROUND_HALF_DOWN))
    cells, terms = rng.choice((None, 0, 0, 1)), rng.random() < 0.5
    return Habits(_draw_routes(rng), {}, carried, cells, ties, _draw_recalled(rng), terms)


def draw_habits(rng):
    routes = _draw_routes(rng)
    style = rng.choice(("exact", "as typed", "as typed", "line as typed", "mixed", "mixed"))
    recalled = {}
    finer = rng.choice((0, 0, 0, 1, 2))
    typed = dict.fromkeys(STEPS, finer)
    if style == "exact":
        carried, cells = {}, None
    elif style == "as typed":
        carried, cells = typed, rng.choice((None, finer))
    elif style == "line as typed":
        # The calculator fits the line, and the later questions use the coefficients as written.
        carried, cells = typed, rng.choice((None, finer))
        recalled = dict.fromkeys(STEPS[: STEPS.index("prediction")], STEPS)
    else:
        if rng.random() < 0.5:
            recalled = _draw_recalled(rng)
        typed = {step: rng.choice((0, 0, 1, 2)) for step in STEPS}
        carried = {step: rng.choice((None, None, 0, 0, 0, 1, typed[step])) for step in STEPS}
        cells = rng.choice((None, 0, 0, 1))
    ties = rng.choice((ROUND_HALF_UP, ROUND_HALF_EVEN))
    return Habits(routes, typed, carried, cells, ties, recalled, rng.random() < 0.7)


class Working:
    """One student's page. Each step is worked when first needed, from the steps before it.

    `errors` maps a step to a function of the working that replaces the sound one. `pairs`
    replaces the data, for a student who copied them wrongly.
    """

    def __init__(self, problem, habits=CALCULATOR, errors=None, pairs=None):
        self.habits, self.errors = habits, errors or {}
        xs, ys = pairs or (problem.x, problem.y)
        self.data = {"x": [float(x) for x in xs], "y": [float(y) for y in ys]}
        self.given = {name: float(figure) for name, figure in problem.given.items()}
        self.n = len(xs)
        self.divisor = self.n - (problem.sd_divisor == "n-1")
        self.other_divisor = 2 * self.n - 1 - self.divisor
        self.worked = {}
        self._at = None

    def answers(self, ask):
        """What is typed. A step that ends in a calculator error is left blank."""
        return {stage: self._typed(stage) for stage in ask}

    def _typed(self, stage):
        try:
            value = self.unrounded(stage)
        except (ValueError, ZeroDivisionError):
            return ""
        places = asked_places(value) + self.habits.typed.get(stage, 0)
        return written(value, places, self.habits.ties)

    def unrounded(self, step):
        if step not in self.worked:
            error = self.errors.get(step)
            outer, self._at = self._at, step
            try:
                self.worked[step] = error(self) if error else self.sound(step)
            finally:
                self._at = outer
        return self.worked[step]

    def __getitem__(self, step):
        """The step's value as it is carried into later ones."""
        if step in self.habits.recalled.get(self._at, ()):
            return self.unrounded(step)
        return self._rounded(self.unrounded(step), self.habits.carried.get(step))

    def _rounded(self, value, finer):
        if finer is None:
            return value
        return float(written(value, asked_places(value) + finer, self.habits.ties))

    def cell(self, value):
        return self._rounded(value, self.habits.cells)

    def term(self, value):
        return self.cell(value) if self.habits.terms else value

    def sound(self, step):
        """The step done properly, from whatever this student has so far."""
        if step in ("sum_x", "sum_y"):
            return sum(self.data[step[-1]])
        if step in TOTALS:
            return sum(u * v for u, v in zip(self.data[step[-2]], self.data[step[-1]], strict=True))
        if step.startswith("mean_"):
            return self[f"sum_{step[-1]}"] / self.n
        if step in ("sxx", "syy", "sxy"):
            return self._centred_sum(step[1], step[2])
        if step.startswith("sd_"):
            return sqrt(self["s" + 2 * step[-1]] / self.divisor)
        return getattr(self, f"_{step}")()

    def deviations(self, u):
        mean = self[f"mean_{u}"]
        return [self.cell(value - mean) for value in self.data[u]]

    def products(self, u, v):
        pairs = zip(self.deviations(u), self.deviations(v), strict=True)
        return [self.term(du * dv) for du, dv in pairs]

    def fitted(self, x):
        if self.habits.routes["fitted"] == "centred":
            return self["mean_y"] + self["slope"] * (x - self["mean_x"])
        return self["intercept"] + self["slope"] * x

    def residuals(self):
        return [y - self.cell(self.fitted(x)) for x, y in zip(*self.data.values(), strict=True)]

    def _centred_sum(self, u, v):
        route = self.habits.routes["sums"]
        if route == "deviations":
            return sum(self.products(u, v))
        if route == "totals":
            return self[f"sum_{u}{v}"] - self.cell(self[f"sum_{u}"] * self[f"sum_{v}"] / self.n)
        means = self.unrounded(f"mean_{u}") * self.unrounded(f"mean_{v}")
        return self[f"sum_{u}{v}"] - self.n * means

    def _r(self):
        route = self.habits.routes["r"]
        if route == "sums":
            return self["sxy"] / sqrt(self["sxx"] * self["syy"])
        if route == "sds":
            return self["sxy"] / (self.divisor * self["sd_x"] * self["sd_y"])
        if route == "slope":
            return self["slope"] * self["sd_x"] / self["sd_y"]
        zx, zy = ([self.cell(d / self[f"sd_{u}"]) for d in self.deviations(u)] for u in "xy")
        return sum(self.term(u * v) for u, v in zip(zx, zy, strict=True)) / self.divisor

    def _slope(self):
        if self.habits.routes["slope"] == "r":
            return self["r"] * self["sd_y"] / self["sd_x"]
        return self["sxy"] / self["sxx"]

    def _intercept(self):
        return self["mean_y"] - self["slope"] * self["mean_x"]

    def _prediction(self):
        return self.fitted(self.given["predict_at"])

    def _residual(self):
        return self.given["residual_y"] - self.cell(self.fitted(self.given["residual_x"]))

    def _sse(self):
        route = self.habits.routes["sse"]
        if route == "slope":
            return self["syy"] - self["slope"] * self["sxy"]
        if route == "r":
            return self["syy"] * (1 - self.cell(self["r"] ** 2))
        return sum(self.term(residual**2) for residual in self.residuals())

    def _r_squared(self):
        if self.habits.routes["r_squared"] == "r":
            return self["r"] ** 2
        return 1 - self["sse"] / self["syy"]

    def _std_error(self):
        return sqrt(self["sse"] / (self.n - 2))


def is_possible(step, value, problem):
    if step.startswith("mean_"):
        column = getattr(problem, step[-1])
        return min(column) <= value <= max(column)
    if step in ("r", "r_squared"):
        return -(step == "r") <= value <= 1
    return value >= 0 or step not in ("sxx", "syy", "sd_x", "sd_y", "sse", "std_error")


def sound_reach(problem, ask, rng, students):
    """For each stage, the key and the furthest from it that so many sound students land."""
    key = Working(problem)
    reach = {stage: unit(key[stage]) for stage in ask}
    for _ in range(students):
        working = Working(problem, _coarsest_habits(rng))
        for stage in ask:
            reach[stage] = max(reach[stage], abs(working.unrounded(stage) - key[stage]))
    return {stage: (key[stage], reach[stage]) for stage in ask}
