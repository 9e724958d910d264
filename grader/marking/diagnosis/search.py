"""The account of a whole sheet that needs the fewest faults."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, compress, product, starmap
from typing import NamedTuple

from grader.marking.acceptance import Acceptance
from grader.marking.diagnosis import guesses, theories
from grader.marking.diagnosis.answer import NumericAnswer
from grader.marking.diagnosis.branches import (
    AT_ANY_STAGE,
    FROM_IMPOSSIBLE,
    FROM_TRIVIAL,
    THEORY,
    UNSURE,
    Branch,
    best_fit,
    fault_bits,
)
from grader.marking.diagnosis.evidence import Evidence, EvidenceCheck
from grader.marking.diagnosis.findings import (
    NAMED,
    SLIP,
    TOO_FEW_DIGITS,
    UNEXPLAINED,
    Finding,
    find,
    following,
    narrow_results,
)
from grader.marking.diagnosis.point_trails import WrittenTrail, of_each_habit
from grader.marking.diagnosis.rough_work import RoughWork
from grader.marking.diagnosis.trail import Settled, Theory, Trail
from grader.marking.spans import sweep
from grader.regression.stage import Stage
from grader.regression.stages.summaries import FROM_THE_MEANS, MEANS

_TIE = 1e-9
# Another way of working is believed if it turns up a named mistake, but not for a mere slip.
_UNUSUAL_WAY = 0.65
_ENOUGH_FOLLOW = 3


class _Way(NamedTuple):
    """An order of working, and whether the centred sums came from the means."""

    order: list[str]
    by_means: bool


class Explanation(NamedTuple):
    """A finding for each wrong answer. In its faults, THEORY stands for the stage `charged`."""

    cost: float
    findings: dict[str, Finding]
    charged: str | None = None


def diagnose(acceptance: Acceptance, answers: Mapping[str, NumericAnswer]) -> Explanation:
    """Explain the wrong answers among `answers`, which come in the order of working."""
    return _Diagnosis(acceptance, answers).best_explanation()


class _Diagnosis:
    """The search through one sheet: a plain walk first, then a walk under each theory."""

    def __init__(self, acceptance: Acceptance, answers: Mapping[str, NumericAnswer]) -> None:
        self._acceptance = acceptance
        self._stages = acceptance.graph.stages
        self._answers = answers
        self._wrong = {stage: answer for stage, answer in answers.items() if not answer.correct}
        # The way of working, the account with no theory, and the best account so far.
        self._order, self._by_means = list(answers), False
        self._plain = self._best = Explanation(0, {})
        self._sight: list[list[str]] = []
        self._shared: dict[object, list[Branch]] = {}

    def best_explanation(self) -> Explanation:
        acceptance, answers = self._acceptance, self._answers
        ways = self._ways()
        way = next(ways)
        walk = self._walk(way)
        first, finding = next(walk)
        direct = self._stages[first].sensitivity == "direct"
        if finding.cost == UNEXPLAINED and direct and self._all_from_other_data(first):
            return self._best
        self._start_from(_explanation([(first, finding), *walk]), way)
        for way in ways:
            if self._plain.cost > TOO_FEW_DIGITS + _UNUSUAL_WAY:
                explanation = _explanation(self._walk(way))
                if explanation.cost + _UNUSUAL_WAY < self._plain.cost:
                    self._start_from(explanation, way)
        if len(answers) > 2 and len({answer.value for answer in answers.values()}) == 1:
            return self._best  # one number in every box is no attempt to look into
        # A theory can improve only on a finding that costs something.
        roots = {s: answers[s] for s, finding in self._plain.findings.items() if finding.cost}
        # Other data cannot tie with a named mistake in x or y alone that later answers follow.
        of_one_variable = bool(self._stages[first].variable)
        if self._plain.cost > NAMED or not of_one_variable or len(self._wrong) < _ENOUGH_FOLLOW:
            self._try(NAMED, theories.about_the_dataset(acceptance, roots))
        before = self._best.cost
        self._try(NAMED, theories.about_unasked_steps(acceptance.graph, frozenset(answers)))
        # A fault in a summary that nobody saw is no surer than early rounding that fits as well.
        cost = NAMED if self._best.cost < before and self._blames_a_summary() else SLIP
        self._try(cost, theories.about_early_rounding(acceptance, roots, cost))
        if any(finding.cost >= SLIP for finding in self._best.findings.values()):
            self._try(guesses.SEEN_TOTAL, guesses.seen_total_slips(acceptance, answers))
            self._try(guesses.GUESS, guesses.guesses(acceptance, answers))
        return self._best

    def _blames_a_summary(self) -> bool:
        """Whether the best theory so far is about means, sums or standard deviations."""
        charged = self._best.charged
        steps = self._best.findings[charged].causes[0].stages if charged else ()
        return any(self._stages[step].steady for step in steps)

    def _start_from(self, plain: Explanation, way: _Way) -> None:
        self._plain = self._best = plain
        order, self._by_means = way
        self._order = order
        costs = (plain.findings[stage].cost if stage in plain.findings else 0 for stage in order)
        unexplained = [at for at, cost in enumerate(costs, 1) if cost == UNEXPLAINED]
        self._sight = [order[:end] for end in (*unexplained, None, None)[:2]]

    def _all_from_other_data(self, first: str) -> bool:
        """Whether one mistake with the dataset explains everything, sparing the longest walks."""
        unknown = dict.fromkeys(self._wrong, Finding(UNEXPLAINED))
        self._start_from(Explanation(SLIP, unknown), _Way(self._order, False))
        self._try(NAMED, theories.about_the_dataset(self._acceptance, {first: self._wrong[first]}))
        return self._best is not self._plain

    def _ways(self) -> Iterator[_Way]:
        """The ways in which the work may have been done, the most usual first."""
        by_means = (False, True) if self._may_be_by_means() else (False,)
        return starmap(_Way, product(self._orders(), by_means))

    def _may_be_by_means(self) -> bool:
        """Whether Σx² − n·x̄² with a wrong mean comes near any later answer: a cheap first test."""
        graph, keys = self._acceptance.graph, self._acceptance.keys
        means = {name: self._wrong[name].value for name in MEANS if name in self._wrong}
        if not means or "xs" not in keys:
            return False
        if FROM_THE_MEANS.keys().isdisjoint(self._wrong):
            return True  # later answers can come from the sums by too many routes to try here
        values = keys | means
        for step, formula in graph.steps(self._wrong).items():
            if step in means or step in MEANS or not self._stages[step].steady:
                continue
            formula = FROM_THE_MEANS.get(step, formula)
            if not values.keys() >= set(formula.inputs):
                return True
            # With no value, as after a negative Sxx, other routes may still have one.
            results = sweep(formula, [(values[name],) for name in formula.inputs])
            answer = self._wrong.get(step)
            if not results or (answer and answer.roughly(results[0])):
                return True
            values[step] = answer.value if answer else results[0]
        return not any(self._stages[stage].steady for stage in self._wrong if stage not in means)

    def _orders(self) -> Iterator[list[str]]:
        """The orders in which the work may have been done, the sheet's own first."""
        asked = self._acceptance.scheme.ask
        # An r of 1 is charged where it stands, and not taken to follow from a later slope.
        usable = {
            s for s, answer in self._wrong.items() if not _trivial(self._stages[s], answer.value)
        }
        pairs = [pair for pair in self._acceptance.graph.interchangeable if usable >= set(pair)]
        reversed_on_sheet = [
            a in asked and b in asked and asked.index(b) < asked.index(a) for a, b in pairs
        ]
        for swaps in product(*((first, not first) for first in reversed_on_sheet)):
            order = list(self._answers)
            # One at a time, since two pairs may share a stage, as t does with F and with its SE.
            for one, other in compress(pairs, swaps):
                order = [{one: other, other: one}.get(stage, stage) for stage in order]
            yield order

    def _walk(self, way: _Way) -> Iterator[tuple[str, Finding]]:
        """Explain each wrong answer in turn by what went before it."""
        order, by_means = way
        trail, left = (
            Trail(self._acceptance, by_means=by_means, shared=self._shared),
            len(self._wrong),
        )
        for stage in order:
            answer = self._answers[stage]
            if answer.correct:
                trail.settle(stage, Settled(answer))
                continue
            finding = find(trail, stage, answer, narrow_results(trail, stage, answer))
            yield stage, finding
            if not (left := left - 1):
                return
            self._settle(trail, stage, finding)

    def _try(self, cost: float, candidates: Iterable[Theory]) -> None:
        if cost > self._best.cost + _TIE:
            return
        for theory in candidates:
            if cost > self._best.cost + _TIE:
                return
            explanation = self._test(theory) if self._plausible(theory) else None
            if explanation is None:
                continue
            if any(f.cost == UNEXPLAINED for f in explanation.findings.values()):
                # Now that the theory is borne out, it may lie behind an earlier mistake too.
                explanations = (explanation, self._test(theory, assumed=True) or explanation)
                explanation = min(explanations, key=lambda each: each.cost)
            if explanation.cost < self._best.cost - _TIE:
                self._best = explanation
            elif explanation.cost < self._best.cost + _TIE:
                self._best = _with_ties(self._best, explanation)

    def _within_sight(self, theory: Theory) -> list[str]:
        """The stages at which a theory may first show.

        Past unexplained answers, so many values are possible that a match would be chance. One
        is allowed, which may be the theory and another mistake together.
        """
        return self._sight[0 if theory.coarse else 1]

    def _plausible(self, theory: Theory) -> bool:
        """Whether a theory reaches a wrong answer while it could still be the cheapest."""
        if theory.shows_at and theory.shows_at.isdisjoint(self._wrong):
            return False
        rough = RoughWork(self._acceptance, self._answers, theory)
        touched = rough.touched
        room = self._best.cost - theory.cost + _TIE
        for stage in self._within_sight(theory):
            plain = self._plain.findings.get(stage)
            if plain is None:
                bound = stage in touched and (theory.binding is None or stage in theory.binding)
                if bound and not rough.could_give(stage):
                    return False
                continue
            # An answer that is only short of digits has to fit as a right one does.
            only_short = plain.cost == TOO_FEW_DIGITS and not plain.faults
            settled = only_short and self._stages[stage].steady and not theory.coarse
            if stage in touched and plain.cost and not settled:
                if rough.could_give(stage):
                    return True
                # With a second mistake on top of the theory, it may yet cost less than it does now.
                room -= min(plain.cost, TOO_FEW_DIGITS)
            else:
                room -= plain.cost
            if room < 0:
                return False
        return False

    def _test(self, theory: Theory, *, assumed: bool = False) -> Explanation | None:
        """Walk the sheet under a theory. None if it does not fit, or cannot beat the best so far.

        Unless the theory is `assumed`, it is charged only for an answer that it explains alone.
        """
        trail = Trail(self._acceptance, theory, by_means=self._by_means, shared=self._shared)
        binding = self._acceptance.graph.reached_from(theory.changed)
        if theory.binding is not None:
            binding &= theory.binding
        findings: dict[str, Finding] = {}
        cost, charged, confirmations = theory.cost, None, 0
        evidence: Evidence | None = None
        for stage in self._order:
            answer = self._answers[stage]
            if answer.correct:
                if stage in binding and not self._fits_right_answer(trail, stage):
                    return None
                trail.settle(stage, Settled(answer))
                continue
            plain, results = self._plain.findings[stage], narrow_results(trail, stage, answer)
            if charged:
                # After a loose fit, a second answer that has no other account may be one too.
                loose = evidence and evidence.loose and plain.cost >= SLIP
                carried = trail.results(stage) if loose else results
                finding = following(carried, answer.follows, THEORY)
            elif stage in self._within_sight(theory):
                check = EvidenceCheck(trail, self._answers, self._plain.findings, stage)
                evidence = check.among(results)
                finding = evidence.finding if evidence else None
                cost += evidence.doubt if evidence else 0
            else:
                return None
            if finding:
                # A guess is not borne out by an answer that already had an explanation, nor by
                # one in which it cancels out.
                cancels = finding.matched and finding.matched.holds(self._acceptance.keys[stage])
                confirmations += theory.cost < guesses.GUESS or (
                    plain.cost >= NAMED and not cancels
                )
            elif self._best.cost - cost < TOO_FEW_DIGITS - _TIE and plain.cost:
                finding = following(results, answer.follows, None if charged else AT_ANY_STAGE)
                if finding is None:
                    return None
            elif charged or (assumed and plain.cost == UNEXPLAINED):
                finding = find(trail, stage, answer, results)
            else:
                finding = plain
            cost += finding.cost
            if cost > self._best.cost + _TIE:
                return None
            self._settle(trail, stage, finding)
            if finding.faults & THEORY and charged is None:
                charged = stage
                cause = evidence.cause if evidence else theory.cause
                finding = finding._replace(causes=(cause, *finding.causes))
            findings[stage] = finding
        fitting = [
            s for s in theory.shows_at or () if s not in findings or findings[s].faults & THEORY
        ]
        if confirmations < theory.confirmations or (theory.shows_at and len(fitting) < 2):
            return None
        return Explanation(cost, findings, charged)

    def _fits_right_answer(self, trail: Trail, stage: str) -> bool:
        """Whether a right answer could still have been given under the trail's theory."""
        window = self._answers[stage].follows
        fit = best_fit(trail.results(stage), window)
        if not (fit and fit.faults & THEORY and trail.theory.coarse) or self._stages[stage].steady:
            return fit is not None
        # Here the usual room for rounding is as wide as the fault that is being tried.
        trails = chain([WrittenTrail.retracing(trail)], of_each_habit(trail))
        return any(best_fit(each.results(stage), window) for each in trails)

    def _settle(self, trail: Trail, stage: str, finding: Finding) -> None:
        """Let later work start from a wrong answer, with the faults that it now carries."""
        answer = self._answers[stage]
        faults = finding.faults | (fault_bits(self._acceptance.graph)[stage] if finding.cost else 0)
        if finding.cost == UNEXPLAINED:
            faults |= UNSURE
        if not self._acceptance.limits(stage).holds(answer.value):
            faults |= FROM_IMPOSSIBLE
        if finding.cost and _trivial(self._stages[stage], answer.value):
            faults |= FROM_TRIVIAL
        found = finding.matched, finding.formula, finding.meant, finding.steps
        trail.settle(stage, Settled(answer, faults, *found))


def _explanation(walk: Iterable[tuple[str, Finding]]) -> Explanation:
    findings = dict(walk)
    return Explanation(sum(finding.cost for finding in findings.values()), findings)


def _trivial(stage: Stage, value: float) -> bool:
    """Whether the steps that use this value take no working."""
    return value == 0 or (stage.share and abs(value) == 1)


def _with_ties(best: Explanation, other: Explanation) -> Explanation:
    """Add another account's names, where it charges the very same stages."""
    charges = [
        {s for s, f in explanation.findings.items() if f.causes} for explanation in (best, other)
    ]
    if other.charged is None or charges[0] != charges[1]:
        return best
    finding = best.findings[other.charged]
    cause = other.findings[other.charged].causes[0]
    if finding.cost == TOO_FEW_DIGITS or cause.mistake in (c.mistake for c in finding.causes):
        return best
    tied = finding._replace(causes=(*finding.causes, cause))
    return best._replace(findings=best.findings | {other.charged: tied})
