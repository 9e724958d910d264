"""How simulated students do tests, intervals and refits, soundly and otherwise.

Like the rest of their arithmetic, none of it comes from the grader. The distributions are scipy's.
"""

from math import inf, isnan, nan, sqrt

from scipy.special import ndtr, ndtri, stdtr, stdtrit

INTERVALS = ("slope", "mean", "prediction")
CRITICAL = ("t_critical", "r_critical")
STEPS = (
    *("df", "ssr", "mse", "slope_se", "intercept_se", "t", "p_value", *CRITICAL, "f"),
    *("leverage", "mean_se", "prediction_se", "refit_r", "refit_slope", "refit_intercept"),
    *(f"{interval}_{part}" for interval in INTERVALS for part in ("margin", "low", "high")),
)
ROUTES = {
    "ssr": ("difference", "slope", "r"),
    "slope_se": ("std_error", "mse"),
    "t": ("slope", "r", "error of r"),
    "f": ("squares", "t"),
    "errors_at_x": ("std_error", "mse"),
    # A critical value comes from a calculator, or from a table with so many decimals.
    "table": (None, 3, 3, 2),
}
NEVER_NEGATIVE = {"ssr", "mse", "f", "leverage", "t_critical", "df"}
NEVER_NEGATIVE |= {step for step in STEPS if step.endswith(("_se", "_margin"))}
_ROWS = (*range(1, 31), 40, 50, 60, 80, 100)


def _above(t, df):
    return float(ndtr(-t) if df == inf else stdtr(df, -t))


def _with_area_above(area, df):
    return float(-ndtri(area) if df == inf else -stdtrit(df, area))


class InferenceSteps:
    """The part of a student's `Working` that goes beyond describing the data."""

    @property
    def tails(self):
        return 2 if self.inference.alternative == "two-sided" else 1

    def root(self, value):
        """A root inside a formula, which those who round a table's cells write down too."""
        return self.on_the_way(sqrt(value))

    def p_for(self, t, df, tails=None):
        if (tails or self.tails) == 2:
            return 2 * _above(abs(t), df)
        towards = {"less": -t, "greater": t}.get(self.inference.alternative, abs(t))
        return _above(towards, df)

    def critical_t(self, df, tails):
        return self._looked_up(lambda row: self._exact_t(row, tails), df)

    def critical_r(self, df, tails):
        def exact(row):
            t = self._exact_t(row, tails)
            return t / sqrt(t * t + row)

        return self._looked_up(exact, df)

    def _exact_t(self, df, tails):
        return _with_area_above((1 - float(self.inference.level)) / tails, df)

    def _looked_up(self, exact, df):
        places = self.habits.routes["table"]
        if isnan(df) or df < 1:
            return nan
        if places is None:
            return exact(df)
        return round(exact(df if df == inf else max(row for row in _ROWS if row <= df)), places)

    @property
    def multiplier(self):
        return self["t_critical"] if self.tails == 2 else self.critical_t(self["df"], 2)

    def interval_step(self, interval, part):
        if part == "margin":
            return self.multiplier * self[f"{interval}_se"]
        centre = self["slope" if interval == "slope" else "prediction"]
        return centre + self[f"{interval}_margin"] * (1 if part == "high" else -1)

    def _df(self):
        return self.n - 2

    def _ssr(self):
        route = self.habits.routes["ssr"]
        if route == "slope":
            return self["slope"] * self["sxy"]
        return self["r"] ** 2 * self["syy"] if route == "r" else self["syy"] - self["sse"]

    def _mse(self):
        return self["sse"] / self["df"]

    def _f(self):
        return self["t"] ** 2 if self.habits.routes["f"] == "t" else self["ssr"] / self["mse"]

    def _slope_se(self):
        if self.habits.routes["slope_se"] == "mse":
            return sqrt(self["mse"] / self["sxx"])
        return self["std_error"] / self.root(self["sxx"])

    def _intercept_se(self):
        return self["std_error"] * self.root(self._leverage_at(0))

    def _t(self):
        by_r = self.habits.routes["t"] != "slope" if self.table else "r" in self.given
        if by_r and self.habits.routes["t"] == "error of r":
            return self["r"] / self.root(self.on_the_way((1 - self["r"] ** 2) / self["df"]))
        if by_r:
            return self["r"] * self.root(self["df"]) / self.root(1 - self["r"] ** 2)
        return self["slope"] / self["slope_se"]

    def _p_value(self):
        return self.p_for(self["t"], self["df"])

    def _t_critical(self):
        return self.critical_t(self["df"], self.tails)

    def _r_critical(self):
        return self.critical_r(self["df"], self.tails)

    def _leverage(self):
        return self._leverage_at(self.given["predict_at"])

    def _leverage_at(self, x):
        return sum(map(self.on_the_way, (1 / self.n, (x - self["mean_x"]) ** 2 / self["sxx"])))

    def error_at_x(self, extra):
        if self.habits.routes["errors_at_x"] == "mse":
            return sqrt(self["mse"] * (extra + self["leverage"]))
        return self["std_error"] * self.root(extra + self["leverage"])

    def _mean_se(self):
        return self.error_at_x(0)

    def _prediction_se(self):
        return self.error_at_x(1)

    def _refit_r(self):
        return self.refit.unrounded("r")

    def _refit_slope(self):
        if self.habits.routes["slope"] == "r" and self.habits.routes["r"] != "slope":
            return self["refit_r"] * self.refit["sd_y"] / self.refit["sd_x"]
        return self.refit["sxy"] / self.refit["sxx"]

    def _refit_intercept(self):
        return self.refit["mean_y"] - self["refit_slope"] * self.refit["mean_x"]


