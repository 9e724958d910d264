"""What other books' formulas give, each from values that were all treated alike."""

from collections.abc import Mapping
from functools import partial

from grader.marking.precision import Precision, cut, neighbours
from grader.marking.sound_range import SoundRange
from grader.marking.spans import Span, point, sweep
from grader.regression.formula import Number, unrounded


def rearranged_results(bounds: SoundRange, keys: Mapping[str, Number], stage: str) -> list[Span]:
    """The results of a stage's `rearranged` formulas, before the student rounds them."""
    record = bounds.graph.stages[stage]
    least, most = record.limits_in(keys)
    results = set()
    for formula in record.rearranged:
        if keys.keys() >= set(formula.inputs):
            habits = (_by_each_habit(bounds, keys, name) for name in formula.inputs)
            for values in set(zip(*habits, strict=True)):
                results.update(sweep(formula, [(value,) for value in values]))
    return [point(result) for result in results if least <= result <= most]


def _by_each_habit(bounds: SoundRange, keys: Mapping[str, Number], name: str) -> tuple[Number, ...]:
    """A value as it is kept whole, copied from an answer, rounded with a tie each way, and cut."""
    if name == "cell":
        down, up, short = (partial(_as_asked, bounds.scheme.precision, way) for way in range(3))
        return unrounded, up, down, up, short
    if name in bounds.known:
        return (bounds.known[name],) * 5
    key = bounds.number(repr(keys[name]))
    if name in bounds.typed:
        return key, *(bounds.as_typed(name),) * 4
    return key, key, *bounds.as_asked(name, key)


def _as_asked(precision: Precision, way: int, value: Number) -> Number:
    """A value inside a formula, with a tie broken down, with it broken up, or cut."""
    places = precision.carried_places(value)
    return (*neighbours(value, places), cut(value, places))[way]
