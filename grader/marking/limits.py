"""What each quantity can be at all."""

from collections.abc import Mapping
from math import inf

from grader.regression.formula import Number

_NEVER_NEGATIVE = ("sum_xx", "sum_yy", "sxx", "syy", "sd_x", "sd_y", "sse", "std_error")
_LIMITS = dict.fromkeys(_NEVER_NEGATIVE, (0, inf)) | {"r": (-1, 1), "r_squared": (0, 1)}
_COLUMN = {"mean_x": "xs", "mean_y": "ys"}


def limits(stage: str, known: Mapping[str, Number]) -> tuple[Number, Number]:
    if column := known.get(_COLUMN.get(stage, "")):
        return min(column), max(column)
    return _LIMITS.get(stage, (-inf, inf))