def _t_from_r(top, bottom):
    return lambda w: top(w["r"], w.n) / bottom(w["r"])


def _root_unexplained(r):
    return sqrt(1 - r * r)


def _spread_at_zero(w):
    return 1 / w.n + w["mean_x"] ** 2 / w["sxx"]


def _only_with(tails, wrong):
    """A mistake that can be made only in a test with so many tails. Otherwise it leaves a blank."""
    return [lambda w: wrong(w) if w.tails == tails else nan]


# The wrong standard errors of each interval.
_ERRORS = {
    "slope": {
        "scatter_for_se": lambda w: w["std_error"],
        "se_over_sd": lambda w: w["std_error"] / w["sd_x"],
    },
    "mean": {
        "intervals_exchanged": lambda w: w.error_at_x(1),
        "distance_left_out": lambda w: w["std_error"] / sqrt(w.n),
        "se_root_misplaced": lambda w: w["std_error"] * w["leverage"],
    },
    "prediction": {
        "intervals_exchanged": lambda w: w.error_at_x(0),
        "scatter_for_se": lambda w: w["std_error"],
        "se_root_misplaced": lambda w: w["std_error"] * (1 + w["leverage"]),
    },
}


def _of_margin(interval):
    error = f"{interval}_se"
    return {
        "z_for_t": [lambda w: w.critical_t(inf, 2) * w[error]],
        "one_tail_for_two": [lambda w: w.critical_t(w["df"], 1) * w[error]],
        "multiplier_left_out": [lambda w: w[error]],
    } | {
        name: [lambda w, wrong=wrong: w.multiplier * wrong(w)]
        for name, wrong in _ERRORS[interval].items()
    }


