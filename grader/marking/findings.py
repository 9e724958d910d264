"""The simplest account of one wrong answer, from the values that the student held by then."""

from functools import cache
from typing import NamedTuple

from grader.marking.acceptance import Acceptance
from grader.marking.answer import STEADY_STAGES, Answer
from grader.marking.mistakes import MISTAKES, Variant, variants_at
from grader.marking.results import Cause
from grader.marking.slips import slip, too_few_digits
from grader.marking.spans import Span
from grader.marking.trail import BARRED, THEORY, UNSURE, Branch, Trail
from grader.regression.graph import Graph

# What each kind of account costs. The cheapest for the whole sheet is the one believed.
TOO_FEW_DIGITS = 0.9
NAMED = 1.0
SLIP = 1.1
UNEXPLAINED = 1.7

_FEW = 4


class Finding(NamedTuple):
    """`faults` are those carried into this stage; a finding that costs nothing only follows."""

    cost: float
    causes: tuple[Cause, ...] = ()
    faults: int = 0
    matched: Span | None = None


def best_fit(branches: list[Branch], window: Span, needing: int = -1) -> Branch | None:
    """The branch in the window with the fewest faults; with one of `needing`, if that is given."""
    least, most = window
    best = None
    for branch in branches:
        points, faults = branch
        if points[0] <= most and least <= points[-1] and (needing < 0 or faults & needing):
            best = branch if best is None else min(best, branch, key=_simplicity)
    return best


def nameable(branches: list[Branch], answer: Answer) -> list[Branch]:
    """The branches in which finding the answer would be more than chance.

    A wide one says little. Nor do the many ways in which an unexplained value could have gone on.
    """
    unsure = UNSURE if len(branches) > _FEW else 0
    return [b for b in branches if not b[1] & unsure and answer.is_singled_out_by(b[0])]


def followable(stage: str, branches: list[Branch], answer: Answer) -> list[Branch]:
    """A wide span is a sound result only where the line's rounding is multiplied by x."""
    if stage in STEADY_STAGES or stage == "r_squared":
        return [branch for branch in branches if answer.is_singled_out_by(branch[0])]
    return branches


def _simplicity(branch: Branch) -> tuple[bool, int]:
    return bool(branch[1] & BARRED), branch[1].bit_count()


def following(results: list[Branch], window: Span, needing: int = 2 * THEORY - 1) -> Finding | None:
    """A sound step from a faulty value."""
    branch = best_fit(results, window, needing)
    return Finding(0, (), branch[1], (branch[0][0], branch[0][-1])) if branch else None


def find(
    acceptance: Acceptance, trail: Trail, stage: str, answer: Answer, results: list[Branch]
) -> Finding:
    """Try following on, too few digits, the stage's own mistakes, then slips of the pen.

    Following on comes first: an answer that is exactly what a charged fault leads to is not
    charged again for also resembling the right value cut short.
    """
    if finding := following(followable(stage, results, answer), answer.follows):
        return finding
    precision, key = acceptance.scheme.precision_of(stage), acceptance.keys[stage]
    if cause := too_few_digits(stage, answer, key, precision):
        return Finding(TOO_FEW_DIGITS, (cause,))
    finding = _by_formula(acceptance.graph, trail, stage, answer)
    if finding and any(MISTAKES[cause.mistake].screened for cause in finding.causes):
        return finding
    results = [((key,), 0), *nameable(results, answer)]
    # A round number is near so many other results that it says nothing of any.
    for points, faults in results[1:] if answer.telling else ():
        for point in points:
            if cause := too_few_digits(stage, answer, point, precision):
                return Finding(TOO_FEW_DIGITS, (cause,), faults)
    for points, faults in results:
        if cause := slip(stage, answer, points, precision):
            if finding:
                return finding._replace(causes=(*finding.causes, cause))
            return Finding(NAMED if cause.mistake == "wrong_sign" else SLIP, (cause,), faults)
    return finding or Finding(UNEXPLAINED)


def _by_formula(graph: Graph, trail: Trail, stage: str, answer: Answer) -> Finding | None:
    found: dict[str, tuple[Cause, Branch]] = {}
    for mistake, number, formula in usable_variants(graph, stage):
        if mistake not in found and not trail.clearly_misses(formula, stage, answer):
            results = trail.through(formula, stage)
            if not best_fit(results, answer.names):
                continue
            # A span too wide to name anything may still hold the very value that was typed.
            results = nameable(results, answer) + trail.exactly(formula)
            if branch := best_fit(results, answer.names):
                found[mistake] = Cause(mistake, (stage,), number), branch
    if not found:
        return None
    points, faults = min((branch for _, branch in found.values()), key=_simplicity)
    causes = tuple(cause for cause, _ in found.values())
    return Finding(NAMED, causes, faults, (points[0], points[-1]))


@cache
def usable_variants(graph: Graph, stage: str) -> tuple[Variant, ...]:
    """The stage's wrong formulas whose inputs this kind of problem has."""
    return tuple(variant for variant in variants_at(stage) if graph.can_use(variant.formula))
