"""The values that one student may have held at each step, given what they typed before it."""

from collections.abc import Mapping
from functools import reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from grader.marking.acceptance import Acceptance
from grader.marking.answer import BEFORE_R, STEADY_STAGES, Answer
from grader.marking.limits import limits
from grader.marking.precision import neighbours
from grader.marking.results import Cause
from grader.marking.spans import Line, Points, Span, ends, sweep, sweep_lines, uses_line
from grader.regression.formula import Formula
from grader.regression.stages import (
    COEFFICIENTS,
    FROM_THE_MEANS,
    INTERCEPT,
    MEANS,
    R_FROM_Z_SCORES,
    ROUTES,
    STEPS,
)

# Faults are sets of bits: one for each stage where a fault can be charged, and those below.
BIT = {stage: 1 << place for place, stage in enumerate(STEPS)}
THEORY = 1 << len(STEPS)
FROM_IMPOSSIBLE = THEORY << 1
FROM_TRIVIAL = THEORY << 2
BARRED = FROM_IMPOSSIBLE | FROM_TRIVIAL
# An unexplained value is among the faults.
UNSURE = THEORY << 3

# The span of a value reached in one way, and the faults on that way.
Branch = tuple[Points, int]

_KEPT = 8
_FEW_WAYS = 4
_TABLED = frozenset(ROUTES[stage][0] for stage in FROM_THE_MEANS)
_NO_LINES: list[tuple[list[Line], int]] = [([], 0)]


class Theory(NamedTuple):
    """A fault that shows at no one stage by itself: in the data, or in a step that was not asked.

    It replaces some `values`, or the `formulas` of some steps, or rounds some steps to `coarse`
    places. It must fit every right answer in `binding`, and explain `confirmations` wrong ones.
    """

    cause: Cause
    cost: float
    binding: frozenset[str]
    values: Mapping[str, Points] = {}
    formulas: Mapping[str, Formula] = {}
    coarse: Mapping[str, int] = {}
    confirmations: int = 1
    # The answers that come straight from it, where these are known: one of them must be wrong.
    shows_at: frozenset[str] | None = None


_NO_THEORY = Theory(Cause(""), 0, frozenset())


