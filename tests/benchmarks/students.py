"""Simulated students, who work a problem by hand, by any sound route, and may go wrong.

Their arithmetic is written apart from the grader's, on purpose: nothing here may import the
grader's formulas. They keep the digits that their sheet tells them to.
"""

from dataclasses import dataclass, field, replace
from decimal import ROUND_DOWN, ROUND_HALF_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from functools import cached_property
from math import floor, isnan, log10, nan, sqrt

from msgspec import structs

from tests.benchmarks import inference

TOTALS = ("sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy")
STEPS = (
    *TOTALS,
    *("mean_x", "mean_y", "sxx", "syy", "sxy", "variance_x", "variance_y", "covariance"),
    *("sd_x", "sd_y", "r", "slope", "intercept"),
    *("prediction", "residual", "sse", "r_squared", "std_error"),
)
ROUTES = {
    "sums": ("deviations", "totals", "means"),
    # By "squaring", the standard deviation comes from the sums and the variance from it.
    "sd": ("sums", "variance", "squaring"),
    "r": ("sums", "sds", "covariance", "z_scores", "slope"),
    "slope": ("sums", "r", "r", "covariance"),
    "fitted": ("line", "centred"),
    "sse": ("residuals", "slope", "r"),
    "r_squared": ("sse", "r"),
    **inference.ROUTES,
}
ALL_STEPS = (*STEPS, *inference.STEPS)
SHARES = ("r", "r_squared", "p_value", "refit_r")


# From here on, x is so large that a student has to keep the slope and intercept as a pair.
LARGE_X = 40


def places_for_figures(value, figures):
    return figures if abs(value) < 1e-9 else figures - 1 - floor(log10(abs(value)) + 1e-12)


def asked_places(value):
    """At the default precision: 3 decimals, or 3 figures below 0.1."""
    return max(3, places_for_figures(value, 3))


@dataclass(frozen=True)
class Instruction:
    """What a sheet says about digits. With nothing set, it is the default."""

    decimals: int | None = None
    figures: int | None = None

    def asked(self, step, value):
        if self.figures:
            return places_for_figures(value, self.figures)
        if self.decimals is None:
            return asked_places(value)
        return max(self.decimals, 2) if step in SHARES else self.decimals

    def kept(self, step, value):
        """As many digits in the working, and never fewer than 3 figures. Totals stay whole."""
        fewest = 3 if step in TOTALS else 0 if step in ("mean_x", "mean_y") else -99
        return max(self.asked(step, value), places_for_figures(value, 3), fewest)


def unit(value):
    """One unit of the last place asked."""
    return 10.0 ** -asked_places(value)


def written(value, places, ties=ROUND_HALF_UP):
    # Thirteen figures shed the float noise that would hide a tie, or make 1e-15 of a zero.
    figures = 13 if abs(value) < 1e7 else 14
    shown = Decimal(f"{value:.{figures}g}" if abs(value) > 1e-11 else 0)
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
    # Whether a step's result is cut, and not rounded. The cells of a table are rounded regardless.
    cuts: bool = False
    instruction: Instruction = Instruction()

    def by(self, **routes):
        return replace(self, routes=self.routes | routes)


CALCULATOR = Habits({step: routes[0] for step, routes in ROUTES.items()})


def _draw_routes(rng):
    routes = {step: rng.choice(options) for step, options in ROUTES.items()}
    if routes["r"] == "slope":
        routes["slope"] = rng.choice(("sums", "covariance"))
    return routes


def _draw_recalled(rng):
    return {step: rng.sample(STEPS, 8) for step in STEPS[STEPS.index("sxx") :]}


def _coarsest_habits(rng):
    """Every value is carried at no more places than asked, or else exactly."""
    carried = {step: rng.choice((None, 0, 0, 0, 0)) for step in ALL_STEPS}
    ties = rng.choice((ROUND_HALF_UP, ROUND_HALF_DOWN))
    cells, terms = rng.choice((None, 0, 0, 1)), rng.random() < 0.5
    recalled, cuts = _draw_recalled(rng), rng.random() < 0.4
    return Habits(_draw_routes(rng), {}, carried, cells, ties, recalled, terms, cuts)


