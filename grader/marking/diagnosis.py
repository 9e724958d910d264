"""The account of a whole sheet that needs the fewest faults."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from grader.marking import guesses, theories
from grader.marking.acceptance import Acceptance
from grader.marking.answer import BEFORE_R, STEADY_STAGES, Answer
from grader.marking.findings import (
    NAMED,
    SLIP,
    TOO_FEW_DIGITS,
    UNEXPLAINED,
    Finding,
    best_fit,
    find,
    followable,
    following,
    nameable,
)
from grader.marking.glance import Glance
from grader.marking.limits import limits
from grader.marking.trail import (
    BARRED,
    BIT,
    FROM_IMPOSSIBLE,
    FROM_TRIVIAL,
    THEORY,
    UNSURE,
    Branch,
    Theory,
    Trail,
)
from grader.regression.formula import MIRROR

# Either of each pair can be worked out from the other.
_EITHER_FIRST = (("r", "slope"), ("sse", "r_squared"))
_TIE = 1e-9
# Another way of working is believed if it turns up a named mistake, but not for a mere slip.
_UNUSUAL_WAY = 0.65
_MANY_WAYS = 6
_ENOUGH_FOLLOW = 3
_NARROW = 12


# An order of working, and whether the centred sums came from the means.
_Way = tuple[list[str], bool]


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
        # The way of working, the account with no theory, and the best account so far.
        self._order, self._by_means = list(answers), False
        self._plain = self._best = Account(0, {})
        self._sight: list[list[str]] = []

    def best_account(self) -> Account:
        acceptance, answers = self._acceptance, self._answers
        ways = self._ways()
        way = next(ways)
        walk = self._walk(way)
        first, finding = next(walk)
        if finding.cost == UNEXPLAINED and first in BEFORE_R and self._all_from_other_data(first):
            return self._best
        self._start_from(_account([(first, finding), *walk]), way)
        for way in ways:
            if self._plain.cost > TOO_FEW_DIGITS + _UNUSUAL_WAY:
                account = _account(self._walk(way))
                if account.cost + _UNUSUAL_WAY < self._plain.cost:
                    self._start_from(account, way)
        if len(answers) > 2 and len({answer.value for answer in answers.values()}) == 1:
            return self._best  # one number in every box is no attempt to look into
        # A theory can improve only on a finding that costs something.
        roots = {s: answers[s] for s, finding in self._plain.findings.items() if finding.cost}
        # Other data cannot tie with a named mistake in x or y alone that later answers follow.
        if self._plain.cost > NAMED or first not in MIRROR or len(self._wrong) < _ENOUGH_FOLLOW:
            self._try(NAMED, theories.about_the_dataset(acceptance, roots))
        self._try(NAMED, theories.about_unasked_steps(acceptance.graph, frozenset(answers)))
        self._try(SLIP, theories.about_early_rounding(acceptance, roots))
        if any(finding.cost >= SLIP for finding in self._best.findings.values()):
            self._try(guesses.SEEN_TOTAL, guesses.seen_total_slips(acceptance, answers))
            self._try(guesses.GUESS, guesses.guesses(acceptance, answers))
        return self._best

    def _start_from(self, plain: Account, way: _Way) -> None:
        self._plain = self._best = plain
        order, self._by_means = way
        self._order = order
        costs = (plain.findings[stage].cost if stage in plain.findings else 0 for stage in order)
        unexplained = [at for at, cost in enumerate(costs, 1) if cost == UNEXPLAINED]
        self._sight = [order[:end] for end in (*unexplained, None, None)[:2]]

    def _all_from_other_data(self, first: str) -> bool:
        """Whether one mistake with the dataset explains everything, sparing the longest walks."""
        unknown = dict.fromkeys(self._wrong, Finding(UNEXPLAINED))
        self._start_from(Account(SLIP, unknown), (self._order, False))
        self._try(NAMED, theories.about_the_dataset(self._acceptance, {first: self._wrong[first]}))
        return self._best is not self._plain

    def _ways(self) -> Iterator[_Way]:
        """The ways in which the work may have been done, the most usual first."""
        wrong_mean = "mean_x" in self._wrong or "mean_y" in self._wrong
        return product(self._orders(), (False, True) if wrong_mean else (False,))

    def _orders(self) -> Iterator[list[str]]:
        """The orders in which the work may have been done, the sheet's own first."""
        asked = self._acceptance.scheme.ask
        # An r of 1 is charged where it stands, and not taken to follow from a later slope.
        usable = {s for s, answer in self._wrong.items() if not _trivial(s, answer.value)}
        pairs = [pair for pair in _EITHER_FIRST if usable >= set(pair)]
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

    def _walk(self, way: _Way) -> Iterator[tuple[str, Finding]]:
        """Explain each wrong answer in turn by what went before it."""
        order, by_means = way
        trail, left = Trail(self._acceptance, by_means=by_means), len(self._wrong)
        for stage in order:
            answer = self._answers[stage]
            if answer.correct:
                trail.settle_right(stage, answer)
                continue
            results = trail.results(stage)
            finding = find(self._acceptance, trail, stage, answer, results)
            yield stage, finding
            if not (left := left - 1):
                return
            self._settle(trail, stage, finding, results)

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

    def _touched(self, theory: Theory) -> frozenset[str]:
        changed = frozenset((*theory.values, *theory.formulas, *theory.coarse))
        return self._acceptance.graph.reached_from(changed)

    def _within_sight(self, theory: Theory) -> list[str]:
        """The stages at which a theory may first show.

        Past unexplained answers, so many values are possible that a match would be chance. One
        is allowed, which may be the theory and another mistake together.
        """
        return self._sight[0 if theory.coarse else 1]

    def _plausible(self, theory: Theory) -> bool:
        """Whether a theory comes near a wrong answer before it clashes with the rest."""
        if theory.shows_at and theory.shows_at.isdisjoint(self._wrong):
            return False
        touched = self._touched(theory)
        glance = Glance(self._acceptance, self._answers, theory, touched)
        room = self._best.cost - theory.cost + _TIE
        for stage in self._within_sight(theory):
            plain = self._plain.findings.get(stage)
            if stage not in touched:
                room -= plain.cost if plain else 0
            elif stage not in STEADY_STAGES or theory.coarse:
                if plain and plain.cost:
                    return True
            elif plain is None or (plain.cost == TOO_FEW_DIGITS and not plain.faults):
                # An answer that is only short of digits has to fit as a right one does.
                room -= plain.cost if plain else 0
                if stage in theory.binding and not glance.comes_near(stage):
                    return False
            elif plain.cost and glance.comes_near(stage):
                return True
            elif theory.confirmations > 1 and plain.cost == UNEXPLAINED:
                return False
            else:
                room -= min(plain.cost, TOO_FEW_DIGITS)
            if room < 0:
                return False
        return False

    def _test(self, theory: Theory, *, assumed: bool = False) -> Account | None:
        """Walk the sheet under a theory. None if it does not fit, or cannot beat the best so far.

        Unless the theory is `assumed`, it is charged only for an answer that it explains alone.
        """
        trail = Trail(self._acceptance, theory, by_means=self._by_means)
        binding = self._touched(theory) & theory.binding
        findings: dict[str, Finding] = {}
        cost, charged, confirmations = theory.cost, None, 0
        for stage in self._order:
            answer = self._answers[stage]
            if answer.correct:
                if stage in binding and not best_fit(trail.results(stage), answer.follows):
                    return None
                trail.settle_right(stage, answer)
                continue
            plain, results = self._plain.findings[stage], trail.results(stage)
            followed = followable(stage, results, answer)
            if charged:
                finding = following(followed, answer.follows, THEORY)
            elif stage in self._within_sight(theory):
                finding = self._first_sign(theory, stage, results)
            else:
                return None
            if finding:
                # A guess is not borne out by an answer that already had an explanation.
                confirmations += theory.cost < guesses.GUESS or plain.cost >= NAMED
            elif self._best.cost - cost < TOO_FEW_DIGITS - _TIE and plain.cost:
                finding = following(followed, answer.follows, ~BARRED if charged else THEORY - 1)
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
        fitting = [
            s for s in theory.shows_at or () if s not in findings or findings[s].faults & THEORY
        ]
        if confirmations < theory.confirmations or (theory.shows_at and len(fitting) < 2):
            return None
        return Account(cost, findings, charged)

    def _first_sign(self, theory: Theory, stage: str, results: list[Branch]) -> Finding | None:
        """The theory as the cause of this answer, if it singles the answer out."""
        answer, key = self._answers[stage], self._acceptance.keys[stage]
        if self._plain.findings[stage].cost <= TOO_FEW_DIGITS:
            return None
        if theory.coarse:
            low, high = limits(stage, self._acceptance.keys)
            if stage == "r" and "slope" in theory.coarse:
                return None  # whoever finds r from a rounded slope has typed that slope
            far = stage in ("r", "slope") and abs(answer.value - key) > 0.15 * abs(key)
            if (far and not theory.formulas) or not low <= answer.value <= high:
                return None  # nobody would recognise so large an error as their rounding
        # A fault that cancels out explains nothing, though its rounding may reach the answer.
        telling = [b for b in nameable(results, answer) if not b[0][0] <= key <= b[0][-1]]
        if theory.coarse:
            telling = [
                b
                for b in telling
                if b[0][-1] - b[0][0] <= 0.002 * abs(key) + _NARROW * answer.half_unit
            ]
        # Among the many unasked steps and roundings, a lone answer finds a match too easily.
        witnesses = self._wrong.keys() & (theory.shows_at or (self._wrong if theory.coarse else ()))
        alone = sum(self._plain.findings[s].cost > TOO_FEW_DIGITS for s in witnesses) == 1
        if alone and len(results) > _MANY_WAYS:
            return None
        return following(telling, answer.as_asked if alone else answer.rounded_from, THEORY)

    def _settle(self, trail: Trail, stage: str, finding: Finding, results: list[Branch]) -> None:
        answer = self._answers[stage]
        faults = finding.faults | (BIT[stage] if finding.cost else 0)
        if finding.cost == UNEXPLAINED:
            faults |= UNSURE
        low, high = limits(stage, self._acceptance.keys)
        if not low <= answer.value <= high:
            faults |= FROM_IMPOSSIBLE
        if finding.cost and _trivial(stage, answer.value):
            faults |= FROM_TRIVIAL
        trail.settle_wrong(stage, answer, faults, finding.matched, results)


def _account(walk: Iterable[tuple[str, Finding]]) -> Account:
    findings = dict(walk)
    return Account(sum(finding.cost for finding in findings.values()), findings)


def _trivial(stage: str, value: float) -> bool:
    """Whether the steps that use this value take no working."""
    return value == 0 or (stage in ("r", "r_squared") and abs(value) == 1)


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
