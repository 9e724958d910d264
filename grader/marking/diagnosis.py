"""The account of a whole sheet that needs the fewest faults."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from grader.marking import guesses, theories
from grader.marking.acceptance import Acceptance
from grader.marking.answer import Answer
from grader.marking.findings import (
    NAMED,
    SLIP,
    TOO_FEW_DIGITS,
    UNEXPLAINED,
    Finding,
    best_fit,
    find,
    following,
)
from grader.marking.limits import limits
from grader.marking.trail import BIT, FROM_IMPOSSIBLE, FROM_TRIVIAL, THEORY, Branch, Theory, Trail

# Either of each pair can be worked out from the other.
_EITHER_FIRST = (("r", "slope"), ("sse", "r_squared"))
_TIE = 1e-9


class Account(NamedTuple):
    """A finding for each wrong answer. In its faults, THEORY stands for the stage `charged`."""

    cost: float
    findings: dict[str, Finding]
    charged: str | None = None


def diagnose(acceptance: Acceptance, answers: Mapping[str, Answer]) -> Account:
    """Explain the wrong answers among `answers`, which come in the order of working."""
    return _Diagnosis(acceptance, answers).best_account()


class _Diagnosis:
    def __init__(self, acceptance: Acceptance, answers: Mapping[str, Answer]) -> None:
        self._acceptance = acceptance
        self._answers = answers
        self._wrong = {stage: answer for stage, answer in answers.items() if not answer.correct}
        accounts = [(self._walk(order), order) for order in self._orders()]
        self._plain, self._order = min(accounts, key=lambda pair: pair[0].cost)
        self._best = self._plain

    def best_account(self) -> Account:
        acceptance, graph = self._acceptance, self._acceptance.problem.graph
        self._try(NAMED, theories.about_the_dataset(acceptance, self._wrong))
        self._try(NAMED, theories.about_unasked_steps(graph, frozenset(self._answers)))
        self._try(SLIP, theories.about_early_rounding(acceptance, self._wrong))
        self._try(guesses.SEEN_TOTAL, guesses.seen_total_slips(acceptance, self._answers))
        self._try(guesses.GUESS, guesses.guesses(acceptance, self._answers))
        return self._best

    def _orders(self) -> Iterator[list[str]]:
        """The orders in which the work may have been done, the sheet's own first."""
        asked = self._acceptance.scheme.ask
        pairs = [pair for pair in _EITHER_FIRST if self._wrong.keys() >= set(pair)]
        reversed_on_sheet = [
            a in asked and b in asked and asked.index(b) < asked.index(a) for a, b in pairs
        ]
        for swaps in product(*((first, not first) for first in reversed_on_sheet)):
            swapped = {
                one: other
                for pair, swap in zip(pairs, swaps, strict=True)
                if swap
                for one, other in (pair, pair[::-1])
            }
            yield [swapped.get(stage, stage) for stage in self._answers]

    def _walk(self, order: list[str]) -> Account:
        """Explain each answer in turn by what went before it."""
        trail = Trail(self._acceptance)
        findings: dict[str, Finding] = {}
        for stage in order:
            answer = self._answers[stage]
            if answer.correct:
                tainted = not self._acceptance.problem.graph.upstream[stage].isdisjoint(findings)
                trail.settle_right(stage, answer, _fitting(trail, stage, answer) if tainted else ())
            else:
                results = trail.results(stage)
                findings[stage] = find(self._acceptance, trail, stage, answer, results)
                self._settle(trail, stage, findings[stage], results)
            if len(findings) == len(self._wrong):
                break
        return Account(sum(finding.cost for finding in findings.values()), findings)

    def _try(self, cost: float, candidates: Iterable[Theory]) -> None:
        if cost > self._best.cost + _TIE:
            return
        for theory in candidates:
            if cost > self._best.cost + _TIE:
                return
            account = self._test(theory) if self._plausible(theory) else None
            if account is None:
                continue
            if any(f.cost == UNEXPLAINED for f in account.findings.values()):
                # Now that the theory is borne out, it may lie behind an earlier mistake too.
                accounts = (account, self._test(theory, assumed=True) or account)
                account = min(accounts, key=lambda each: each.cost)
            if account.cost < self._best.cost - _TIE:
                self._best = account
            elif account.cost < self._best.cost + _TIE:
                self._best = _with_ties(self._best, account)

    def _plausible(self, theory: Theory) -> bool:
        """A quick look at changed data: with no room for a second fault, is it even close?"""
        alone = self._best.cost - theory.cost < TOO_FEW_DIGITS - _TIE or theory.confirmations > 1
        if not alone or not ("xs" in theory.values or "ys" in theory.values):
            return True
        acceptance = self._acceptance
        known = acceptance.keys | {name: points[0] for name, points in theory.values.items()}
        stage, answer = next(iter(self._wrong.items()))
        try:
            values = acceptance.problem.graph.evaluate(known, (stage,))
        except (ArithmeticError, ValueError):
            return False
        low, high = answer.names
        if stage in ("r", "slope") or "slope" not in values:
            slack = 0.02 * abs(answer.value) + high - low
            return bool(low - slack <= values[stage] <= high + slack)
        return True

    def _test(self, theory: Theory, *, assumed: bool = False) -> Account | None:
        """Walk the sheet under a theory. None if it does not fit, or cannot beat the best so far.

        Unless the theory is `assumed`, it is charged only for an answer that it explains alone.
        """
        trail = Trail(self._acceptance, theory)
        touched = self._acceptance.problem.graph.reached_from(
            frozenset((*theory.values, *theory.formulas, *theory.coarse))
        )
        findings: dict[str, Finding] = {}
        cost, charged, confirmations = theory.cost, None, 0
        for stage in self._order:
            answer = self._answers[stage]
            if answer.correct:
                fitting = _fitting(trail, stage, answer) if stage in touched else None
                if fitting == [] and stage in theory.binding:
                    return None
                trail.settle_right(stage, answer, fitting or ())
                continue
            plain, results = self._plain.findings[stage], trail.results(stage)
            finding = following(results, answer.follows if charged else answer.names, THEORY)
            if finding and (charged or plain.cost):
                confirmations += 1
            elif self._best.cost - cost < TOO_FEW_DIGITS - _TIE and plain.cost:
                finding = following(results, answer.follows)
                if finding is None:
                    return None
            elif charged or (assumed and plain.cost == UNEXPLAINED):
                finding = find(self._acceptance, trail, stage, answer, results)
            else:
                finding = plain
            cost += finding.cost
            if cost > self._best.cost + _TIE:
                return None
            self._settle(trail, stage, finding, results)
            if finding.faults & THEORY and charged is None:
                charged = stage
                finding = finding._replace(causes=(theory.cause, *finding.causes))
            findings[stage] = finding
        return Account(cost, findings, charged) if confirmations >= theory.confirmations else None

    def _settle(self, trail: Trail, stage: str, finding: Finding, results: list[Branch]) -> None:
        answer = self._answers[stage]
        faults = finding.faults | (BIT[stage] if finding.cost else 0)
        low, high = limits(stage, self._acceptance.keys)
        if not low <= answer.value <= high:
            faults |= FROM_IMPOSSIBLE
        if _trivial(stage, answer.value) and not faults & THEORY:
            faults |= FROM_TRIVIAL
        trail.settle_wrong(stage, answer, faults, finding.matched, results)


def _trivial(stage: str, value: float) -> bool:
    """Whether the steps that use this value take no working."""
    return value == 0 or (stage in ("r", "r_squared") and abs(value) == 1)


def _fitting(trail: Trail, stage: str, answer: Answer) -> list[Branch]:
    return [branch for branch in trail.results(stage) if best_fit([branch], answer.follows)]


def _with_ties(best: Account, other: Account) -> Account:
    """Add another account's names, where it charges the very same stages."""
    charges = [{s for s, f in account.findings.items() if f.causes} for account in (best, other)]
    if other.charged is None or charges[0] != charges[1]:
        return best
    finding = best.findings[other.charged]
    cause = other.findings[other.charged].causes[0]
    if finding.cost == TOO_FEW_DIGITS or cause.mistake in (c.mistake for c in finding.causes):
        return best
    tied = finding._replace(causes=(*finding.causes, cause))
    return best._replace(findings=best.findings | {other.charged: tied})