def draw_habits(rng):
    routes = _draw_routes(rng)
    style = rng.choice(("exact", "as typed", "as typed", "line as typed", "mixed", "mixed"))
    recalled = {}
    finer = rng.choice((0, 0, 0, 1, 2))
    typed = dict.fromkeys(ALL_STEPS, finer)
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
        typed = {step: rng.choice((0, 0, 1, 2)) for step in ALL_STEPS}
        carried = {step: rng.choice((None, None, 0, 0, 0, 1, typed[step])) for step in ALL_STEPS}
        cells = rng.choice((None, 0, 0, 1))
    ties = rng.choice((ROUND_HALF_UP, ROUND_HALF_EVEN))
    return Habits(
        routes, typed, carried, cells, ties, recalled, rng.random() < 0.7, rng.random() < 0.25
    )


class Working(inference.InferenceSteps):
    """One student's page. Each step is worked when first needed, from the steps before it.

    `errors` maps a step to a function of the working that replaces the sound one. `pairs`
    replaces the data, for a student who copied them wrongly.
    """

    def __init__(self, problem, habits=CALCULATOR, errors=None, pairs=None):
        self.habits, self.errors = habits, errors or {}
        xs, ys = pairs or (problem.x, problem.y)
        self.data = {"x": [float(x) for x in xs], "y": [float(y) for y in ys]}
        self.given = {name: float(figure) for name, figure in problem.given.items()}
        self.table = problem.table
        # Without the table, what the sheet does not state is not a number, and is left blank.
        self.n = len(xs) if self.table else self.given.get("n", nan)
        if not self.table:
            self.data = {"x": [nan], "y": [nan]}
        self._large_x = abs(sum(map(float, xs))) > LARGE_X * len(xs)
        self.divisor = self.n - (problem.sd_divisor == "n-1")
        self.other_divisor = 2 * self.n - 1 - self.divisor
        self.worked = {}
        self._at = None
        self.inference = problem.inference
        self._problem = structs.replace(problem, x=tuple(xs), y=tuple(ys))

    @cached_property
    def refit(self):
        """A fresh page, for the pairs that are left."""
        pairs = zip(self._problem.x, self._problem.y, strict=True)
        kept = [pair for row, pair in enumerate(pairs) if row not in self._problem.without]
        return Working(self._problem, self.habits, pairs=tuple(zip(*kept, strict=True)))

    def answers(self, ask):
        """What is typed. A step that ends in a calculator error is left blank."""
        return {stage: self._typed(stage) for stage in ask}

    def _typed(self, stage):
        if stage == "equation":
            slope, intercept = self._typed("slope"), self._typed("intercept")
            return slope and intercept and f"y = {intercept} + {slope}x".replace("+ -", "- ")
        try:
            value = self.unrounded(stage)
        except (ValueError, ZeroDivisionError):
            return ""
        if isnan(value):
            return ""
        places = self.habits.instruction.asked(stage, value) + self.habits.typed.get(stage, 0)
        return written(value, places, ROUND_DOWN if self.habits.cuts else self.habits.ties)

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
        if step in self.given:
            return self.given[step]
        recalled = self.habits.recalled.get(self._at, ())
        if self._large_x and step == "slope" and recalled is not STEPS:
            recalled = ()  # one slope throughout, unless a calculator fitted the whole line
        if step in recalled:
            return self.unrounded(step)
        way = ROUND_DOWN if self.habits.cuts else self.habits.ties
        return self._rounded(step, self.unrounded(step), self.habits.carried.get(step), way)

    def _rounded(self, step, value, finer, way):
        if finer is None:
            return value
        return float(written(value, self.habits.instruction.kept(step, value) + finer, way))

    def cell(self, value):
        return self._rounded("cell", value, self.habits.cells, self.habits.ties)

    def on_the_way(self, value):
        """A value that is written down inside one formula, and so may be cut."""
        way = ROUND_DOWN if self.habits.cuts else self.habits.ties
        return self._rounded("cell", value, self.habits.cells, way)

    def term(self, value):
        return self.cell(value) if self.habits.terms else value

    def sound(self, step):
        """The step done properly, from whatever this student has so far."""
        if step in ("sum_x", "sum_y"):
            return sum(self.data[step[-1]])
        if step in TOTALS:
            return sum(u * v for u, v in zip(self.data[step[-2]], self.data[step[-1]], strict=True))
        if step.endswith(("_margin", "_low", "_high")):
            return self.interval_step(*step.split("_"))
        if step in ("mean_x", "mean_y"):
            return self[f"sum_{step[-1]}"] / self.n
        if step in ("sxx", "syy", "sxy"):
            return self._centred_sum(step[1], step[2])
        if step.startswith("variance_"):
            if self.habits.routes["sd"] == "squaring":
                return self[f"sd_{step[-1]}"] ** 2
            return self["s" + 2 * step[-1]] / self.divisor
        if step.startswith("sd_"):
            if self.habits.routes["sd"] == "variance":
                return sqrt(self[f"variance_{step[-1]}"])
            return sqrt(self["s" + 2 * step[-1]] / self.divisor)
        return getattr(self, f"_{step}")()

    def deviations(self, u):
        mean = self[f"mean_{u}"]
        return [self.cell(value - mean) for value in self.data[u]]

    def products(self, u, v):
        pairs = zip(self.deviations(u), self.deviations(v), strict=True)
        return [self.term(du * dv) for du, dv in pairs]

    def fitted(self, x):
        if self.habits.routes["fitted"] == "centred" and "intercept" not in self.given:
            return self["mean_y"] + self["slope"] * (x - self["mean_x"])
        intercept = self["intercept"]
        if self._large_x and self.habits.instruction.figures and self._is_rounded(intercept):
            # As the sheet says. So few figures of a large intercept fit no slope but their own.
            return float(self._typed("intercept")) + float(self._typed("slope")) * x
        return intercept + self["slope"] * x

    def _is_rounded(self, intercept):
        return "intercept" not in self.given and intercept != self.unrounded("intercept")

    def residuals(self):
        return [y - self.cell(self.fitted(x)) for x, y in zip(*self.data.values(), strict=True)]

    def _centred_sum(self, u, v):
        route = self.habits.routes["sums"]
        if route == "deviations":
            return sum(self.products(u, v))
        if route == "totals":
            correction = self[f"sum_{u}"] * self[f"sum_{v}"] / self.n
            # It is as large as a total, and is kept as one.
            correction = self._rounded("sum_xy", correction, self.habits.cells, self.habits.ties)
            # Floats would make 880.714 into 880.71399…, which is then cut to the wrong digit.
            return float(Decimal(str(self[f"sum_{u}{v}"])) - Decimal(str(correction)))
        means = self.unrounded(f"mean_{u}") * self.unrounded(f"mean_{v}")
        return self[f"sum_{u}{v}"] - self.n * means

    def _r(self):
        route = self.habits.routes["r"]
        if route == "sums":
            return self["sxy"] / sqrt(self["sxx"] * self["syy"])
        if route == "sds":
            return self["sxy"] / (self.divisor * self["sd_x"] * self["sd_y"])
        if route == "covariance":
            return self["covariance"] / (self["sd_x"] * self["sd_y"])
        if route == "slope":
            return self["slope"] * self["sd_x"] / self["sd_y"]
        zx, zy = ([self.cell(d / self[f"sd_{u}"]) for d in self.deviations(u)] for u in "xy")
        return sum(self.term(u * v) for u, v in zip(zx, zy, strict=True)) / self.divisor

    def _slope(self):
        if self.habits.routes["slope"] == "r" or not self.table:
            return self["r"] * self["sd_y"] / self["sd_x"]
        if self.habits.routes["slope"] == "covariance":
            return self["covariance"] / self["variance_x"]
        return self["sxy"] / self["sxx"]

    def _covariance(self):
        return self["sxy"] / self.divisor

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
        if self.habits.routes["r_squared"] == "r" or "r" in self.given:
            return self["r"] ** 2
        return 1 - self["sse"] / self["syy"]

    def _std_error(self):
        return sqrt(self["sse"] / (self.n - 2))


def is_possible(step, value, problem):
    if step in ("mean_x", "mean_y") and problem.table:
        column = getattr(problem, step[-1])
        return min(column) <= value <= max(column)
    if step in (*SHARES, "r_critical"):
        return -(step in ("r", "refit_r")) <= value <= 1
    from_squares = ("sxx", "syy", "variance_x", "variance_y", "sd_x", "sd_y", "sse", "std_error")
    return value >= 0 or step not in (*from_squares, *inference.NEVER_NEGATIVE)


def sound_reach(problem, ask, rng, students):
    """For each stage, the key and the furthest from it that so many sound students land."""
    key = Working(problem)
    reach = {stage: unit(key[stage]) for stage in ask}
    for _ in range(students):
        working = Working(problem, _coarsest_habits(rng))
        for stage in ask:
            reach[stage] = max(reach[stage], abs(working.unrounded(stage) - key[stage]))
    return {stage: (key[stage], reach[stage]) for stage in ask}
