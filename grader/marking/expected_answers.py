"""The wrong answers to expect at one stage, for a system that can only match against a list.

The marker starts from an answer and searches for its cause. Here the cause is known, so nothing is
searched: each mistake is simply worked forwards.
"""

from collections.abc import Iterator
from typing import NamedTuple

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis.answer import is_narrow
from grader.marking.diagnosis.theories import (
    about_early_rounding,
    could_be_rounding,
    is_far_behind_a_probability,
)
from grader.marking.diagnosis.trail import Trail
from grader.marking.precision import cut, magnitude, neighbours
from grader.marking.results import Cause
from grader.marking.spans import Span, point, sweep
from grader.marking.wrong_answers import by_early_rounding, by_wrong_data

_POWERS = (1, -1, 2)


class ExpectedAnswer(NamedTuple):
    """A named mistake, and the results that it gives with sound rounding on the way."""

    cause: Cause
    results: Span
    # Whether the result is typed just as it is, and not rounded to the asked place.
    as_typed: bool = False


def expected_answers(acceptance: Acceptance, stage: str) -> Iterator[ExpectedAnswer]:
    """In the marker's own order of preference, so the first that fits is the one to name."""
    graph, keys = acceptance.graph, acceptance.keys
    key = keys[stage]
    yield from _cut_short(acceptance, stage)
    yield from _by_formula(acceptance, stage)
    for mistake, values in by_wrong_data(graph, keys, (stage,)).items():
        yield ExpectedAnswer(Cause(mistake), point(values[stage]))
    yield ExpectedAnswer(Cause("wrong_sign", (stage,)), point(-key))
    for power in _POWERS:
        cause = Cause("decimal_slip", (stage,), facts={"power": power})
        yield ExpectedAnswer(cause, point(key * 10.0**power))
    for theory in about_early_rounding(acceptance, (stage,)):
        if not theory.formulas and not is_far_behind_a_probability(theory, graph.stages[stage]):
            for value in by_early_rounding(graph, keys, stage, theory.coarse):
                possible = acceptance.limits(stage).holds(value)
                if possible and could_be_rounding(acceptance, theory, stage, value):
                    yield ExpectedAnswer(theory.cause, point(value))


def _cut_short(acceptance: Acceptance, stage: str) -> Iterator[ExpectedAnswer]:
    key = acceptance.keys[stage]
    asked = acceptance.scheme.precision_of(stage).places(key)
    for places in reversed(range(1 - magnitude(key), asked)) if key else ():
        cause = Cause("too_few_digits", (stage,), facts={"places": places, "asked": asked})
        for short in dict.fromkeys((*neighbours(key, places), cut(key, places))):
            yield ExpectedAnswer(cause, point(round(short, places)), as_typed=True)


def _by_formula(acceptance: Acceptance, stage: str) -> Iterator[ExpectedAnswer]:
    keys, trail = acceptance.keys, Trail(acceptance)
    places = acceptance.scheme.precision_of(stage).carried_places
    for mistake, number, formula, _ in acceptance.graph.variants[stage]:
        exact = []
        if keys.keys() >= set(formula.inputs):
            exact = sweep(formula, [(keys[name],) for name in formula.inputs])
        if any(map(acceptance.near_range(stage).holds, exact)):
            continue  # on these data it is no mistake
        spans = [branch.span for branch in trail.through(formula, stage)]
        # A wide span would name much that has nothing to do with the mistake.
        narrow = [s for s in spans if is_narrow(s.width, s.low, 10.0 ** -places(s.low))]
        for span in narrow or map(point, exact):
            yield ExpectedAnswer(Cause(mistake, (stage,), number), span)
