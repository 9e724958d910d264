"""The simplest account of one wrong answer, from the values that the student held by then."""

from collections.abc import Callable
from math import inf, isclose
from typing import NamedTuple

from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.branches import (
    AT_ANY_STAGE,
    THEORY,
    UNSURE,
    Branch,
    best_fit,
    exactly,
    simplicity,
)
from grader.marking.diagnosis.point_trails import (
    FullerTrail,
    TypedTrail,
    WrittenTrail,
    of_each_habit,
)
from grader.marking.diagnosis.slips import slip, too_few_digits
from grader.marking.diagnosis.trail import NO_THEORY, Trail
from grader.marking.precision import magnitude
from grader.marking.results import Cause
from grader.marking.spans import Span, sweep
from grader.regression.formula import Formula

# What each kind of account costs. The cheapest for the whole sheet is the one believed.
TOO_FEW_DIGITS = 0.9
NAMED = 1.0
SLIP = 1.1
_SHORT_OF_A_ROUNDING = 1.15
UNEXPLAINED = 1.7

_FEW = 4
_OF_THE_ERROR = 0.01
# Hundreds of separate results are tried, so an answer needs about five figures to single one out.
_TO_THE_DIGIT = 0.00015


class Finding(NamedTuple):
    """The account of one wrong answer. One that costs nothing only follows from earlier faults."""

    cost: float
    causes: tuple[Cause, ...] = ()
    # The faults that are carried into this stage.
    faults: int = 0
    # The results that the answer is taken for, and the wrong formula that gave them, if one did.
    matched: Span | None = None
    formula: Formula | None = None
    # Where the fault is only in writing the answer down, the value that was meant.
    meant: Branch | None = None
    # For one that follows on, the `faulty_steps` and `sound_steps` of every way in which it does.
    steps: tuple[int, int] = (0, 0)


def nameable(branches: list[Branch], answer: NumericAnswer) -> list[Branch]:
    """The branches in which finding the answer would be more than chance.

    A wide one says little. Nor do the many ways in which an unexplained value could have gone on.
    """
    unsure = UNSURE if len(branches) > _FEW else 0
    return [b for b in branches if not b.faults & unsure and answer.is_singled_out_by(b)]


def narrowed(
    trail: Trail,
    branches: list[Branch],
    answer: NumericAnswer,
    work: Callable[[Trail], list[Branch]],
    widest: float = inf,
) -> list[Branch]:
    """The narrow branches and, if the answer lies in a wide one, the separate results within it.

    `work` is what gave the branches. `widest` is a further limit on those that no earlier answer
    has gone wrong in.
    """

    def is_narrow(branch: Branch) -> bool:
        close = branch.faults & AT_ANY_STAGE or branch.high - branch.low <= widest
        return bool(close) and answer.is_singled_out_by(branch)

    narrow = list(filter(is_narrow, branches))
    window = answer.follows if answer.follows.width > answer.names.width else answer.names
    if any(each.meets(window) and not is_narrow(each) for each in branches):
        separate = work(TypedTrail.retracing(trail)) + work(WrittenTrail.retracing(trail))
        narrow += (b for b in separate if b.meets(window) and answer.is_singled_out_by(b))
    return narrow


def narrowed_for_a_name(
    trail: Trail, stage: str, branches: list[Branch], answer: NumericAnswer, formula: Formula | None
) -> list[Branch]:
    """`narrowed`, for the results of a wrong formula or, with none, of the trail's theory."""

    def work(each: Trail) -> list[Branch]:
        return each.through(formula, stage) if formula else each.results(stage)

    return narrowed(trail, branches, answer, work, _widest_for_a_name(trail, stage, answer))


def _widest_for_a_name(trail: Trail, stage: str, answer: NumericAnswer) -> float:
    """Stray answers crowd round the key, so a mistake near it must fit more closely."""
    error = abs(answer.value - trail.acceptance.keys[stage])
    return float(_OF_THE_ERROR * error + 2 * answer.half_unit)


def following(
    results: list[Branch], window: Span, needing: int | None = AT_ANY_STAGE | THEORY
) -> Finding | None:
    """A sound step from a faulty value."""
    branch = best_fit(results, window, needing)
    if branch is None:
        return None
    faulty, sound = branch.faulty_steps, branch.sound_steps
    for other in results:
        if other.meets(window):
            faulty, sound = faulty & other.faulty_steps, sound & other.sound_steps
    return Finding(0, (), branch.faults, branch.span, steps=(faulty, sound))


def narrow_results(trail: Trail, stage: str, answer: NumericAnswer) -> list[Branch]:
    """What the sound routes give at a stage, in spans that an answer can be said to follow from."""
    everything = trail.results(stage)
    results = narrowed(trail, everything, answer, lambda each: each.results(stage))
    if best_fit(everything, answer.follows, AT_ANY_STAGE) and not best_fit(results, answer.follows):
        # Many unasked steps give more separate results than `narrowed` can hold.
        results += by_one_habit(trail, stage, answer, AT_ANY_STAGE) or _fuller(trail, stage, answer)
    stages = trail.acceptance.graph.stages
    rearranged = [formula for formula in stages[stage].rearranged if _from_typed(trail, formula)]
    if rearranged and not best_fit(results, answer.follows):
        typed = TypedTrail.retracing(trail)
        straight = (branch for formula in rearranged for branch in typed.through(formula, stage))
        results += (branch for branch in straight if branch.meets(answer.follows))
    return results


def _fuller(trail: Trail, stage: str, answer: NumericAnswer) -> list[Branch]:
    """The separate result that the answer follows from, among all that its faults lead to."""
    if trail.theory is not NO_THEORY:
        return []
    results = filter(answer.is_singled_out_by, FullerTrail.retracing(trail).results(stage))
    branch = best_fit(results, answer.follows, AT_ANY_STAGE)
    return [branch] if branch else []


