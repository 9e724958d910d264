"""Ways in which a dataset would let a mistake earn marks, or pass for another."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from grader.marking.acceptance import Acceptance
from grader.marking.answer import Answer
from grader.marking.findings import usable_variants
from grader.marking.mistakes import MISTAKES
from grader.marking.reading import Reading
from grader.marking.scheme import Scheme
from grader.marking.slips import too_few_digits
from grader.marking.spans import Span, sweep
from grader.marking.theories import rearranged
from grader.marking.trail import Trail
from grader.regression.problem import Problem
from grader.regression.stages import COEFFICIENTS, numeric_stages


class Clash(NamedTuple):
    """A mistake that would pass as right or, where there is an `other`, be taken for that one.

    `stage` is empty for a mistake with the whole dataset.
    """

    mistake: str
    stage: str = ""
    other: str = ""


def clashes(problem: Problem, scheme: Scheme) -> Iterator[Clash]:
    """The clashes in a problem, those that are cheap to find first. Some may come twice."""
    stages = numeric_stages(scheme.ask)
    if not stages:
        return
    acceptance = Acceptance(problem, scheme, stages)
    graph = problem.graph
    values = graph.evaluate(acceptance.keys, tuple(graph.definitions))
    wrong = {
        stage: [each for each in usable_variants(graph, stage) if MISTAKES[each.mistake].screened]
        for stage in stages
    }
    for stage in stages:
        exactly = [
            (mistake, (value, value))
            for mistake, _, formula in wrong[stage]
            for value in sweep(formula, [(values[name],) for name in formula.inputs])
        ]
        yield from _at_stage(acceptance, stage, exactly, acceptance.near_range(stage))
        yield from _passing_as_short(acceptance, stage, exactly)
    yield from _in_the_dataset(acceptance, values)
    trail = Trail(acceptance)
    for stage in stages:
        with_rounding = [
            (mistake, (points[0], points[-1]))
            for mistake, _, formula in wrong[stage]
            for points, _ in trail.through(formula, stage)
        ]
        clear = all(acceptance.out_of_reach(stage, span) for _, span in with_rounding)
        accepted = acceptance.near_range(stage) if clear else acceptance.accepted_range(stage)
        yield from _at_stage(acceptance, stage, with_rounding, accepted)


def _at_stage(
    acceptance: Acceptance, stage: str, results: list[tuple[str, Span]], accepted: Span
) -> Iterator[Clash]:
    allowance = acceptance.scheme.precision_of(stage).allowance
    unit = allowance(acceptance.keys[stage])
    for mistake, span in results:
        if _gap(span, accepted) <= unit * 1.001:
            yield Clash(mistake, stage)
    widest = 2 * max((allowance(span[0]) for _, span in results), default=0.0)
    for (one, span), (other, other_span) in combinations(results, 2):
        gap = _gap(span, other_span)
        if gap > widest or one == other:
            continue
        if gap <= 2 * max(allowance(span[0]), allowance(other_span[0])):
            yield Clash(one, stage, other)


def _passing_as_short(
    acceptance: Acceptance, stage: str, results: list[tuple[str, Span]]
) -> Iterator[Clash]:
    """A mistake that gives the right value cut short would earn the credit for that."""
    precision, key = acceptance.scheme.precision_of(stage), acceptance.keys[stage]
    for mistake, (value, _) in results:
        if abs(value - key) <= 0.1 * abs(key):
            places = precision.places(value)
            written = Answer(Reading(round(value, places), places, ""), precision, correct=False)
            if too_few_digits(stage, written, key, precision):
                yield Clash(mistake, stage)


def _in_the_dataset(acceptance: Acceptance, values: dict[str, float]) -> Iterator[Clash]:
    graph, keys, stages = acceptance.problem.graph, acceptance.keys, acceptance.stages
    results: dict[str, dict[str, float]] = {}
    if set(COEFFICIENTS) <= set(stages):
        results["swapped_coefficients"] = {"slope": keys["intercept"], "intercept": keys["slope"]}
    if "xs" in keys and any("sxy" in {stage, *graph.upstream[stage]} for stage in stages):
        for mistake, (xs, ys) in rearranged(keys["xs"], keys["ys"]).items():
            try:
                results[mistake] = graph.evaluate(keys | {"xs": xs, "ys": ys}, stages)
            except ValueError:
                continue  # so changed that the working cannot be finished
        if not set(COEFFICIENTS).isdisjoint(stages):
            slope = values["sum_xy"] / values["sum_xx"]
            results["through_origin"] = {"slope": slope, "intercept": 0.0}
    for mistake, changed in results.items():
        spans = [(stage, (changed[stage], changed[stage])) for stage in stages if stage in changed]
        if any(acceptance.out_of_reach(*each) for each in spans):
            continue
        ranges = ((span, acceptance.accepted_range(stage)) for stage, span in spans)
        # The student's own rounding can move a value by as much as the range is wide.
        if not any(_gap(span, accepted) > accepted[1] - accepted[0] for span, accepted in ranges):
            yield Clash(mistake)


def _gap(one: Span, other: Span) -> float:
    return float(max(one[0] - other[1], other[0] - one[1]))
