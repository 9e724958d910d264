"""Faults that show at no one stage by themselves, proposed for the diagnosis to test."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from itertools import combinations

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.findings import NAMED, SLIP
from grader.marking.diagnosis.trail import Theory
from grader.marking.results import Cause
from grader.marking.spans import Span, point
from grader.marking.wrong_answers import by_wrong_lines, rearranged
from grader.regression.formula import Formula, Number
from grader.regression.graph import Graph
from grader.regression.stage import Stage
from grader.regression.stages.fit import UNCENTRED_R_SQUARED
from grader.regression.stages.line import COEFFICIENTS, INTERCEPT, is_far_from_zero
from grader.regression.stages.summaries import FROM_THE_MEANS, MEANS, TOTALS

_THE_LINE = frozenset(COEFFICIENTS)


def data_theory(
    keys: Mapping[str, Number],
    cause: Cause,
    changes: Mapping[str, Number],
    cost: float = NAMED,
    confirmations: int = 1,
) -> Theory:
    values = {name: point(value) for name, value in changes.items() if value != keys.get(name)}
    return Theory(cause, cost, None, values, confirmations=confirmations)


def line_theory(
    cause: Cause, slope: float, through: tuple[float, float], cost: float = NAMED, needed: int = 1
) -> Theory:
    """Another line, through a point, with the rest of the work done on the real data."""
    intercept = Formula(partial(_intercept_through, *through), ("slope",))
    return Theory(
        cause, cost, _THE_LINE, {"slope": point(slope)}, {"intercept": intercept}, {}, needed
    )


def _intercept_through(x: float, y: float, slope: float) -> Number:
    return INTERCEPT.compute(y, slope, x)


def about_the_dataset(
    acceptance: Acceptance, wrong: Mapping[str, NumericAnswer]
) -> Iterator[Theory]:
    """`wrong` holds the answers that a theory might account for."""
    keys, graph = acceptance.keys, acceptance.graph
    fits_line = "slope" in graph.definitions and not _THE_LINE.isdisjoint(wrong)
    if fits_line and set(acceptance.stages) >= _THE_LINE:
        swapped = dict(zip(COEFFICIENTS, reversed(COEFFICIENTS), strict=True))
        typed = ((swapped[name], wrong[name].names) for name in _THE_LINE.intersection(wrong))
        if not all(acceptance.out_of_reach(name, span) for name, span in typed):
            values = {name: _around_key(acceptance, swapped[name]) for name in swapped}
            yield Theory(Cause("swapped_coefficients"), NAMED, _THE_LINE, values)
    for one in wrong:
        other = graph.stages[one].twin
        if graph.stages[one].variable == "x" and other in wrong:
            in_each_others_box = {one: point(keys[other]), other: point(keys[one])}
            binding = frozenset(in_each_others_box)
            yield Theory(Cause("swapped_variables"), NAMED, binding, in_each_others_box, {}, {}, 2)
    if "xs" not in keys:
        return
    for mistake, (xs, ys) in rearranged(keys["xs"], keys["ys"]).items():
        yield data_theory(keys, Cause(mistake), {"xs": xs, "ys": ys})
        if fits_line:
            # The means may be right, and only the line and its r come from a calculator or chart.
            line = graph.evaluate({**keys, "xs": xs, "ys": ys}, ("slope",))
            theory = line_theory(Cause(mistake), line["slope"], (line["mean_x"], line["mean_y"]))
            yield theory._replace(values={"r": point(line["r"]), **theory.values})
    yield from _through_the_origin(acceptance, wrong)


def _around_key(acceptance: Acceptance, stage: str) -> Span:
    ranges = acceptance.accepted_ranges(stage)
    return Span(ranges[0].low, ranges[-1].high)


def _through_the_origin(acceptance: Acceptance, wrong: Collection[str]) -> Iterator[Theory]:
    """That line shows in its coefficients or, where those are not given, in what comes of them."""
    graph = acceptance.graph
    if graph.reached_from(_THE_LINE).isdisjoint(wrong):
        return
    if forced := by_wrong_lines(graph, acceptance.keys).get("through_origin"):
        theory = line_theory(Cause("through_origin"), forced["slope"], (0, 0))
        yield theory
        if "r_squared" in wrong:
            yield theory._replace(formulas={**theory.formulas, "r_squared": UNCENTRED_R_SQUARED})


@cache
def about_unasked_steps(graph: Graph, answered: frozenset[str]) -> tuple[Theory, ...]:
    """Each wrong formula, at one unanswered step or at several alike.

    A step is searched only when two answers come straight from it: with one, some fault in the
    catalogue would fit by chance too often.
    """
    reached = {stage: graph.sources(stage, stop=answered) for stage in answered}
    steps: dict[tuple[str, int], dict[str, Formula]] = {}
    for step in graph.steps(answered).keys() - answered:
        # A test or an interval lies so many steps past the sums that it is no witness to them.
        witnesses = (
            s for s in answered if graph.stages[step].inference or not graph.stages[s].inference
        )
        if step not in TOTALS and sum(step in reached[stage] for stage in witnesses) >= 2:
            for mistake, number, formula, _ in graph.variants[step]:
                steps.setdefault((mistake, number), {})[step] = formula
    return tuple(
        Theory(
            Cause(mistake, chosen, number),
            NAMED,
            None,
            formulas={step: at[step] for step in chosen} | sums,
            shows_at=frozenset(s for s in answered if not reached[s].isdisjoint(chosen)),
        )
        for (mistake, number), at in sorted(steps.items())
        for count in range(1, len(at) + 1)
        for chosen in combinations(sorted(at, key=list(graph.definitions).index), count)
        # A wrong mean goes on differently through Σx² − n·x̄².
        for sums in ({}, FROM_THE_MEANS)[: 1 + (chosen[0] in MEANS and "xs" in graph.known)]
    )


def about_early_rounding(
    acceptance: Acceptance, wrong: Collection[str], cost: float = SLIP
) -> Iterator[Theory]:
    """Some of the steps behind the wrong answers, rounded to fewer places than sound work keeps."""
    graph, keys = acceptance.graph, acceptance.keys
    groups = _rounded_together(graph, frozenset(wrong))
    if is_far_from_zero(keys):
        # Each way of rounding the two coefficients is another line, and together they fit anything.
        groups = tuple(tuple(step for step in group if step != "intercept") for group in groups)
    steps = dict.fromkeys(step for group in groups for step in group)
    sound = {step: acceptance.scheme.carried_places(step, keys[step]) for step in steps}
    for places in range(max(sound.values(), default=0), -1, -1):
        changed = [step for step in steps if _would_round(graph.stages[step], keys[step], places)]
        means = tuple(step for step in changed if step in MEANS and "xs" in graph.known)
        # In Σx² − n·x̄², even a mean that is rounded as asked is rounded too early.
        for group in dict.fromkeys((means, *zip(means, strict=True))) if means else ():
            cause = Cause("rounded_too_early", group, facts={"places": places})
            coarse = dict.fromkeys(group, places)
            yield Theory(cause, cost, None, formulas=FROM_THE_MEANS, coarse=coarse)
        moved = {step for step in changed if places < sound[step]}
        rounded = (tuple(step for step in group if step in moved) for group in groups)
        for group in dict.fromkeys(filter(None, rounded)):
            cause = Cause("rounded_too_early", group, facts={"places": places})
            # A calculator's line may be rounded for one answer alone. A mean is rounded for all.
            early = any(graph.stages[step].sensitivity == "direct" for step in group)
            binding = None if early else frozenset[str]()
            yield Theory(cause, cost, binding, coarse=dict.fromkeys(group, places))


def could_be_rounding(acceptance: Acceptance, theory: Theory, stage: str, value: float) -> bool:
    """Whether a student would recognise a theory of early rounding as the cause of this value."""
    if stage == "r" and "slope" in theory.coarse:
        return False  # whoever finds r from a rounded slope has typed that slope
    key = acceptance.keys[stage]
    steady = acceptance.graph.stages[stage].sensitivity == "steady"
    # Σx² − n·x̄² is the exception, since it can make anything of a rounded mean.
    return bool(theory.formulas) or not (steady and abs(value - key) > 0.15 * abs(key))


def is_far_behind_a_probability(theory: Theory, stage: Stage) -> bool:
    """A p-value moves so fast with t that some earlier rounding would come near any value."""
    inputs = (name for route in stage.routes for name in route.inputs)
    return stage.typed_as == "probability" and theory.coarse.keys().isdisjoint(inputs)


@cache
def _rounded_together(graph: Graph, wrong: frozenset[str]) -> tuple[tuple[str, ...], ...]:
    """What students round together: one step, twins, the inputs of one step, or everything.

    Every mixture would match too many values by chance.
    """
    used = frozenset().union(*(graph.upstream[stage] for stage in wrong))
    roundable = [step for step in graph.definitions if step in used]
    roundable = [step for step in roundable if graph.stages[step].often_rounded_early]
    groups = [{step} for step in reversed(roundable)]
    groups += ({step, graph.stages[step].twin} for step in roundable)
    groups += (set(formula.inputs) for formula in graph.steps(wrong).values())
    groups.append(set(roundable))
    in_order = (tuple(step for step in roundable if step in group) for group in groups)
    return tuple(dict.fromkeys(filter(None, in_order)))


def _would_round(step: Stage, value: float, places: int) -> bool:
    """Whether rounding changes the value, and yet leaves what a student would take for it."""
    if places == 0 and not step.within_column and abs(value) < 10:
        return False
    return 1e-9 < abs(round(value, places) - value) < abs(value) / 4