def by_one_habit(trail: Trail, stage: str, answer: NumericAnswer, needing: int) -> list[Branch]:
    """The result that gives every typed digit, from one habit of rounding kept up throughout."""
    window = answer.to_the_digit
    if window.width <= _TO_THE_DIGIT * abs(answer.value):
        for each in of_each_habit(trail):
            if branch := best_fit(each.results(stage), window, needing):
                return [branch]
    return []


def _from_typed(trail: Trail, formula: Formula) -> bool:
    """Whether some input was typed, and each of the others comes straight from the data."""
    if trail.settled.keys().isdisjoint(formula.inputs):
        return False
    graph = trail.acceptance.graph
    steps = set(formula.inputs) - graph.known - trail.settled.keys()
    return graph.can_use(formula) and all(graph.stages[s].sensitivity == "direct" for s in steps)


def find(trail: Trail, stage: str, answer: NumericAnswer, results: list[Branch]) -> Finding:
    """Try following on, too few digits, the stage's own mistakes, then slips of the pen.

    Following on comes first: an answer that is exactly what a charged fault leads to is not
    charged again for also resembling the right value cut short.
    """
    if finding := following(results, answer.follows):
        return finding
    acceptance = trail.acceptance
    precision, key = acceptance.scheme.precision_of(stage), acceptance.keys[stage]
    if answer.is_bound or acceptance.graph.stages[stage].exact:
        # Neither a bound nor a count has digits that could have been rounded or miscopied.
        return _by_formula(trail, stage, answer) or Finding(UNEXPLAINED)
    if cause := too_few_digits(stage, answer, key, precision):
        return Finding(TOO_FEW_DIGITS, (cause,), meant=exactly(key))
    if _is_one_figure_of(answer, key):
        return _by_exact_formula(trail, stage, answer) or Finding(UNEXPLAINED)
    finding = _by_formula(trail, stage, answer)
    screened = {each.mistake for each in acceptance.graph.stages[stage].mistakes if each.screened}
    if finding and any(cause.mistake in screened for cause in finding.causes):
        return finding
    results = nameable(results, answer)
    # A round number is near so many other results that it says nothing of any.
    for branch in results if answer.telling else ():
        for end in branch.ends:
            if cause := too_few_digits(stage, answer, end, precision):
                # With no fault before it, it needs the student's rounding to have gone one way.
                cost = TOO_FEW_DIGITS if branch.faults else _SHORT_OF_A_ROUNDING
                return Finding(cost, (cause,), branch.faults, meant=branch)
    # A slip is made in one number, which is likeliest the next step from those that were typed.
    straight = TypedTrail.retracing(trail).results(stage)
    for branch in (exactly(key), *straight, *results):
        if cause := slip(stage, answer, branch.span, precision):
            if finding:
                return finding._replace(causes=(*finding.causes, cause))
            cost = NAMED if cause.mistake == "wrong_sign" else SLIP
            return Finding(cost, (cause,), branch.faults, meant=branch)
    return finding or Finding(UNEXPLAINED)


def _is_one_figure_of(answer: NumericAnswer, key: float) -> bool:
    """Whether the answer is the key to one figure: too rough for credit, and for a name."""
    return (
        bool(key) and answer.places == -magnitude(key) and answer.value == round(key, answer.places)
    )


def _by_exact_formula(trail: Trail, stage: str, answer: NumericAnswer) -> Finding | None:
    """A wrong formula that gives the very number typed, as the mean of x may."""
    finding = _by_formula(trail, stage, answer)
    keys = trail.acceptance.keys
    if finding and finding.formula and keys.keys() >= set(finding.formula.inputs):
        results = sweep(finding.formula, [(keys[name],) for name in finding.formula.inputs])
        if any(isclose(result, answer.value) for result in results):
            return finding
    return None


def _by_formula(trail: Trail, stage: str, answer: NumericAnswer) -> Finding | None:
    """Every wrong formula of the stage that gives the answer."""
    found: dict[str, Finding] = {}
    branches: dict[str, Branch] = {}
    for mistake, number, formula, _ in trail.acceptance.graph.variants[stage]:
        if mistake in found or trail.clearly_misses(formula, stage, answer):
            continue
        if branch := _through(trail, formula, stage, answer):
            cause = Cause(mistake, (stage,), number)
            found[mistake] = Finding(NAMED, (cause,), branch.faults, branch.span, formula)
            branches[mistake] = branch
    if not found:
        return None
    simplest = found[min(branches, key=lambda mistake: simplicity(branches[mistake]))]
    return simplest._replace(
        causes=tuple(cause for each in found.values() for cause in each.causes)
    )


def _through(trail: Trail, formula: Formula, stage: str, answer: NumericAnswer) -> Branch | None:
    """The way in which one wrong formula gives the answer, if it does."""
    results, keys = trail.through(formula, stage), trail.acceptance.keys
    reached = best_fit(results, answer.names) is not None
    if reached:
        unsure = UNSURE if len(results) > _FEW else 0
        results = narrowed_for_a_name(trail, stage, results, answer, formula)
        results = [branch for branch in results if not branch.faults & unsure]
    if trail.theory is NO_THEORY and keys.keys() >= set(formula.inputs):
        # A name earns nothing, so here the key may stand in for an answer that was typed wrongly.
        exact = sweep(formula, [(keys[name],) for name in formula.inputs])
        # However wide the range of its roundings, the very middle of it is a close fit.
        room = _widest_for_a_name(trail, stage, answer) / 8 if reached else 0.0
        results = [*results, *(Branch(each - room, each + room) for each in exact)]
    return best_fit(results, answer.names)
