"""Theories with so many candidates that one fits by chance, unless a second answer confirms it."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache, partial
from itertools import combinations, pairwise
from math import inf

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.theories import data_theory, line_theory
from grader.marking.diagnosis.trail import Theory
from grader.marking.results import Cause
from grader.marking.spans import Span, point
from grader.regression.formula import Number
from grader.regression.problem import Figure, divisors, places_in
from grader.regression.stages import COEFFICIENTS
from grader.regression.stages.summaries import TOTALS

# More than two named mistakes cost, so a guess has to account for two answers that are otherwise
# unconnected. That a second answer follows from the first confirms nothing.
GUESS = 2.1
# A total that shows in an answer is hardly a guess: it costs less than having no explanation.
SEEN_TOTAL = 1.5
# Past this the candidates are too many to mean anything, or to try.
_MOST_PAIRS = 40
# How far a rounded working table can move a sum, in halves of the last place.
_TABLE_UNITS = 40
_MEAN_OF = {"sum_x": "mean_x", "sum_y": "mean_y"}


def seen_total_slips(
    acceptance: Acceptance, answers: Mapping[str, NumericAnswer]
) -> Iterator[Theory]:
    """A wrong total that was typed, or that a typed mean plainly came from."""
    keys = acceptance.keys
    if "xs" not in keys:
        return
    for name in TOTALS:
        mean = answers.get(_MEAN_OF.get(name, ""))
        if name in answers:
            seen = answers[name].value
        elif mean and mean.value % 1:
            seen = mean.value * keys["n"]
        else:
            continue
        right = acceptance.graph.evaluate(keys, (name,))[name]
        off = round(abs(seen - right))
        # A slip in adding is a few units, a lost carry, or one entry missed or counted twice.
        column = keys.get(f"{name.removeprefix('sum_')}s", ())
        if off <= abs(right) / 4 and (off <= 10 or off % 10 == 0 or off in column):
            yield from _total_slip(acceptance, name, seen, SEEN_TOTAL)


def guesses(acceptance: Acceptance, answers: Mapping[str, NumericAnswer]) -> Iterator[Theory]:
    keys, problem = acceptance.keys, acceptance.problem
    if "xs" not in keys or len(problem.x) > _MOST_PAIRS:
        return
    if all(name in answers and not answers[name].correct for name in COEFFICIENTS):
        yield from _two_point_lines(keys["xs"], keys["ys"], answers["slope"])
    wrong = {stage: answer for stage, answer in answers.items() if not answer.correct}
    promising = partial(_comes_near, acceptance, wrong)
    yield from filter(promising, _dropped_points(acceptance))
    for column, figures in (("x", problem.x), ("y", problem.y)):
        errors = _errors_in_the_total(keys, answers, column)
        yield from filter(promising, _miscopied_values(acceptance, column, figures, errors))
    for name in TOTALS:
        stage = next((s for s in wrong if name in acceptance.graph.upstream[s]), None)
        if stage and (total := _total_behind(acceptance, name, stage, wrong[stage].value)):
            yield from _total_slip(acceptance, name, total, GUESS)


def _errors_in_the_total(
    keys: Mapping[str, Number], answers: Mapping[str, NumericAnswer], column: str
) -> Span:
    """How far out the student's total of a column may be, going by their total or their mean."""
    for stage, times in ((f"sum_{column}", 1), (f"mean_{column}", keys["n"])):
        if answer := answers.get(stage):
            if answer.correct:
                return point(0.0)
            return Span(*((end - keys[stage]) * times for end in answer.follows))
    return Span(-inf, inf)


def _comes_near(acceptance: Acceptance, wrong: Mapping[str, NumericAnswer], theory: Theory) -> bool:
    """Whether exact work on the changed data is near two wrong answers: a cheap first test."""
    data = acceptance.keys | {name: span.low for name, span in theory.values.items()}
    try:
        values = acceptance.graph.evaluate(data, tuple(wrong))
    except (ArithmeticError, ValueError):
        return False
    near = 0
    for stage, answer in wrong.items():
        if acceptance.graph.stages[stage].sensitivity == "direct":
            near += answer.names.gap_to(point(values[stage])) <= _TABLE_UNITS * answer.half_unit
        else:
            near += answer.roughly(values[stage])
    return near >= theory.confirmations


