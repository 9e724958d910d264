"""Faults that show at no one stage by themselves, proposed for the diagnosis to test."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from itertools import combinations

from grader.marking.acceptance import Acceptance
from grader.marking.answer import Answer
from grader.marking.findings import NAMED, SLIP, usable_variants
from grader.marking.results import Cause
from grader.marking.spans import ends
from grader.marking.trail import Theory
from grader.regression.formula import MIRROR, Formula, Number
from grader.regression.graph import Graph
from grader.regression.stages import COEFFICIENTS, FROM_THE_MEANS, INTERCEPT, MEANS, STEPS, TOTALS

EVERY_STAGE = frozenset(STEPS)
_THE_LINE = frozenset(COEFFICIENTS)
_OF_X = {"sum_x", "sum_xx", "mean_x", "sxx", "sd_x"}
_SDS = ("sd_x", "sd_y")
# What students round together. Every mixture would match too many values by chance.
_ROUNDED_TOGETHER = (
    *(("r",), ("slope",), _SDS, MEANS, ("r", *_SDS), ("slope", *MEANS)),
    *(("sd_x",), ("sd_y",), ("mean_x",), ("mean_y",), ("r", "slope", *_SDS, *MEANS)),
)

Columns = tuple[tuple[float, ...], tuple[float, ...]]


def rearranged(xs: tuple[float, ...], ys: tuple[float, ...]) -> dict[str, Columns]:
    """The table as each mistake with the whole dataset leaves it."""
    return {
        "unpaired_sort": (tuple(sorted(xs)), tuple(sorted(ys))),
        "swapped_variables": (ys, xs),
        "index_as_x": (tuple(map(float, range(1, len(xs) + 1))), ys),
    }


def data_theory(
    keys: Mapping[str, Number],
    cause: Cause,
    changes: Mapping[str, Number],
    cost: float = NAMED,
    confirmations: int = 1,
) -> Theory:
    values = {name: (value,) for name, value in changes.items() if value != keys.get(name)}
    return Theory(cause, cost, EVERY_STAGE, values, confirmations=confirmations)


def line_theory(
    cause: Cause, slope: float, point: tuple[float, float], cost: float = NAMED, needed: int = 1
) -> Theory:
    """Another line, through a point, with the rest of the work done on the real data."""
    intercept = Formula(partial(_intercept_through, *point), ("slope",))
    return Theory(cause, cost, _THE_LINE, {"slope": (slope,)}, {"intercept": intercept}, {}, needed)


def _intercept_through(x: float, y: float, slope: float) -> Number:
    return INTERCEPT.compute(y, slope, x)


def about_the_dataset(acceptance: Acceptance, wrong: Mapping[str, Answer]) -> Iterator[Theory]:
    """`wrong` holds the answers that a theory might account for."""
    keys, graph = acceptance.keys, acceptance.graph
    fits_line = "slope" in graph.definitions and not _THE_LINE.isdisjoint(wrong)
    if fits_line and set(acceptance.stages) >= _THE_LINE:
        swapped = dict(zip(COEFFICIENTS, reversed(COEFFICIENTS), strict=True))
        typed = ((swapped[name], wrong[name].names) for name in _THE_LINE.intersection(wrong))
        if not all(acceptance.out_of_reach(name, span) for name, span in typed):
            values = {name: ends(*acceptance.accepted_range(swapped[name])) for name in swapped}
            yield Theory(Cause("swapped_coefficients"), NAMED, _THE_LINE, values)
    for one in filter(_OF_X.__contains__, wrong):
        if (other := MIRROR[one]) in wrong:
            in_each_others_box = {one: (keys[other],), other: (keys[one],)}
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
            yield theory._replace(values={"r": (line["r"],), **theory.values})
    if fits_line:
        totals = graph.evaluate(keys, ("sum_xy", "sum_xx"))
        yield line_theory(Cause("through_origin"), totals["sum_xy"] / totals["sum_xx"], (0, 0))


@cache
def about_unasked_steps(graph: Graph, answered: frozenset[str]) -> tuple[Theory, ...]:
    """Each wrong formula, at one unanswered step or at several alike.

    A step is searched only when two answers come straight from it: with one, some fault in the
    catalogue would fit by chance too often.
    """
    reached = {stage: graph.sources(stage, stop=answered) for stage in answered}
    steps: dict[tuple[str, int], dict[str, Formula]] = {}
    for step in graph.definitions.keys() - answered:
        if step not in TOTALS and sum(step in sources for sources in reached.values()) >= 2:
            for mistake, number, formula in usable_variants(graph, step):
                steps.setdefault((mistake, number), {})[step] = formula
    return tuple(
        Theory(
            Cause(mistake, chosen, number),
            NAMED,
            EVERY_STAGE,
            formulas={step: at[step] for step in chosen} | sums,
            shows_at=frozenset(s for s in answered if not reached[s].isdisjoint(chosen)),
        )
        for (mistake, number), at in sorted(steps.items())
        for count in range(1, len(at) + 1)
        for chosen in combinations(sorted(at, key=STEPS.index), count)
        # A wrong mean goes on differently through Σx² − n·x̄².
        for sums in ({}, FROM_THE_MEANS)[: 1 + (chosen[0] in MEANS and "xs" in graph.known)]
    )


def _would_round(step: str, value: float, places: int) -> bool:
    """Whether rounding changes the value, and yet leaves what a student would take for it."""
    if places == 0 and step not in MEANS and abs(value) < 10:
        return False
    return 1e-9 < abs(round(value, places) - value) < abs(value) / 4


def about_early_rounding(acceptance: Acceptance, wrong: Collection[str]) -> Iterator[Theory]:
    graph = acceptance.graph
    used = frozenset().union(*(graph.upstream[stage] for stage in wrong))
    steps = tuple(s for s in _ROUNDED_TOGETHER[-1] if s in used and s in graph.definitions)
    values = graph.evaluate(acceptance.keys, steps)
    sound = {s: acceptance.scheme.precision_of(s).carried_places(values[s]) for s in steps}
    for places in range(max(sound.values(), default=0), -1, -1):
        changed = [step for step in steps if _would_round(step, values[step], places)]
        if "xs" in graph.known and (means := tuple(step for step in changed if step in MEANS)):
            # In Σx² − n·x̄², even a mean that is rounded as asked is rounded too early.
            cause = Cause("rounded_too_early", means, facts={"places": places})
            coarse = dict.fromkeys(means, places)
            yield Theory(cause, SLIP, EVERY_STAGE, formulas=FROM_THE_MEANS, coarse=coarse)
        moved = {step for step in changed if places < sound[step]}
        groups = (tuple(step for step in group if step in moved) for group in _ROUNDED_TOGETHER)
        for group in dict.fromkeys(filter(None, groups)):
            cause = Cause("rounded_too_early", group, facts={"places": places})
            yield Theory(cause, SLIP, frozenset(), coarse=dict.fromkeys(group, places))
