"""Ways in which a dataset would let a mistake earn marks, or pass for another."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.slips import too_few_digits
from grader.marking.diagnosis.trail import Trail
from grader.marking.scheme import Scheme
from grader.marking.spans import Span, point, span_of
from grader.marking.wrong_answers import by_wrong_data, by_wrong_formulas, by_wrong_lines
from grader.parsing.reading import Reading
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS


class Clash(NamedTuple):
    """A mistake that would pass as right or, where there is an `other`, be taken for that one.

    `stage` is empty for a mistake with the whole dataset.
    """

    mistake: str
    stage: str = ""
    other: str = ""


def clashes(problem: Problem, scheme: Scheme) -> Iterator[Clash]:
    """The clashes in a problem, those that are cheap to find first. Some may come twice."""
    stages = scheme.numeric
    if not stages:
        return
    acceptance = Acceptance(problem, scheme, stages)
    graph = acceptance.graph
    for stage in stages:
        exactly = [
            (answer.mistake, point(answer.value))
            for answer in by_wrong_formulas(graph, acceptance.keys, stage)
            if answer.screened
        ]
        yield from _at_stage(acceptance, stage, exactly, [acceptance.near_range(stage)])
        yield from _passing_as_short(acceptance, stage, exactly)
    # A student who has the output in front of them does not work through the table.
    if problem.printed and problem.table:
        return
    yield from _in_the_dataset(acceptance)
    trail = Trail(acceptance)
    for stage in stages:
        with_rounding = [
            (variant.mistake, branch.span)
            for variant in graph.variants[stage]
            if variant.screened
            for branch in trail.through(variant.formula, stage)
        ]
        clear = all(acceptance.out_of_reach(stage, span) for _, span in with_rounding)
        accepted = [acceptance.near_range(stage)]
        if not clear:
            accepted = [_sound_or_near(acceptance, stage), *_by_other_formulas(acceptance, stage)]
        yield from _at_stage(acceptance, stage, with_rounding, accepted)


def _at_stage(
    acceptance: Acceptance, stage: str, results: list[tuple[str, Span]], accepted: list[Span]
) -> Iterator[Clash]:
    allowance = acceptance.scheme.precision_of(stage).allowance
    unit = allowance(acceptance.keys[stage])
    for mistake, span in results:
        if any(span.gap_to(each) <= unit * 1.001 for each in accepted):
            yield Clash(mistake, stage)
    widest = 2 * max((allowance(span.low) for _, span in results), default=0.0)
    for (one, span), (other, other_span) in combinations(results, 2):
        gap = span.gap_to(other_span)
        if gap > widest or one == other:
            continue
        if gap <= 2 * max(allowance(span.low), allowance(other_span.low)):
            yield Clash(one, stage, other)


def _passing_as_short(
    acceptance: Acceptance, stage: str, results: list[tuple[str, Span]]
) -> Iterator[Clash]:
    """A mistake that gives the right value cut short would earn the credit for that."""
    precision, key = acceptance.scheme.precision_of(stage), acceptance.keys[stage]
    enough = acceptance.graph.stages[stage].enough_places
    for mistake, (value, _) in results:
        if enough is not None and round(value, enough) == round(key, enough):
            yield Clash(mistake, stage)
        elif abs(value - key) <= 0.1 * abs(key):
            # It is typed without its final zeros.
            shown = Decimal(repr(round(value, precision.places(value)))).normalize()
            places = max(0, -int(shown.as_tuple().exponent))
            written = NumericAnswer(Reading(float(shown), places, ""), precision, correct=False)
            if too_few_digits(stage, written, key, precision):
                yield Clash(mistake, stage)


def _in_the_dataset(acceptance: Acceptance) -> Iterator[Clash]:
    graph, keys, stages = acceptance.graph, acceptance.keys, acceptance.stages
    results: dict[str, dict[str, float]] = {}
    if any("sxy" in {stage, *graph.upstream[stage]} for stage in stages):
        results |= by_wrong_data(graph, keys, stages)
    if not set(COEFFICIENTS).isdisjoint(stages):
        results |= by_wrong_lines(graph, keys)
        if not set(COEFFICIENTS) <= set(stages):
            results.pop("swapped_coefficients", None)
    for mistake, changed in results.items():
        spans = [(stage, point(changed[stage])) for stage in stages if stage in changed]
        if any(acceptance.out_of_reach(*each) for each in spans):
            continue
        if not any(_clear_of_sound_work(acceptance, *each) for each in spans):
            yield Clash(mistake)


def _sound_or_near(acceptance: Acceptance, stage: str) -> Span:
    """A span that holds all that the usual formulas give, whichever line the student uses."""
    return span_of((*acceptance.sound_bounds(stage), *acceptance.near_range(stage)))


def _by_other_formulas(acceptance: Acceptance, stage: str) -> list[Span]:
    """The other correct answers. They are kept apart, since nothing between them is correct."""
    return [Span(float(low), float(high)) for low, high in acceptance.rearranged_answers(stage)]


def _clear_of_sound_work(acceptance: Acceptance, stage: str, span: Span) -> bool:
    """The student's own rounding can move a value by as much as the sound range is wide."""
    sound = _sound_or_near(acceptance, stage)
    correct = [sound, *_by_other_formulas(acceptance, stage)]
    return all(span.gap_to(each) > sound.width for each in correct)