def _dropped_points(acceptance: Acceptance) -> Iterator[Theory]:
    keys = acceptance.keys
    xs, ys, n = keys["xs"], keys["ys"], keys["n"] - 1
    divisor, other_divisor = divisors(n, acceptance.problem.sd_divisor)
    counts = {"n": n, "divisor": divisor, "other_divisor": other_divisor}
    for row in range(len(xs)):
        cause = Cause("dropped_point", facts={"x": xs[row], "y": ys[row]})
        columns = {"xs": xs[:row] + xs[row + 1 :], "ys": ys[:row] + ys[row + 1 :]}
        yield data_theory(keys, cause, columns | counts, GUESS, 2)


def _two_point_lines(
    xs: tuple[float, ...], ys: tuple[float, ...], slope: NumericAnswer
) -> Iterator[Theory]:
    for (x1, y1), (x2, y2) in combinations(zip(xs, ys, strict=True), 2):
        if x1 != x2 and slope.roughly((y2 - y1) / (x2 - x1)):
            cause = Cause("two_point_line", facts={"x1": x1, "y1": y1, "x2": x2, "y2": y2})
            for through in ((x1, y1), (x2, y2)):
                yield line_theory(cause, (y2 - y1) / (x2 - x1), through, GUESS, 2)


def _miscopied_values(
    acceptance: Acceptance, column: str, figures: tuple[Figure, ...], errors: Span
) -> Iterator[Theory]:
    """Each miscopy that puts the column's total out by one of the `errors`."""
    keys = acceptance.keys
    values = keys[f"{column}s"]
    for row, figure in enumerate(figures):
        for copied in _miscopies(f"{Decimal(figure):f}"):
            if not errors.holds(copied - values[row]):
                continue
            facts: dict[str, float | str] = {"column": column, "row": row + 1}
            facts |= {"printed": values[row], "copied": copied}
            changed = {f"{column}s": (*values[:row], copied, *values[row + 1 :])}
            yield data_theory(keys, Cause("miscopied_value", facts=facts), changed, GUESS, 2)


@lru_cache(10_000)
def _miscopies(text: str) -> list[float]:
    """The number with one wrong digit, or with two neighbours exchanged."""
    digits = [at for at, character in enumerate(text) if character.isdigit()]
    copies = {text[:at] + digit + text[at + 1 :] for at in digits for digit in "0123456789"}
    for a, b in pairwise(digits):
        copies.add(text[:a] + text[b] + text[a + 1 : b] + text[a] + text[b + 1 :])
    return sorted(map(float, copies - {text}))


def _total_slip(acceptance: Acceptance, name: str, total: float, cost: float) -> Iterator[Theory]:
    problem = acceptance.problem
    # A total can have only the decimals that adding its column produces.
    x, y = (max(map(places_in, column)) for column in (problem.x, problem.y))
    total = round(total, dict(zip(TOTALS, (x, y, 2 * x, 2 * y, x + y), strict=True))[name])
    if abs(total - acceptance.graph.evaluate(acceptance.keys, (name,))[name]) > 1e-9 * abs(total):
        cause = Cause("total_slip", (name,), facts={"total": total})
        yield data_theory({}, cause, {name: total}, cost, 2)


def _total_behind(acceptance: Acceptance, name: str, stage: str, value: float) -> float | None:
    """The total that gives the typed value by the shortcut formulas, found by secants."""
    graph = acceptance.graph
    steps = graph.steps((stage,), shortcut=True)
    if name not in steps:
        return None

    def miss(total: float) -> float:
        values = dict(acceptance.keys)
        for step, formula in steps.items():
            inputs = (values[each] for each in formula.inputs)
            values[step] = total if step == name else formula.compute(*inputs)
        return float(values[stage] - value)

    before = float(graph.evaluate(acceptance.keys, (name,))[name])
    total = before + 1e-4 * max(abs(before), 1)
    try:
        for _ in range(20):
            step = miss(total) * (total - before) / (miss(total) - miss(before))
            before, total = total, total - step
            if abs(step) < 1e-7:
                return total
    except (ArithmeticError, ValueError):
        pass
    return None
