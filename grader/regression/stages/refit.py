"""The line and r once some points have been left out: the usual working, on the other rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from grader.regression.formula import Formula, Number
from grader.regression.problem import LEFT_OUT
from grader.regression.stage import Stage, Symbol, WrongMethod, wrong
from grader.regression.stages import line, summaries

_STEPS = (
    *("sum_x", "sum_y", *summaries.MEANS, *summaries.CENTRED),
    *(*summaries.VARIANCES, "sd_x", "sd_y"),
)
_ASKED = ("r", "slope", "intercept")
_NAMES = {name: f"refit_{name}" for name in (*_STEPS, *_ASKED, "n", "divisor")}
_COLUMNS = ("xs", "ys")
_WORDS = {
    "r": ("r", "correlation"),
    "slope": ("slope", "gradient", "b1"),
    "intercept": ("intercept", "b0"),
}

_MISTAKES = {
    "r": (wrong("point_kept", lambda r: r),),
    "slope": (wrong("point_kept", lambda slope: slope),),
    "intercept": (
        wrong("point_kept", lambda intercept: intercept),
        wrong("old_means_kept", lambda mean_y, refit_slope, mean_x: mean_y - refit_slope * mean_x),
        wrong(
            "old_count_kept",
            lambda refit_sum_y, n, refit_slope, refit_sum_x: (
                refit_sum_y / n - refit_slope * (refit_sum_x / n)
            ),
        ),
    ),
}


def _on_other_rows(compute: Callable[..., Number], left_out: Number, *values: Number) -> Number:
    def other_rows(column: tuple[Number, ...]) -> tuple[Number, ...]:
        return tuple(value for row, value in enumerate(column) if row not in left_out)

    return compute(*(other_rows(each) if type(each) is tuple else each for each in values))


def _copied(formulas: tuple[Formula, ...]) -> tuple[Formula, ...]:
    """Those of the formulas that take only steps which the refit has, on its rows and steps."""
    copies = []
    for each in formulas:
        if {*_NAMES, *_COLUMNS, "cell", "term"}.issuperset(each.inputs):
            copy = each.renamed(_NAMES)
            if not set(_COLUMNS).isdisjoint(each.inputs):
                copy = Formula(partial(_on_other_rows, copy.compute), (LEFT_OUT, *copy.inputs))
            copies.append(copy)
    return tuple(copies)


def _primed(symbol: Symbol) -> Symbol:
    return symbol._replace(primed=True)


def _refit(stage: Stage) -> Stage:
    # The slope is taught straight from the sums.
    ways = _copied(tuple(sorted(stage.routes, key=lambda way: way is not line.SLOPE_FROM_SUMS)))
    mistakes: list[WrongMethod] = list(_MISTAKES.get(stage.name, ()))
    if stage.name in _ASKED:
        usual = (m._replace(formulas=_copied(m.formulas), screened=False) for m in stage.mistakes)
        mistakes += (each for each in usual if each.formulas)
    return replace(
        stage,
        name=_NAMES[stage.name],
        askable=stage.name in _ASKED,
        routes=ways,
        rearranged=_copied(stage.rearranged),
        needs=(LEFT_OUT,),
        routes_without_table=(),
        mistakes=tuple(mistakes),
        symbol=stage.symbol and _primed(stage.symbol),
        symbol_under={style: _primed(each) for style, each in stage.symbol_under.items()},
        spellings=tuple(
            label
            for word in _WORDS.get(stage.name, ())
            for label in (
                *(f"new {word}", f"{word} new", f"{word} refit", f"{word} without"),
                *(f"{word} without point", f"{word} without outlier"),
            )
        ),
        topic="Refitting without a point",
        # Marking's shortcuts for the line know only of the first fit.
        sensitivity="magnified",
        often_rounded_early=stage.name in _ASKED,
        within_column="",
        variable="",
        twin="",
    )


STAGES = tuple(_refit(each) for each in (*summaries.STAGES, *line.STAGES) if each.name in _NAMES)