class Trail:
    """Answers are settled in the order of working; the steps between are worked out on demand.

    A student finds all three centred sums `by_means`, as Σx² − n·x̄², or none of them. That route
    magnifies a wrong mean so much that mixing it with the others would reach almost any value.
    """

    def __init__(
        self, acceptance: Acceptance, theory: Theory | None = None, *, by_means: bool = False
    ) -> None:
        self._by_means = by_means
        self._graph = acceptance.graph
        self._keys = acceptance.keys
        self._scheme = acceptance.scheme
        self._theory = theory or _NO_THEORY
        self._settled: dict[str, list[Branch]] = {}
        self._unrounded_slope: Points = ()
        changed = {name: points[0] for name, points in self._theory.values.items()}
        self._data = self._keys | changed if changed else self._keys
        self._right: dict[str, Answer] = {}
        self._wrong = {*self._theory.values, *self._theory.formulas}
        self._typed: dict[str, Branch] = {}
        self._carried: dict[str, list[Branch]] = {}

    def results(self, node: str) -> list[Branch]:
        """What the sound routes give, from the values that the student held."""
        stage = self._graph.stage_of[node]
        if stage in self._theory.values:
            return [(self._theory.values[stage], THEORY)]
        if stage in self._theory.formulas:
            wrong = self.through(self._theory.formulas[stage], node)
            return [(points, faults | THEORY) for points, faults in wrong]
        return self._by_routes(node)

    def through(self, formula: Formula, node: str) -> list[Branch]:
        """What another formula gives at a node."""
        stage = self._graph.stage_of[node]
        inputs = [
            self._widened(stage, self._by_routes(node)) if name == node else self.held(name)
            for name in self._graph.inputs_at(node, formula.inputs)
        ]
        return _merged(self._applied(formula, inputs)) if inputs else []

    def clearly_misses(self, formula: Formula, stage: str, answer: Answer) -> bool:
        """A shortcut past `through`, for when nothing has gone wrong so far."""
        keys = self._keys
        if self._wrong or self._theory.coarse or stage not in STEADY_STAGES:
            return False
        try:
            return not answer.roughly(formula.compute(*[keys[name] for name in formula.inputs]))
        except (KeyError, ArithmeticError, ValueError):
            return False

    def exactly(self, formula: Formula) -> list[Branch]:
        """What another formula gives with no rounding: from the key, and from the typed values."""
        if not self._keys.keys() >= set(formula.inputs) or self._theory is not _NO_THEORY:
            return []
        exact: list[Branch] = [((self._keys[name],), 0) for name in formula.inputs]
        typed = [
            self._typed.get(name, key) for name, key in zip(formula.inputs, exact, strict=True)
        ]
        return [
            ((result,), reduce(or_, (faults for _, faults in inputs)))
            for inputs in (exact, typed)
            for result in sweep(formula, [points for points, _ in inputs])
        ]

    def held(self, node: str) -> list[Branch]:
        """What the student may have carried forward from a step."""
        branches = self._carried.get(node)
        if branches is None:
            stage = self._graph.stage_of.get(node)
            if stage is None:
                replaced = self._theory.values.get(node)
                return [(replaced, THEORY) if replaced else ((self._keys[node],), 0)]
            if stage in self._settled:
                branches = self._settled[stage]
            elif stage in self._right:
                branches = self._from_right_answer(node, stage)
            else:
                branches = self._widened(stage, self.results(node))
            if stage in self._theory.coarse:
                branches = _coarsened(branches, self._theory.coarse[stage])
            self._carried[node] = branches
        return branches

    def settle_right(self, stage: str, answer: Answer) -> None:
        self._right[stage] = answer
        if stage == "slope":
            self._unrounded_slope = (self._keys[stage],)
        self._settle(stage, answer, 0)

    def _from_right_answer(self, node: str, stage: str) -> list[Branch]:
        answer = self._right[stage]
        key, value = self._keys[stage], answer.value
        # From r on, routes differ, and the digits behind a typed value need not be the key's.
        slack = 0.0 if stage in BEFORE_R else answer.half_unit
        low, high = value - slack, value + slack
        if abs(value - key) <= 2 * answer.half_unit:
            branches: list[Branch] = [(ends(min(low, key), max(high, key)), 0)]
        else:
            branches = [((key,), 0), (ends(low, high), 0)]
        if self._theory.coarse or not self._wrong.isdisjoint(self._graph.upstream[stage]):
            # A faulty result can be near enough to be right here, and show only further on.
            low, high = answer.follows
            results = self.results(node)
            branches += (b for b in results if b[1] and b[0][0] <= high and low <= b[0][-1])
        return self._widened(stage, branches)

    def settle_wrong(
        self, stage: str, answer: Answer, faults: int, matched: Span | None, results: list[Branch]
    ) -> None:
        """Later work may start from the typed value, its unrounded self, or the right value."""
        value = answer.value
        spans = [(value - answer.half_unit, value + answer.half_unit)]
        if stage in MEANS and "n" in self._keys:
            # Σx² − n·x̄² magnifies any slack in a mean, so only what it could have been is kept.
            behind = round(value * self._keys["n"]) / self._keys["n"]
            near = {value, self._rounded(stage, value), behind}
            spans = [(each, each) for each in near if abs(each - value) <= answer.half_unit]
        if matched:
            spans.append((max(matched[0], answer.names[0]), min(matched[1], answer.names[1])))
        branches: list[Branch] = [(ends(*sorted(span)), faults) for span in spans]
        if stage == "slope":
            self._unrounded_slope = branches[-1][0] if matched else (answer.value,)
        # A fault in writing this answer down leaves the value behind it to be carried on.
        behind_it = faults & BIT[stage] and len(results) <= _FEW_WAYS
        right = [b for b in results if b[1] == 0 or (behind_it and not b[1] & THEORY)]
        if not faults & BARRED or not faults & THEORY:
            right += [branch for branch in results if branch[1] == THEORY]
        if self._by_means and stage in MEANS:
            right = []
        self._settled[stage] = _merged(branches + self._widened(stage, right))
        self._wrong.add(stage)
        self._settle(stage, answer, faults)

    def _settle(self, stage: str, answer: Answer, faults: int) -> None:
        self._typed[stage] = ((answer.value,), faults)
        if self._carried:
            for node in self._graph.downstream[stage]:
                self._carried.pop(node, None)

    def _by_routes(self, node: str) -> list[Branch]:
        branches: list[Branch] = []
        from_means = FROM_THE_MEANS.get(node) if "xs" in self._keys else None
        for formula, nodes in self._graph.routes[node]:
            # The route by z-scores repeats the one before it, unless it gets round a faulty Sxy.
            if formula is R_FROM_Z_SCORES and not (
                self._by_means or "sxy" in self._theory.formulas
            ):
                continue
            if from_means and (formula is from_means) != self._by_means:
                continue
            results = self._applied(formula, [self.held(name) for name in nodes])
            branches += map(self._with_table_rounding, results) if formula in _TABLED else results
        return _merged(branches)

    def _with_table_rounding(self, branch: Branch) -> Branch:
        """A sum that is not whole had terms to round, each by up to half a unit."""
        low, high, faults = branch[0][0], branch[0][-1], branch[1]
        if low == high and low % 1 == 0:
            return branch
        slack = self._keys["n"] * 0.5 * 10.0 ** -self._scheme.precision.carried_places(1.0)
        return (low - slack, high + slack), faults

    def _applied(self, formula: Formula, inputs: list[list[Branch]]) -> list[Branch]:
        lines = _NO_LINES
        if uses_line(formula):
            lines = self._lines()
            for name in COEFFICIENTS:
                inputs[formula.inputs.index(name)] = [((), 0)]
        branches: list[Branch] = []
        for chosen in product(*inputs):
            points, faults = [], 0
            for values, behind in chosen:
                points.append(values)
                faults |= behind
            for pairs, line_faults in lines:
                results = sweep_lines(formula, points, pairs) if pairs else sweep(formula, points)
                if results:
                    low, high = min(results), max(results)
                    branches.append(((low,) if low == high else (low, high), faults | line_faults))
        return branches

    def _lines(self) -> list[tuple[list[Line], int]]:
        """The lines that the student may have gone on with, in families that are kept apart."""
        lines: list[tuple[list[Line], int]] = []
        if "slope" in self._typed and "intercept" in self._typed:
            ((b,), b_faults), ((a,), a_faults) = self._typed["slope"], self._typed["intercept"]
            rounded = (self._rounded("slope", b), self._rounded("intercept", a))
            lines += [([line], b_faults | a_faults) for line in {(b, a), rounded}]
            lines.append(([(slope, a) for slope in self._unrounded_slope], b_faults | a_faults))
        theory = self._theory
        replaced = "intercept" in (*self._graph.known, *theory.values, *theory.formulas)
        for slopes, b_faults in self.held("slope"):
            slopes = (*slopes, sum(slopes) / len(slopes))
            lines += [
                (list(product(slopes, intercepts)), b_faults | a_faults)
                for intercepts, a_faults in self.held("intercept")
                if replaced or a_faults & BIT["intercept"]
            ]
            if not replaced:
                lines += self._lines_through_means(slopes, b_faults)
        return lines

    def _lines_through_means(self, slopes: Points, faults: int) -> list[tuple[list[Line], int]]:
        lines = []
        for (mean_x, x_faults), (mean_y, y_faults) in product(
            self.held("mean_x"), self.held("mean_y")
        ):
            fitting = [(b, a) for b in slopes for a in sweep(INTERCEPT, [mean_y, (b,), mean_x])]
            fitting += [(b, self._rounded("intercept", a)) for b, a in fitting]
            lines.append((fitting, faults | x_faults | y_faults))
            if "intercept" not in self._typed:
                written = [(self._rounded("slope", b), a) for b, a in fitting]
                lines.append((written, faults | x_faults | y_faults))
        return lines

    def _rounded(self, stage: str, value: float) -> float:
        return round(value, self._scheme.precision_of(stage).carried_places(value))

    def _widened(self, stage: str, branches: list[Branch]) -> list[Branch]:
        """The branches, with room for sound rounding; barred where they are impossible."""
        places = self._scheme.precision_of(stage).carried_places
        widened = []
        for points, faults in branches:
            low, high = points[0], points[-1]
            if low != high or low % 1:
                kept = places(low if abs(low) > abs(high) else high)
                low = min(low, neighbours(low, kept)[0])
                high = max(high, neighbours(high, kept)[1])
            if faults:
                least, most = limits(stage, self._data)
                faults |= FROM_IMPOSSIBLE if high < least or low > most else 0
            widened.append((ends(low, high), faults))
        widened = _merged(widened)
        if len(widened) <= 2 * _KEPT:
            return widened
        # Work that ignores every earlier fault, or carries them all, is likelier than a mixture.
        return widened[:_KEPT] + widened[-_KEPT:]


def _coarsened(branches: list[Branch], places: int) -> list[Branch]:
    rounded = {
        ((value,), faults | THEORY)
        for points, faults in branches
        for point in points
        for value in neighbours(point, places)
    }
    return sorted(rounded)


def _merged(branches: list[Branch]) -> list[Branch]:
    """Branches that overlap and have the same faults become one; the simplest come first."""
    if len(branches) < 2:
        return branches
    merged: list[Branch] = []
    for points, faults in sorted(branches, key=_simplest_first):
        if merged and merged[-1][1] == faults:
            before = merged[-1][0]
            if points[0] <= before[-1] + 1e-9 * abs(before[-1]):
                merged[-1] = (ends(before[0], max(before[-1], points[-1])), faults)
                continue
        merged.append((points, faults))
    return merged


def _simplest_first(branch: Branch) -> tuple[int, int, float]:
    return branch[1].bit_count(), branch[1], branch[0][0]
