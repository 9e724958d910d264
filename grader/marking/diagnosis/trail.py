"""The values that one student may have held at each step, given what they typed before it."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple, Self

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.branches import (
    FROM_IMPOSSIBLE,
    THEORY,
    Branch,
    exactly,
    fault_bits,
    merged,
    told_apart,
)
from grader.marking.precision import cut, neighbours, room_for_rounded_residuals
from grader.marking.results import Cause
from grader.marking.spans import (
    Coefficients,
    Points,
    Span,
    few_combinations,
    span_of,
    sweep,
    sweep_lines,
    uses_line,
)
from grader.regression.formula import Formula
from grader.regression.stages.fit import SSE_FROM_RESIDUALS
from grader.regression.stages.line import (
    COEFFICIENTS,
    INTERCEPT,
    R_FROM_COVARIANCE,
    R_FROM_Z_SCORES,
    is_far_from_zero,
)
from grader.regression.stages.summaries import FROM_THE_DEVIATIONS, FROM_THE_MEANS, MEANS, VARIANCES

MOST_BRANCHES = 16
_VARIANCES = frozenset(VARIANCES)
_TABLED = frozenset(FROM_THE_DEVIATIONS.values())


class Theory(NamedTuple):
    """A fault that shows at no one stage: it is in the data, or in a step that was not asked."""

    cause: Cause
    cost: float
    # The right answers that it must fit as well. None stands for all of them.
    binding: frozenset[str] | None
    # What it replaces: the data or a step's value, a step's formula, or the places that it keeps.
    values: Mapping[str, Span] = {}
    formulas: Mapping[str, Formula] = {}
    coarse: Mapping[str, int] = {}
    # How many wrong answers it must explain.
    confirmations: int = 1
    # The answers that come straight from it, where these are known: one of them must be wrong.
    shows_at: frozenset[str] | None = None

    @property
    def changed(self) -> frozenset[str]:
        """The steps, or the data, that it acts on."""
        return frozenset((*self.values, *self.formulas, *self.coarse))


NO_THEORY = Theory(Cause(""), 0, frozenset())


class Settled(NamedTuple):
    """An answer that has been accounted for, and that later work may start from."""

    answer: NumericAnswer
    faults: int = 0
    # The results that it was taken for, and the wrong formula that gave them, if one did.
    matched: Span | None = None
    formula: Formula | None = None
    # Where the fault was only in writing it down, the value that was meant.
    meant: Branch | None = None
    # The `faulty_steps` and `sound_steps` that it shows to have been taken.
    steps: tuple[int, int] = (0, 0)


class LineFamily(NamedTuple):
    """Lines that differ only by their rounding, and the faults behind them."""

    lines: list[Coefficients]
    faults: int = 0


class Trail:
    """The values that a student may have held, with room for sound rounding at every step.

    Answers are settled in the order of working, and later work starts from what was typed. The
    steps that have no answer are worked out on demand.

    A student finds all three centred sums `by_means`, as Σx² − n·x̄², or none of them. That route
    magnifies a wrong mean so much that mixing it with the others would reach almost any value.
    """

    def __init__(
        self,
        acceptance: Acceptance,
        theory: Theory = NO_THEORY,
        *,
        by_means: bool = False,
        shared: dict[object, list[Branch]] | None = None,
    ) -> None:
        """`shared` keeps the steps that are worked out, for other trails through the same sheet."""
        self._shared = shared
        self.acceptance = acceptance
        self.theory = theory
        self.by_means = by_means
        self.settled: dict[str, Settled] = {}
        self._graph = acceptance.graph
        self._stages = acceptance.graph.stages
        self._keys = acceptance.keys
        self._scheme = acceptance.scheme
        changed = {name: span.low for name, span in theory.values.items()}
        self._data = self._keys | changed if changed else self._keys
        self._faulty = {*theory.values, *theory.formulas}
        self._held: dict[str, list[Branch]] = {}
        self._routed: dict[str, list[Branch]] = {}

    @classmethod
    def retracing(cls, trail: "Trail") -> Self:
        """A trail of this kind through the answers that another has settled."""
        again = cls(trail.acceptance, trail.theory, by_means=trail.by_means)
        for stage, settled in trail.settled.items():
            again.settle(stage, settled)
        return again

    def settle(self, stage: str, settled: Settled) -> None:
        self.settled[stage] = settled
        if not settled.answer.correct:
            self._faulty.add(stage)
        if self._held:
            for node in self._graph.downstream[stage]:
                self._held.pop(node, None)
                self._routed.pop(node, None)

    def results(self, node: str) -> list[Branch]:
        """What the sound routes give, from the values that the student held."""
        stage = self._graph.stage_of[node]
        if stage in self.theory.values:
            return [Branch(*self.theory.values[stage], THEORY)]
        if stage in self.theory.formulas:
            wrong = self.through(self.theory.formulas[stage], node)
            return [each.between(each.low, each.high, each.faults | THEORY) for each in wrong]
        return self._by_routes(node)

    def through(self, formula: Formula, node: str) -> list[Branch]:
        """What another formula gives at a node."""
        stage = self._graph.stage_of[node]
        inputs = [
            self._carried(stage, self._by_routes(node)) if name == node else self.held(name)
            for name in self._graph.inputs_at(node, formula.inputs)
        ]
        return merged(self._applied(formula, inputs)) if inputs else []

    def clearly_misses(self, formula: Formula, stage: str, answer: NumericAnswer) -> bool:
        """A shortcut past `through`, for when nothing has gone wrong so far."""
        if self._faulty or self.theory.coarse or not self._stages[stage].steady:
            return False
        try:
            result = formula.compute(*[self._keys[name] for name in formula.inputs])
        except (KeyError, ArithmeticError, ValueError):
            return False
        return not answer.roughly(result)

    def held(self, node: str) -> list[Branch]:
        """What the student may have carried forward from a step."""
        branches = self._held.get(node)
        if branches is None:
            stage = self._graph.stage_of.get(node)
            if stage is None:
                faults = THEORY if node in self.theory.values else 0
                branches = [exactly(self._data[node], faults)]
            elif stage not in self.settled:
                branches = told_apart(self._worked_out(node, stage), fault_bits(self._graph)[stage])
            elif self.settled[stage].answer.correct:
                branches = self._from_right_answer(node, stage)
            else:
                steps = self.settled[stage].steps
                typed = self._from_wrong_answer(node, stage)
                branches = [Branch(each.low, each.high, each.faults, *steps) for each in typed]
            if stage is not None and stage in self.theory.coarse:
                branches = _coarsened(branches, self.theory.coarse[stage])
            self._held[node] = branches
        return branches

    def _worked_out(self, node: str, stage: str) -> list[Branch]:
        """A step that has no answer. Most theories leave most such steps as they were."""
        theory, upstream = self.theory, self._graph.upstream[stage]
        changed = (*theory.values, *theory.formulas)
        if self._shared is None or stage in changed or not upstream.isdisjoint(changed):
            return self._carried(stage, self.results(node))
        key = (
            *(node, self.by_means, bool(theory.coarse)),
            *((name, places) for name, places in theory.coarse.items() if name in upstream),
            *(each for name, each in self.settled.items() if name in upstream),
        )
        if key not in self._shared:
            self._shared[key] = self._carried(stage, self.results(node))
        return self._shared[key]

    def _from_right_answer(self, node: str, stage: str) -> list[Branch]:
        answer = self.settled[stage].answer
        key, value = self._keys[stage], answer.value
        # From r on, routes differ, and the digits behind a typed value need not be the key's.
        direct = self._stages[stage].sensitivity == "direct"
        low, high = (value, value) if direct else answer.fuller
        if abs(value - key) <= 2 * answer.half_unit:
            branches = [Branch(min(low, key), max(high, key))]
        else:
            branches = [exactly(key), Branch(low, high)]
        return self._carried(stage, branches + self._faulty_yet_right(node, stage))

    def _faulty_yet_right(self, node: str, stage: str) -> list[Branch]:
        """Faulty results that are near enough to be right here, and may show further on."""
        if not self.theory.coarse and self._faulty.isdisjoint(self._graph.upstream[stage]):
            return []
        window = self.settled[stage].answer.follows
        return [
            Branch(max(each.low, window.low), min(each.high, window.high), each.faults)
            for each in self.results(node)
            if each.faults and each.meets(window)
        ]

    def _from_wrong_answer(self, node: str, stage: str) -> list[Branch]:
        """The typed value, and the fuller digits behind it. The key never stands in for it."""
        answer, faults, matched, _, meant, _ = self.settled[stage]
        if stage in MEANS and "n" in self._keys:
            # Σx² − n·x̄² magnifies any slack in a mean, so only what it could have been is kept.
            behind = round(answer.value * self._keys["n"]) / self._keys["n"]
            near = {answer.value, *self._as_asked(stage, answer.value), behind}
            branches = [exactly(each, faults) for each in near if answer.fuller.holds(each)]
        else:
            # One who typed more digits than were asked may still have gone on with those asked.
            carried = span_of((*answer.fuller, *self._as_asked(stage, answer.value)))
            branches = [Branch(*carried, faults)]
        if matched:
            ends = max(matched.low, answer.names.low), min(matched.high, answer.names.high)
            branches.append(Branch(min(ends), max(ends), faults))
        if meant and not (self.by_means and stage in MEANS):
            branches += self._carried(stage, [meant])
        return merged(branches)

    def _by_routes(self, node: str) -> list[Branch]:
        if node not in self._routed:
            self._routed[node] = self._by_each_route(node)
        return self._routed[node]

    def _by_each_route(self, node: str) -> list[Branch]:
        branches: list[Branch] = []
        from_means = FROM_THE_MEANS.get(node) if "xs" in self._keys else None
        for formula, nodes in self._graph.routes[node]:
            if formula is R_FROM_Z_SCORES and not self._z_scores_differ():
                continue
            if self._adds_little(formula):
                continue
            if from_means and (formula is from_means) != self.by_means:
                continue
            results = self._applied(formula, [self.held(name) for name in nodes])
            if formula is SSE_FROM_RESIDUALS:
                results = list(map(self._with_rounded_residuals, results))
            branches += map(self._with_table_rounding, results) if formula in _TABLED else results
        return merged(branches)

    def _adds_little(self, formula: Formula) -> bool:
        """Whether a route only goes round by variances that the student did not give.

        It differs from the others in the last digit. That counts for a slope that follows on, but
        not for r, nor beside a value that was rounded too early.
        """
        if _VARIANCES.isdisjoint(formula.inputs) or not _VARIANCES.isdisjoint(self.settled):
            return False
        return formula in R_FROM_COVARIANCE or bool(self.theory.coarse)

    def _z_scores_differ(self) -> bool:
        """Whether r by z-scores gets round a faulty Sxy. Otherwise it repeats another route."""
        fault = self.theory.formulas.get("sxy")
        # Whoever mishandles the products of deviations does the same to those of z-scores.
        in_a_total = fault is not None and "xs" not in fault.inputs
        return self.by_means or in_a_total

    def _with_table_rounding(self, branch: Branch) -> Branch:
        """A sum that is not whole had terms to round, each by up to half a unit."""
        if branch.low == branch.high and branch.low % 1 == 0:
            return branch
        slack = self._keys["n"] * 0.5 * 10.0 ** -self._scheme.precision.carried_places(1.0)
        return branch.between(branch.low - slack, branch.high + slack)

    def _with_rounded_residuals(self, sse: Branch) -> Branch:
        if not sse.faults:
            return sse
        slack = room_for_rounded_residuals(sse.high, self._keys["n"], self._scheme.precision)
        return sse.between(sse.low - slack, sse.high + slack)

    def _applied(self, formula: Formula, inputs: list[list[Branch]]) -> list[Branch]:
        families = [LineFamily([])]
        if uses_line(formula):
            families = self._lines()
            for name in COEFFICIENTS:
                inputs[formula.inputs.index(name)] = [exactly(0)]  # the lines supply these
        branches: list[Branch] = []
        for chosen in few_combinations(inputs):
            points, faults, faulty, sound = [], 0, 0, 0
            for branch in chosen:
                points.append(branch.ends)
                faults |= branch.faults
                faulty |= branch.faulty_steps
                sound |= branch.sound_steps
            if faulty & sound:
                continue
            for lines, line_faults in families:
                results = sweep_lines(formula, points, lines) if lines else sweep(formula, points)
                if results:
                    ends = min(results), max(results)
                    branches.append(Branch(*ends, faults | line_faults, faulty, sound))
        return branches

    def _lines(self) -> list[LineFamily]:
        """The lines that the student may have gone on with."""
        families = self._typed_lines()
        replaced = self._graph.definitions.get("intercept") is not INTERCEPT or any(
            "intercept" in each for each in (self.theory.values, self.theory.formulas)
        )
        own_fault = fault_bits(self._graph).get("intercept", 0)
        # Far from 0, a typed line goes as a pair: any other slope with it is quite another line.
        paired = bool(families) and is_far_from_zero(self._keys)
        for slope in self.held("slope"):
            slopes = {*slope.ends, (slope.low + slope.high) / 2}
            for intercept in () if paired else self.held("intercept"):
                if replaced or intercept.faults & own_fault or "intercept" in self.theory.coarse:
                    lines = [Coefficients(b, a) for b in slopes for a in intercept.ends]
                    families.append(LineFamily(lines, slope.faults | intercept.faults))
            if not replaced:
                families += self._lines_through_means(tuple(slopes), slope.faults)
        return families

    def _typed_lines(self) -> list[LineFamily]:
        """The typed intercept, with the typed slope or with the fuller digits behind that."""
        slope, intercept = map(self.settled.get, COEFFICIENTS)
        if not slope or not intercept:
            return []
        b, a = slope.answer.value, intercept.answer.value
        lines = {Coefficients(b, a), *self._line_as_asked(b, a)}
        if slope.answer.correct:
            lines.add(Coefficients(key := self._keys["slope"], a))
        if slope.answer.correct and not intercept.answer.correct:
            # Nothing then says how many of the slope's digits went with this intercept.
            places = self._scheme.carried_places("slope", key)
            for finer in (places + 1, places + 2):
                lines |= {Coefficients(round(key, finer), a), Coefficients(cut(key, finer), a)}
        faults = slope.faults | intercept.faults
        families = [LineFamily([line], faults) for line in lines]
        if "slope" in self.theory.coarse:
            coarse = neighbours(b, self.theory.coarse["slope"])
            families += (LineFamily([Coefficients(each, a)], faults | THEORY) for each in coarse)
        elif not slope.answer.correct:
            for fuller in self.held("slope"):
                lines_behind = [Coefficients(each, a) for each in fuller.ends]
                families.append(LineFamily(lines_behind, fuller.faults | intercept.faults))
        return families

    def _lines_through_means(self, slopes: Points, faults: int) -> list[LineFamily]:
        families = []
        for mean_x, mean_y in product(self.held("mean_x"), self.held("mean_y")):
            behind = faults | mean_x.faults | mean_y.faults
            exact = [
                Coefficients(b, a)
                for b in slopes
                for a in sweep(INTERCEPT, [mean_y.ends, (b,), mean_x.ends])
            ]
            rounded = [
                Coefficients(b, each) for b, a in exact for each in self._as_asked("intercept", a)
            ]
            families.append(LineFamily(list({*exact, *rounded}), behind))
            if "intercept" not in self.settled:
                written = {line for b, a in exact for line in self._line_as_asked(b, a)}
                families.append(LineFamily(list(written), behind))
        return families

    def _line_as_asked(self, slope: float, intercept: float) -> list[Coefficients]:
        slopes, intercepts = self._as_asked("slope", slope), self._as_asked("intercept", intercept)
        return list(map(Coefficients, slopes, intercepts))

    def _as_asked(self, stage: str, value: float) -> Points:
        """The value rounded, and cut, to the places that sound work keeps."""
        places = self._scheme.carried_places(stage, value)
        if self._stages[stage].enough_places is not None:  # tables differ in their decimals
            return round(value, places), round(value, places + 1)
        return round(value, places), cut(value, places)

    def _carried(self, stage: str, branches: list[Branch]) -> list[Branch]:
        """The branches, with room for sound rounding and cutting."""
        widened = []
        for branch in branches:
            low, high = branch.low, branch.high
            if low != high or low % 1 or not self._scheme.as_default:
                places = self._scheme.carried_places(stage, low if -low > high else high)
                low = min(low, cut(low, places) if low > 0 else neighbours(low, places)[0])
                high = max(high, cut(high, places) if high < 0 else neighbours(high, places)[1])
                if self._stages[stage].enough_places is not None:
                    # One table may round it down to 2.57, and another up to 2.571.
                    printed = (each for end in branch.ends for each in self._as_asked(stage, end))
                    low, high = span_of((low, high, *printed))
            widened.append(branch.between(low, high, self._barred(stage, branch)))
        widened = merged(widened)
        if len(widened) <= MOST_BRANCHES:
            return widened
        # Work that ignores every earlier fault, or carries them all, is likelier than a mixture.
        return widened[: MOST_BRANCHES // 2] + widened[-MOST_BRANCHES // 2 :]

    def _barred(self, stage: str, branch: Branch) -> int:
        """A branch's faults, and with them that it is impossible, if it is."""
        if not branch.faults:
            return 0
        least, most = self._stages[stage].limits_in(self._data)
        return branch.faults | (FROM_IMPOSSIBLE if branch.high < least or branch.low > most else 0)


def _coarsened(branches: list[Branch], places: int) -> list[Branch]:
    return merged(
        [
            branch.between(value, value, branch.faults | THEORY)
            for branch in branches
            for end in branch.ends
            for value in neighbours(end, places)
        ]
    )
