"""Spans of numbers, and what a formula makes of them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import pairwise, product, starmap
from math import prod
from operator import attrgetter
from typing import NamedTuple, TypeVar

from grader.marking.precision import bracket
from grader.regression.formula import Formula, Number

# The values to try for one input of a formula.
Points = tuple[Number, ...]
Item = TypeVar("Item")

_MOST_COMBINATIONS = 600


class Span(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: Number
    high: Number

    @property
    def width(self) -> Number:
        return self.high - self.low

    @property
    def ends(self) -> Points:
        """Both ends, or the one number where they are the same."""
        return (self.low,) if self.low == self.high else self

    def holds(self, value: Number) -> bool:
        return bool(self.low <= value <= self.high)

    def gap_to(self, other: "Span") -> float:
        """The distance between two spans, which is negative where they overlap."""
        above, below = self.low - other.high, other.low - self.high
        return float(above if above >= below else below)


class Coefficients(NamedTuple):
    """A slope, and the intercept that is used with it."""

    slope: Number
    intercept: Number


def point(value: Number) -> Span:
    return Span(value, value)


def span_of(values: Sequence[Number]) -> Span:
    return Span(min(values), max(values))


def joined_spans(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap made one."""
    joined: list[Span] = []
    for span in sorted(spans):
        if not joined or span.low > joined[-1].high:
            joined.append(span)
        elif span.high > joined[-1].high:
            joined[-1] = Span(joined[-1].low, span.high)
    return joined


def parts_within(spans: Iterable[Span], window: Span) -> list[Span]:
    parts = (Span(max(low, window.low), min(high, window.high)) for low, high in spans)
    return [part for part in parts if part.low <= part.high]


def numbers_across(span: Span, places: int, most: int) -> list[Number]:
    """The numbers of so many places from just below a span to just above it. None, if too many."""
    first, last = bracket(span.low, places)[0], bracket(span.high, places)[1]
    unit = type(first)(10) ** -places
    count = round((last - first) / unit) + 1
    steps = range(count if count <= most else 0)
    return [bracket(first + step * unit, places)[0] for step in steps]


def sweep(formula: Formula, inputs: Sequence[Points]) -> list[Number]:
    """The formula at every combination of its inputs, less those where it has no value."""
    try:
        return list(starmap(formula.compute, product(*inputs)))
    except (ArithmeticError, ValueError):
        results = []
        for corner in product(*inputs):
            try:
                results.append(formula.compute(*corner))
            except (ArithmeticError, ValueError):
                continue
        return results


def few_combinations(inputs: Sequence[list[Item]]) -> Iterator[tuple[Item, ...]]:
    """One from each list in every way, but only from their fronts if that is too many."""
    lists = list(inputs)
    while not _are_few(lists):
        longest = max(range(len(lists)), key=lambda at: len(lists[at]))
        lists[longest] = lists[longest][: len(lists[longest]) // 2]
    return product(*lists)


def with_gaps_closed(inputs: Sequence[list[Span]]) -> list[list[Span]]:
    """Lists of ordered spans, with their smallest gaps closed until all can be combined."""
    lists = [list(spans) for spans in inputs]
    if _are_few(lists):
        return lists
    gaps = sorted(
        ((after.low - before.high) / max(abs(after.low), abs(before.high)), which, after.low)
        for which, spans in enumerate(lists)
        for before, after in pairwise(spans)
    )
    for _, which, low in gaps:
        spans = lists[which]
        at = bisect_left(spans, low, key=attrgetter("low"))
        spans[at - 1 : at + 1] = [Span(spans[at - 1].low, spans[at].high)]
        if _are_few(lists):
            break
    return lists


def _are_few(lists: Sequence[Sized]) -> bool:
    """Only crossing one list with another multiplies the work, so a lone one may be any length."""
    return prod(map(len, lists)) <= max(_MOST_COMBINATIONS, *map(len, lists))


def uses_line(formula: Formula) -> bool:
    return "intercept" in formula.inputs and "slope" in formula.inputs


def sweep_lines(
    formula: Formula, inputs: Sequence[Points], lines: Iterable[Coefficients]
) -> list[Number]:
    """Like `sweep`, with slope and intercept taken in pairs.

    The two move together. Crossing their ends would, with years as x, pair a slope with an
    intercept that is hundreds of times further out than rounding can put it.
    """
    slope_at, intercept_at = formula.inputs.index("slope"), formula.inputs.index("intercept")
    inputs = list(inputs)
    results = []
    for slope, intercept in lines:
        inputs[slope_at], inputs[intercept_at] = (slope,), (intercept,)
        results += sweep(formula, inputs)
    return results