# For each step, each ★ mistake's ways of being made.
FORMULAS = {
    "df": {"wrong_df": [lambda w: w.n - 1, lambda w: w.n]},
    "ssr": {
        "sse_for_ssr": [lambda w: w["sse"]],
        "total_for_ssr": [lambda w: w["syy"]],
        "ssr_from_r": [lambda w: abs(w["r"]) * w["syy"]],
        "sums_added": [lambda w: w["syy"] + w["sse"]],
    },
    "mse": {
        "mse_divisor": [lambda w: w["sse"] / (w.n - 1), lambda w: w["sse"] / w.n],
        "mse_rooted": [lambda w: sqrt(w["sse"] / w["df"])],
        "mse_from_other_sum": [lambda w: w["ssr"] / w["df"], lambda w: w["syy"] / w["df"]],
    },
    "f": {
        "f_inverted": [lambda w: w["mse"] / w["ssr"]],
        "f_from_sums": [lambda w: w["ssr"] / w["sse"]],
        "t_for_f": [lambda w: sqrt(w["ssr"] / w["mse"])],
    },
    "slope_se": {name: [wrong] for name, wrong in _ERRORS["slope"].items()}
    | {
        "se_of_a_mean": [lambda w: w["std_error"] / sqrt(w.n)],
        "se_root_misplaced": [lambda w: w["std_error"] / w["sxx"], lambda w: w["mse"] / w["sxx"]],
    },
    "intercept_se": {
        "other_coefficients_se": [lambda w: w["slope_se"]],
        "se_of_a_mean": [lambda w: w["std_error"] / sqrt(w.n)],
        "se_root_misplaced": [lambda w: w["std_error"] * _spread_at_zero(w)],
        "scatter_for_se": [lambda w: w["std_error"]],
    },
    "t": {
        "wrong_df": [
            _t_from_r(lambda r, n: r * sqrt(n - 1), _root_unexplained),
            _t_from_r(lambda r, n: r * sqrt(n), _root_unexplained),
        ],
        "r_squared_in_t": [_t_from_r(lambda r, n: r * r * sqrt(n - 2), _root_unexplained)],
        "r_unsquared_in_t": [_t_from_r(lambda r, n: r * sqrt(n - 2), lambda r: sqrt(1 - r))],
        "t_root_left_out": [_t_from_r(lambda r, n: r * sqrt(n - 2), lambda r: 1 - r * r)],
        "t_inverted": [lambda w: w["slope_se"] / w["slope"]],
        "t_over_scatter": [lambda w: w["slope"] / w["std_error"]],
        "t_of_a_mean": [lambda w: w["slope"] / (w["slope_se"] / sqrt(w.n))],
        "f_for_t": [lambda w: w.sound("t") ** 2],
    },
    "p_value": {
        "one_tail_for_two": _only_with(2, lambda w: w.p_for(w["t"], w["df"], 1)),
        "two_tails_for_one": _only_with(1, lambda w: w.p_for(w["t"], w["df"], 2)),
        "wrong_tail": [lambda w: 1 - w.p_for(w["t"], w["df"], 1)],
        "z_for_t": [lambda w: w.p_for(w["t"], inf)],
    },
    "t_critical": {
        "one_tail_for_two": _only_with(2, lambda w: w.critical_t(w["df"], 1)),
        "two_tails_for_one": _only_with(1, lambda w: w.critical_t(w["df"], 2)),
        "z_for_t": [lambda w: w.critical_t(inf, w.tails)],
    },
    "r_critical": {
        "one_tail_for_two": _only_with(2, lambda w: w.critical_r(w["df"], 1)),
        "two_tails_for_one": _only_with(1, lambda w: w.critical_r(w["df"], 2)),
        "t_for_r_critical": [lambda w: w["t_critical"]],
    },
    "leverage": {
        "distance_not_squared": [
            lambda w: 1 / w.n + abs(w.given["predict_at"] - w["mean_x"]) / w["sxx"]
        ]
    },
    "mean_se": {name: [wrong] for name, wrong in _ERRORS["mean"].items()},
    "prediction_se": {name: [wrong] for name, wrong in _ERRORS["prediction"].items()},
    "refit_r": {"point_kept": [lambda w: w["r"]]},
    "refit_slope": {"point_kept": [lambda w: w["slope"]]},
    "refit_intercept": {
        "point_kept": [lambda w: w["intercept"]],
        "old_means_kept": [lambda w: w["mean_y"] - w["refit_slope"] * w["mean_x"]],
        "old_count_kept": [
            lambda w: (w.refit["sum_y"] - w["refit_slope"] * w.refit["sum_x"]) / w.n
        ],
    },
}
# Mistakes that data are not screened for, which a random value may yet coincide with.
UNSCREENED = {
    "p_value": {"wrong_df": [lambda w: w.p_for(w["t"], w.n - 1), lambda w: w.p_for(w["t"], w.n)]},
    **{
        step: {
            "mixed_divisors": [
                lambda w, step=step: w.sound(step) * (w.refit.n - 1) / w.refit.n,
                lambda w, step=step: w.sound(step) * w.refit.n / (w.refit.n - 1),
            ]
        }
        for step in ("refit_r", "refit_slope")
    },
}
# A mistake with an interval first shows at its lower end, and is made in its margin.
MADE_AT = {f"{interval}_low": f"{interval}_margin" for interval in INTERVALS}
FORMULAS |= {end: _of_margin(end.removesuffix("_low")) for end in MADE_AT}
